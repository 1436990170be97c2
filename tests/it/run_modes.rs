//! The heartbeat, the controls from another terminal, `--review`, `plan`, and keeping the machine awake.

use std::process::{Child, Stdio};

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;

use crate::run::{PLAN, RUN, scripted};
use crate::support::{Project, eventually, signal};

const NOTIFY: &str = "--notify 'echo $RALPH_GATE_OUTCOME >> ../told'";

fn start(project: &Project, flags: &str) -> Child {
    project.gate(&format!("{RUN} {NOTIFY} {flags}")).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn the_heartbeat_stays_up_for_tasks_added_later() {
    let project = scripted("agent", "tick").plan("- [ ] Add login\n");
    let running = start(&project, "--every 100ms");
    project.wait_for("../told");
    project.sh("sleep 0.5; echo '- [ ] Add logout (verify: `touch mine`)' >> PROMPT.md");
    eventually("the second task", || project.lines("../told") == 2);
    signal(&running, "INT");
    running.wait_with_output().unwrap().assert().code(130);
    assert_eq!(
        (project.lines("../calls"), project.read("../told").as_str()),
        (2, "complete\ncomplete\ninterrupted\n")
    );
    assert!(project.has("mine"));
}

#[test]
fn the_heartbeat_waits_out_an_until_task_and_ends_at_a_limit() {
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(3);
    let project = scripted("agent", "tick").plan(&format!("- [ ] Watch (until: {soon})\n"));
    project.run(&format!("{RUN} {NOTIFY} --every 100ms --max-time 5s")).success();
    assert_eq!((project.lines("../calls"), project.read("../told").lines().next()), (1, Some("waiting")));
}

#[test]
fn steps_add_up_to_a_stall_that_a_step_does_not_renew() {
    let project = scripted("agent", "");
    for code in [1, 5, 5] {
        project.run(&format!("{RUN} --step")).code(code);
    }
    assert_eq!(project.lines("../calls"), 2);
}

#[test]
fn a_run_obeys_pause_resume_and_clear_from_another_terminal() {
    let project = scripted("agent", "echo $$ > ../pid.$n; until test -f ../go.$n; do sleep 0.02; done; tick");
    let running = start(&project, "");
    project.wait_for("../pid.1");
    project.sh("ralph-gate pause; touch ../go.1");
    project.wait_for("../told");
    assert_eq!((project.lines("../calls"), project.sh("git status --porcelain").as_str()), (1, ""));
    project.sh("ralph-gate resume");
    project.wait_for("../pid.2");
    project.sh("ralph-gate clear");
    running.wait_with_output().unwrap().assert().code(2).stdout(contains("cleared"));
    project.assert_ended("../pid.2");
}

#[test]
fn a_review_adds_tasks_for_at_most_two_rounds() {
    for (finding, calls) in [("true", 2), ("echo \"- [ ] Mend flaw $n\" >> PROMPT.md", 5)] {
        let script =
            format!("if grep -q '^# Review' ../prompt.$n; then {finding}; else tick; echo line$n > work; fi");
        let project = scripted("agent", &script).plan("- [ ] a\n");
        project.run(&format!("{RUN} --review")).success();
        assert!(project.read("../prompt.2").contains("+line1"));
        assert_eq!(
            (project.lines("../calls"), &project.status()["loop"]["state"]),
            (calls, &"complete".into())
        );
    }
}

#[test]
fn plan_drafts_without_running_or_overwriting() {
    let draft = "printf -- '- [ ] Add login\\n  - verify: `touch ran`\\n'";
    for script in [format!("{draft} > PROMPT.md"), draft.to_owned()] {
        let project = scripted("agent", &script);
        project.run("plan 'add sign-in' --agent-command agent").code(2).stderr(contains("never overwritten"));
        assert!(project.read("PROMPT.md") == PLAN && !project.has("../calls"));
        project.sh("rm PROMPT.md; ralph-gate init");
        project.run("plan 'add sign-in' --agent-command agent").success().stdout(contains("touch ran"));
        assert!(
            project.read("../prompt.1").contains("add sign-in")
                && project.lines("PROMPT.md") == 2
                && !project.has("ran")
        );
    }
    scripted("agent", "")
        .run("plan x --plan new.md --agent-command agent")
        .code(2)
        .stderr(contains("wrote no tasks"));
}

#[test]
fn a_review_that_fails_or_only_talks_is_no_pass() {
    for (review, text) in
        [("exit 1", "the review did not finish"), ("echo '- [ ] Mend the injection'", "- Mend the injection")]
    {
        let project =
            scripted("agent", &format!("if grep -q '^# Review' ../prompt.$n; then {review}; else tick; fi"));
        project.run(&format!("{RUN} --review")).code(3).stdout(contains(text));
    }
}

#[test]
fn steps_share_the_two_reviews_and_tell_of_the_ending_once() {
    let script =
        "if grep -q '^# Review' ../prompt.$n; then echo \"- [ ] Mend flaw $n\" >> PROMPT.md; else tick; fi";
    let project = scripted("agent", script).plan("- [ ] a\n");
    for code in [1, 1, 0, 0, 0] {
        project.run(&format!("{RUN} {NOTIFY} --step --review")).code(code);
    }
    assert_eq!(
        (project.lines("../calls"), project.read("../told").as_str()),
        (5, "continue\ncontinue\ncomplete\n")
    );
    assert_eq!(project.sh("ralph-gate log | wc -l"), "6");
}

#[test]
fn a_heartbeat_does_not_commit_what_the_person_wrote_before_its_first_task() {
    let project = scripted("agent", "tick").plan("- [x] Add login\n");
    let running = start(&project, "--every 100ms");
    project.wait_for("../told");
    project.sh("echo mine > private; echo '- [ ] Add logout' >> PROMPT.md");
    running.wait_with_output().unwrap().assert().code(2).stdout(contains("private"));
}

#[test]
fn plan_says_what_else_its_agent_did() {
    let project = scripted("agent", "echo '- [x] a' > docs/P.md; touch README; exit 1");
    let said = project.sh("ralph-gate plan x --plan docs/P.md --agent-command agent");
    assert!(
        ["also wrote README", "already ticked", "exited with 1"].iter().all(|text| said.contains(text)),
        "{said}"
    );
}

#[cfg(unix)]
mod staying_awake {
    use predicates::prelude::PredicateBooleanExt;

    use super::*;

    const PROGRAM: &str = if cfg!(target_os = "macos") { "caffeinate" } else { "systemd-inhibit" };
    /// Notes its process, and runs the command in its last argument.
    const HOLDS: &str = r#"echo $$ >> "$HOME/holders"; for command; do :; done; exec $command"#;
    const HANGS: &str = r#"trap '' TERM; echo $$ >> "$HOME/holders"; exec sleep 300"#;
    const HOLDERS: &str = "../home/holders";
    /// Waits until the machine is held awake.
    const AWAIT_HOLD: &str = r#"until kill -0 "$(tail -n 1 "$HOME/holders")"; do sleep 0.02; done"#;

    fn with_stand_in(agent: &str, stand_in: &str) -> Project {
        scripted("agent", &format!("await-hold; {agent}"))
            .program("await-hold", AWAIT_HOLD)
            .program(PROGRAM, &format!("case $* in *--version) exit;; esac; {stand_in}"))
            .plan("verify: `await-hold`\n- [ ] Add login\n- [ ] Add logout\n")
            .config("[limits]\ntime = '2m'\n")
    }

    #[test]
    fn one_hold_lasts_through_agents_checks_a_retry_and_a_beat() {
        let overloaded = crate::support::fixture("agents/claude-error-529.jsonl");
        let claude = format!(
            r#"agent; if test $(wc -l < ../calls) = 1; then cat '{}'; exit 1; fi
               tick; echo '{{"type":"result","is_error":false}}'"#,
            overloaded.display()
        );
        let project = with_stand_in("", HOLDS).program("claude", &claude);
        let ran = project.run("run --no-judge --every 100ms --max-iterations 2").success();
        ran.stdout(contains("retry 1 after")).stdout(contains("resting until the next beat"));
        assert_eq!(project.lines(HOLDERS), 1);
        project.assert_ended(HOLDERS);
    }

    #[test]
    fn the_machine_may_sleep_during_a_pause_and_while_nothing_is_open() {
        let agent = "echo $$ > ../pid; until test -f ../go; do sleep 0.02; done; tick";
        let project = with_stand_in(agent, HOLDS);
        let running = start(&project, "--every 100ms");
        project.wait_for("../pid");
        for (told, action) in [
            (1, "ralph-gate pause; touch ../go"),
            (2, "ralph-gate resume"),
            (3, "echo '- [ ] c' >> PROMPT.md"),
        ] {
            project.sh(action);
            eventually(action, || project.lines("../told") == told);
            project.assert_ended(HOLDERS);
            assert_eq!(project.lines(HOLDERS), told, "{action}");
        }
        signal(&running, "INT");
        running.wait_with_output().unwrap().assert().code(130);
        assert_eq!(project.read("../told"), "waiting\ncomplete\ncomplete\ninterrupted\n");
    }

    #[test]
    fn a_kill_lets_go_even_of_a_program_that_hangs() {
        for stand_in in [HOLDS, HANGS] {
            let project = with_stand_in("echo $$ > ../pid; exec sleep 300", stand_in);
            let mut running = start(&project, "");
            project.wait_for("../pid");
            running.kill().unwrap();
            running.wait().unwrap();
            project.assert_ended(HOLDERS);
        }
    }

    #[test]
    fn a_program_that_hangs_or_refuses_is_passed_over_in_silence() {
        let refuses = r#"echo denied; echo denied >&2; echo $$ >> "$HOME/holders"; exit 1"#;
        for stand_in in [HANGS, refuses] {
            let project = with_stand_in("tick", stand_in)
                .program("await-hold", r#"until test -s "$HOME/holders"; do sleep 0.02; done"#);
            project.run(RUN).success().stdout(contains("denied").not()).stderr("");
            project.assert_ended(HOLDERS);
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn linux_is_asked_for_the_best_lock_that_needs_no_password() {
        for (system, refused, wanted) in [
            ("systemd 257", "never", "--no-ask-password --what=sleep"),
            ("systemd 257 over SSH", "*=sleep*", "--no-ask-password --what=idle"),
            ("systemd 252", "--no-ask-password*", "--what=sleep"),
        ] {
            let stand_in = format!(
                r#"case $* in {refused}) exit 1;; *--version) exit;; esac; echo "$*" > "$HOME/systemd"; {HOLDS}"#
            );
            let project = with_stand_in("tick", HOLDS)
                .program(PROGRAM, &stand_in)
                .program("gnome-session-inhibit", &format!(r#"echo "$*" > "$HOME/gnome"; {HOLDS}"#))
                .program("await-hold", r#"until test $(wc -l < "$HOME/holders") = 2; do sleep 0.02; done"#);
            project.run(RUN).success();
            assert!(project.read("../home/systemd").starts_with(wanted), "{system}");
            assert!(project.read("../home/gnome").contains("--inhibit suspend"), "{system}");
            project.assert_ended(HOLDERS);
        }
    }
}
