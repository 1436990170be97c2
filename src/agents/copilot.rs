//! GitHub Copilot CLI: `copilot --output-format json`.

use std::process::Command;

use serde_json::Value;

use super::copilot_sandbox::{SANDBOX, confine};
use super::dialect::{Dialect, UsageFile, UserChoices};
use super::json::{number, sum, text};
use super::report::AgentReport;
use super::role::AgentRole;

const RIGHTS: &str = "edit files in the project, and run shell commands that can write anywhere; not push";

pub(super) const DIALECT: Dialect = Dialect {
    program: "copilot",
    folders: &["/@github/copilot"],
    small_model: None,
    prepare_command,
    confine,
    sandbox: Some(SANDBOX),
    rights: RIGHTS,
    widest_rights: RIGHTS,
    permission_flags: &["--allow-tool", "--allow-all-tools", "--allow-all", "--yolo", "--assisted-approval"],
    reports_cost: false,
    read_event,
    read_exit_code: None,
    usage_file: Some(UsageFile { flag: "--usage-output-file", tokens }),
};

fn prepare_command(command: &mut Command, role: AgentRole, user: &UserChoices) {
    command.args(["--output-format", "json", "--no-ask-user"]);
    match role {
        AgentRole::Judge { tools: true, .. } => command.arg("--available-tools=view,grep,glob"),
        // No tool has this name, and an empty list would allow all.
        AgentRole::Judge { tools: false, .. } => command.arg("--available-tools=none"),
        _ if user.sets_permissions => command,
        AgentRole::Worker { .. } => command.args(["--allow-tool=write", "--allow-tool=shell"]),
        AgentRole::Drafter => command.arg("--allow-tool=write"),
    };
}

fn read_event(event: &Value, report: &mut AgentReport) {
    let data = &event["data"];
    let is_subagents = event["agentId"].is_string();
    match text(&event["type"]) {
        "assistant.message" if !is_subagents => {
            report.answer = text(&data["content"]).into();
            report.failure = None;
        }
        "tool.execution_start" => report.record_tool_call(&data["toolName"], &data["arguments"]),
        "tool.execution_complete" if data["error"]["code"] == "denied" => {
            report.denied.extend(report.action.split(' ').next().map(str::to_owned));
        }
        "tool.execution_complete" if data["success"] == false => {
            report.record_failed_call(text(&data["error"]["message"]))
        }
        "tool.execution_complete" if number(&data["shellExecution"]["exitCode"]) > 0 => {
            report.record_failed_call(text(&data["result"]["content"]))
        }
        "session.error" if !is_subagents => {
            report.record_error(data["statusCode"].as_u64(), text(&data["message"]))
        }
        "result" => report.finished = true,
        _ => {}
    }
}

/// Its input tokens include those that were read from the cache.
fn tokens(usage: &Value) -> Option<u64> {
    let mut tokens: u64 = 0;
    for model in usage["modelMetrics"].as_object()?.values() {
        let usage = &model["usage"];
        let fresh =
            sum(usage, &["inputTokens", "outputTokens"]).saturating_sub(number(&usage["cacheReadTokens"]));
        tokens = tokens.saturating_add(fresh);
    }
    Some(tokens)
}
