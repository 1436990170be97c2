//! OpenCode: `opencode run`.

use std::process::Command;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::confinement::{Enclosure, Sandbox};
use super::dialect::{Dialect, UserChoices};
use super::json::{number, sum, text};
use super::report::AgentReport;
use super::role::AgentRole;
use crate::sys;

pub(super) const DIALECT: Dialect = Dialect {
    program: "opencode",
    folders: &[],
    small_model: None,
    prepare_command,
    confine,
    sandbox: None,
    rights: "edit files in the project, and run shell commands that can write anywhere; not push",
    widest_rights: "use every tool that your OpenCode config does not deny; not push",
    permission_flags: &["--auto"],
    reports_cost: true,
    read_event,
    read_exit_code: None,
    usage_file: None,
};

const NO_SHELL: &str = r#"{"bash":"deny"}"#;
const READ_ONLY: &str = r#"{"*":"deny","read":"allow","grep":"allow","glob":"allow"}"#;
const NO_TOOLS: &str = r#"{"*":"deny"}"#;

fn prepare_command(command: &mut Command, role: AgentRole, user: &UserChoices) {
    command.args(["run", "--format", "json"]);
    match role {
        AgentRole::Worker { .. } if user.sets_permissions => command,
        AgentRole::Worker { .. } => command.arg("--auto"),
        AgentRole::Drafter => command.env("OPENCODE_PERMISSION", NO_SHELL),
        AgentRole::Judge { tools: true, .. } => command.env("OPENCODE_PERMISSION", READ_ONLY),
        AgentRole::Judge { tools: false, .. } => command.env("OPENCODE_PERMISSION", NO_TOOLS),
    };
}

/// The last rule that matches counts. With a `*` in their names, ours replace none of the person's.
fn confine(command: &mut Command, enclosure: &Enclosure) -> Result<()> {
    let earlier = match enclosure.role {
        AgentRole::Drafter => Some(NO_SHELL.to_owned()),
        _ => sys::variable("OPENCODE_PERMISSION"),
    };
    let mut rules: Map<_, _> = earlier.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let mut edits = json!({"*.git/ralph-gate*": "deny", "*.ralph-gate/*": "deny"});
    if *enclosure.sandbox != Sandbox::Off {
        edits["../*"] = "deny".into();
        // Outside git its paths are from `/`. A drafter would be asked, and that ends its session.
        if enclosure.root.worktree.is_none() || enclosure.role == AgentRole::Drafter {
            rules.insert("external_directory*".into(), "deny".into());
        }
    }
    rules.insert("edit*".into(), edits);
    rules.insert("bash*".into(), json!({"git push *": "deny"}));
    command.env("OPENCODE_PERMISSION", Value::Object(rules).to_string());
    Ok(())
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
            read_tool_result(part, report);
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

fn read_tool_result(part: &Value, report: &mut AgentReport) {
    let state = &part["state"];
    if text(&state["error"]).starts_with("The user has specified a rule") {
        report.denied.push(text(&part["tool"]).to_owned());
    } else if number(&state["metadata"]["exit"]) > 0 {
        report.record_failed_call(text(&state["output"]));
    }
}
