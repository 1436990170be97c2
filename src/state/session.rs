//! What is kept of a session, apart from the loop.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::control::Control;

/// A session's latest turn. It is kept apart from the loop, which only one session has at a time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionRecord {
    /// The root that the turn belongs to, wherever the agent goes from there.
    pub root: PathBuf,
    pub subject: Subject,
    /// A task file that the prompt named in the plan's place.
    pub other_plan: Option<String>,
    pub permit: Option<Permit>,
    #[serde(rename = "over")]
    pub is_over: bool,
}

impl SessionRecord {
    /// A turn that has begun at `root`, with no prompt read.
    pub fn at(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            subject: Subject::Unknown,
            other_plan: None,
            permit: None,
            is_over: false,
        }
    }
}

/// What a prompt was about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// The prompt was not seen, or not read.
    #[default]
    Unknown,
    /// It came when there was nothing to judge by.
    NoPlanYet,
    Plan,
    Other,
}

/// The person has typed this control as a plugin command, which is good for one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permit {
    pub control: Control,
    #[serde(rename = "used")]
    pub is_used: bool,
}
