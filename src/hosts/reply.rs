//! The keys that replies are made of. None is ever `null`, since hosts drop such a reply.

use serde_json::{Map, Value};

use crate::gate::{Notice, Response, Verdict, reader};

pub type Reply = Map<String, Value>;

pub struct ToSay {
    pub verdict: Verdict,
    /// For the person.
    pub message: Option<String>,
}

impl From<Response> for ToSay {
    fn from(Response { verdict, notices }: Response) -> Self {
        Self { message: message(verdict.message(&reader()), &notices), verdict }
    }
}

/// `opening` and the notices as one message, if there is anything to say.
pub fn message(opening: Option<String>, notices: &[Notice]) -> Option<String> {
    let reader = reader();
    let parts = opening.into_iter().chain(notices.iter().map(|notice| notice.text(&reader)));
    let parts: Vec<_> = parts.map(|part| format!("ralph-gate: {part}")).collect();
    if parts.is_empty() { None } else { Some(parts.join("\n")) }
}

/// `ok`, `outcome` and `reason`, as the hook and `verify --json` give them.
pub fn verdict_keys(verdict: &Verdict) -> Reply {
    let mut reply = Reply::new();
    reply.insert("ok".into(), verdict.outcome().may_stop().into());
    reply.insert("outcome".into(), verdict.outcome().to_string().into());
    reply.insert("reason".into(), verdict.reason().into());
    reply
}

/// `decision` and `reason` for a block, and nothing otherwise.
pub fn block(to_say: &ToSay) -> Reply {
    let mut reply = Reply::new();
    if !to_say.verdict.outcome().may_stop() {
        reply.insert("decision".into(), "block".into());
        reply.insert("reason".into(), to_say.verdict.reason().into());
    }
    reply
}

pub fn block_and_message(to_say: &ToSay) -> Reply {
    let mut reply = block(to_say);
    if let Some(message) = &to_say.message {
        reply.insert("systemMessage".into(), message.as_str().into());
    }
    reply
}
