//! The gate's answers.

use super::decide::Decision;
use super::facts::Facts;
use super::unchecked::{NothingToJudge, Unchecked, WorkLeft};
use super::work::Work;
use crate::state::Outcome;

/// Its words are in `words/`.
#[derive(Clone, Debug)]
pub enum Verdict {
    Decided(Decision, Box<Facts>),
    /// `left` is set if the person is to be told of work that is left.
    Unchecked {
        why: Unchecked,
        left: Option<WorkLeft>,
    },
    NothingToJudge(NothingToJudge),
    /// `run` has ended for a reason of its own. There is `work` if its doubts and notes go with that.
    RunEnded {
        outcome: Outcome,
        reason: String,
        work: Option<Box<Work>>,
    },
    /// A signal has ended `run`. With the words on what is left.
    Interrupted(String),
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
            Self::RunEnded { outcome, .. } => *outcome,
            Self::Interrupted(_) => Outcome::Continue,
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
