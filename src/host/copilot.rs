//! GitHub Copilot CLI, as its documentation describes it.

use super::payload::Payload;
use super::reply::block;
use super::{Protocol, claude};
use crate::machine::Flag;

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Copilot CLI",
    stop_events: &["agentStop", "Stop"],
    prompt_events: &["userPromptSubmitted", "UserPromptSubmit"],
    flag,
    reply: block,
    silence: "",
};

pub(super) fn sent(payload: &Payload) -> bool {
    payload.has("sessionId") || (payload.has("stop_reason") && payload.has("timestamp"))
}

fn flag(payload: &Payload) -> Flag {
    if payload.stop_hook_active.is_some() { claude::flag(payload) } else { Flag::Unreported }
}
