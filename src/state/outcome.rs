//! The name that a verdict goes by.

use serde::{Deserialize, Serialize};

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
