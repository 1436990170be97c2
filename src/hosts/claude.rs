//! Claude Code, and JSON that is piped by hand.

use super::Protocol;
use super::payload::Payload;
use super::reply::{Reply, ToSay, block_and_message, verdict_keys};
use crate::gate::{BlockFlag, PromptKind};

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Claude Code",
    stop_events: &["Stop"],
    // A slash command's inline shell runs after its expansion event and before its prompt event.
    prompt_events: &["UserPromptSubmit", "UserPromptExpansion"],
    flag,
    reply,
    silence: "",
};

/// How the prompt begins that wakes the agent when background work has ended.
const NOTIFICATION: &str = "<task-notification>";

pub(super) fn prompt_kind(payload: &Payload) -> PromptKind {
    if payload.event.as_deref() == Some("UserPromptExpansion") {
        PromptKind::Expansion
    } else if payload.prompt.as_deref().is_some_and(|text| text.trim_start().starts_with(NOTIFICATION)) {
        PromptKind::Notification
    } else {
        PromptKind::Typed
    }
}

pub(super) fn flag(payload: &Payload) -> BlockFlag {
    if payload.stop_hook_active == Some(true) { BlockFlag::Set } else { BlockFlag::Unset }
}

/// Claude Code ignores `ok` from a command hook and obeys `decision`, so a block has both.
fn reply(to_say: &ToSay) -> Reply {
    let mut reply = verdict_keys(&to_say.verdict);
    reply.extend(block_and_message(to_say));
    reply
}
