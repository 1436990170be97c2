//! How a task stands, by its box and its pin together.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::tick::EvidenceKind;
use super::tries::Tries;
use crate::plan::order::{Readiness, TaskProgress};

#[derive(Clone, Debug, Default)]
pub struct TaskView {
    pub line: usize,
    pub text: String,
    pub state: TaskState,
    /// Whether its box is ticked, whatever the gate makes of that.
    pub ticked: bool,
    pub checks: Vec<String>,
    pub done_when: Vec<String>,
    /// The file that the judge is shown.
    pub log: Option<String>,
    /// Its `until` time, while that lies ahead.
    pub until: Option<Until>,
    /// Why it is blocked, or why its tick was sent back.
    pub why: Option<String>,
    /// What the person wrote when they unticked it.
    pub why_rejected: Option<String>,
    pub evidence: EvidenceKind,
    /// If it is done, the person ticked it, or it was ticked before the loop.
    pub is_history: bool,
    /// The ids or titles of the tasks that it waits for.
    pub after: Vec<String>,
    pub turn: Readiness,
    /// Empty unless it is open.
    pub tries: Tries,
    /// The branch that its work waits on.
    pub work_branch: Option<String>,
}

impl TaskView {
    pub fn progress(&self) -> TaskProgress {
        match self.state {
            TaskState::Open if self.until.is_some() => TaskProgress::Timed,
            TaskState::Open if self.tries.is_given_up() => TaskProgress::GivenUp,
            TaskState::Open if self.tries.set_aside.is_some() => TaskProgress::SetAside,
            TaskState::Open => TaskProgress::Open,
            TaskState::Blocked => TaskProgress::Blocked,
            TaskState::Claimed | TaskState::Verified | TaskState::Optional => TaskProgress::Settled,
        }
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.turn, Readiness::Ready(_))
    }
}

#[derive(Clone, Debug)]
pub struct Until {
    pub time: Timestamp,
    pub local_time: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum TaskState {
    #[default]
    Open,
    Claimed,
    Verified,
    Blocked,
    Optional,
}

impl TaskState {
    /// For people.
    pub fn word(self) -> String {
        if self == Self::Claimed { "done".into() } else { self.to_string() }
    }

    pub fn is_done(self) -> bool {
        matches!(self, Self::Claimed | Self::Verified)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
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
