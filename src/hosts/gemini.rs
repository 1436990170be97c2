//! Gemini CLI.

use super::Protocol;
use super::payload::Payload;
use super::reply::block_and_message;
use crate::gate::BlockFlag;
use crate::text::Digest;

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Gemini CLI",
    stop_events: &["AfterAgent"],
    prompt_events: &["BeforeAgent"],
    flag,
    reply: block_and_message,
    silence: "{}",
};

pub(super) fn sent(payload: &Payload) -> bool {
    let event = payload.event.as_deref().unwrap_or_default();
    PROTOCOL.stop_events.contains(&event) || PROTOCOL.prompt_events.contains(&event)
}

/// `stop_hook_active` is false again after any tool call, but `prompt` stays the same through a turn.
fn flag(payload: &Payload) -> BlockFlag {
    if payload.stop_hook_active == Some(true) {
        return BlockFlag::Set;
    }
    payload
        .prompt
        .as_ref()
        .map_or(BlockFlag::Unreported, |prompt| BlockFlag::IfSamePrompt(Digest::of(prompt)))
}
