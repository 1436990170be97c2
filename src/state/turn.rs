//! A turn: how it began, and what it is about.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::Digest;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub began: Timestamp,
    pub start: TurnStart,
    pub topic: Topic,
    #[serde(rename = "stopped")]
    pub has_stopped: bool,
    /// How long the transcript was when the files were last observed.
    pub transcript_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnStart {
    Prompt,
    /// The host woke the agent, with no person involved.
    WakeUp,
    /// No prompt was seen.
    #[default]
    FirstStop,
    /// The agent went on after its turn had ended, as far as the gate knew.
    LaterStop,
}

impl TurnStart {
    pub fn was_seen(self) -> bool {
        matches!(self, Self::Prompt | Self::WakeUp)
    }
}

/// What a turn is about, which decides how its stops are checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// The person asked for the plan's work. Every stop is judged.
    Plan,
    /// The agent took that work up, or no prompt was seen. Every stop is judged.
    #[default]
    TakenUp,
    /// The turn's start was not seen, and its first stop has yet to be looked at.
    Unseen,
    /// It is other work, unless a stop shows otherwise.
    OtherWork(OtherWork),
    LeftAlone(LeftAlone),
}

impl Topic {
    /// Whether every stop is judged.
    pub fn is_plan(self) -> bool {
        matches!(self, Self::Plan | Self::TakenUp)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OtherWork {
    /// The plan and the tree when the turn began.
    pub plan: Digest,
    pub tree: Digest,
    /// The prompt asked for the plan's work, but in plan mode, during a pause or when that was complete.
    pub asks_for_plan: bool,
    /// What the agent was sent back for, the one time that it may be.
    pub reminded: Option<Reminder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftAlone {
    PlanMode,
    /// The prompt was a plugin command that asks for no work.
    Command,
    /// The person ran `clear` during it.
    Cleared,
    /// The agent ran `clear`. It may stop, and the next turn takes the loop up again.
    Dismissed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reminder {
    Failure,
    Doubts,
    OpenTasks,
}
