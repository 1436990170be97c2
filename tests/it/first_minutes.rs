//! Starting with one line, and going on to a second plan.

use predicates::prelude::*;
use predicates::str::contains;

use crate::run::{RUN, scripted};
use crate::support::Project;

fn without_plan(script: &str) -> Project {
    scripted("agent", script).after("git rm -q PROMPT.md").commit()
}

#[test]
fn a_goal_and_a_check_need_no_file() {
    for flags in ["", "--worktree", "--jobs 2"] {
        let project = without_plan("echo $n > step.$n");
        let line = format!("{RUN} 'make two steps' --check 'test -e step.2' {flags}");
        project
            .run(&line)
            .success()
            .stdout(contains("goal: make two steps").and(contains("-make-two-steps")));
        assert!(project.read("../prompt.2").starts_with("# Goal\n\nmake two steps\n"));
        assert!(!project.read("../prompt.2").contains("update PROMPT.md") && !project.has("PROMPT.md"));
    }
}

#[test]
fn a_goal_gets_an_agent_although_the_check_passes_already() {
    for plan in ["true", "ralph-gate init", "echo '- [x] An old task' > PROMPT.md"] {
        let project = without_plan("touch feature.$n").after(plan);
        project.run(&format!("{RUN} add a feature --check true")).success();
        project.run(&format!("{RUN} add another --check true")).success();
        assert_eq!(project.lines("../calls"), 2, "{plan}");
        assert!(
            project.read("../prompt.2").contains("add another")
                && !project.read("../prompt.2").contains("Replace this")
        );
    }
}

#[test]
fn an_unfinished_goal_carries_on_and_is_not_replaced() {
    let project = without_plan("touch step.$n");
    project.run(&format!("{RUN} first --check 'test -e step.2' --max-iterations 1")).code(6);
    project
        .run(&format!("{RUN} second --check true"))
        .code(2)
        .stderr(contains("\"first\"").and(contains("clear")));
    project.run(RUN).success();
    assert!(project.read("../prompt.2").starts_with("# Goal\n\nfirst"));
}

#[test]
fn with_no_check_and_no_plan_the_line_to_type_is_shown() {
    let project = without_plan("").file("Cargo.toml", "").commit();
    project
        .run(&format!("{RUN} \"it's fast\""))
        .code(2)
        .stderr(contains("ralph-gate run \"it's fast\" --check 'cargo test'"));
    project.run(RUN).code(2).stderr(contains("ralph-gate run 'YOUR GOAL' --check 'cargo test'"));
    assert!(!project.has("../calls"));
}

const DRAFTS: &str =
    "if grep -q 'draft a plan' ../prompt.$n; then test -e ../fail || echo '- [ ] Day two' > PROMPT.md
    else tick; echo note $n >> ralph-notes.md; fi";
const PLAN: &str = "plan more --agent-command agent";

#[test]
fn a_finished_plan_is_archived_and_the_next_run_starts() {
    let project = scripted("agent", DRAFTS);
    project.run(RUN).success();
    project.write("../fail", "");
    project.run(PLAN).code(2).stderr(contains("wrote no tasks"));
    assert_eq!(project.sh("rm ../fail; git status --porcelain"), "");

    project.run(PLAN).success().stdout(contains("PROMPT.md and ralph-notes.md to ralph-archive/"));
    assert_eq!(project.sh("cd ralph-archive/*-add-login; cat PROMPT.md ralph-notes.md | wc -l"), "6");
    project.run(PLAN).code(2).stderr(contains("0 of 1 task done"));
    project.run(RUN).success().stdout(contains("complete: 1 task done"));
    assert_eq!(project.sh("git status --porcelain; cat ralph-notes.md"), "note 6");
}

#[test]
fn the_archive_takes_a_task_file_along_and_keeps_an_ignored_plan_out_of_git() {
    let project = scripted("agent", DRAFTS)
        .plan("Follow docs/fix_plan.md.")
        .file("docs/fix_plan.md", "- [x] a")
        .commit();
    project.run(PLAN).success();
    assert_eq!(project.sh("cat ralph-archive/*/docs/fix_plan.md"), "- [x] a");
    project.run(RUN).success();

    let project = without_plan(DRAFTS).file(".gitignore", "/PROMPT.md").commit().plan("- [x] Private");
    project.run(PLAN).success();
    project.run(RUN).success();
    assert_eq!(project.sh("git ls-files ralph-archive; cat ralph-archive/*/PROMPT.md"), "- [x] Private");
}

#[test]
fn ticks_with_a_failing_check_or_a_blocked_task_are_no_finished_plan() {
    let project = scripted("agent", DRAFTS).plan("- [x] a\n- [!] b");
    project.run(PLAN).code(2).stderr(contains("1 of 2 tasks done"));
    let project = project.plan("verify: `false`\n- [x] a");
    project.run(PLAN).code(2).stderr(contains("`false` failed"));
    project.run(RUN).code(5);
    project.run(PLAN).code(2).stderr(contains("failing check"));

    let project = scripted("agent", DRAFTS).plan("- [x] a\n  - verify: `test -e a`").file("a", "").commit();
    project.run(RUN).success();
    project.sh("rm a");
    project.run(PLAN).code(2).stderr(contains("`test -e a` failed"));
    assert!(!project.has("ralph-archive") && project.read("PROMPT.md").contains("[x] a"));
}

#[test]
fn init_here_sets_up_one_package() {
    let project =
        scripted("agent", "tick").file("pnpm-lock.yaml", "").file("packages/app/package.json", "{}");
    assert!(
        project
            .sh("cd packages/app; ralph-gate init")
            .contains("only packages/app, use `ralph-gate init --here`")
    );
    assert!(project.has("ralph-gate.toml") && !project.has("packages/app/ralph-gate.toml"));

    let said = project.sh("cd packages/app; ralph-gate init --here");
    assert!(said.contains("`pnpm test`") && said.contains("packages/app. `ralph-gate doctor`"), "{said}");
    assert!(project.has("packages/app/.claude/settings.json"));
    let project = project.file("packages/app/PROMPT.md", "- [ ] Only here").program("pnpm", "").commit();
    let ran = project.sh(&format!("cd packages/app; ralph-gate {RUN}"));
    assert!(
        ran.contains("../../ralph-gate.toml is not used") && ran.contains("complete: 1 task done"),
        "{ran}"
    );
}

#[test]
fn a_check_that_passed_all_along_proves_no_goal_until_an_agent_has_ended_well() {
    let line = format!("{RUN} 'add login' --check true");
    without_plan("echo 'Invalid API key'; exit 1").run(&line).code(5);
    without_plan("echo 'I could not.'")
        .run(&line)
        .success()
        .stdout(contains("changed nothing").and(contains("I could not.")));
    without_plan("touch a; exit 1").run(&format!("{RUN} make a --check 'test -e a'")).success();

    let project = without_plan("touch half.$n; test $n = 2 || { ralph-gate pause; exit 1; }");
    project.run(&line).code(2);
    project.after("ralph-gate resume").run(RUN).stdout(contains("\n  2  "));
}

#[test]
fn an_old_plans_ticks_prove_no_new_goal() {
    let project = scripted("agent", "").plan("- [x] Yesterday's task");
    project.run(&format!("{RUN} 'make z'")).code(2).stderr(contains("run 'make z' --check"));
    project.run(&format!("{RUN} '' --check true")).code(2).stderr(contains("empty"));
}

#[test]
fn the_archive_goes_along_into_a_worktree() {
    let project = scripted("agent", DRAFTS).plan("- [x] a").file("ralph-notes.md", "old\n").commit();
    project.run(PLAN).success();
    let printed = project.sh(&format!("ralph-gate {RUN} --worktree"));
    assert!(!printed.contains("uncommitted"), "{printed}");
    project.sh(printed.lines().find_map(|line| line.strip_prefix("Merge:")).unwrap());
    assert_eq!(
        project.sh("git status --porcelain; cat ralph-notes.md ralph-archive/*/ralph-notes.md"),
        "note 2\nold"
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn the_old_plan_outlasts_whatever_the_drafting_agent_does() {
    let project = without_plan(&format!("git clean -fdq; {DRAFTS}")).plan("- [x] Never committed");
    project.run(PLAN).success();
    assert_eq!(project.sh("cat ralph-archive/*/PROMPT.md"), "- [x] Never committed");

    let project =
        without_plan("exit 1").file("docs/p.md", "- [x] a").after("ln -s docs/p.md PROMPT.md").commit();
    project.run(PLAN).code(2);
    assert_eq!(project.sh("git status --porcelain"), "");
}
