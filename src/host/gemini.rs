//! Gemini CLI.

use super::payload::Payload;
use super::{Protocol, Setup, block_and_message};
use crate::gate::Flag;
use crate::text::Digest;

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Gemini CLI",
    stop_events: &["AfterAgent"],
    prompt_events: &["BeforeAgent"],
    flag,
    reply: block_and_message,
    silence: "{}",
    setup: Some(Setup {
        folder: ".gemini",
        folder_variable: None,
        file: "settings.json",
        local_file: None,
        timeout: (1000, 60),
        shows_status: false,
        allows_comments: true,
        // Any exit above 1 sends the agent back, so a missing binary's 127 would trap it.
        guard: if cfg!(windows) { "" } else { " || exit 1" },
        trust: Some(
            "Gemini CLI runs project hooks only in a trusted folder: trust it once, or set GEMINI_CLI_TRUST_WORKSPACE=true.",
        ),
    }),
};

pub(super) fn sent(payload: &Payload) -> bool {
    let event = payload.event.as_deref().unwrap_or_default();
    PROTOCOL.stop_events.contains(&event) || PROTOCOL.prompt_events.contains(&event)
}

/// `stop_hook_active` is false again after any tool call, but `prompt` stays the same through a turn.
fn flag(payload: &Payload) -> Flag {
    match payload.stop_hook_active {
        Some(true) => Flag::Set,
        _ => {
            payload.prompt.as_ref().map_or(Flag::Unreported, |prompt| Flag::IfSamePrompt(Digest::of(prompt)))
        }
    }
}
