//! Codex: `codex exec`.

use std::process::Command;

use serde_json::Value;

use super::report::{sum, text};
use super::{Dialect, Given, Report, Role};
use crate::text::{group, pattern};

pub(super) const DIALECT: Dialect = Dialect {
    program: "codex",
    prepare,
    rights: "edit files and run commands inside Codex's workspace-write sandbox",
    permission_flags: &["--sandbox", "-s", "--dangerously-bypass-approvals-and-sandbox", "--yolo"],
    reports_cost: false,
    read,
    exit: |_, _| {},
};

fn prepare(command: &mut Command, role: Role, given: &Given) {
    command.args(["exec", "--json", "--skip-git-repo-check"]);
    if !given.sets_permissions {
        command.args([
            "--sandbox",
            if matches!(role, Role::Judge { .. }) { "read-only" } else { "workspace-write" },
        ]);
    }
    command.args(["-c", "approval_policy=\"never\"", "-"]);
}

fn read(event: &Value, report: &mut Report) {
    let item = &event["item"];
    match text(&event["type"]) {
        "turn.started" => report.finished = false,
        "item.started" => report.act(&item["type"], item),
        "item.completed" if item["type"] == "agent_message" => report.answer = text(&item["text"]).into(),
        "turn.completed" => {
            // Its input includes what was read from the cache.
            let usage = &event["usage"];
            let tokens = sum(usage, &["input_tokens", "output_tokens"])
                .saturating_sub(sum(usage, &["cached_input_tokens"]));
            (report.tokens, report.finished) = (report.tokens.saturating_add(tokens), true);
        }
        // Plain `error` events and items are warnings and retries.
        "turn.failed" => {
            let message = text(&event["error"]["message"]);
            let status = pattern!(r"(?:status:? |^)([45]\d\d) [A-Z]").captures(message.as_bytes());
            report.fail(status.and_then(|found| group(&found, 1)?.parse().ok()), message);
            report.finished = true;
        }
        _ => {}
    }
}
