//! The named answers of the gate.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
