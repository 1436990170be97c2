//! OpenCode: `opencode run`.

use std::process::Command;

use serde_json::Value;

use super::report::{sum, text};
use super::{Dialect, Given, Report, Role};

pub(super) const DIALECT: Dialect = Dialect {
    program: "opencode",
    prepare,
    rights: "use every tool that your OpenCode config does not deny (--auto)",
    permission_flags: &[],
    reports_cost: true,
    read,
    exit: |_, _| {},
};

fn prepare(command: &mut Command, role: Role, _: &Given) {
    command.args(["run", "--format", "json"]);
    match role {
        Role::Worker { .. } => command.arg("--auto"),
        Role::Drafter => command.env("OPENCODE_PERMISSION", r#"{"bash":"deny"}"#),
        Role::Judge { tools: true } => {
            command.env("OPENCODE_PERMISSION", r#"{"*":"deny","read":"allow","grep":"allow","glob":"allow"}"#)
        }
        Role::Judge { tools: false } => command.env("OPENCODE_PERMISSION", r#"{"*":"deny"}"#),
    };
}

fn read(event: &Value, report: &mut Report) {
    let part = &event["part"];
    match text(&event["type"]) {
        "step_start" => (report.finished, report.failure) = (false, None),
        "text" => report.answer = text(&part["text"]).into(),
        "tool_use" => report.act(&part["tool"], &part["state"]["input"]),
        "step_finish" => {
            let tokens = &part["tokens"];
            let step = sum(tokens, &["input", "output", "reasoning"])
                .saturating_add(sum(&tokens["cache"], &["write"]));
            report.tokens = report.tokens.saturating_add(step);
            report.cost += part["cost"].as_f64().unwrap_or_default();
            report.finished = part["reason"] == "stop";
        }
        "error" => {
            let error = &event["error"];
            let message = error["data"]["message"].as_str().unwrap_or(text(&error["name"]));
            report.fail(error["data"]["statusCode"].as_u64(), message);
        }
        _ => {}
    }
}
