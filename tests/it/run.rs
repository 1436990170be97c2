//! The outer loop with scripted agents: prompts, endings and interruption.

use std::process::Stdio;

use assert_cmd::assert::OutputAssertExt;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::{Project, signal};

pub const RUN: &str = "run --agent-command agent";
pub const PLAN: &str = "- [ ] Add login\n- [ ] Add logout\n- [ ] Send the reset mail\n";

/// A project whose agent keeps each prompt as `../prompt.N` and then runs `script`, with N in `$n`.
pub fn scripted(name: &str, script: &str) -> Project {
    // Codex is asked about its sandbox where the machine may not allow one.
    let agent = format!(
        "test \"$1\" != sandbox || exit 0\necho \"$*\" >> ../calls; n=$(wc -l < ../calls); cat > ../prompt.$n\n{script}"
    );
    Project::new().plan(PLAN).commit().program(name, &agent)
}

#[test]
fn each_ending_has_its_exit_code_whatever_the_agent_says() {
    for (script, flags, code, calls, text) in [
        ("tick; echo failed; exit 1", "", 0, 3, "complete: 3 tasks done"),
        ("tick", "--max-iterations 3", 0, 3, "complete"),
        ("tick", "--step", 1, 1, "continue: 2 of 3 tasks open"),
        ("echo 'all done'; echo $n >> ralph-notes.md", "", 5, 2, "stalled"),
        ("echo $((n % 2)) > f", "--repeats 2", 5, 13, "came up 2 times"),
        ("tick; sed -i /reset/d PROMPT.md", "", 3, 3, "Send the reset mail"),
        ("sed -i 's/\\[ \\]/[!]/' PROMPT.md", "", 4, 1, "blocked"),
        ("echo $n > f", "--max-iterations 2", 6, 2, "iterations limit (2)"),
        ("exec sleep 300", "--max-time 2s", 6, 1, "time limit"),
        ("tick", "--deadline '2020-01-01 06:00'", 6, 0, "deadline"),
        ("tick; exec sleep 300", "--iteration-timeout 1s", 0, 3, "it was ended after 1s"),
        ("ralph-gate clear", "", 2, 1, "the agent ran `ralph-gate clear`"),
        ("ralph-gate pause", "", 2, 1, "the agent ran `ralph-gate pause`"),
        ("tick; rm -r .git/ralph-gate/state.json", "", 3, 4, "unreadable"),
        ("no-such-agent", "", 2, 1, "not found"),
    ] {
        let project = scripted("agent", &format!("sleep 300 & echo $! $$ >> ../pids\n{script}"));
        project.run(&format!("{RUN} {flags}")).code(code).stdout(contains(text));
        assert_eq!(project.lines("../calls"), calls, "{script}");
        if calls > 0 {
            project.assert_ended("../pids");
        }
    }
}

#[test]
fn a_large_prompt_arrives_unchanged_with_a_bounded_tail() {
    let plan = format!(
        "{}verify: `test -f f2 || {{ echo no f2; false; }}`\n- [ ] a\n",
        "It's \"$(touch planted)\" `x` \\ $HOME\r\n".repeat(9000)
    );
    let project =
        scripted("agent", "touch f$n; echo {} | ralph-gate > ../hook; test $n = 1 || tick").plan(&plan);
    project.run(RUN).success();
    let prompt = project.read("../prompt.2");
    let tail = prompt.strip_prefix(&plan).unwrap();
    assert!(plan.len() > 300_000 && tail.len() < 3000 && !project.has("planted"));
    for text in [
        "one task only",
        "1 of 1 tasks open",
        "no f2",
        "ralph-iter-1",
        " f1 ",
        "What failed before",
        "ralph-notes.md",
    ] {
        assert!(tail.contains(text), "{text}: {tail}");
    }
    assert!(project.read("../hook").contains("inactive"));
}

#[test]
fn a_migration_with_no_boxes_ends_when_its_check_passes() {
    let project =
        Project::example("js-to-ts").program("agent", "f=$(ls src/*.js | head -1); mv $f ${f%.js}.ts");
    project.run(RUN).success().stdout(contains("Used:    3 iterations"));
    assert_eq!(project.sh("git ls-files src"), "src/add.ts\nsrc/double.ts\nsrc/negate.ts");
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn a_dry_run_shows_the_terms_and_the_prompt_and_does_nothing() {
    let project = scripted("claude", "").config("[run]\nmodel = 'opus'\n[[check]]\nrun = 'touch ran'");
    let shown = contains("--permission-mode acceptEdits --allowedTools 'Read,Grep,Glob,Bash'")
        .and(contains("--model opus --x"));
    let shown = shown
        .and(contains("Check:   touch ran"))
        .and(contains("iterations 50"))
        .and(contains(PLAN))
        .and(contains("skip-permissions").not());
    project.run("run --dry-run -- --x").success().stdout(shown);
    assert!(!project.has("ran") && !project.has("../calls") && !project.has(".git/ralph-gate"));
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn after_a_signal_the_same_command_carries_on() {
    for name in ["INT", "TERM", "KILL"] {
        let project = scripted(
            "agent",
            "tick; test $n != 2 || { echo half > half; sleep 300 & echo $! $$ > ../pids; wait; }",
        );
        let running = project.gate(RUN).stdout(Stdio::piped()).spawn().unwrap();
        project.wait_for("../pids");
        project.run(RUN).code(2).stderr(contains("another `ralph-gate run`"));
        project.stop().goes_unchecked("`ralph-gate run` is at work");
        signal(&running, name);
        let output = running.wait_with_output().unwrap();
        project.assert_ended("../pids");
        if name != "KILL" {
            output.assert().code(130).stdout(contains("interrupted"));
            assert_eq!(
                project.sh("git status --porcelain; git log -1 --format=%s"),
                "ralph-iter-2: interrupted"
            );
        }
        project.run(RUN).success().stdout(contains("carrying on"));
        assert_eq!((project.lines("../calls"), &project.status()["loop"]["iteration"]), (3, &3.into()));
        assert_eq!(project.sh("git branch --list 'ralph/*' | wc -l; git ls-files half"), "1\nhalf");
    }
}

#[test]
fn a_second_run_renews_a_spent_limit_and_keeps_the_doubts() {
    let project = scripted(
        "agent",
        "tick; sed -i /reset/d PROMPT.md; echo \"run.notify = 'touch planted'\" > ralph-gate.toml",
    );
    let command = format!("{RUN} --max-iterations 1");
    project.run(&command).code(6);
    project.run(&format!("{command} --step")).code(6);
    assert_eq!(project.lines("../calls"), 1);
    project.run(&command).code(3).stdout(contains("Send the reset mail"));
    assert!(!project.has("planted"));
    project.after("echo > ralph-gate.toml; ralph-gate accept").run(&command).success();
}

#[test]
fn json_gives_events_and_notify_gets_the_summary_as_data() {
    let project = scripted("agent", "echo output $n").plan("- [ ] $(touch planted)");
    let notify = "--notify 'cat > ../told; echo $RALPH_GATE_OUTCOME $RALPH_GATE_BRANCH >> ../told'";
    let printed = project.run(&format!("{RUN} --json {notify}")).code(5).get_output().stdout.clone();
    let events: Vec<Value> =
        serde_json::Deserializer::from_slice(&printed).into_iter().map(Result::unwrap).collect();
    let (first, last) = (&events[0], events.last().unwrap());
    assert_eq!(
        (&first["event"], &last["event"], &last["outcome"], &last["exit_code"]),
        (&"started".into(), &"finished".into(), &"stalled".into(), &5.into())
    );
    let log = events.iter().rfind(|event| event["event"] == "iteration").unwrap()["log"].as_str().unwrap();
    assert_eq!(std::fs::read_to_string(log).unwrap(), "output 2\n");
    let told = project.read("../told");
    assert!(
        told.contains("$(touch planted)") && told.contains("\nstalled ralph/") && !project.has("planted"),
        "{told}"
    );
}
