//! Codex. It drops a reply that has any key that it does not know, `ok` included.

use super::payload::Payload;
use super::{Protocol, Setup, block_and_message, claude};

pub(super) const PROTOCOL: Protocol = Protocol {
    title: "Codex",
    stop_events: &["Stop"],
    prompt_events: &["UserPromptSubmit"],
    flag: claude::flag,
    reply: block_and_message,
    silence: "",
    setup: Some(Setup {
        folder: ".codex",
        folder_variable: Some("CODEX_HOME"),
        file: "hooks.json",
        local_file: None,
        timeout: (1, 600),
        shows_status: true,
        allows_comments: false,
        guard: "",
        trust: Some(
            "Codex skips a hook in silence until you trust the project and approve the hook in /hooks; any edit of the entry voids that.",
        ),
    }),
};

pub(super) fn sent(payload: &Payload) -> bool {
    payload.has("turn_id")
}
