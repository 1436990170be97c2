//! What an agent's events add up to.

use std::collections::HashMap;

use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value;

use crate::text::{Moment, one_line};
use crate::verdict::Failure;

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Input, output and cache writes.
    pub tokens: u64,
    pub cost: f64,
    /// Its last words.
    pub answer: String,
    /// What it is doing now.
    pub action: String,
    /// Tools that it was not allowed to use.
    pub denied: Vec<String>,
    pub failure: Option<Failure>,
    /// Why it ended early, where that is no failure and the gate goes on to decide.
    pub remark: Option<String>,
    /// The latest event was its result.
    pub(super) finished: bool,
    /// The tokens of each message, for an agent that is ended before its result.
    pub(super) messages: HashMap<String, u64>,
    /// A usage limit that an event announced ahead of the result.
    pub(super) resets: Option<Timestamp>,
}

impl Report {
    /// Takes note of an error event, with its HTTP status if it has one.
    pub(super) fn fail(&mut self, status: Option<u64>, message: &str) {
        let lower = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let is_limit =
            says(&["usage limit", "daily quota"]) || (lower.contains("hit your") && lower.contains("limit"));
        let resets =
            self.resets.or_else(|| is_limit.then(|| reset_time(message, Timestamp::now())).flatten());
        let message =
            one_line(&status.map_or(message.to_owned(), |status| format!("{message} (HTTP {status})")), 400);
        if says(&["context window", "prompt is too long", "context length"]) {
            // The next iteration starts with an empty context anyway.
            self.remark = Some(message);
            return;
        }
        let refused = says(&["quota exceeded", "insufficient_quota", "credit balance", "api key", "/login"]);
        self.failure = Some(match status {
            _ if is_limit || resets.is_some() => Failure::UsageLimit { resets, message },
            _ if refused => Failure::Fatal(message),
            None | Some(408 | 409 | 429 | 500..) => Failure::Transient(message),
            Some(_) => Failure::Fatal(message),
        });
    }

    pub(super) fn act(&mut self, tool: &Value, input: &Value) {
        let detail = ["command", "file_path", "filePath", "pattern", "description"]
            .iter()
            .find_map(|key| input[key].as_str());
        self.action = one_line(&format!("{} {}", text(tool), detail.unwrap_or_default()), 200);
    }
}

/// The time in "resets 3:50pm (Asia/Tokyo)" or "try again at 1:22 PM".
fn reset_time(message: &str, now: Timestamp) -> Option<Timestamp> {
    let named = message.split(['(', ')']).skip(1).step_by(2).find_map(|name| TimeZone::get(name).ok());
    Some(Moment::find(message)?.after(now, &named.unwrap_or_else(TimeZone::system)))
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The sum of the numbers under `keys`.
pub(super) fn sum(value: &Value, keys: &[&str]) -> u64 {
    keys.iter().filter_map(|key| value[key].as_u64()).fold(0, u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_time_is_read_in_the_zone_that_it_names() {
        let now = "2030-01-10T05:00Z".parse().unwrap();
        let reset = |message| reset_time(message, now).map(|time| time.to_string());
        assert_eq!(reset("resets 3:50pm (UTC)").as_deref(), Some("2030-01-10T15:50:00Z"));
        assert_eq!(reset("access on 2030-02-01 at 00:00 UTC.").as_deref(), Some("2030-02-01T00:00:00Z"));
        assert_eq!(reset("try again later"), None);
    }
}
