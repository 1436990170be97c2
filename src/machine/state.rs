//! What the machine remembers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::CheckRecord;
use crate::config::Flags;
use crate::text::Digest;
use crate::verdict::pins::Pins;
use crate::verdict::{Control, Outcome, Proof, Reminder, Uncounted};

/// A session's latest turn. It is kept apart from the loop, which only one session has at a time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    /// The root that the turn belongs to, wherever the agent goes from there.
    pub root: PathBuf,
    pub subject: Subject,
    /// A task file that the prompt named in the plan's place.
    pub other_plan: Option<String>,
    pub permit: Option<Permit>,
    #[serde(rename = "over")]
    pub is_over: bool,
}

impl Visit {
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Loop {
    #[serde(rename = "kind")]
    pub begun_by: BegunBy,
    /// Also its name in the journal.
    pub began: Timestamp,
    pub phase: Phase,
    /// From `start GOAL` or `run GOAL`.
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
    /// Each check's latest result.
    #[serde(default, rename = "checks")]
    pub check_results: Vec<CheckRecord>,
    #[serde(default)]
    pub plan_work: PlanWork,
    pub branch: Option<Branch>,
    /// The worktree that the owner has moved the work to, if it has.
    pub workplace: Option<PathBuf>,
    /// The loop before this one, until this one begins.
    pub previous: Option<Box<Ended>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BegunBy {
    /// There is no loop yet, or the last one has ended.
    #[default]
    #[serde(rename = "not_begun")]
    Nobody,
    /// A project's own hook. Each turn counts its limits afresh.
    #[serde(rename = "auto")]
    Hook,
    #[serde(rename = "started")]
    Start,
    Run,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Active,
    Paused,
    /// A loop of `start` or `run` after `stalled`, `blocked` or `limit`.
    Resting,
}

/// How the last turn about the plan left it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanWork {
    /// There has been none, or it finished the plan.
    #[default]
    Idle,
    Unfinished,
    CutShort,
    Blocked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ended {
    pub how: End,
    pub was: Loop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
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
    /// The person has said, with `resume`, that another session may have the loop.
    #[serde(rename = "freed")]
    pub is_freed: bool,
}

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OtherWork {
    /// The plan and the tree when the turn began.
    pub plan: Digest,
    pub tree: Digest,
    /// The prompt asked for the plan's work, but in plan mode or during a pause.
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
    pub uncounted: Uncounted,
    pub blind_iterations: u32,
    /// What the agent that is at work has yet to report. After a kill it never will.
    pub awaited: Uncounted,
}

/// What one stop leaves for the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub last_block: Option<Block>,
    pub situations: Vec<Digest>,
    pub doubts_put: Vec<Digest>,
    /// An agent of `run` has ended well, or the checks or the tasks have shown work left.
    pub is_goal_tried: bool,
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
    #[serde(rename = "woken")]
    pub was_woken: bool,
    /// Of the prompts that the agent has scheduled for itself.
    pub scheduled_prompts: Vec<Digest>,
    /// The failures that earlier turns ended with, until their checks pass.
    pub known_failures: Vec<KnownFailure>,
    /// By command.
    pub check_history: BTreeMap<String, CheckHistory>,
    /// What the original tests last showed.
    pub proof: Option<Proof>,
    /// Of the blocked tasks that the person knows of.
    pub known_blocked: Vec<Digest>,
    /// Of the tree and the tasks when the checks last ran.
    pub last_checked: Option<Digest>,
    /// Of the commands that the person has been told of.
    pub announced: Option<Digest>,
    /// Controls that the agent ran, of which the person has yet to be told.
    pub agent_ran: Vec<Control>,
    pub delivery: Option<Delivery>,
    pub transcripts: Cursors,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct KnownFailure {
    pub check: Digest,
    pub output: Option<Digest>,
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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    pub stop: Digest,
    pub routes: Vec<Digest>,
    pub at: Timestamp,
}

/// For each file of a transcript, how far its tokens have been counted.
pub type Cursors = BTreeMap<String, Cursor>;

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
    #[serde(default)]
    pub notes: Vec<String>,
    pub closing_words: Option<String>,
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckHistory {
    /// The tests that failed before the work, once that has been looked into.
    pub before_work: Option<Vec<String>>,
    /// The tests that failed when it last ran.
    pub failing: Vec<String>,
    /// Of the tree that it then failed on.
    pub failed_on: Option<Digest>,
    /// Set once it has passed on such a tree, with the tests that had failed.
    pub flaky: Option<Vec<String>>,
    pub ran_no_test: bool,
}
