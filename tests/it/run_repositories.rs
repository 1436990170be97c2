//! `run` in every kind of repository.

use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;

use crate::run::{PLAN, RUN, scripted};
use crate::support::Project;

/// An agent that only works in `place` for four iterations, which would be a stall if that were no progress.
fn works_in(place: &str) -> String {
    format!("echo $n > {place}/work; test $n -lt 5 || {{ touch outer; tick; tick; tick; }}")
}

#[test]
fn work_in_a_repository_inside_is_progress_and_is_named_as_not_held() {
    let with_commit = "git init -q inner; git -C inner commit -q --allow-empty -m one";
    let submodule = "git init -q ../lib; git -C ../lib commit -q --allow-empty -m one
        git -c protocol.file.allow=always submodule -q add \"$PWD/../lib\" inner; git commit -qm submodule";
    let ignored = format!("echo inner > .gitignore; git add .; git commit -qm ignore; {with_commit}");
    for (case, before, first) in [
        ("with no commit", "true", "git init -q inner"),
        ("with a commit", "true", with_commit),
        ("there from the start", with_commit, "true"),
        ("staged by the agent", with_commit, "git add -A"),
        ("ignored", &ignored, "true"),
        ("a submodule", submodule, "true"),
    ] {
        let project = scripted("agent", &format!("test $n != 1 || {{ {first}; }}; {}", works_in("inner")))
            .after(before);
        project.run(RUN).success().stdout(contains("do not hold the files in inner"));
        assert_eq!(project.sh("git ls-files outer"), "outer", "{case}");
        assert_eq!(project.sh("git ls-files inner").is_empty(), case != "a submodule", "{case}");
        project.run("rollback 0").success().stdout(contains("do not hold the files in inner"));
        assert_eq!((project.read("inner/work").as_str(), project.has("outer")), ("5\n", false), "{case}");
    }
}

#[test]
fn a_sparse_checkout_loses_no_file_and_commits_new_ones_outside_it() {
    let project = scripted("agent", "tick; mkdir -p new; echo $n > new/f; echo $n > in/f")
        .file("in/f", "")
        .file("out/f", "kept")
        .commit()
        .after("git sparse-checkout set in");
    project.run(RUN).success();
    assert_eq!(project.sh("git show HEAD:out/f HEAD:new/f HEAD:in/f"), "kept3\n3");
    project.run("rollback 1").success();
    assert_eq!((project.sh("git show HEAD:out/f; cat in/f").as_str(), project.has("out")), ("kept1", false));
}

/// `None` if this git is too old for `options`.
fn made_with(options: &str) -> Option<Project> {
    let project = Project::bare();
    let made = project.command("git").args(["init", "-q", options]).output().unwrap();
    if made.status.success() { Some(project.plan(PLAN).commit()) } else { None }
}

#[test]
fn with_reftable_nothing_is_committed_on_a_branch_that_the_agent_switched_to() {
    let Some(project) = made_with("--ref-format=reftable") else { return };
    let project = project.program("agent", "tick; test ! -f ../once || git switch -q -m main; touch ../once");
    project.run(RUN).code(2).stdout(contains("HEAD is no longer on ralph/"));
    assert_eq!(project.sh("git log --format=%s main"), "start");
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_bare_commit_is_no_progress_however_git_hashes_a_file() {
    for (options, setting) in [
        ("--object-format=sha256", "true"),
        ("--template=", "git config core.autocrlf true"),
        ("--template=", "echo '* text eol=crlf' > .gitattributes"),
    ] {
        let project = made_with(options).unwrap().after(setting).commit();
        project.sh("printf 'a\\r\\n' > f; ln -s f link");
        project.stop().is("continue");
        project.stop_again().is("continue");
        project.sh("git add -A; git commit -qm same");
        project.stop_again().is("stalled");
    }
}

#[test]
fn hooks_in_gits_config_cannot_refuse_a_checkpoint() {
    let project = scripted("agent", "tick").after(
        "git config hook.no.command 'touch ../hooked; false'
         for event in pre-commit reference-transaction post-checkout; do git config --add hook.no.event $event; done",
    );
    project.run(RUN).success();
    project.run("rollback 2").success();
    assert_eq!(
        (project.sh("git log --format=%s | grep -c ralph-iter").as_str(), project.has("../hooked")),
        ("2", false)
    );
}

#[test]
fn a_second_run_anywhere_in_the_worktree_is_refused() {
    let project = scripted("agent", "echo $$ > ../pid; until test -f ../go; do sleep 0.02; done; tick")
        .file("web/PROMPT.md", PLAN)
        .commit();
    let mut running = project.gate(RUN).stdout(Stdio::null()).spawn().unwrap();
    project.wait_for("../pid");
    let branches = project.sh("git branch");
    let mut second = project.gate(RUN);
    let refused = second.current_dir(project.root.join("web")).output().unwrap();
    assert_eq!((refused.status.code(), project.sh("git branch; touch ../go")), (Some(2), branches));
    assert!(running.wait().unwrap().success());
}

#[test]
fn with_the_root_in_a_subfolder_work_elsewhere_is_progress() {
    let project = Project::new().file("plans/PROMPT.md", PLAN).file("src/work", "").commit();
    let project =
        project.program("agent", &format!("echo >> ~/calls; n=$(wc -l < ~/calls); {}", works_in("../src")));
    project.sh(&format!("cd plans; ralph-gate {RUN}"));
    assert_eq!(project.sh("git show HEAD:src/work"), "5");
}

#[test]
fn an_agent_that_only_keeps_a_diary_stalls_unless_that_is_the_work() {
    for (diary, plan, code) in [
        ("progress.txt", PLAN, 5),
        ("docs/activity.md", PLAN, 5),
        ("NOTES.md", "Log each step in NOTES.md.\n- [ ] Add login", 5),
        ("agent.log", "- [x] Start agent.log\n- [ ] Add login", 5),
        ("NOTES.md", "- [ ] Describe each module in NOTES.md", 6),
        ("logs/iteration.txt", PLAN, 5),
        ("docs/git-log.md", "- [ ] Translate every page under docs/", 6),
        ("progress.txt", "Fill progress.txt.\n\nverify: `false`", 6),
    ] {
        let project = scripted("agent", &format!("mkdir -p docs logs; echo $n >> {diary}")).plan(plan);
        project.run(&format!("{RUN} --max-iterations 4")).code(code);
    }
}

#[test]
fn a_merge_is_offered_only_for_finished_work_on_a_branch_named_after_it() {
    let project = scripted("agent", "echo $n > f").plan("# Plan\n- [x] Old work\n- [ ] Add the login page\n");
    let named = contains("-add-the-login-page");
    project.run(&format!("{RUN} --max-iterations 1")).code(6).stdout(named.and(contains("Merge:").not()));
    let project =
        scripted("agent", "tick; sed -i /reset/d PROMPT.md").after("ralph-gate start 'Sign-in works'");
    project.run(RUN).code(3).stdout(contains("-sign-in-works").and(contains("Merge:")));
}
