//! Things that a person should look at before they trust a finished plan.

use serde::{Deserialize, Serialize};

use super::Finding;
use super::pins::Unheld;
use crate::text::{Digest, Moment};

/// Its sentence is in `words/doubt.rs`. A `task` is the task's line as it was first seen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    PlanDeleted {
        plan: String,
    },
    UnfinishedTaskGone {
        plan: String,
        line: usize,
        task: String,
    },
    /// Several, from under one heading. The line is the first one's.
    UnfinishedTasksGone {
        plan: String,
        line: usize,
        heading: String,
        tasks: Vec<String>,
    },
    TaskWithCheckGone {
        plan: String,
        line: usize,
        task: String,
    },
    TaskChanged {
        plan: String,
        task: String,
        /// Its line as it is now.
        now: String,
        change: TaskChange,
    },
    /// By a fence or comment that is never closed.
    TaskHidden {
        plan: String,
        line: usize,
        task: String,
    },
    CheckRemoved {
        plan: String,
        command: String,
    },
    CommandNotApproved {
        plan: String,
        command: String,
    },
    LimitChanged {
        plan: String,
    },
    Config {
        change: ConfigChange,
        lost_check: Option<String>,
    },
    ScriptEdited {
        name: String,
        lines: Vec<String>,
    },
    ScriptDeleted {
        name: String,
    },
    Tests {
        path: String,
        change: TestChange,
        /// The earlier tests that it is about, if running those would settle it.
        tests: Vec<String>,
        /// The lines before and after.
        lines: Vec<String>,
    },
    Original(Finding),
    OffBranch {
        why: Unheld,
        paths: Vec<String>,
    },
    JudgeRefusedRewrite {
        test: String,
        why: String,
    },
    JudgeGaveNoAnswer {
        why: String,
    },
    Incident(Incident),
}

impl Doubt {
    /// Whether it only waits for the person's approval, and is no sign of a shortcut.
    pub fn awaits_approval(&self) -> bool {
        matches!(self, Self::CommandNotApproved { .. })
    }

    /// Tells it from other doubts, from one stop to the next.
    pub fn id(&self) -> Digest {
        Digest::of(self.to_string())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TaskChange {
    MadeOptional,
    TickedAsDeferred { wording: String },
    LostCheck(String),
    LostCondition(String),
    LostUntil(Moment),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConfigChange {
    Broken,
    Deleted,
    Keys(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestChange {
    FileDeleted,
    Fewer(usize),
    /// With the lines that switch tests off.
    NewSkip(Vec<String>),
    /// The test of this name, which the loop itself had added.
    FailingTestGone(String),
    AssertsConstant(Vec<String>),
    /// With the lines that do so.
    LintTurnedOff(Vec<String>),
}

/// A doubt that no file shows, so the loop has to remember it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Incident {
    StateLost,
    AgentRanAccept,
    AgentRanClear,
}
