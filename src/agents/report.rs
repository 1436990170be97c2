//! What an agent's events add up to.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;

use super::denial::{FailedConnection, sandbox_complaint_in, shows_refused_push};
use super::error::ApiError;
use super::failure::Failure;
use super::json::text;
use crate::text::one_line;

/// The fields of a tool's input that say what the call is about. The first that is present is shown.
const TOOL_DETAIL_KEYS: [&str; 5] = ["command", "file_path", "filePath", "pattern", "description"];

#[derive(Clone, Debug, Default)]
pub struct AgentReport {
    /// Input, output and cache writes.
    pub tokens: u64,
    /// In dollars.
    pub cost: f64,
    /// It spent more than these two figures say.
    pub is_partial: bool,
    /// Its id, for an agent that keeps a transcript.
    pub session: Option<String>,
    /// The agent's final message. For a custom command, the last 1 MiB of its output.
    pub answer: String,
    /// What it is doing now.
    pub action: String,
    /// Tools that it was not allowed to use.
    pub(super) denied: Vec<String>,
    pub(super) was_refused_push: bool,
    /// The latest. It counts only where a sandbox is on.
    pub(super) sandbox_complaint: Option<String>,
    /// The same.
    pub(super) failed_connection: Option<FailedConnection>,
    /// Codex's id for the session.
    pub(super) thread: Option<String>,
    pub failure: Option<Failure>,
    /// Why it ended early, if that is not a failure. The gate then judges the work as usual.
    pub remark: Option<String>,
    /// It has given its result and has started nothing since.
    pub(super) finished: bool,
    /// Gives a count of tokens even if the agent is ended before its result.
    pub(super) tokens_by_message: HashMap<String, u64>,
    /// When a usage limit ends, if an event announced one ahead of the result.
    pub(super) limit_resets: Option<Timestamp>,
    /// The text of the latest error, whole.
    pub(super) last_error: Option<String>,
}

impl AgentReport {
    /// Whether the model has answered at all.
    pub(super) fn has_worked(&self) -> bool {
        self.tokens > 0 || !self.action.is_empty() || !self.answer.is_empty()
    }

    pub(super) fn add_tokens(&mut self, tokens: u64) {
        self.tokens = self.tokens.saturating_add(tokens);
    }

    pub(super) fn record_error(&mut self, http_status: Option<u64>, message: &str) {
        let error = ApiError { http_status, message };
        if error.is_full_context() {
            // This is not a failure, because the next iteration starts with an empty context.
            self.remark = Some(error.summary());
        } else {
            self.failure = Some(error.to_failure(self.limit_resets));
        }
    }

    pub(super) fn record_failed_call(&mut self, output: &str) {
        self.was_refused_push |= shows_refused_push(output);
        if let Some(line) = sandbox_complaint_in(output) {
            self.sandbox_complaint = Some(line);
        }
        if let Some(connection) = FailedConnection::first_in(output) {
            self.failed_connection = Some(connection);
        }
    }

    pub(super) fn record_tool_call(&mut self, tool: &Value, input: &Value) {
        let detail = TOOL_DETAIL_KEYS.iter().find_map(|key| input[key].as_str()).unwrap_or_default();
        self.action = one_line(&format!("{} {detail}", text(tool)), 200);
    }
}
