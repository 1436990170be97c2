//! GitHub Copilot CLI, as its documentation describes it.

use super::payload::Payload;
use super::{Protocol, block, claude};
use crate::gate::Flag;

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Copilot CLI",
    stop_events: &["agentStop", "Stop"],
    prompt_events: &["userPromptSubmitted", "UserPromptSubmit"],
    flag: |payload| if payload.stop_hook_active.is_some() { claude::flag(payload) } else { Flag::Unreported },
    reply: block,
    silence: "",
};

pub(super) fn sent(payload: &Payload) -> bool {
    payload.has("sessionId") || (payload.has("stop_reason") && payload.has("timestamp"))
}
