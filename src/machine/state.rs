//! What the machine remembers. `store/` has the form in which it is saved.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::CheckRecord;
use crate::config::Flags;
use crate::text::Digest;
use crate::verdict::pins::Pins;
use crate::verdict::{Control, Outcome};

#[derive(Clone, Debug, Default)]
pub struct State {
    pub current: Loop,
    /// The calling session's turn began with nothing to judge by.
    pub began_without_plan: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Loop {
    pub begun_by: BegunBy,
    /// Also its name in the journal.
    pub began: Timestamp,
    pub phase: Phase,
    /// From `start GOAL`.
    pub goal: Option<String>,
    pub flags: Flags,
    pub owner: Option<Owner>,
    /// The owner's turn; `None` between turns.
    pub turn: Option<Turn>,
    /// The number of the latest iteration. Unlike the tally, nothing renews it.
    pub number: u32,
    pub tally: Tally,
    pub pins: Pins,
    pub memory: Memory,
    pub last: Option<Last>,
    pub branch: Option<Branch>,
    /// The loop before this one, until this one begins.
    pub previous: Option<Box<Ended>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BegunBy {
    /// There is no loop yet, or the last one has ended.
    #[default]
    Nobody,
    /// A project's own hook. Each turn counts its limits afresh.
    Hook,
    Start,
    Run,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Active,
    Paused,
    /// A loop of `start` or `run` after `stalled`, `blocked` or `limit`.
    Resting,
}

#[derive(Clone, Debug)]
pub struct Ended {
    pub how: End,
    pub was: Loop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Complete,
    Cleared,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Owner {
    pub session: String,
    pub pid: Option<u32>,
    pub transcript: Option<String>,
    /// When `start` bound the loop to this session, until a hook tells more.
    pub bound: Option<Timestamp>,
}

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// Whether the gate saw the turn begin, and not only its first stop.
    pub was_prompted: bool,
    pub has_stopped: bool,
    /// The plugin command that the prompt was.
    pub command: Option<Control>,
    pub topic: Topic,
}

/// What a turn is about, which decides whether its stops are judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topic {
    #[default]
    Plan,
    /// Neither the prompt nor the turn's edits have been about the plan.
    OtherWork(OtherWork),
    /// The person ran `clear` during it.
    Cleared,
    /// The agent ran `clear`. It may stop, and the next turn takes the loop up again.
    Dismissed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OtherWork {
    /// The plan and the tree when the turn began.
    pub plan: Digest,
    pub tree: Digest,
    /// Whether the last block asked the agent if this is other work.
    pub asked: bool,
}

/// What counts against the limits.
#[derive(Clone, Debug, Default)]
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

/// What one stop leaves for the next.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub last_block: Option<Block>,
    pub situations: Vec<Digest>,
    pub doubts_put: Vec<Digest>,
    /// Reviews that were carried through.
    pub reviews: u32,
    /// Transient failures of `run`'s agent in a row.
    pub retries: u32,
    /// Waits for its usage limit in a row.
    pub usage_waits: u32,
    /// For each command that passed, its inputs then.
    pub passes: BTreeMap<String, Digest>,
    /// Files as checks wrote them.
    pub check_outputs: BTreeMap<String, Digest>,
    /// The ids of the background work that the last stop saw.
    pub background: Vec<String>,
    /// The host woke the agent since the last stop, with no person involved.
    pub was_woken: bool,
    /// Sessions whose agent said that it was asked for something else.
    pub unrelated_sessions: Vec<String>,
    /// Of the commands that the person has been told of.
    pub announced: Option<Digest>,
    /// Controls that the agent ran, of which the person has yet to be told.
    pub agent_ran: Vec<Control>,
    pub delivery: Option<Delivery>,
    pub transcripts: Cursors,
}

#[derive(Clone, Copy, Debug, Default)]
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
#[derive(Clone, Debug)]
pub struct Delivery {
    pub stop: Digest,
    pub routes: Vec<Digest>,
    pub at: Timestamp,
}

/// For each file of a transcript, how far its tokens have been counted.
pub type Cursors = BTreeMap<String, Cursor>;

#[derive(Clone, Debug, Default)]
pub struct Cursor {
    pub offset: u64,
    /// The last messages and their tokens; later lines may repeat them.
    pub recent: Vec<(Digest, u64)>,
}

/// The latest verdict.
#[derive(Clone, Debug)]
pub struct Last {
    pub at: Timestamp,
    pub outcome: Outcome,
    pub headline: String,
    pub checks: Vec<CheckRecord>,
}

/// Where `run` keeps its checkpoints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub name: String,
    /// The branch that it grew from, unless it is that branch.
    pub origin: Option<String>,
    /// The commit before the first checkpoint.
    pub base: Option<String>,
}
