//! The programs that call the hook: payload in, reply out.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod hook;
mod payload;

use serde_json::{Map, Value};

#[cfg(fuzzing)]
pub use payload::Payload;

use crate::gate::{Answer, Flag};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    #[default]
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
}

/// All that differs between hosts.
pub struct Protocol {
    pub title: &'static str,
    pub stop_events: &'static [&'static str],
    pub prompt_events: &'static [&'static str],
    flag: fn(&payload::Payload) -> Flag,
    reply: fn(&Answer) -> Map<String, Value>,
    /// What a prompt is answered with, since plain text there would reach the model.
    silence: &'static str,
}

impl Host {
    pub fn protocol(self) -> &'static Protocol {
        match self {
            Self::Claude => &claude::PROTOCOL,
            Self::Codex => &codex::PROTOCOL,
            Self::Gemini => &gemini::PROTOCOL,
            Self::Cursor => &cursor::PROTOCOL,
            Self::Copilot => &copilot::PROTOCOL,
        }
    }

    fn of(payload: &payload::Payload) -> Self {
        if cursor::sent(payload) {
            Self::Cursor
        } else if copilot::sent(payload) {
            Self::Copilot
        } else if gemini::sent(payload) {
            Self::Gemini
        } else if codex::sent(payload) {
            Self::Codex
        } else {
            Self::Claude
        }
    }

    /// The value of `--host`, and the name of its program.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// `decision` and `reason` for a block, and nothing for an allow.
fn block(answer: &Answer) -> Map<String, Value> {
    let keys = [("decision", "block"), ("reason", &answer.verdict.reason)];
    let keys = keys.into_iter().filter(|_| !answer.verdict.outcome.may_stop());
    keys.map(|(key, value)| (key.into(), value.into())).collect()
}

/// As [`block`], with the message for the person. No key is ever `null`: hosts drop such a reply.
fn block_and_message(answer: &Answer) -> Map<String, Value> {
    let mut reply = block(answer);
    reply.extend(answer.message().map(|message| ("systemMessage".into(), message.into())));
    reply
}

/// `ok`, `outcome` and `reason`, as the hook and `verify --json` give them.
pub fn verdict_keys(answer: &Answer) -> Map<String, Value> {
    let verdict = &answer.verdict;
    let keys = [
        ("ok", verdict.outcome.may_stop().into()),
        ("outcome", verdict.outcome.to_string().into()),
        ("reason", verdict.reason.as_str().into()),
    ];
    keys.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
