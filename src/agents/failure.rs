//! Why an agent could not work.

use std::time::Duration;

use jiff::Timestamp;

use crate::text::pattern;

/// Told from an agent's error events and exit code, never from what the model writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    UsageLimit {
        resets: Option<Timestamp>,
        message: String,
    },
    /// It may well work the next time.
    Transient {
        message: String,
        /// How long the API has asked us to wait.
        least_wait: Duration,
    },
    Fatal(String),
}

impl Failure {
    /// Whether the agent is not there, has no login, or does not have the model that it was asked for.
    pub fn is_lack_of_setup(&self) -> bool {
        let lack = pattern!(concat!(
            r"(?i)\(HTTP 40[134]\)|exited with 12[67]\b|\blog ?in\b|logged in|api[ _]key|authenticat|refresh token",
            r"|\bmodel\b.*\b(?:not (?:found|exist|available|supported)|unavailable)|(?:invalid|unknown|no|selected) model",
        ));
        !matches!(self, Self::UsageLimit { .. }) && lack.is_match(self.message().as_bytes())
    }

    pub fn message(&self) -> &str {
        match self {
            Self::UsageLimit { message, .. } | Self::Transient { message, .. } | Self::Fatal(message) => {
                message
            }
        }
    }
}
