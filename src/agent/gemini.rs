//! Gemini CLI.

use std::process::Command;

use serde_json::Value;

use super::report::{sum, text};
use super::{Dialect, Failure, Given, Report, Role};

pub(super) const DIALECT: Dialect = Dialect {
    program: "gemini",
    prepare,
    rights: "edit files, but run no command (auto_edit; `-- --approval-mode yolo` adds the shell)",
    permission_flags: &["--approval-mode", "--yolo", "-y"],
    reports_cost: false,
    read,
    exit,
};

fn prepare(command: &mut Command, role: Role, given: &Given) {
    if !given.sets_permissions {
        command.args([
            "--approval-mode",
            if matches!(role, Role::Judge { .. }) { "default" } else { "auto_edit" },
        ]);
    }
    command.args(["-o", "stream-json"]);
}

fn read(event: &Value, report: &mut Report) {
    match text(&event["type"]) {
        "message" if event["role"] == "assistant" => report.answer += text(&event["content"]),
        "tool_use" => {
            report.answer.clear();
            report.act(&event["tool_name"], &event["parameters"]);
        }
        "tool_result"
            if ["tool_not_registered", "policy_violation"].contains(&text(&event["error"]["type"])) =>
        {
            report.denied.extend(report.action.split(' ').next().map(str::to_owned));
        }
        "result" => {
            // The total includes thinking, and what was read from the cache.
            let stats = &event["stats"];
            let total = sum(stats, &["total_tokens"]).max(sum(stats, &["input_tokens", "output_tokens"]));
            (report.tokens, report.finished) = (total.saturating_sub(sum(stats, &["cached"])), true);
            if event["status"] == "error" {
                report.fail(None, text(&event["error"]["message"]));
            }
        }
        _ => {}
    }
}

/// Its events have no HTTP status; its exit code is that status modulo 256.
fn exit(code: i32, report: &mut Report) {
    let said = report.failure.as_ref().map_or("the request failed", Failure::message).to_owned();
    match code {
        _ if matches!(report.failure, Some(Failure::UsageLimit { .. })) || report.remark.is_some() => {}
        41 => report.failure = Some(Failure::Fatal("it has no login or API key; run `gemini` once".into())),
        55 => {
            let how = "trust it once in `gemini`, or set GEMINI_CLI_TRUST_WORKSPACE=true";
            report.failure = Some(Failure::Fatal(format!("it does not trust this folder; {how}")));
        }
        144..=148 | 173 | 244..=248 => report.fail(Some(256 + u64::from(code.unsigned_abs())), &said),
        _ => {}
    }
}
