//! GitHub Copilot CLI.

use super::payload::Payload;
use super::reply::block;
use super::{Protocol, claude};
use crate::gate::BlockFlag;

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Copilot CLI",
    stop_events: &["agentStop", "Stop"],
    prompt_events: &["userPromptSubmitted", "UserPromptSubmit"],
    flag,
    reply: block,
    silence: "",
};

/// How a prompt begins in plan mode. The stop does not tell.
pub(super) const PLAN_MODE: &str = "[[PLAN]] ";

pub(super) fn sent(payload: &Payload) -> bool {
    // Claude Code and Codex send the same event, but with no time.
    let is_prompt = payload.event.as_deref() == Some("UserPromptSubmit");
    payload.has("sessionId") || (payload.has("timestamp") && (payload.has("stop_reason") || is_prompt))
}

fn flag(payload: &Payload) -> BlockFlag {
    if payload.stop_hook_active.is_some() { claude::flag(payload) } else { BlockFlag::Unreported }
}
