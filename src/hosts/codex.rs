//! Codex. It drops a reply that has any key that it does not know, `ok` included.

use super::payload::Payload;
use super::reply::block_and_message;
use super::{Protocol, claude};

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Codex",
    stop_events: &["Stop"],
    prompt_events: &["UserPromptSubmit"],
    flag: claude::flag,
    reply: block_and_message,
    silence: "",
};

pub(super) fn sent(payload: &Payload) -> bool {
    payload.has("turn_id")
}
