//! The commands that steer a loop, and what comes of them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::NothingToJudge;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Control {
    Start,
    Pause,
    Resume,
    Accept,
    Clear,
}

/// What came of a control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Done {
    AsAsked,
    NothingToClear,
    NothingPaused,
    /// It came from the agent, so it did less than it says.
    KeptFromAgent,
    /// It was the agent's `start`, where no person has seen what would run.
    NotStartedForAgent,
}

/// Why a command cannot do its work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refused {
    NoLoop {
        root: PathBuf,
    },
    AlreadyStarted,
    NothingToJudge(NothingToJudge),
    Paused,
    SessionAtWork,
    /// The goal of the unfinished loop, which is not the one that `run` was given.
    OtherGoal(Option<String>),
    StateGone,
    /// The text of an error.
    Fault(String),
}
