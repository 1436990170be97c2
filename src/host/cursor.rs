//! Cursor, as its documentation describes it.

use super::Protocol;
use super::payload::Payload;
use crate::gate::Flag;

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Cursor",
    stop_events: &["stop", "Stop"],
    prompt_events: &["beforeSubmitPrompt", "UserPromptSubmit"],
    flag: |payload| if payload.loop_count.unwrap_or(0) > 0 { Flag::Set } else { Flag::Unset },
    reply: |answer| {
        let follow_up = (!answer.verdict.outcome.may_stop()).then(|| answer.verdict.reason.as_str().into());
        follow_up.map(|reason| ("followup_message".to_owned(), reason)).into_iter().collect()
    },
    silence: "",
};

pub(super) fn sent(payload: &Payload) -> bool {
    payload.has("cursor_version") || payload.has("loop_count")
}
