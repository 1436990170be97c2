//! Cursor, as its documentation describes it.

use super::Protocol;
use super::payload::Payload;
use super::reply::{Reply, ToSay};
use crate::gate::BlockFlag;

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Cursor",
    stop_events: &["stop", "Stop"],
    prompt_events: &["beforeSubmitPrompt", "UserPromptSubmit"],
    flag,
    reply,
    silence: "",
};

pub(super) fn sent(payload: &Payload) -> bool {
    payload.has("cursor_version") || payload.has("loop_count")
}

fn flag(payload: &Payload) -> BlockFlag {
    if payload.loop_count.unwrap_or(0) > 0 { BlockFlag::Set } else { BlockFlag::Unset }
}

fn reply(to_say: &ToSay) -> Reply {
    let mut reply = Reply::new();
    if !to_say.verdict.outcome().may_stop() {
        reply.insert("followup_message".into(), to_say.verdict.reason().into());
    }
    reply
}
