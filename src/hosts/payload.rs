//! A hook's input. Every field is optional, and one that we do not read may hold anything.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, Visitor};
use serde_json::value::RawValue;

use crate::gate::{Background, BackgroundKind};
use crate::text::{Digest, one_line};

pub const TRY: &str = "hint: try `echo '{}' | ralph-gate hook`";

#[derive(Debug, Default)]
pub struct Payload {
    keys: Vec<String>,
    pub digest: Digest,
    pub event: Option<String>,
    pub session: Option<String>,
    pub transcript: Option<String>,
    pub cwd: Option<String>,
    pub prompt: Option<String>,
    pub stop_hook_active: Option<bool>,
    pub loop_count: Option<u64>,
    /// Cursor also stops on `aborted` and `error`.
    pub status: Option<String>,
    pub closing_words: Option<String>,
    pub plan_mode: bool,
    /// Copilot sends its subagents' prompts and stops as sessions of their own.
    pub is_subagents: bool,
    pub background: Vec<Background>,
    /// What is wrong with a field. The others still tell which host to answer, and how.
    pub fault: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BackgroundTask {
    id: serde_json::Value,
    #[serde(rename = "type")]
    kind: Option<String>,
    status: Option<String>,
    description: Option<Text>,
}

impl BackgroundTask {
    /// `None` if it is over.
    fn running(self) -> Option<Background> {
        if matches!(self.status.as_deref(), Some("completed" | "failed" | "killed" | "stopped")) {
            return None;
        }
        let is_agent = self.kind.is_some_and(|kind| kind.ends_with("agent") || kind == "workflow");
        Some(Background {
            id: self.id.to_string(),
            kind: if is_agent { BackgroundKind::Subagent } else { BackgroundKind::Shell },
            description: match self.description {
                Some(text) => text.0,
                None => self.id.as_str().unwrap_or("unnamed").to_owned(),
            },
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cron {
    id: serde_json::Value,
    prompt: Option<Text>,
}

impl From<Cron> for Background {
    fn from(cron: Cron) -> Self {
        let description = cron.prompt.map(|text| text.0).unwrap_or_default();
        Self { id: cron.id.to_string(), kind: BackgroundKind::Scheduled, description }
    }
}

impl Payload {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if text.trim().is_empty() {
            bail!("no input: the hook reads a JSON payload from stdin\n{TRY}");
        }
        let fields = serde_json::from_str(&text)
            .map_err(|error| anyhow!("the payload is not a JSON object: {error}\n{TRY}"))?;
        let mut fields = Fields { fields, fault: None };
        let roots: Option<Vec<Text>> = fields.get(&["workspace_roots"], "a list of paths");
        let tasks: Option<Vec<BackgroundTask>> = fields.get(&["background_tasks"], "a list of tasks");
        let mut background: Vec<_> =
            tasks.into_iter().flatten().filter_map(BackgroundTask::running).collect();
        let crons: Option<Vec<Cron>> = fields.if_readable(&["session_crons"]);
        background.extend(crons.into_iter().flatten().map(Background::from));
        let closing_words: Option<Text> = fields.if_readable(&["last_assistant_message", "prompt_response"]);
        let parent: Option<Text> = fields.if_readable(&["parent_agent_id", "parentAgentId"]);
        let is_cursor = fields.fields.contains_key("conversation_id");
        Ok(Self {
            keys: fields.fields.keys().cloned().collect(),
            digest: Digest::of(bytes),
            event: fields.text(&["hook_event_name"]),
            session: fields.text(&["session_id", "sessionId", "conversation_id"]),
            transcript: fields.text(&["transcript_path", "transcriptPath"]),
            cwd: fields.text(&["cwd"]).or_else(|| Some(roots?.into_iter().next()?.0)),
            prompt: fields.text(&["prompt"]),
            stop_hook_active: fields.get(&["stop_hook_active", "stopHookActive"], "true or false"),
            loop_count: fields.get(&["loop_count"], "a whole number"),
            status: if is_cursor { fields.text(&["status"]) } else { None },
            plan_mode: fields.text(&["permission_mode"]).as_deref() == Some("plan"),
            closing_words: closing_words.map(|text| text.0),
            is_subagents: parent.is_some_and(|id| !id.0.is_empty()),
            background,
            fault: fields.fault,
        })
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|own| own == key)
    }
}

struct Fields<'t> {
    fields: HashMap<String, &'t RawValue>,
    fault: Option<String>,
}

impl Fields<'_> {
    fn get<T: DeserializeOwned>(&mut self, names: &[&str], kind: &str) -> Option<T> {
        let (name, raw) = names.iter().find_map(|name| self.fields.get_key_value(*name))?;
        serde_json::from_str(raw.get()).unwrap_or_else(|_| {
            self.fault =
                Some(format!("the payload's `{name}` must be {kind}, not {}", one_line(raw.get(), 40)));
            None
        })
    }

    /// For a field that a stop can be judged without, so that a form we do not know is no fault.
    fn if_readable<T: DeserializeOwned>(&self, names: &[&str]) -> Option<T> {
        serde_json::from_str(names.iter().find_map(|name| self.fields.get(*name))?.get()).ok()
    }

    fn text(&mut self, names: &[&str]) -> Option<String> {
        self.get::<Text>(names, "a string").map(|text| text.0).filter(|text| !text.is_empty())
    }
}

/// A string that may hold half a surrogate pair, as a JavaScript host's can.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        from.deserialize_bytes(Lossy)
    }
}
