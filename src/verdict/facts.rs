//! All that a decision rests on.

use std::{fmt, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Doubt, Excerpt};
use crate::config::Limits;
use crate::plan::Format;
use crate::text::{Digest, Period};

#[derive(Clone, Debug)]
pub struct Facts {
    pub work: Work,
    pub limits: Limits,
    pub used: Used,
    pub stop: Stop,
    pub history: History,
    /// How often this situation has come up, this time included.
    pub repeats: u32,
    /// Whether each doubt has been put to the agent before.
    pub doubts_put: bool,
}

/// How the work stands.
#[derive(Clone, Debug, Default)]
pub struct Work {
    /// The plan's path from the root.
    pub plan: String,
    pub format: Format,
    /// From `start GOAL`.
    pub goal: Option<String>,
    pub tasks: Vec<TaskView>,
    pub checks: Vec<CheckResult>,
    pub doubts: Vec<Doubt>,
    /// `stop_time` ran out before all the evidence was in.
    pub out_of_time: bool,
}

impl Work {
    pub fn in_state(&self, state: TaskState) -> impl Iterator<Item = &TaskView> {
        self.tasks.iter().filter(move |task| task.state == state)
    }

    pub fn failed(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(|check| !check.status.passed())
    }

    pub fn counts(&self) -> Counts {
        let of = |state| self.in_state(state).count();
        Counts {
            open: of(TaskState::Open),
            claimed: of(TaskState::Claimed),
            verified: of(TaskState::Verified),
            blocked: of(TaskState::Blocked),
            optional: of(TaskState::Optional),
        }
    }

    /// Whether all that is open has been ticked, and lacks only its `until` time.
    pub fn only_needs_the_clock(&self) -> bool {
        self.only_waits_until().is_some() && self.in_state(TaskState::Open).all(|task| task.ticked)
    }

    /// The earliest `until` time, if nothing else is open.
    pub fn only_waits_until(&self) -> Option<&(Timestamp, String)> {
        let times: Option<Vec<_>> = self.in_state(TaskState::Open).map(|task| task.until.as_ref()).collect();
        times?.into_iter().min()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub open: usize,
    pub claimed: usize,
    pub verified: usize,
    pub blocked: usize,
    pub optional: usize,
}

impl Counts {
    pub fn done(&self) -> usize {
        self.claimed + self.verified
    }

    /// The tasks that are waited for.
    pub fn total(&self) -> usize {
        self.open + self.done() + self.blocked
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskState {
    #[default]
    Open,
    Claimed,
    Verified,
    Blocked,
    Optional,
}

#[derive(Clone, Debug, Default)]
pub struct TaskView {
    pub line: usize,
    pub text: String,
    pub state: TaskState,
    /// Whether its box is ticked, whatever the gate makes of that.
    pub ticked: bool,
    pub checks: Vec<String>,
    pub done_when: Vec<String>,
    /// Its `until` time while that lies ahead, and the same in local words.
    pub until: Option<(Timestamp, String)>,
    /// Why it is blocked, or why the judge refused it.
    pub why: Option<String>,
}

#[derive(Clone, Debug)]
pub struct CheckResult {
    pub name: String,
    /// `None` for the judge and for `protect`.
    pub command: Option<String>,
    /// The line of the task whose claim this tested.
    pub task: Option<usize>,
    pub status: CheckStatus,
    pub took: Duration,
    pub excerpt: Excerpt,
    /// Of its output, less what differs from run to run; `None` if there was none.
    pub output: Option<Digest>,
    pub log: Option<String>,
}

impl CheckResult {
    /// The result of something that is no command.
    pub fn finding(name: &str, task: Option<usize>, objection: Option<&str>) -> Self {
        Self {
            name: name.into(),
            command: None,
            task,
            status: if objection.is_some() { CheckStatus::Refused } else { CheckStatus::Passed },
            took: Duration::ZERO,
            excerpt: Excerpt::of(objection.unwrap_or_default()),
            output: None,
            log: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    /// It passed before, and its inputs are unchanged.
    Reused,
    Failed {
        code: i32,
    },
    Killed {
        signal: i32,
    },
    TimedOut {
        after: Period,
    },
    /// The shell did not find the command or could not run it.
    NotStarted {
        code: i32,
    },
    Refused,
}

impl CheckStatus {
    pub fn passed(self) -> bool {
        matches!(self, Self::Passed | Self::Reused)
    }
}

impl fmt::Display for CheckStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => write!(f, "passed"),
            Self::Reused => write!(f, "passed before, inputs unchanged"),
            Self::Failed { code } => write!(f, "failed (exit {code})"),
            Self::Killed { signal } => write!(f, "failed (signal {signal})"),
            Self::TimedOut { after } => write!(f, "timed out after {after}"),
            Self::NotStarted { code } => write!(f, "could not start (exit {code})"),
            Self::Refused => write!(f, "failed"),
        }
    }
}

/// What has been spent since the count began.
#[derive(Clone, Copy, Debug, Default)]
pub struct Used {
    pub iterations: u32,
    pub time: Duration,
    pub deadline_passed: bool,
    pub tokens: u64,
    pub cost: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Stop {
    /// `stop_hook_active`, or the host's equivalent.
    pub flagged: bool,
    pub once: bool,
    /// The outer loop asks, so there is no flag to speak of.
    pub fresh_context: bool,
    /// The prompt said nothing of the plan, and the agent has not been asked about that.
    pub maybe_other_work: bool,
    pub background: Vec<Background>,
}

impl Stop {
    pub fn running(&self, subagent: bool) -> Option<&Background> {
        self.background.iter().find(|task| task.is_subagent == subagent)
    }
}

#[derive(Clone, Debug)]
pub struct Background {
    pub id: String,
    pub is_subagent: bool,
    pub description: String,
}

/// What happened since the last block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// No block is on record.
    Missing,
    /// This block could not be put on record.
    Unsaved,
    Changed,
    Unchanged {
        took_turn: bool,
        /// Blocks since the last change.
        idle_tries: u32,
    },
}
