//! Claude Code: `claude -p`.

use std::process::Command;

use jiff::Timestamp;
use serde_json::Value;

use super::claude_sandbox::{SANDBOX, confine};
use super::dialect::{Dialect, UserChoices};
use super::json::{list, sum, text};
use super::report::AgentReport;
use super::role::AgentRole;
use crate::sys;

const SMALL_MODEL: &str = "haiku";

pub(super) const DIALECT: Dialect = Dialect {
    program: "claude",
    folders: &["/@anthropic-ai/claude-code", "/claude/versions/"],
    small_model: Some(SMALL_MODEL),
    prepare_command,
    confine,
    sandbox: Some(SANDBOX),
    rights: "edit files in the project, and run shell commands that can write anywhere; not push",
    widest_rights: "edit files and run shell commands anywhere; not push",
    permission_flags: &[
        "--permission-mode",
        "--dangerously-skip-permissions",
        "--allowedTools",
        "--allowed-tools",
    ],
    reports_cost: true,
    read_event,
    read_exit_code: None,
    usage_file: None,
};

fn prepare_command(command: &mut Command, role: AgentRole, user: &UserChoices) {
    command.arg("-p");
    // A background shell would hold the process open for ten minutes after its result.
    command.env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
    match role {
        AgentRole::Judge { tools: true, schema } => {
            add_judge_arguments(command, "Read,Grep,Glob", schema, user)
        }
        AgentRole::Judge { tools: false, schema } => add_judge_arguments(command, "", schema, user),
        AgentRole::Drafter => add_editing_arguments(command, "Read,Grep,Glob", user),
        AgentRole::Worker { dollars_left } => {
            if let Some(dollars) = dollars_left {
                let rounded_up = (dollars * 10_000.0).ceil() / 10_000.0;
                command.args(["--max-budget-usd", &rounded_up.to_string()]);
            }
            add_editing_arguments(command, "Read,Grep,Glob,Bash", user);
        }
    }
}

fn add_judge_arguments(command: &mut Command, tools: &str, schema: &str, user: &UserChoices) {
    // It would try a bad login for three minutes, and so look like a judge that hangs.
    if sys::variable("CLAUDE_CODE_MAX_RETRIES").is_none() {
        command.env("CLAUDE_CODE_MAX_RETRIES", "3");
    }
    // Safe mode loads no hooks, and unlike --bare it keeps the user's login.
    command.args(["--safe-mode", "--tools", tools]);
    command.args(["--no-session-persistence", "--json-schema", schema, "--output-format", "json"]);
    if !user.sets_model {
        command.args(["--model", SMALL_MODEL]);
    }
}

/// The mode lets it edit in the project. Edit or Write among the `tools` would let it edit anywhere.
fn add_editing_arguments(command: &mut Command, tools: &str, user: &UserChoices) {
    if !user.sets_permissions {
        command.args(["--permission-mode", "acceptEdits", "--allowedTools", tools]);
    }
    command.args(["--output-format", "stream-json", "--verbose"]);
}

/// The file in which Claude Code writes down a session. Its folder's name is a mangled path.
pub fn transcript_of(session: &str) -> Option<String> {
    let home = match sys::variable("CLAUDE_CONFIG_DIR") {
        Some(folder) => folder.into(),
        None => std::env::home_dir()?.join(".claude"),
    };
    let projects = home.join("projects").read_dir().ok()?.flatten();
    let path = projects
        .map(|project| project.path().join(format!("{session}.jsonl")))
        .find(|path| path.is_file())?;
    path.into_os_string().into_string().ok()
}

fn read_event(event: &Value, report: &mut AgentReport) {
    match text(&event["type"]) {
        "assistant" => read_message(&event["message"], report),
        "user" => read_tool_results(&event["message"], report),
        "system" if event["subtype"] == "init" => {
            report.finished = false;
            report.session = event["session_id"].as_str().map(str::to_owned);
        }
        "rate_limit_event" => report.limit_resets = limit_reset_time(event),
        "result" => read_result(event, report),
        _ => {}
    }
}

fn read_message(message: &Value, report: &mut AgentReport) {
    report.finished = false;

    // One message can come in several events, each with its usage so far.
    let id = text(&message["id"]).to_owned();
    let tokens = tokens_in(&message["usage"]);
    let already_counted = report.tokens_by_message.insert(id, tokens).unwrap_or_default();
    report.add_tokens(tokens.saturating_sub(already_counted));

    let blocks = list(&message["content"]);
    if let Some(call) = blocks.iter().find(|block| block["type"] == "tool_use") {
        report.record_tool_call(&call["name"], &call["input"]);
    }
}

fn read_tool_results(message: &Value, report: &mut AgentReport) {
    for result in list(&message["content"]) {
        let output = text(&result["content"]);
        // The sandbox adds what it has refused, whatever the command's exit code.
        if result["is_error"] == true || output.trim_end().ends_with("</sandbox_violations>") {
            report.record_failed_call(output);
        }
    }
}

/// When the usage limit ends, if it has been reached.
fn limit_reset_time(event: &Value) -> Option<Timestamp> {
    let info = event.get("rate_limit_info").unwrap_or(event);
    let is_paid_as_extra =
        info["isUsingOverage"] == true || text(&info["overageStatus"]).starts_with("allowed");
    if is_paid_as_extra || text(&info["status"]).starts_with("allowed") {
        return None;
    }
    let second = info["resetsAt"].as_i64()?;
    Timestamp::from_second(second).ok()
}

/// There may be several results, and the last one counts.
fn read_result(event: &Value, report: &mut AgentReport) {
    report.finished = true;
    report.failure = None;

    // `modelUsage` and the cost are totals for the whole run, but `usage` covers only this result.
    report.tokens = match tokens_of_all_models(event) {
        Some(total) => total,
        None => report.tokens.max(tokens_in(&event["usage"])),
    };
    if let Some(cost) = event["total_cost_usd"].as_f64() {
        report.cost = cost;
    }

    report.answer = match event.get("structured_output") {
        Some(output) => output.to_string(),
        None => text(&event["result"]).to_owned(),
    };
    for denial in list(&event["permission_denials"]) {
        report.denied.push(text(&denial["tool_name"]).to_owned());
    }

    // The subtype does not tell: for an API error it is "success".
    if event["is_error"] == true {
        read_error(event, report);
    }
}

fn read_error(result: &Value, report: &mut AgentReport) {
    let first_error = &result["errors"][0];
    if matches!(text(&result["subtype"]), "error_max_turns" | "error_max_budget_usd") {
        report.remark = Some(text(first_error).to_owned());
        return;
    }
    let message = result["result"].as_str().or(first_error.as_str()).unwrap_or("it reported an error");
    report.record_error(result["api_error_status"].as_u64(), message);
}

fn tokens_in(usage: &Value) -> u64 {
    sum(usage, &["input_tokens", "output_tokens", "cache_creation_input_tokens"])
}

/// `None` if the result lists no model.
fn tokens_of_all_models(result: &Value) -> Option<u64> {
    let models = result["modelUsage"].as_object()?;
    if models.is_empty() {
        return None;
    }
    let mut total: u64 = 0;
    for usage in models.values() {
        let tokens = sum(usage, &["inputTokens", "outputTokens", "cacheCreationInputTokens"]);
        total = total.saturating_add(tokens);
    }
    Some(total)
}
