//! Claude Code, and JSON that is piped by hand.

use super::payload::Payload;
use super::{Protocol, block_and_message, verdict_keys};
use crate::gate::Flag;

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Claude Code",
    stop_events: &["Stop"],
    // A slash command's inline shell runs after its expansion event and before its prompt event.
    prompt_events: &["UserPromptSubmit", "UserPromptExpansion"],
    flag,
    // Claude Code ignores `ok` from a command hook and obeys `decision`.
    reply: |answer| verdict_keys(answer).into_iter().chain(block_and_message(answer)).collect(),
    silence: "",
};

/// How the prompt begins that wakes the agent when background work has ended.
pub(super) const NOTIFICATION: &str = "<task-notification>";

pub(super) fn flag(payload: &Payload) -> Flag {
    if payload.stop_hook_active == Some(true) { Flag::Set } else { Flag::Unset }
}
