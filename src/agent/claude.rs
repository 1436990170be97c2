//! Claude Code: `claude -p`.

use std::process::Command;

use jiff::Timestamp;
use serde_json::Value;

use super::report::{sum, text};
use super::{Dialect, Given, Report, Role};

pub(super) const DIALECT: Dialect = Dialect {
    program: "claude",
    prepare,
    rights: "edit files and run any shell command (acceptEdits; Edit, Write, Read, Grep, Glob, Bash)",
    permission_flags: &[
        "--permission-mode",
        "--dangerously-skip-permissions",
        "--allowedTools",
        "--allowed-tools",
    ],
    reports_cost: true,
    read,
    exit: |_, _| {},
};

const RULING: &str = r#"{"type":"object","properties":{"ok":{"type":"boolean"},"reason":{"type":"string"}},"required":["ok","reason"]}"#;

fn prepare(command: &mut Command, role: Role, given: &Given) {
    // A background shell would hold the process open for ten minutes after its result.
    command.arg("-p").env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
    let tools = match role {
        Role::Judge { tools } => {
            // Safe mode loads no hooks, and unlike --bare it keeps the user's login.
            command.args(["--safe-mode", "--tools", if tools { "Read,Grep,Glob" } else { "" }]);
            command.args(["--no-session-persistence", "--json-schema", RULING, "--output-format", "json"]);
            command.args(given.model.is_none().then_some(["--model", "haiku"]).into_iter().flatten());
            return;
        }
        Role::Drafter => "Write,Read,Grep,Glob",
        Role::Worker { dollars_left } => {
            if let Some(dollars) = dollars_left {
                command.args(["--max-budget-usd", &((dollars * 1e4).ceil() / 1e4).to_string()]);
            }
            "Edit,Write,Read,Grep,Glob,Bash"
        }
    };
    if !given.sets_permissions {
        command.args(["--permission-mode", "acceptEdits", "--allowedTools", tools]);
    }
    command.args(["--output-format", "stream-json", "--verbose"]);
}

fn read(event: &Value, report: &mut Report) {
    match text(&event["type"]) {
        "assistant" => {
            let message = &event["message"];
            let tokens =
                sum(&message["usage"], &["input_tokens", "output_tokens", "cache_creation_input_tokens"]);
            let counted = report.messages.insert(text(&message["id"]).into(), tokens).unwrap_or_default();
            report.tokens = report.tokens.saturating_add(tokens.saturating_sub(counted));
            report.finished = false;
            if let Some(call) =
                message["content"].as_array().into_iter().flatten().find(|block| block["type"] == "tool_use")
            {
                report.act(&call["name"], &call["input"]);
            }
        }
        "system" if event["subtype"] == "init" => report.finished = false,
        "rate_limit_event" => {
            let info = event.get("rate_limit_info").unwrap_or(event);
            let resets = info["resetsAt"].as_i64().filter(|_| !text(&info["status"]).starts_with("allowed"));
            report.resets = resets.and_then(|second| Timestamp::from_second(second).ok());
        }
        "result" => result(event, report),
        _ => {}
    }
}

fn result(event: &Value, report: &mut Report) {
    // Of several results the last counts: `modelUsage` and the cost are running totals, `usage` is not.
    let models = event["modelUsage"].as_object().into_iter().flat_map(|models| models.values());
    let tokens = models.map(|model| sum(model, &["inputTokens", "outputTokens", "cacheCreationInputTokens"]));
    let own = || sum(&event["usage"], &["input_tokens", "output_tokens", "cache_creation_input_tokens"]);
    report.tokens = tokens.reduce(u64::saturating_add).unwrap_or_else(|| own().max(report.tokens));
    report.cost = event["total_cost_usd"].as_f64().unwrap_or(report.cost);
    report.answer =
        event.get("structured_output").map_or_else(|| text(&event["result"]).into(), Value::to_string);
    let denials = event["permission_denials"].as_array().into_iter().flatten();
    report.denied.extend(denials.map(|denial| text(&denial["tool_name"]).to_owned()));
    (report.finished, report.failure) = (true, None);
    // An API error has the subtype "success".
    match (event["is_error"] == true, text(&event["subtype"])) {
        (false, _) => {}
        (true, "error_max_turns" | "error_max_budget_usd") => {
            report.remark = Some(text(&event["errors"][0]).into())
        }
        (true, _) => {
            let message = event["result"].as_str().or(event["errors"][0].as_str());
            report.fail(event["api_error_status"].as_u64(), message.unwrap_or("it reported an error"));
        }
    }
}
