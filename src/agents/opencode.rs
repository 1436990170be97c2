//! OpenCode: `opencode run`.

use std::process::Command;

use serde_json::Value;

use super::dialect::{Dialect, UserChoices};
use super::json::{number, sum, text};
use super::report::AgentReport;
use super::role::AgentRole;

pub(super) const DIALECT: Dialect = Dialect {
    program: "opencode",
    folders: &[],
    small_model: None,
    prepare_command,
    rights: "use every tool that your OpenCode config does not deny (--auto)",
    permission_flags: &[],
    reports_cost: true,
    read_event,
    read_exit_code: None,
    usage_file: None,
};

const NO_SHELL: &str = r#"{"bash":"deny"}"#;
const READ_ONLY: &str = r#"{"*":"deny","read":"allow","grep":"allow","glob":"allow"}"#;
const NO_TOOLS: &str = r#"{"*":"deny"}"#;

fn prepare_command(command: &mut Command, role: AgentRole, _: &UserChoices) {
    command.args(["run", "--format", "json"]);
    match role {
        AgentRole::Worker { .. } => command.arg("--auto"),
        AgentRole::Drafter => command.env("OPENCODE_PERMISSION", NO_SHELL),
        AgentRole::Judge { tools: true, .. } => command.env("OPENCODE_PERMISSION", READ_ONLY),
        AgentRole::Judge { tools: false, .. } => command.env("OPENCODE_PERMISSION", NO_TOOLS),
    };
}

fn read_event(event: &Value, report: &mut AgentReport) {
    let part = &event["part"];
    match text(&event["type"]) {
        "step_start" => {
            report.finished = false;
            report.failure = None;
        }
        "text" => report.answer = text(&part["text"]).into(),
        "tool_use" => {
            report.record_tool_call(&part["tool"], &part["state"]["input"]);
            // The steps of a subagent are not in the stream.
            report.is_partial |= part["tool"] == "task";
        }
        "step_finish" => {
            let tokens = &part["tokens"];
            report.add_tokens(sum(tokens, &["input", "output", "reasoning"]));
            report.add_tokens(number(&tokens["cache"]["write"]));
            report.cost += part["cost"].as_f64().unwrap_or_default();
            report.finished = part["reason"] == "stop";
        }
        "error" => {
            let error = &event["error"];
            let message = error["data"]["message"].as_str().unwrap_or(text(&error["name"]));
            report.record_error(error["data"]["statusCode"].as_u64(), message);
        }
        _ => {}
    }
}
