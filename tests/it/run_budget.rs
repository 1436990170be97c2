//! The budget is true, or says that it may not be.

use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::run::scripted;
use crate::support::signal;

/// A Claude whose events show one token, where its transcript has 1,000 and a workflow's agent has 500.
const CLAUDE: &str = r#"echo $n > f; folder=~/.claude/projects/p; mkdir -p $folder/s$n/subagents/workflows/wf_1
echo '{"type":"system","subtype":"init","session_id":"s'$n'"}'
echo '{"type":"assistant","message":{"id":"m","usage":{"output_tokens":1}}}'
echo '{"message":{"id":"m","usage":{"output_tokens":1000}}}' > $folder/s$n.jsonl
echo '{"message":{"id":"w","usage":{"output_tokens":500}}}' > $folder/s$n/subagents/workflows/wf_1/a.jsonl"#;

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn claudes_tokens_come_from_its_transcripts_and_its_cost_is_a_lower_bound() {
    let project = scripted("claude", &format!("{CLAUDE}; exec sleep 300"));
    let said = contains("The cost limit cannot be kept").and(contains("· 3,000 tokens · at least $0.00"));
    project.run("run --max-cost 1 --iteration-timeout 1s").code(6).stdout(said);
    assert_eq!(project.status()["loop"]["at_least"], json!({"tokens": false, "cost": true}));
    for command in ["status", "status --line", "log 2", "report -o -"] {
        project.run(command).stdout(contains("at least $0.00"));
    }
    project.run("run --iteration-timeout 1s").code(6);
    assert_eq!(project.lines("../calls"), 4);
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn the_tokens_in_a_transcript_end_an_iteration_that_is_under_way() {
    let project = scripted("claude", &format!("{CLAUDE}; exec sleep 300"));
    project.run("run --max-tokens 1200").code(6).stdout(contains("ran out: 1,500 used"));
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn the_second_iteration_that_cannot_be_counted_is_the_last_under_a_limit() {
    let codex = r#"echo '{"type":"item.started","item":{"type":"command_execution"}}
{"type":"turn.failed","error":{"message":"stream disconnected"}}'; exit 1"#;
    let opencode = r#"echo '{"type":"tool_use","part":{"tool":"task"}}
{"type":"step_finish","part":{"reason":"stop","tokens":{"input":5}}}'"#;
    for (agent, script, used) in
        [("codex", codex, "at least 0 tokens"), ("opencode", opencode, "at least 10 tokens")]
    {
        let project = scripted(agent, &format!("echo $n > f; {script}"));
        project.run(&format!("run --agent {agent} --max-tokens 1000")).code(6).stdout(contains(used));
        assert_eq!(project.lines("../calls"), 2, "{agent}");
    }
    let project = scripted("opencode", &format!("tick; {opencode}"));
    project.run("run --agent opencode --no-judge").success().stdout(contains("at least 15 tokens"));
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn an_iteration_that_was_killed_with_the_run_is_not_taken_for_free() {
    let project = scripted("codex", "tick; test $n != 1 || { echo $$ > ../pid; exec sleep 300; }");
    let mut running = project.gate("run --agent codex --no-judge").stdout(Stdio::null()).spawn().unwrap();
    project.wait_for("../pid");
    signal(&running, "KILL");
    running.wait().unwrap();
    project.run("run --agent codex").success().stdout(contains("at least 0 tokens"));
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn a_review_that_any_limit_cuts_short_is_no_pass() {
    let result = r#"echo '{"type":"result","total_cost_usd":0.5}'"#;
    let at_limit =
        r#"echo '{"type":"result","is_error":true,"result":"usage limit until 2999-01-01 00:00"}'"#;
    for (flags, review) in [
        ("--max-tokens 1200", format!("{CLAUDE}; exec sleep 300")),
        ("--max-time 3s", "exec sleep 300".into()),
        ("--max-time 1h", at_limit.into()),
        ("--max-cost 0.4", "true".into()),
    ] {
        let script = format!("if test $n = 2 && test ! -f ../again; then {review}; else tick; {result}; fi");
        let project = scripted("claude", &script).plan("- [ ] a");
        project.run(&format!("run --review --no-judge {flags}")).code(3);
        assert_eq!(project.status()["loop"]["outcome"], "review", "{flags}");
        assert!(project.sh("ralph-gate log | tail -1; touch ../again").contains("review"), "{flags}");
        project.run("run --review").success();
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_run_that_is_killed_again_and_again_ends_at_its_limit() {
    let project = scripted("codex", "echo $n > f; kill -9 $PPID");
    for code in [None, None, Some(6)] {
        assert_eq!(project.gate("run --agent codex --max-tokens 1000").output().unwrap().status.code(), code);
    }
}
