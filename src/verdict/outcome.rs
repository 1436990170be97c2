//! The gate's answers, and the name that each goes by.

use serde::{Deserialize, Serialize};

use super::{Counts, Decision, Facts, Left, NothingToJudge, Unchecked, Work};

/// Its words are in `words/`.
#[derive(Clone, Debug)]
pub enum Verdict {
    Decided(Decision, Box<Facts>),
    /// `left` is set if the person is to be told of work that is left.
    Unchecked {
        why: Unchecked,
        left: Option<Left>,
    },
    NothingToJudge(NothingToJudge),
    RunEnded(RunEnding),
    /// The text of an error.
    Fault(String),
}

impl Verdict {
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Decided(decision, _) => decision.outcome(),
            Self::NothingToJudge(why) if why.is_mistake() => Outcome::Error,
            Self::Unchecked { why: Unchecked::StateUnreadable, .. } => Outcome::Error,
            Self::Unchecked { .. } | Self::NothingToJudge(_) => Outcome::Inactive,
            Self::RunEnded(ending) => ending.outcome(),
            Self::Fault(_) => Outcome::Error,
        }
    }

    pub fn facts(&self) -> Option<&Facts> {
        match self {
            Self::Decided(_, facts) => Some(facts),
            _ => None,
        }
    }

    /// A stop that is let go in silence.
    pub fn unchecked(why: Unchecked) -> Self {
        Self::Unchecked { why, left: None }
    }

    pub fn fault(error: &anyhow::Error) -> Self {
        Self::Fault(format!("{error:#}"))
    }
}

/// An ending of `run` that is not the decision on the work.
#[derive(Clone, Debug)]
pub enum RunEnding {
    /// The work is done, but its review is no clean bill, or it is not on the branch.
    ReviewUnsettled {
        work: Box<Work>,
        trouble: ReviewTrouble,
    },
    OnlyUntilTasksLeft {
        local_time: String,
    },
    AtUsageLimit(UsageLimit),
    UsageLimitOutlastsTime(UsageLimit),
    UsageLimitDoesNotLift {
        message: String,
    },
    AgentCannotWork {
        agent: String,
        cause: String,
    },
    AgentKeptFailing {
        times: u32,
        cause: String,
    },
    ToolDenied {
        tool: String,
    },
    Paused,
    Dismissed,
    Cleared,
    Interrupted(Counts),
}

impl RunEnding {
    fn outcome(&self) -> Outcome {
        match self {
            Self::ReviewUnsettled { .. } => Outcome::Review,
            Self::OnlyUntilTasksLeft { .. } | Self::AtUsageLimit(_) => Outcome::Waiting,
            Self::UsageLimitOutlastsTime(_) => Outcome::Limit,
            Self::UsageLimitDoesNotLift { .. }
            | Self::AgentCannotWork { .. }
            | Self::AgentKeptFailing { .. }
            | Self::ToolDenied { .. } => Outcome::Error,
            Self::Paused | Self::Dismissed | Self::Cleared => Outcome::Inactive,
            Self::Interrupted(_) => Outcome::Continue,
        }
    }
}

#[derive(Clone, Debug)]
pub enum ReviewTrouble {
    LimitRanOut,
    DidNotFinish {
        why: String,
    },
    /// The reviewer printed these tasks, and did not add them to the plan.
    Unfiled(Vec<String>),
    /// The last checkpoint has failed, for this reason.
    NotCommitted(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageLimit {
    /// When it resets, in local time.
    pub until: Option<String>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Continue,
    Complete,
    Review,
    Blocked,
    Stalled,
    Limit,
    Waiting,
    Inactive,
    Error,
}

impl Outcome {
    pub fn may_stop(self) -> bool {
        self != Self::Continue
    }

    /// Whether the agent will be heard from again without a word from the person.
    pub fn keeps_turn_open(self) -> bool {
        matches!(self, Self::Continue | Self::Waiting)
    }

    pub fn is_early_ending(self) -> bool {
        matches!(self, Self::Blocked | Self::Stalled | Self::Limit)
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Self::Complete => 0,
            Self::Continue | Self::Waiting => 1,
            Self::Inactive | Self::Error => 2,
            Self::Review => 3,
            Self::Blocked => 4,
            Self::Stalled => 5,
            Self::Limit => 6,
        }
    }
}
