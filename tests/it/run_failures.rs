//! An agent's failures, played back from its own events.

use predicates::str::contains;

use crate::run::scripted;
use crate::support::fixture;

const RESULT: &str = r#"echo '{"type":"result","is_error":false,"total_cost_usd":0.5,"modelUsage":{"m":{"inputTokens":90,"outputTokens":10}}}'"#;

fn replay(name: &str) -> String {
    format!("cat '{}'", fixture(&format!("agents/{name}.jsonl")).display())
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn a_usage_limit_is_waited_out_and_spends_no_iteration() {
    let limit = r#"echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + 1))'}}'
        echo '{"type":"result","is_error":true,"api_error_status":429,"result":"limit"}'; exit 1"#;
    let project =
        scripted("claude", &format!("date +%s > ../at.$n; if test $n = 2; then {limit}; fi; tick; {RESULT}"));
    let waited = project
        .run("run --no-judge --max-iterations 3 --notify 'echo $RALPH_GATE_OUTCOME >> ../told'")
        .success();
    waited.stdout(contains("at its usage limit until"));
    assert_eq!((project.lines("../calls"), project.read("../told").as_str()), (4, "waiting\ncomplete\n"));
    assert!(project.read("../at.3") > project.read("../at.2"));
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn a_usage_limit_that_outlasts_the_time_limit_ends_the_run() {
    let project = scripted(
        "codex",
        r#"echo '{"type":"turn.failed","error":{"message":"You have hit your usage limit until 2999-01-01 00:00"}}'"#,
    );
    project.run("run --agent codex --max-time 1h").code(6);
    project.run("run --agent codex --step").code(1).stdout(contains("waiting"));
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn a_passing_fault_is_retried_a_bounded_number_of_times() {
    let project = scripted(
        "claude",
        &format!("if test $n = 1; then {}; exit 1; fi; tick; {RESULT}", replay("claude-error-529")),
    );
    project.run("run --no-judge --max-iterations 3").success().stdout(contains("retry 1 after"));
    let project = scripted("opencode", &format!("{}; exit 1", replay("opencode-error-rate")));
    project
        .run("run --agent opencode --retries 1")
        .code(2)
        .stdout(contains("failed 2 times in a row: Rate limit reached"));
    assert_eq!(project.lines("../calls"), 2);
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn what_cannot_get_better_ends_at_once_with_its_cause() {
    for (agent, script, cause) in [
        ("claude", replay("claude-error-401"), "Invalid API key"),
        ("claude", replay("claude-error-credit"), "Credit balance"),
        ("claude", replay("claude-permission-denied"), "denied the tool Bash"),
        ("claude", "echo 'unknown option' >&2; exit 1".into(), "unknown option"),
        ("codex", replay("codex-error-auth"), "401 Unauthorized"),
        ("gemini", "exit 55".into(), "does not trust this folder"),
    ] {
        let project = scripted(agent, &script);
        project.run(&format!("run --agent {agent}")).code(2).stdout(contains(cause));
        assert_eq!(project.lines("../calls"), 1);
    }
    let project = scripted("agent", "");
    project.run("run").code(2).stdout(contains("`claude` is not on PATH"));
    assert_eq!(project.sh("git branch --show-current"), "main");
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn denied_tools_with_progress_are_no_failure() {
    scripted("claude", &format!("tick; {}", replay("claude-permission-denied")))
        .run("run --no-judge")
        .success();
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn an_agent_that_stays_after_its_result_is_reaped_and_one_that_is_silent_is_not() {
    let project = scripted("claude", &format!("sleep 6; tick; {RESULT}; echo $$ > ../pids; exec sleep 300"))
        .plan("- [ ] a");
    project.run("run --no-judge").success();
    project.assert_ended("../pids");
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn tokens_and_cost_are_limits_where_the_agent_reports_them() {
    let project = scripted("claude", &format!("echo $n > f; {RESULT}"));
    project.run("run --max-cost 0.8").code(6).stdout(contains("cost limit ($0.80) ran out: $1.00 spent"));
    let budgets = project.sh("grep -o 'max-budget-usd [0-9.]*' ../calls");
    assert!(budgets.starts_with("max-budget-usd 0.8\nmax-budget-usd 0.3"), "{budgets}");
    scripted("claude", &format!("echo $n > f; {RESULT}"))
        .run("run --max-tokens 250")
        .code(6)
        .stdout(contains("300 used"));

    for flags in ["--agent codex --max-cost 1", "--agent-command x --max-tokens 1"] {
        scripted("codex", "").run(&format!("run {flags}")).code(2).stderr(contains("does not report"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "has a script stand in for a program")]
fn each_captured_limit_gets_its_own_wait_or_ending() {
    let overloaded = format!("{}; {}; exit 1", replay("claude-overage"), replay("claude-error-529"));
    let expired = r#"echo '{"type":"turn.failed","error":{"message":"Your refresh token has expired."}}'"#;
    for (agent, failure, code, text) in [
        ("claude", overloaded, 0, "retry 1 after"),
        ("gemini", replay("gemini-error-minute") + "; exit 173", 0, "retry 1 after: [API Error: Quota"),
        ("gemini", replay("gemini-error-empty"), 0, "retry 1 after: The model returned an empty response"),
        ("gemini", replay("gemini-error-capacity") + "; exit 173", 6, "at its usage limit until"),
        ("codex", replay("codex-error-usage-date"), 6, "until 2034-01-01 15:09"),
        ("codex", replay("codex-error-credits"), 2, "cannot work: Your workspace is out of credits"),
        ("codex", expired.into(), 2, "cannot work: Your refresh token"),
    ] {
        let project = scripted(agent, &format!("if test $n = 1; then {failure}; exit; fi; tick; tick; tick"));
        project
            .run(&format!("run --agent {agent} --no-judge --max-time 19h"))
            .code(code)
            .stdout(contains(text));
        assert_eq!(project.lines("../calls"), if code == 0 { 2 } else { 1 }, "{text}");
    }
}
