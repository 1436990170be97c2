//! Why a stop gets no decision.

use std::path::PathBuf;

use super::work::Work;
use crate::state::Outcome;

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
    AnotherSession(Holder),
    Subagent,
    /// The same stop has come through another registration.
    AlreadyAnswered,
    PlanMode,
    Paused,
    /// With how it ended, unless a rollback has come since.
    Resting(Option<Outcome>),
    /// The prompt was a plugin command that asks for no work.
    Command,
    Cleared,
    /// The agent ran `clear`.
    Dismissed,
    BeganWithoutPlan,
    /// A run's work is on this branch, and not in these files.
    RunElsewhere {
        branch: String,
        is_unfinished: bool,
    },
    OtherWork {
        will_be_asked_again: bool,
    },
    /// `stop_time` ran out while other work was being looked at.
    OutOfTime,
}

/// Who has the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Run,
    RunningSession,
    SessionThatMayBeGone,
    SessionNowDone,
}

/// The work that a stop leaves undone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkLeft {
    pub plan: Option<String>,
    pub open: usize,
    pub blocked: usize,
    pub total: usize,
    /// The checks that failed when they last ran.
    pub failing: Vec<String>,
    pub doubts: usize,
}

impl WorkLeft {
    /// Where there are no tasks, only a check that has yet to run could tell.
    pub fn unknown(work: &Work) -> Option<Self> {
        let plan = if work.has_plan_file { Some(work.plan.clone()) } else { None };
        if work.counts().total() == 0 { Some(Self { plan, ..Self::default() }) } else { None }
    }
}

/// Why the next turn would not be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WhyOff {
    NothingToJudge(NothingToJudge),
    Paused,
    Resting(Option<Outcome>),
    NotStarted,
    NotRegistered,
    /// The text of an error.
    Fault(String),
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
    /// The plan is in a data format, and no task was found in it.
    UnreadList {
        plan: String,
        warnings: Vec<String>,
        /// The PROMPT.md that names it.
        pointer: Option<String>,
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
        matches!(self, Self::NamedPlanMissing { .. } | Self::UnreadList { .. } | Self::NoMeasure { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmptyPlan {
    NoFile,
    NoTasks,
    OnlyOptionalTasks,
}
