//! Why a stop gets no decision.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unchecked {
    /// The host's event of this name is no stop.
    OtherEvent(String),
    /// The host ended the turn with this status.
    TurnAborted(String),
    /// The session is a check, judge or agent that we started.
    OurChild,
    NotStarted,
    /// The hook is manual, and it cannot be told whether a loop was started.
    StateUnreadable,
    AnotherSession,
    /// The same stop has come through another registration.
    AlreadyAnswered,
    PlanMode,
    Paused,
    Resting,
    Cleared,
    /// The agent ran `clear`.
    Dismissed,
    BeganWithoutPlan,
    OtherWork,
}

/// `nearby` has the task files that the person may have meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NothingToJudge {
    NoPlan {
        root: PathBuf,
        nearby: Vec<String>,
    },
    StarterPlan {
        plan: String,
    },
    NamedPlanMissing {
        plan: String,
        root: PathBuf,
        nearby: Vec<String>,
    },
    /// There is no task, no check and no judge.
    NoMeasure {
        plan: String,
        why: EmptyPlan,
        warnings: Vec<String>,
        usual_check: Option<String>,
        nearby: Vec<String>,
    },
}

impl NothingToJudge {
    /// Whether the person meant there to be something.
    pub fn is_mistake(&self) -> bool {
        matches!(self, Self::NamedPlanMissing { .. } | Self::NoMeasure { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmptyPlan {
    NoFile,
    NoTasks,
    OnlyOptionalTasks,
}
