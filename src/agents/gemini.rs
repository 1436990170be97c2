//! Gemini CLI.

use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::confinement::Enclosure;
use super::dialect::{Dialect, UserChoices, flag_with};
use super::failure::Failure;
use super::json::{number, sum, text};
use super::report::AgentReport;
use super::role::AgentRole;

const RIGHTS: &str =
    "edit files in the project, but run no command (`-- --approval-mode yolo` adds the shell)";

pub(super) const DIALECT: Dialect = Dialect {
    program: "gemini",
    folders: &["/@google/gemini-cli/"],
    small_model: Some("flash"),
    prepare_command,
    confine,
    sandbox: None,
    rights: RIGHTS,
    widest_rights: RIGHTS,
    permission_flags: &["--approval-mode", "--yolo", "-y"],
    reports_cost: false,
    read_event,
    read_exit_code: Some(read_exit_code),
    usage_file: None,
};

const EXIT_NO_LOGIN: i32 = 41;
const EXIT_UNTRUSTED_FOLDER: i32 = 55;

fn prepare_command(command: &mut Command, role: AgentRole, user: &UserChoices) {
    if !user.sets_permissions {
        let mode = match role {
            AgentRole::Judge { .. } => "default",
            AgentRole::Worker { .. } | AgentRole::Drafter => "auto_edit",
        };
        command.args(["--approval-mode", mode]);
    }
    command.args(["-o", "stream-json"]);
}

const KEEP_OUT_OF_STATE: &str = r#"[[rule]]
toolName = ["write_file", "replace"]
argsPattern = '"file_path":"[^"]*\.ralph-gate[/\\]'
decision = "deny"
priority = 999
"#;

/// Its tools keep to the project and out of `.git` by themselves.
fn confine(command: &mut Command, enclosure: &Enclosure) -> Result<()> {
    if enclosure.places.read_only.iter().any(|path| path.ends_with(".ralph-gate")) {
        let file = enclosure.folder.path.join("policy.toml");
        fs_err::write(&file, KEEP_OUT_OF_STATE)?;
        command.arg(flag_with("--admin-policy", &file));
    }
    Ok(())
}

fn read_event(event: &Value, report: &mut AgentReport) {
    match text(&event["type"]) {
        "message" if event["role"] == "assistant" => report.answer += text(&event["content"]),
        "tool_use" => {
            // The answer is what it says after its last tool call.
            report.answer.clear();
            report.record_tool_call(&event["tool_name"], &event["parameters"]);
        }
        "tool_result" => read_tool_result(event, report),
        "error" => report.last_error = Some(text(&event["message"]).to_owned()),
        "result" => read_result(event, report),
        _ => {}
    }
}

fn read_tool_result(event: &Value, report: &mut AgentReport) {
    let was_denied = matches!(text(&event["error"]["type"]), "tool_not_registered" | "policy_violation");
    if was_denied {
        // The result does not name its tool, but the latest action begins with that name.
        let tool = report.action.split(' ').next().unwrap_or_default();
        report.denied.push(tool.to_owned());
    }
}

fn read_result(event: &Value, report: &mut AgentReport) {
    // The total includes thinking, which we count, and what was read from the cache, which we do not.
    let stats = &event["stats"];
    let total = number(&stats["total_tokens"]).max(sum(stats, &["input_tokens", "output_tokens"]));
    report.tokens = total.saturating_sub(number(&stats["cached"]));
    report.finished = true;
    if event["status"] == "error" {
        if let Some(message) = event["error"]["message"].as_str() {
            report.last_error = Some(message.to_owned());
        }
        record_last_error(None, report);
    }
}

fn read_exit_code(code: i32, report: &mut AgentReport) {
    let reason_is_known =
        matches!(report.failure, Some(Failure::UsageLimit { .. })) || report.remark.is_some();
    if reason_is_known {
        return;
    }
    if code == EXIT_NO_LOGIN {
        report.failure = Some(Failure::Fatal("it has no login or API key; run `gemini` once".into()));
    } else if code == EXIT_UNTRUSTED_FOLDER {
        let fix = "trust it once in `gemini`, or set GEMINI_CLI_TRUST_WORKSPACE=true";
        report.failure = Some(Failure::Fatal(format!("it does not trust this folder; {fix}")));
    } else if let Some(status) = http_status_of(code) {
        record_last_error(Some(status), report);
    }
}

fn record_last_error(http_status: Option<u64>, report: &mut AgentReport) {
    let message = report.last_error.take().unwrap_or_else(|| "the request failed".to_owned());
    report.record_error(http_status, &message);
    report.last_error = Some(message);
}

/// The events have no HTTP status, but after a failed request the exit code is that status modulo 256.
fn http_status_of(exit_code: i32) -> Option<u64> {
    let status = u64::try_from(exit_code).ok()? + 256;
    match status {
        400..=404 | 429 | 500..=504 => Some(status),
        _ => None,
    }
}
