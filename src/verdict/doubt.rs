//! Things that a person should look at before they trust a finished plan.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::one_line;

/// A sentence that the agent and the person both read, so it names no control command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt(String);

impl Doubt {
    pub fn new(what: impl AsRef<str>) -> Self {
        Self(one_line(what.as_ref(), 500))
    }

    pub fn lost_state() -> Self {
        Self::new("the gate's record of this loop was unreadable, so earlier tasks and checks may be missing")
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
