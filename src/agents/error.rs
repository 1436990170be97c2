//! Telling from an agent's error whether to try again, to wait or to give up.

use std::time::Duration;

use jiff::Timestamp;

use super::failure::Failure;
use super::reset::{reset_time, wait_in};
use crate::text::one_line;

/// A rate limit that asks for a longer wait is treated as a usage limit.
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(10 * 60);

const USAGE_LIMITS: [&str; 6] = [
    "usage limit",
    "daily quota",
    "exhausted your capacity",
    "out of usage credits",
    "out of extra usage",
    "reached your",
];
/// These read like a usage limit, but only a person can lift them.
const LASTING_LIMITS: [&str; 7] = [
    "out of credits",
    "spend cap",
    "org is out of usage",
    "seat type",
    "allocation has been disabled",
    "limit is set to $0",
    "requires usage credits",
];
const ACCOUNT_PROBLEMS: [&str; 6] =
    ["quota exceeded", "insufficient_quota", "credit balance", "api key", "/login", "refresh token"];

/// An error that an agent got from its model's API.
pub(super) struct ApiError<'a> {
    pub http_status: Option<u64>,
    pub message: &'a str,
}

impl ApiError<'_> {
    /// The message and the status, on one line.
    pub fn summary(&self) -> String {
        match self.http_status {
            Some(status) => one_line(&format!("{} (HTTP {status})", self.message), 400),
            None => one_line(self.message, 400),
        }
    }

    /// `announced_reset` is the end of a usage limit that an earlier event announced.
    pub fn to_failure(&self, announced_reset: Option<Timestamp>) -> Failure {
        let message = self.summary();
        let wait = wait_in(self.message);
        let is_announced = announced_reset.is_some() && matches!(self.http_status, None | Some(429));
        if self.mentions_any(&LASTING_LIMITS) && !is_announced {
            return Failure::Fatal(message);
        }
        if is_announced || self.is_usage_limit() || wait.is_some_and(|wait| wait > LONGEST_RETRY_WAIT) {
            let resets = announced_reset.or_else(|| reset_time(self.message, Timestamp::now()));
            return Failure::UsageLimit { resets, message };
        }
        // Gemini's quota for a minute has the same words as an account with no money left.
        let is_rate_limit = wait.is_some() || self.mentions("quota exceeded for");
        if self.mentions_any(&ACCOUNT_PROBLEMS) && !is_rate_limit {
            return Failure::Fatal(message);
        }
        match self.http_status {
            // A timeout, a conflict, too many requests or a fault of the server may pass.
            None | Some(408 | 409 | 429 | 500..) => {
                Failure::Transient { message, least_wait: wait.unwrap_or_default() }
            }
            Some(_) => Failure::Fatal(message),
        }
    }

    pub fn is_full_context(&self) -> bool {
        self.mentions_any(&["context window", "prompt is too long", "prompt as too long", "context length"])
    }

    fn is_usage_limit(&self) -> bool {
        self.mentions_any(&USAGE_LIMITS) || (self.mentions("hit your") && self.mentions("limit"))
    }

    fn mentions_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.mentions(phrase))
    }

    fn mentions(&self, phrase: &str) -> bool {
        self.message.to_lowercase().contains(phrase)
    }
}
