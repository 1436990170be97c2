//! The programs that call the hook: a payload becomes an event, and a verdict becomes a reply.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod hook;
mod payload;
mod reply;
pub mod setup;

use crate::gate::BlockFlag;
use crate::project::config::AgentName;
use reply::ToSay;

pub use reply::{Reply, verdict_keys};

#[cfg(fuzzing)]
pub use payload::Payload;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
    flag: fn(&payload::Payload) -> BlockFlag,
    reply: fn(&ToSay) -> Reply,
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

    /// The same program as a headless agent, which can judge.
    pub fn agent(self) -> Option<AgentName> {
        match self {
            Self::Claude => Some(AgentName::Claude),
            Self::Codex => Some(AgentName::Codex),
            Self::Gemini => Some(AgentName::Gemini),
            Self::Copilot => Some(AgentName::Copilot),
            Self::Cursor => None,
        }
    }

    /// The value of `--host`, and the name of its program.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
