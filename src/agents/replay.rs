//! Reading recorded output as if an agent had just printed it.

use super::known::dialect_of;
use super::output::OutputReader;
use super::report::AgentReport;
use crate::project::config::AgentName;
use crate::sys::process::Ending;

pub fn replay(agent: AgentName, output: &[u8], exit_code: i32) -> AgentReport {
    let mut reader = OutputReader::new(Some(dialect_of(agent)));
    // A pipe also delivers output in pieces that end in the middle of a line.
    for chunk in output.chunks(100) {
        reader.feed(chunk);
    }
    reader.finish(Ending::Exited(exit_code), "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::failure::Failure;
    use crate::project::config::AgentName::*;

    fn captured(agent: AgentName, case: &str, exit_code: i32) -> AgentReport {
        let program = dialect_of(agent).program;
        let path = format!("{}/fixtures/agents/{program}-{case}.jsonl", env!("CARGO_MANIFEST_DIR"));
        replay(agent, &std::fs::read(path).unwrap(), exit_code)
    }

    #[test]
    fn captured_errors_get_their_kind() {
        for (agent, case, exit_code, expected) in [
            (Claude, "error-401", 1, "fatal"),
            (Claude, "error-credit", 1, "fatal"),
            (Claude, "error-429", 1, "transient"),
            (Claude, "error-529", 1, "transient"),
            (Claude, "error-apilimit", 1, "limit"),
            (Claude, "error-toolong", 1, "none"),
            (Claude, "max-budget", 1, "none"),
            (Codex, "error-auth", 1, "fatal"),
            (Codex, "error-quota", 1, "fatal"),
            (Codex, "error-rate", 1, "transient"),
            (Codex, "error-usage", 1, "limit"),
            (Codex, "error-usage-date", 1, "limit"),
            (Codex, "error-credits", 1, "fatal"),
            (Codex, "error-spend-cap", 1, "fatal"),
            (Codex, "error-ctx", 1, "none"),
            (Gemini, "error-minute", 173, "transient"),
            (Gemini, "error-empty", 0, "transient"),
            (Gemini, "error-capacity", 173, "limit"),
            (Gemini, "error-auth400", 144, "fatal"),
            (Gemini, "error-auth401", 145, "fatal"),
            (Gemini, "error-rate", 173, "transient"),
            (Gemini, "error-daily", 173, "limit, time unknown"),
            (Copilot, "error-auth", 1, "fatal"),
            (Copilot, "error-rate", 1, "transient"),
            (Copilot, "error-ctx", 1, "none"),
            (Opencode, "error-auth", 1, "fatal"),
            (Opencode, "error-rate", 1, "transient"),
        ] {
            let kind = match captured(agent, case, exit_code).failure {
                Some(Failure::Fatal(_)) => "fatal",
                Some(Failure::Transient { .. }) => "transient",
                Some(Failure::UsageLimit { resets: Some(_), .. }) => "limit",
                Some(Failure::UsageLimit { resets: None, .. }) => "limit, time unknown",
                None => "none",
            };
            assert_eq!(kind, expected, "{agent:?} {case}");
        }
    }

    #[test]
    fn tokens_leave_out_cache_reads_and_count_each_result_once() {
        for (agent, case, expected) in
            [(Claude, "two-results", 360), (Codex, "ok", 140), (Gemini, "ok", 140), (Opencode, "ok", 140)]
        {
            let report = captured(agent, case, 0);
            assert_eq!(report.tokens, expected, "{agent:?} {case}");
            assert_eq!(report.failure, None, "{agent:?} {case}");
        }
    }

    #[test]
    fn denials_and_rulings_come_from_the_result() {
        assert_eq!(captured(Claude, "permission-denied", 0).denied, ["Bash"]);
        let copilot = captured(Copilot, "denied", 0);
        assert_eq!((copilot.denied, copilot.answer), (vec!["bash".into()], "All done.".into()));
        assert_eq!(captured(Claude, "json-schema", 0).answer, r#"{"ok":false,"reason":"nope"}"#);
    }

    #[test]
    fn the_models_prose_is_no_error() {
        let result =
            br#"{"type":"result","is_error":false,"result":"You've hit your usage limit. Invalid API key"}"#;
        assert_eq!(replay(Claude, result, 0).failure, None);
    }
}
