//! The state of a loop, as it is stored.
//!
//! These types and the pins in them are the file format. A new field needs a default;
//! any other change needs a new version and a migration.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::journal::CheckRecord;
use crate::config::Flags;
use crate::text::Digest;
use crate::verdict::pins::{ConfigPin, PlanPins, Watchlist};
use crate::verdict::{Doubt, Outcome};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Loop {
    /// Also its name in the journal.
    pub began: Timestamp,
    pub kind: Kind,
    pub phase: Phase,
    /// From `start GOAL`.
    pub goal: Option<String>,
    pub flags: Flags,
    pub owner: Option<Owner>,
    /// `None` between turns.
    pub turn: Option<Turn>,
    /// The number of the latest iteration. Unlike the tally, nothing renews it.
    pub number: u32,
    pub tally: Tally,
    pub pins: Pins,
    pub memory: Memory,
    pub last: Option<Last>,
    pub branch: Option<Branch>,
}

impl Loop {
    pub fn is_live(&self) -> bool {
        !matches!(self.phase, Phase::Complete | Phase::Cleared)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Begun by a project's own hook; each turn counts afresh.
    #[default]
    Auto,
    Started,
    Run,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Active,
    Paused,
    /// The agent ran `clear`: it may stop, and the next turn takes the loop up again.
    Dismissed,
    /// A started loop after `stalled`, `blocked` or `limit`.
    Resting,
    Complete,
    Cleared,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub session: String,
    pub pid: Option<u32>,
    pub transcript: Option<String>,
    /// When `start` bound the loop to this session, until a hook tells more.
    pub bound: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// Whether the gate saw the turn begin, and not only its first stop.
    pub prompted: bool,
    /// Whether it has had a stop.
    pub stopped: bool,
    /// The plugin command that the prompt was.
    pub command: Option<String>,
    /// Set while neither the prompt nor the turn's edits are about the plan.
    pub unrelated: Option<Unrelated>,
}

/// The plan and the tree at the start of a turn.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Unrelated {
    pub plan: Digest,
    pub tree: Digest,
    /// Whether the last block asked the agent if this is other work.
    pub asked: bool,
}

/// What counts against the limits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub since: Timestamp,
    pub iterations: u32,
    /// Added up step by step, so that a clock that jumps back takes nothing away.
    pub time: Duration,
    /// When `time` was last brought up to date; `None` while it stands still.
    pub ticked: Option<Timestamp>,
    pub tokens: u64,
    pub cost: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pins {
    pub config: ConfigPin,
    pub plan: PlanPins,
    pub scripts: Watchlist,
    pub protected: Watchlist,
    /// The ignore rules, and when they were pinned.
    pub ignores: Option<(Digest, Timestamp)>,
    pub baseline: Baseline,
    /// Doubts that no file shows.
    pub incidents: Vec<Doubt>,
    /// The commit that the judge's diff starts from.
    pub commit: Option<String>,
    /// The judge's refusal of the goal.
    pub goal_refusal: Option<crate::verdict::pins::Refusal>,
}

/// The state of the tests. The listing is as long as the project, so it has a file of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Baseline {
    pub listing: Digest,
    #[serde(skip)]
    pub unsaved: Option<Vec<u8>>,
    /// The tree that the listing was made from, if it holds nothing older.
    pub taken_from: Option<Digest>,
    /// The tree at the last look, and what that look found.
    pub seen: Option<Digest>,
    pub doubts: Vec<Doubt>,
    /// The files that those doubts are about, each as it was then.
    pub doubted: BTreeMap<String, Option<Digest>>,
}

/// What one stop leaves for the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub last_block: Option<Block>,
    pub situations: Vec<Digest>,
    pub doubts_put: Vec<Digest>,
    /// Reviews that were carried through.
    pub reviews: u32,
    /// For each command that passed, its inputs then.
    pub passes: BTreeMap<String, Digest>,
    /// Files as checks wrote them.
    pub noise: BTreeMap<String, Digest>,
    /// The background work that the last stop saw.
    pub background: Vec<String>,
    /// The host woke the agent since the last stop, with no person involved.
    pub woken: bool,
    /// Sessions whose agent said that it was asked for something else.
    pub aside: Vec<String>,
    pub announced: Option<Digest>,
    /// What the person has yet to be told.
    pub notices: Vec<String>,
    pub delivery: Option<Delivery>,
    pub transcripts: BTreeMap<String, Cursor>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    pub tree: Digest,
    pub tasks: Digest,
    pub transcript_bytes: u64,
    pub idle_tries: u32,
    /// Of the host's `prompt` field, where the stop has one.
    pub prompt: Option<Digest>,
    /// Some hosts send the reason back as if it were a prompt.
    pub reason: Digest,
}

/// The last stop, and the registrations that it has come through.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delivery {
    pub stop: Digest,
    pub routes: Vec<Digest>,
    pub at: Timestamp,
}

/// How far a transcript has been counted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// The last messages and their tokens; later lines may repeat them.
    pub recent: Vec<(Digest, u64)>,
}

/// The latest verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Last {
    pub at: Timestamp,
    pub outcome: Outcome,
    pub headline: String,
    pub checks: Vec<CheckRecord>,
}

/// Where `run` keeps its checkpoints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    /// The branch that it grew from, unless it is that branch.
    pub origin: Option<String>,
    /// The commit before the first checkpoint.
    pub base: Option<String>,
}
