//! Measuring and showing timestamps.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The time from `start` to `end`, or zero if `end` is the earlier.
pub fn time_between(start: Timestamp, end: Timestamp) -> Duration {
    end.duration_since(start).try_into().unwrap_or_default()
}

/// `time` for a person in `zone`: "2030-01-31 22:00".
pub fn local_time(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time).strftime("%F %H:%M").to_string()
}
