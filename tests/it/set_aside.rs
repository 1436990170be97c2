//! One hard task does not eat the night: under the hook, under `run` and with jobs.

use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;

use crate::run_jobs::{task_branches, with_jobs};
use crate::run_worktree::on_branch;
use crate::support::{Project, signal};

const ALONE: &str = "run --agent-command agent";
const THREE: &str = "- [ ] A\n- [ ] B\n- [ ] C\n";
const NOTHING_IS_BROKEN: &str = "[[check]]\nname = 'tests'\nrun = '! grep -s broken lib'";

/// Each agent's task, in order.
fn order(project: &Project) -> String {
    project.sh("tr -d '\\n' < ~/calls")
}

/// The agent runs `on_a` for the task A, and does any other.
fn hard_a(plan: &str, on_a: &str) -> Project {
    with_jobs(plan, &format!("if test $t = A; then {on_a}; else echo work > $t; claim; fi"))
}

#[test]
fn two_impossible_tasks_of_twenty_leave_time_for_the_rest() {
    for (flags, after) in [("", ""), ("--jobs 3", " (after: none)")] {
        let plan: String = (1..=20).map(|n| format!("- [ ] T{n} part{after}\n")).collect();
        let agent = "case $t in T1 | T10) echo broken $n > $t;; *) echo work > $t; claim;; esac";
        let project = with_jobs(&plan, agent).config("[[check]]\nrun = '! grep -s broken T*'").commit();
        let ending = contains("stalled: No task that is left can go on.\n18 of 20 tasks done")
            .and(contains("Set aside: PROMPT.md:1 T1 part"))
            .and(contains("Set aside: PROMPT.md:10 T10 part"))
            .and(contains(format!("`{}` carries on", format!("ralph-gate run {flags}").trim_end())))
            .and(contains("38 iterations"));
        project.run(&format!("{ALONE} {flags}")).code(5).stdout(ending);
        assert_eq!(on_branch(&project, "PROMPT.md").matches("[x]").count(), 18, "{flags}");
        assert_eq!(
            project.sh("git grep -l '^broken' $(git branch --list 'ralph/*' --format='%(refname)') || true"),
            ""
        );
        assert_eq!(task_branches(&project).lines().count(), 2, "{flags}");
    }
}

#[test]
fn work_that_breaks_a_check_waits_on_the_tasks_branch_and_comes_back() {
    let on_a = "echo broken $n >> lib; echo draft > new; rm -f old; echo note $n >> ralph-notes.md";
    for flags in ["", "--worktree", "--no-branch"] {
        let project =
            hard_a(THREE, on_a).config(NOTHING_IS_BROKEN).file("lib", "fine\n").file("old", "").commit();
        let ran = project.run(&format!("{ALONE} --tries 2 {flags}")).code(5);
        assert_eq!(order(&project), "AABCAA", "{flags}");

        let of_b = project.read("../home/prompt.B.1");
        assert!(of_b.contains("Next: PROMPT.md:2 B") && !of_b.contains("broken 2"), "{of_b}");
        assert!(of_b.contains("do not work on it now: PROMPT.md:1 A"), "{of_b}");
        let last_round = project.read("../home/prompt.A.3");
        for text in ["its last round", "broken 2", "Earlier work on this task is staged"] {
            assert!(last_round.contains(text), "no {text:?} in {last_round}");
        }

        let run = project.sh("ralph-gate status --json | sed 's/.*\"branch\":\"\\([^\"]*\\).*/\\1/'");
        let task = task_branches(&project);
        assert_eq!(
            project.sh(&format!("git show {run}:lib; git ls-tree --name-only {run} new old")),
            "fine\nold"
        );
        assert_eq!(project.sh(&format!("git show {run}:ralph-notes.md | wc -l")), "4");
        assert_eq!(project.sh(&format!("git diff --name-status {run}...{task}")), "M\tlib\nA\tnew\nD\told");
        assert_eq!(project.sh(&format!("git show {task}:lib | wc -l; git status --short")), "5");
        ran.stdout(
            contains(
                "Set aside: PROMPT.md:1 A: a further round of 2 iterations did not finish it. Check tests",
            )
            .and(contains(format!("Work that did not land is on {task}"))),
        );
    }
}

#[test]
fn a_task_that_is_finished_in_its_last_round_leaves_no_branch() {
    let on_a =
        "echo part $n >> A; if test $n -lt 3; then echo broken > lib; else echo mended > lib; claim; fi";
    let project = hard_a(THREE, on_a).config(NOTHING_IS_BROKEN).commit();
    project.run(&format!("{ALONE} --tries 2")).success();
    assert_eq!((order(&project).as_str(), project.lines("A")), ("AABCA", 3));
    assert_eq!(task_branches(&project), "");
    let files = |task: usize| project.status()["tasks"][task]["evidence"]["files"].to_string();
    assert_eq!([files(0), files(1)], [r#"["A","lib"]"#, r#"["B"]"#]);
}

#[test]
fn earlier_work_that_conflicts_is_shown_to_the_last_round() {
    let agent = "case $t$n in A1) echo broken > lib; echo kept > A;; A2) echo both > lib; claim;; B*) echo of B > lib; claim;; esac";
    let project =
        with_jobs("- [ ] A\n- [ ] B\n", agent).config(NOTHING_IS_BROKEN).file("lib", "fine\n").commit();
    project.run(&format!("{ALONE} --tries 1")).success();
    let prompt = project.read("../home/prompt.A.2");
    assert!(prompt.contains("What could not be merged") && prompt.contains("+broken"), "{prompt}");
    assert_eq!((project.read("A").as_str(), task_branches(&project).as_str()), ("kept\n", ""));
}

#[test]
fn harmless_work_stays_and_is_no_evidence_for_the_next_tick() {
    let agent = "case $t$n in A*) echo $n > A;; B1) claim;; B*) touch B; claim;; esac";
    let project = with_jobs("- [ ] A\n- [ ] B\n", agent);
    project.run(&format!("{ALONE} --tries 2")).code(5);
    assert_eq!((order(&project).as_str(), project.read("A").as_str()), ("AABBAA", "4\n"));
    assert_eq!(task_branches(&project), "");
}

#[test]
fn what_the_person_changes_between_steps_stays_on_the_branch() {
    let project = hard_a(THREE, "echo broken $n > lib").config(NOTHING_IS_BROKEN).commit();
    let step = format!("{ALONE} --step --tries 2");
    project.run(&step).code(1);
    project.sh("echo mine > own; git add own; git commit -qm mine");
    project.run(&step).code(1).stdout(contains("makes `tests` fail, so it is now on ralph-task/"));
    assert_eq!((order(&project).as_str(), project.has("own"), project.has("lib")), ("AA", true, false));
}

#[test]
fn each_way_of_getting_nowhere_moves_on() {
    let declared = "- [ ] A\n- [ ] B\n  - after: A\n- [ ] C\n";
    let with_check = "- [ ] A\n  - verify: `echo no; false`\n- [ ] B\n";
    let blocks = "echo broken > lib; sed -i 's/\\[ \\] A/[!] A/' PROMPT.md";
    for (plan, on_a, flags, code, wanted, text) in [
        (THREE, "echo $n > A", "", 5, "AAAAABCAAAAA", "A: a further round of 5 iterations did not finish it"),
        (THREE, "true", "", 5, "ABCAA", "A: the agent changed nothing"),
        (THREE, "echo 'Which key?'", "", 4, "ABC", "A: the agent asks \"Which key?\""),
        (THREE, blocks, "", 4, "ABC", "Work that did not land is on"),
        (with_check, "echo $n > A; claim", "--repeats 2", 5, "AABAA", "the same situation came up 2 times"),
        (declared, "echo $n > A", "--tries 1", 5, "ACA", "Waits for that: PROMPT.md:2 B"),
    ] {
        let project = hard_a(plan, on_a).config(NOTHING_IS_BROKEN).commit();
        project.run(&format!("{ALONE} {flags}")).code(code).stdout(contains(text));
        assert_eq!(order(&project), wanted, "{on_a}");
    }
}

#[test]
fn the_usual_limits_hold_for_a_lone_task_and_for_one_that_gets_somewhere() {
    let parts = "- [ ] A\n  - [ ] 1\n  - [ ] 2\n  - [ ] 3\n  - [ ] 4\n- [ ] B\n";
    let ticks_a_part = "touch part$n; sed -i \"s/\\[ \\] $n/[x] $n/\" PROMPT.md";
    for (name, plan, on_a) in [
        ("alone", "- [ ] A\n- [x] B\n", "echo $n > A"),
        ("the rest waits for it", "- [ ] A\n- [ ] B\n  - after: A\n", "echo $n > A"),
        ("fewer errors", THREE, "echo Found $((9 - n)) broken errors > lib"),
        ("subtasks", parts, ticks_a_part),
    ] {
        let project = hard_a(plan, on_a).config(NOTHING_IS_BROKEN).commit();
        project
            .run(&format!("{ALONE} --tries 2 --max-iterations 5"))
            .code(6)
            .stdout(contains("Set aside").not());
        assert_eq!(order(&project), "AAAAA", "{name}");
    }
}

#[test]
fn an_agent_that_does_nothing_is_not_sent_through_the_whole_plan() {
    let plan: String = ('A'..='Z').map(|task| format!("- [ ] {task}\n")).collect();
    let project = with_jobs(&plan, "true");
    project.run(ALONE).code(5).stdout(contains("without changing anything"));
    assert_eq!(order(&project), "AB");
}

#[test]
fn the_next_run_gives_one_more_round() {
    let project = hard_a(THREE, "echo $n > A; test $n -lt 3 || claim");
    project.run(&format!("{ALONE} --tries 1")).code(5);
    assert_eq!(project.status()["tasks"][0]["set_aside"], "a further round of 1 iteration did not finish it");
    project.run(ALONE).success();
    assert_eq!(order(&project), "ABCAA");
}

#[test]
fn the_hook_moves_on_too() {
    let project = Project::new().plan("- [ ] Hard\n- [ ] Easy\n").config("limits.tries = 2").commit();
    let work_in_vain = || project.sh("echo try >> draft");
    project.go().stop().blocks_with("Next: PROMPT.md:1 Hard");
    work_in_vain();
    project.stop_again().blocks_with("Next: PROMPT.md:1 Hard");
    work_in_vain();
    project.stop_again().blocks_with("Next: PROMPT.md:2 Easy").tells("set aside: PROMPT.md:1 Hard");

    project.sh("touch easy; sed -i 's/\\[ \\] Easy/[x] Easy/' PROMPT.md");
    project.stop_again().blocks_with("Next: PROMPT.md:1 Hard").says("its last round");
    work_in_vain();
    project.stop_again().is("continue");
    work_in_vain();
    project.stop_again().is("stalled").tells("1 of 2 tasks done").tells("Set aside: PROMPT.md:1 Hard");
    project.run("verify").code(1);

    project.go().stop().blocks_with("Next: PROMPT.md:1 Hard").omits("last round");
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn a_task_is_not_set_aside_for_a_tool_that_the_agent_was_refused() {
    let refused = r#"echo '{"type":"result","permission_denials":[{"tool_name":"Bash"}]}'"#;
    let project = with_jobs(THREE, "").program("claude", refused);
    project.run("run --no-judge").code(2).stdout(contains("set aside").not());
    assert!(project.status()["tasks"][0]["set_aside"].is_null());
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn whose_a_file_is_outlasts_a_pause_and_an_interruption() {
    for way in ["pause", "TERM", "KILL"] {
        let on_a = "echo $n > A; if test $n = 1; then echo broken > lib; echo > ~/began; await go; fi";
        let project = hard_a(THREE, on_a).config(NOTHING_IS_BROKEN).commit();
        let run = format!("{ALONE} --tries 2 --notify 'echo >> ~/told'");
        let mut child = project.gate(&run).stdout(Stdio::null()).spawn().unwrap();
        project.wait_for("../home/began");
        if way == "pause" {
            project.sh("ralph-gate pause; touch ~/go");
            project.wait_for("../home/told");
            project.sh("echo mine > own; ralph-gate resume");
            assert_eq!((child.wait().unwrap().code(), project.has("own")), (Some(5), true));
        } else {
            signal(&child, way);
            child.wait().unwrap();
            project.run(&run).code(5);
        }
        assert!(!project.has("lib") && !project.read("../home/prompt.B.1").contains("Check tests"), "{way}");
    }
}

#[test]
fn a_job_whose_failures_fall_keeps_its_task() {
    let on_a = "echo Found $((5 - n)) broken errors > lib; test $n -lt 5 || { echo fine > lib; claim; }";
    let project = hard_a(THREE, on_a).config(NOTHING_IS_BROKEN).commit();
    project.run(&format!("{ALONE} --jobs 2 --tries 2")).success();
    assert_eq!(order(&project), "AAAAABC");
}

#[test]
fn a_hard_subtask_is_set_aside_for_the_others() {
    let plan = "- [ ] W\n  - [ ] A\n  - [ ] B\n  - [ ] C\n";
    for flags in ["", "--jobs 2"] {
        let project = with_jobs(plan, "case $t in W) echo broken $n >> lib;; *) touch $t; claim;; esac");
        let project = project.config(NOTHING_IS_BROKEN).commit();
        let ending = contains("2 of 4 tasks done").and(contains("Set aside: PROMPT.md:2 A"));
        project.run(&format!("{ALONE} --tries 2 {flags}")).code(5).stdout(ending);
        assert_eq!(order(&project), "WWBCWW", "{flags}");
        assert!(project.read("../home/prompt.W.3").contains("\"A\" was set aside"));
        assert_eq!(project.sh(&format!("git show {}:lib | wc -l", task_branches(&project))), "4");
    }
}

#[test]
fn a_tick_on_a_task_whose_work_is_set_aside_is_a_doubt() {
    let agent = "case $t in A) echo broken > lib;; B) touch B; tick; tick;; esac";
    let project = with_jobs("- [ ] A\n- [ ] B\n", agent).config(NOTHING_IS_BROKEN).commit();
    project
        .run(&format!("{ALONE} --tries 1"))
        .code(3)
        .stdout(contains("A is ticked, but its work was set aside"));
    project.sh("ralph-gate accept");
    project.run(ALONE).success();
}

#[test]
fn broken_work_goes_aside_whyever_the_loop_moves_on() {
    for (edit, wanted) in [("/A/d", "ABC"), ("1i - [ ] U", "AUABCAA"), ("s/] A/] Z instead/", "AZBC")] {
        let project = hard_a(THREE, "echo broken $n >> lib").config(NOTHING_IS_BROKEN).commit();
        project.run(&format!("{ALONE} --step")).code(1);
        project.sh(&format!("sed -i '{edit}' PROMPT.md"));
        project
            .run(&format!("{ALONE} --tries 2 --max-iterations 9"))
            .stdout(contains("so it is now on ralph-task/"));
        assert!(!project.has("lib"), "{edit}");
        assert_eq!(project.sh(&format!("git show {}:lib | head -1", task_branches(&project))), "broken 1");
        assert_eq!(order(&project), wanted);
    }
}

#[test]
fn a_task_that_the_agent_moves_under_another_heading_keeps_its_work() {
    let on_a = "if test $n = 1; then echo broken > lib; sed -i '1i # In progress' PROMPT.md; else cp lib A; rm lib; claim; fi";
    let project = hard_a(THREE, on_a).config(NOTHING_IS_BROKEN).commit();
    project.run(ALONE).success().stdout(contains("ralph-task").not());
    assert_eq!(project.read("A"), "broken\n");
}

#[test]
fn after_a_rollback_no_later_work_comes_back() {
    let project = hard_a(THREE, "echo broken $n >> lib").config(NOTHING_IS_BROKEN).commit();
    project.run(&format!("{ALONE} --tries 1")).code(5);
    project.run("status").stdout(contains("(its work is on"));
    project
        .run("rollback 0")
        .success()
        .stdout(contains("a task's work that had not landed is kept on ralph-kept/"));
    project.run(&format!("{ALONE} --step --tries 2"));
    assert_eq!((project.read("lib").as_str(), task_branches(&project).as_str()), ("broken 3\n", ""));
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn a_kill_while_work_moves_neither_loses_it_nor_leaves_it_behind() {
    for (step, nth, tries) in [
        ("update-ref refs/heads/ralph-task", 1, 2),
        ("read-tree -m", 1, 2),
        ("cherry-pick --quit", 1, 2),
        // At the end of the last round, so that the next run gives one more.
        ("read-tree -m", 2, 3),
        ("update-ref refs/heads/ralph-task", 4, 3),
    ] {
        let git = format!(
            r#"PATH=${{PATH#*:}} git "$@" || exit
            case "$*" in *'{step}'*) echo >> ~/steps; test $(wc -l < ~/steps) != {nth} || kill -9 $PPID;; esac"#
        );
        let project =
            hard_a(THREE, "echo broken $n >> lib").config(NOTHING_IS_BROKEN).commit().program("git", &git);
        let run = format!("{ALONE} --tries 1");
        project.run(&run).interrupted();
        project.run(&run).code(5);
        assert!(!project.has("lib"), "{step} {nth}");
        let kept = project.sh(&format!("git show {}:lib", task_branches(&project)));
        assert_eq!(kept.lines().count(), tries, "{step} {nth}");
    }
}
