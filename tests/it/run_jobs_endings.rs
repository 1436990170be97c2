//! `run --jobs`: limits, stalls, controls and kills. Nothing is lost, and nothing is left behind.

use std::process::Stdio;
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use predicates::prelude::*;
use predicates::str::contains;

use crate::run_jobs::{RUN, TWO, calls, task_branches, with_jobs};
use crate::run_worktree::{assert_no_worktree, on_branch};
use crate::support::{Dice, eventually, signal};

const FOUR: &str = "- [ ] A [P]\n- [ ] B [P]\n- [ ] C [P]\n- [ ] D [P]\n";

#[test]
fn no_agent_starts_past_the_iteration_limit() {
    let project = with_jobs(FOUR, "touch $t; claim");
    project.run(&format!("{RUN} --max-iterations 3")).code(6).stdout(contains("iterations limit (3)"));
    assert_eq!(calls(&project), "ABC");
    assert_eq!(on_branch(&project, "PROMPT.md").matches("[x]").count(), 3);
    project.run(RUN).success();
    assert_eq!(calls(&project), "ABCD");
}

#[test]
fn a_stalled_or_blocked_task_holds_back_only_what_depends_on_it() {
    let plan =
        "- [ ] A\n  - verify: `test -e never`\n- [ ] B\n  - after: A\n- [ ] C\n- [ ] D\n  - after: C\n";
    for (as_a, code, wanted) in [
        ("claim", 5, "AAACD"),
        ("sed -i 's/\\[ \\] A/[!] A/' PROMPT.md", 4, "ACD"),
        ("echo 'Which database should I use?'", 4, "AACD"),
    ] {
        let project =
            with_jobs(plan, &format!("echo work > $t; if test $t = A; then {as_a}; else claim; fi"));
        let ran = project.run(RUN).code(code);
        assert_eq!(calls(&project), wanted);
        assert_eq!(on_branch(&project, "PROMPT.md").matches("[x]").count(), 2);
        let branch = task_branches(&project);
        assert_eq!(project.sh(&format!("git show {branch}:A")), "work");
        ran.stdout(contains(format!("Work that did not land is on {branch}")));
        assert_no_worktree(&project);
    }
}

#[test]
fn an_agent_that_cannot_work_ends_the_run_once_the_others_have_landed() {
    let project = with_jobs(
        FOUR,
        "if test $t = A; then touch ~/failed; no-such-agent; else await failed; sleep 1; claim; fi",
    );
    project.run(RUN).code(2).stdout(contains("not found").and(contains("B [P] landed")));
    assert_eq!(calls(&project), "AB");
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn ctrl_c_kill_and_clear_keep_the_work_and_leave_nothing() {
    for way in ["INT", "KILL", "clear", "KILL and clear"] {
        let agent = "echo $n >> $t; echo note >> ralph-notes.md; if test $n = 1; then sleep 300 & echo $! $$ >> ~/pids; wait; fi; claim";
        let project = with_jobs(TWO, agent);
        let mut child = project.gate(RUN).stdout(Stdio::null()).spawn().unwrap();
        eventually("both agents work", || project.lines("../home/pids") == 2);
        match way {
            "clear" => drop(project.run("clear").success()),
            _ => signal(&child, &way.replace(" and clear", "")),
        }
        let code = child.wait().unwrap().code();
        project.assert_ended("../home/pids");
        if way == "KILL and clear" {
            project.run("clear").success().stdout(contains("Work that did not land is on"));
        }
        if way != "KILL" {
            assert_no_worktree(&project);
            assert_eq!(task_branches(&project).lines().count(), 2, "{way}");
        }
        if !way.contains("clear") {
            assert_eq!(code, if way == "INT" { Some(130) } else { None });
            project.run(RUN).success();
            assert_eq!([on_branch(&project, "A"), on_branch(&project, "B")], ["1\n2", "1\n2"], "{way}");
            assert_eq!(on_branch(&project, "ralph-notes.md").lines().count(), 4, "{way}");
            assert_no_worktree(&project);
        }
    }
}

#[test]
fn pause_lets_the_agents_land_and_starts_no_more() {
    let project = with_jobs(FOUR, "await go; touch $t; claim");
    let child = project.gate(RUN).stdout(Stdio::piped()).spawn().unwrap();
    eventually("both agents work", || project.lines("../home/calls") == 2);
    project.run("pause").success();
    project.write("../home/go", "");
    eventually("both land", || on_branch(&project, "PROMPT.md").matches("[x]").count() == 2);
    assert_eq!(calls(&project), "AB");
    project.run("resume").success();
    child.wait_with_output().unwrap().assert().success();
}

#[test]
fn after_kills_at_seeded_moments_the_same_command_finishes() {
    let mut dice = Dice(14);
    for round in 0..5 {
        let project = with_jobs(FOUR, "echo work > $t; echo $t >> ralph-notes.md; claim")
            .config("[[check]]\nrun = 'true'");
        for _ in 0..4 {
            let mut child = project.gate(RUN).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(Duration::from_millis(dice.below(700) as u64));
            child.kill().unwrap();
            child.wait().unwrap();
            // A git command that it had started runs to its end.
            std::thread::sleep(Duration::from_millis(100));
        }
        project.run(RUN).success().stdout(contains("complete: 4 tasks done"));
        let ticks_without_work = project.sh(
            r#"for commit in $(git rev-list --branches='ralph/*'); do for t in A B C D; do
                if git show $commit:PROMPT.md | grep -q "x\] $t"; then git cat-file -e $commit:$t || echo $commit; fi
            done; done"#,
        );
        assert_eq!(ticks_without_work, "", "round {round}");
        assert_eq!(task_branches(&project), "", "round {round}");
        assert_no_worktree(&project);
    }
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn after_a_kill_just_as_the_branch_is_made_the_same_command_finishes() {
    let git = r#"PATH=${PATH#*:} git "$@" || exit
        case "$*" in *'switch --quiet --create'*) test -e ~/killed || { touch ~/killed; kill -9 $PPID; };; esac"#;
    let project = with_jobs(FOUR, "touch $t; claim").program("git", git);
    project.run(RUN).interrupted();
    project.run(RUN).success().stdout(contains("complete: 4 tasks done"));
    assert_no_worktree(&project);
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn a_usage_limit_and_the_cost_are_one_account() {
    let agent = r#"case $t$n in A1 | B1)
            test -e ~/resets || echo $(($(date +%s) + 3)) > ~/resets; touch ~/began.$t; await began.A; await began.B
            echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(cat ~/resets)'}}'
            echo '{"type":"result","is_error":true,"api_error_status":429,"result":"limit"}'; exit 1;;
        esac
        test $(date +%s) -ge $(cat ~/resets) || touch ~/early
        touch $t; claim; echo '{"type":"result","is_error":false,"total_cost_usd":0.5}'"#;
    let project = with_jobs(FOUR, agent).program("claude", "echo $3 >> ~/budgets; exec agent");
    project
        .run("run --jobs 2 --no-judge --max-iterations 4 --max-cost 4")
        .success()
        .stdout(contains("4 iterations").and(contains("$2.00")));
    assert_eq!(calls(&project), "AABBCD");
    assert!(!project.has("../home/early"));
    assert_eq!(project.sh("head -2 ~/budgets"), "2\n2");
}
