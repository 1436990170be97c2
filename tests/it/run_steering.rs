//! The person edits the checkout's plan while a run works beside it.

use std::process::Stdio;

use assert_cmd::assert::{Assert, OutputAssertExt};
use predicates::prelude::*;
use predicates::str::contains;

use crate::run::RUN;
use crate::run_jobs::{TWO, calls, with_jobs};
use crate::run_worktree::on_branch;
use crate::support::{Project, eventually, signal};

const PLAN: &str = "- [ ] A\n- [ ] B\n- [ ] C\n";

/// The agent of task B runs `on_b`, and waits while the person runs `edit` in the checkout.
fn steered(flags: &str, on_b: &str, edit: &str) -> (Project, Assert) {
    let agent =
        format!("if test $t$n = B1; then {on_b}; echo > ~/began; await edited; fi; echo $n > $t; claim");
    let project = with_jobs(PLAN, &agent).file("tests/test_a.py", "def test_a():\n    assert a()\n").commit();
    let child = project.gate(&format!("{RUN} {flags}")).stdout(Stdio::piped()).spawn().unwrap();
    project.wait_for("../home/began");
    project.sh(&format!("{edit}; touch ~/edited"));
    let ran = child.wait_with_output().unwrap().assert();
    (project, ran)
}

fn merge_line(ran: &Assert) -> String {
    let printed = String::from_utf8_lossy(&ran.get_output().stdout).into_owned();
    printed.lines().find_map(|line| line.strip_prefix("Merge:")).unwrap().to_owned()
}

#[test]
fn a_new_task_is_taken_up_as_the_persons_and_the_merge_line_works() {
    let add = "printf -- '- [ ] D\\n  - verify: `test -e D`\\n' >> PROMPT.md";
    for (flags, then) in
        [("--worktree", "true"), ("--jobs 2", "true"), ("--worktree", "git commit -qam more")]
    {
        let (project, ran) = steered(flags, "true", &format!("{add}; {then}"));
        let said =
            contains("your edits to PROMPT.md are taken up. Added: D").and(contains("1 by its own check"));
        let ran = ran.success().stdout(said.and(contains("Changed in your checkout").not()));
        assert_eq!(calls(&project), "ABCD", "{flags}");
        assert_eq!(project.read("PROMPT.md").matches("[ ]").count(), 4);
        project.sh(&merge_line(&ran));
        assert_eq!(project.sh("grep -c 'x]' PROMPT.md; cat D; git status --short"), "4\n1", "{then}");
    }
}

#[test]
fn each_kind_of_edit_is_taken_up_without_a_doubt() {
    for (edit, code, wanted) in [
        ("sed -i /C/d PROMPT.md", 0, "AB"),
        ("sed -i 's/. . C/[x] C/' PROMPT.md", 0, "AB"),
        ("sed -i 's/] A/] A and more/' PROMPT.md", 0, "AABC"),
        ("echo 'limits.iterations = 2' > ralph-gate.toml", 6, "AB"),
    ] {
        let (project, ran) = steered("--worktree", "true", edit);
        ran.code(code).stdout(contains("are taken up"));
        assert_eq!(calls(&project), wanted, "{edit}");
    }
}

#[test]
fn what_is_no_usable_edit_is_named_and_the_run_goes_on() {
    for (edit, why) in [
        ("echo '[[' > ralph-gate.toml", "ralph-gate.toml:1"),
        (": > PROMPT.md", "they leave none of its tasks"),
        ("git switch -qc other; echo '- [ ] Z' > PROMPT.md", "your checkout has left main"),
    ] {
        let (project, ran) = steered("--worktree", "true", edit);
        ran.success().stdout(contains("are not used: ").and(contains(why)));
        assert_eq!(calls(&project), "ABC", "{edit}");
    }
}

#[test]
fn an_edit_of_the_persons_excuses_no_shortcut_of_the_agents() {
    for (shortcut, doubt) in [("sed -i /C/d PROMPT.md", "- [ ] C"), ("rm tests/test_a.py", "test_a")] {
        let (_, ran) = steered("--worktree", shortcut, "sed -i '1i - [ ] D' PROMPT.md");
        ran.code(3).stdout(contains("Added: D").and(contains("Doubt: ")).and(contains(doubt)));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_heartbeat_wakes_for_a_task_in_the_checkout() {
    let project = with_jobs("- [ ] A\n", "touch $t; claim");
    let flags = "--worktree --every 100ms --notify 'echo >> ~/told'";
    let mut child = project.gate(&format!("{RUN} {flags}")).stdout(Stdio::null()).spawn().unwrap();
    for (told, task) in [(1, "B"), (2, "C")] {
        eventually("nothing is open", || project.lines("../home/told") >= told);
        project.sh(&format!("echo '- [ ] {task}' >> PROMPT.md"));
    }
    eventually("all are done", || on_branch(&project, "PROMPT.md").matches("[x]").count() == 3);
    signal(&child, "TERM");
    child.wait().unwrap();
    assert_eq!(calls(&project), "ABC");
}

#[test]
fn a_pointer_that_the_agent_has_turned_does_not_become_the_persons() {
    let agent = "echo '- [x] Own' > PLAN.md; echo 'Work through PLAN.md.' > PROMPT.md";
    let project = with_jobs("Work through TODO.md.\n", agent).file("TODO.md", "- [ ] A\n").commit();
    project.run(&format!("{RUN} --every 10ms --max-time 1m")).code(5).stdout(contains("Next: TODO.md:1 A"));
}

#[test]
fn an_edit_stays_when_the_task_beside_it_is_set_aside() {
    let agent =
        "if test $t = B; then touch B; claim; else echo $n > broken; echo > ~/began; await edited; fi";
    let project =
        with_jobs("- [ ] A\n- [ ] B\n", agent).config("[[check]]\nrun = 'test ! -e broken'\n").commit();
    let child = project.gate(&format!("{RUN} --worktree --tries 1")).stdout(Stdio::piped()).spawn().unwrap();
    project.wait_for("../home/began");
    project.sh("echo 'name = \"mine\"' >> ralph-gate.toml; touch ~/edited");
    child.wait_with_output().unwrap().assert().code(5).stdout(contains("Doubt").not());
    assert!(on_branch(&project, "ralph-gate.toml").contains("mine"));
}

#[test]
fn a_job_cannot_tick_a_task_that_has_changed_since_it_began() {
    let agent = "case $t$n in A1) landed B;; B1) echo > ~/began; await edited;; esac; echo $n > $t; claim";
    let project = with_jobs(TWO, agent);
    let child = project.gate(&format!("{RUN} --jobs 2")).stdout(Stdio::piped()).spawn().unwrap();
    project.wait_for("../home/began");
    project.sh("sed -i '1a\\  - use OAuth' PROMPT.md; touch ~/edited");
    child.wait_with_output().unwrap().assert().success();
    assert_eq!(calls(&project), "AAB");
    assert!(project.read("../home/prompt.A.2").contains("use OAuth"));
}

#[test]
fn an_edit_waits_until_the_agent_has_mended_the_runs_plan() {
    let agent = "echo $n >> work; if test $t = A; then echo , >> prd.json; else sed -i '/^,/d; 0,/false/s//true/' prd.json; fi";
    let story = |title: &str| format!("{{\"title\": \"{title}\", \"passes\": false}}");
    let project =
        with_jobs("Work through prd.json.\n", agent).file("prd.json", format!("[{}]\n", story("A"))).commit();
    project.run(&format!("{RUN} --worktree --max-iterations 1")).code(6);
    project.write("prd.json", format!("[{}, {}]\n", story("A"), story("B")));
    let said = contains("complete: 2 tasks done").and(contains("not used").not());
    project.run(&format!("{RUN} --worktree --max-iterations 5")).success().stdout(said);
}
