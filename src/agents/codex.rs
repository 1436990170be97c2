//! Codex: `codex exec`.

use std::process::Command;

use serde_json::Value;

use super::codex_sandbox::{SANDBOX, confine};
use super::dialect::{Dialect, UserChoices};
use super::json::{number, sum, text};
use super::report::AgentReport;
use super::role::AgentRole;
use crate::text::{group, pattern};

const RIGHTS: &str = "edit files and run commands anywhere; not push";

pub(super) const DIALECT: Dialect = Dialect {
    program: "codex",
    folders: &["/@openai/codex"],
    small_model: None,
    prepare_command,
    confine,
    sandbox: Some(SANDBOX),
    rights: RIGHTS,
    widest_rights: RIGHTS,
    permission_flags: &[
        "--sandbox",
        "-s",
        "--dangerously-bypass-approvals-and-sandbox",
        "--yolo",
        "--approve-for-me",
        // These follow `-c`.
        "sandbox_mode",
        "default_permissions",
    ],
    reports_cost: false,
    read_event,
    read_exit_code: None,
    usage_file: None,
};

fn prepare_command(command: &mut Command, role: AgentRole, _: &UserChoices) {
    command.args(["exec", "--json", "--skip-git-repo-check"]);
    if matches!(role, AgentRole::Judge { .. }) {
        command.args(["--sandbox", "read-only"]);
    }
    command.args(["-c", "approval_policy=\"never\"", "-"]);
}

fn read_event(event: &Value, report: &mut AgentReport) {
    let item = &event["item"];
    match text(&event["type"]) {
        "thread.started" => report.thread = event["thread_id"].as_str().map(str::to_owned),
        "turn.started" => report.finished = false,
        "item.started" => report.record_tool_call(&item["type"], item),
        "item.completed" if item["type"] == "agent_message" => report.answer = text(&item["text"]).into(),
        "item.completed" if item["type"] != "error" => {
            report.record_tool_call(&item["type"], item);
            if item["status"] == "failed" {
                report.record_failed_call(text(&item["aggregated_output"]));
            }
        }
        "turn.completed" => {
            report.add_tokens(tokens_in(&event["usage"]));
            report.finished = true;
        }
        // Only this is a failure. Events and items of the type `error` are warnings and retries.
        "turn.failed" => {
            let message = text(&event["error"]["message"]);
            report.record_error(http_status_in(message), message);
            // Only a completed turn has a usage.
            report.is_partial |= report.has_worked();
            report.finished = true;
        }
        _ => {}
    }
}

fn tokens_in(usage: &Value) -> u64 {
    // The input includes what was read from the cache, which we do not count.
    let total = sum(usage, &["input_tokens", "output_tokens"]);
    total.saturating_sub(number(&usage["cached_input_tokens"]))
}

/// The 401 in "unexpected status 401 Unauthorized".
fn http_status_in(message: &str) -> Option<u64> {
    let found = pattern!(r"(?:status:? |^)([45]\d\d) [A-Z]").captures(message.as_bytes())?;
    group(&found, 1)?.parse().ok()
}
