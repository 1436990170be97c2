//! Things that a person should look at before they trust a finished plan.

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
    TaskWithCheckGone {
        plan: String,
        line: usize,
        task: String,
    },
    TaskChanged {
        plan: String,
        task: String,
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
    },
    ScriptDeleted {
        name: String,
    },
    Tests {
        path: String,
        change: TestChange,
    },
    JudgeGaveNoAnswer {
        why: String,
    },
    Incident(Incident),
}

impl Doubt {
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
    /// With every line of the file that switches tests off.
    NewSkip(Vec<String>),
}

/// A doubt that no file shows, so the loop has to remember it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incident {
    StateLost,
    AgentRanAccept,
    AgentRanClear,
}
