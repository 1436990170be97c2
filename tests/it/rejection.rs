//! Rejecting one task: the person unticks it, writes why beneath it, and has the work go on.

use predicates::prelude::*;
use predicates::str::contains;

use crate::morning::{assert_has, row};
use crate::run::RUN;
use crate::support::Project;

const WHY: &str = "it must end every session";
const PLAN: &str = "- [ ] Add login\n- [ ] Add logout\n  - verify: `true`\n- [ ] Add search\n";
const UNTICK: &str = "sed -i '/logout/s/\\[x\\]/[ ]/' PROMPT.md";
const TOLD: &str = "the person has rejected the earlier work on it: it must end every session\n";

/// The judge keeps its prompts, and grants everything.
fn judged(plan: &str) -> Project {
    let judge = r#"cat >> ~/judge; echo '{"ok": true, "reason": "it is there"}'"#;
    let agent = "cat > ~/prompt; echo >> ~/calls; echo 1 > f$(wc -l < ~/calls); only-tick";
    Project::new()
        .plan(plan)
        .config("[judge]\ncommand = 'judge'")
        .program("judge", judge)
        .program("agent", agent)
        .commit()
}

fn after_a_night_under_the_hook(plan: &str) -> Project {
    let project = judged(plan);
    project.go().sh("tick; tick; sed -i '/logout/a\\  - uses the session table' PROMPT.md");
    project.stop().is("complete");
    project
}

#[test]
fn the_reason_is_found_however_it_is_written() {
    for (name, before_a_prompt, after) in [
        ("a sub-bullet", "true", format!("{UNTICK}; echo '  - {WHY}' >> PROMPT.md")),
        ("an indented line", "true", format!("{UNTICK}; sed -i '/logout/a\\  {WHY}' PROMPT.md")),
        ("a line that is not indented", "true", format!("{UNTICK}; echo '{WHY}' >> PROMPT.md")),
        ("a quotation", "true", format!("{UNTICK}; printf '\\n> {WHY}\\n' >> PROMPT.md")),
        ("a fenced block", "true", format!("{UNTICK}; printf '```\\n{WHY}\\n```\\n' >> PROMPT.md")),
        ("before the untick", &format!("echo '  - {WHY}' >> PROMPT.md"), UNTICK.into()),
        ("after the untick", UNTICK, format!("echo '  - {WHY}' >> PROMPT.md")),
    ] {
        let project = after_a_night_under_the_hook("- [ ] Add login\n- [ ] Add logout\n");
        project.sh(before_a_prompt);
        project.prompt("What time is it?").stop().is("inactive");
        project.sh(&after);
        let reply = project.go().stop().is("continue");
        assert!(reply.reason().contains(TOLD), "{name}: {}", reply.reason());
    }
}

#[test]
fn in_a_data_format_the_reason_is_a_field() {
    let plan = r#"{"tasks": [{"title": "Add logout", "status": "pending"}]}"#;
    let project = Project::new().file("tasks.json", plan).config("plan = 'tasks.json'").commit();
    project.go().sh("touch a.py; sed -i s/pending/done/ tasks.json");
    project.stop().is("complete");
    project.write("tasks.json", plan.replace("}]", &format!(r#", "reason": "{WHY}"}}]"#)));
    project.go().stop().blocks_with(TOLD);
}

#[test]
fn a_new_subtask_beside_the_reason_costs_no_other_task_its_row() {
    let project = after_a_night_under_the_hook("- [ ] Add login\n- [ ] Add logout\n");
    project.sh(&format!("{UNTICK}; printf '  - {WHY}\\n  - [ ] Clear the cookie\\n' >> PROMPT.md"));
    project.go().stop().blocks_with(TOLD);
    assert_has(&row(&project, "Add login"), &["**judged**", "`work-1.txt`"]);
}

#[test]
fn under_the_hook_on_the_branch_of_a_worktree() {
    let project = judged(PLAN);
    project.run(&format!("{RUN} --worktree")).success();
    project.sh(&format!(
        "git switch -q $(git branch --list 'ralph/*'); {UNTICK}; sed -i '/logout/a\\  - {WHY}' PROMPT.md"
    ));
    project.go().stop().blocks_with(TOLD);
    assert_has(&row(&project, "Add login"), &["**judged**", "`f1`"]);
}

#[test]
fn an_untick_with_no_reason_is_no_rejection() {
    let project = after_a_night_under_the_hook("- [ ] Add login\n- [ ] Add logout\n");
    project.sh(UNTICK);
    project.go().stop().is("continue").omits("rejected");
}

#[test]
fn its_own_check_does_not_grant_a_rejected_task() {
    let project = after_a_night_under_the_hook("- [ ] Add login\n- [ ] Add logout (verify: `true`)\n");
    project.sh(&format!("{UNTICK}; echo '  - {WHY}' >> PROMPT.md"));
    project.go().sh("only-tick");
    project.stop().blocks_with("nothing but the plan and diaries has changed for it");
    project.sh("echo 1 > logout.py; only-tick");
    project.stop_again().is("complete");
    assert_has(&project.read("../home/judge"), &[&format!("only if this has been dealt with: {WHY})")]);
    assert_has(&row(&project, "Add login"), &["**judged**", "`work-1.txt`"]);
}

#[test]
fn under_run_the_agent_and_the_judge_get_the_reason_and_the_other_tasks_keep_their_evidence() {
    let switch = "git switch -q $(git branch --list 'ralph/*')";
    for (first, step, second) in [
        ("", "true", ""),
        ("--worktree", "true", "--worktree"),
        ("--jobs 2", "true", "--jobs 2"),
        ("--worktree", switch, ""),
    ] {
        let project = judged(PLAN);
        project.run(&format!("{RUN} {first}")).success();
        let others = [row(&project, "Add login"), row(&project, "Add search")];
        project.sh(&format!("{step}; {UNTICK}; sed -i '/logout/a\\  - {WHY}' PROMPT.md"));

        let all = contains("3 tasks done: 1 by its own check, 2 judged").and(contains("git merge"));
        project.run(&format!("{RUN} {second}")).success().stdout(all);
        assert_eq!(project.lines("../home/calls"), 4, "{first} {step}");
        assert_has(&project.read("../home/prompt"), &[TOLD]);
        assert_has(&project.read("../home/judge"), &[&format!("dealt with: {WHY})")]);
        assert_eq!([row(&project, "Add login"), row(&project, "Add search")], others);
        assert_has(&row(&project, "Add logout"), &["`f2`", "`f4`", &format!("Rejected before: {WHY}")]);
    }
}
