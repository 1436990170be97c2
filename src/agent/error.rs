//! Telling from an agent's error whether to try again, to wait or to give up.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::text::{Moment, one_line};
use crate::verdict::Failure;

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
        if announced_reset.is_some() {
            return Failure::UsageLimit { resets: announced_reset, message };
        }
        if self.is_usage_limit() {
            return Failure::UsageLimit { resets: reset_time(self.message, Timestamp::now()), message };
        }
        if self.is_account_problem() {
            return Failure::Fatal(message);
        }
        match self.http_status {
            // A timeout, a conflict, too many requests or a fault of the server may pass.
            None | Some(408 | 409 | 429 | 500..) => Failure::Transient(message),
            Some(_) => Failure::Fatal(message),
        }
    }

    pub fn is_full_context(&self) -> bool {
        self.mentions_any(&["context window", "prompt is too long", "context length"])
    }

    fn is_usage_limit(&self) -> bool {
        self.mentions_any(&["usage limit", "daily quota"])
            || (self.mentions("hit your") && self.mentions("limit"))
    }

    fn is_account_problem(&self) -> bool {
        self.mentions_any(&["quota exceeded", "insufficient_quota", "credit balance", "api key", "/login"])
    }

    fn mentions_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.mentions(phrase))
    }

    fn mentions(&self, phrase: &str) -> bool {
        self.message.to_lowercase().contains(phrase)
    }
}

/// The time in "resets 3:50pm (Asia/Tokyo)" or "try again at 1:22 PM".
fn reset_time(message: &str, now: Timestamp) -> Option<Timestamp> {
    let moment = Moment::find(message)?;
    let zone = time_zone_in(message).unwrap_or_else(TimeZone::system);
    Some(moment.after(now, &zone))
}

/// The first time zone that `message` names in parentheses.
fn time_zone_in(message: &str) -> Option<TimeZone> {
    // Every second piece lies between an opening and a closing parenthesis.
    let mut in_parentheses = message.split(['(', ')']).skip(1).step_by(2);
    in_parentheses.find_map(|name| TimeZone::get(name).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_time_is_read_in_the_zone_that_it_names() {
        let now = "2030-01-10T05:00Z".parse().unwrap();
        for (case, message, expected) in [
            ("a time of day", "resets 3:50pm (UTC)", Some("2030-01-10T15:50:00Z")),
            ("a date and a time", "access on 2030-02-01 at 00:00 UTC.", Some("2030-02-01T00:00:00Z")),
            ("no time", "try again later", None),
        ] {
            let found = reset_time(message, now).map(|time| time.to_string());
            assert_eq!(found.as_deref(), expected, "{case}");
        }
    }
}
