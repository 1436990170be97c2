//! Why an agent could not work.

use std::time::Duration;

use jiff::Timestamp;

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
    pub fn message(&self) -> &str {
        match self {
            Self::UsageLimit { message, .. } | Self::Transient { message, .. } | Self::Fatal(message) => {
                message
            }
        }
    }
}
