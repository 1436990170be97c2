//! The time, as the pure modules are given it.

use jiff::Timestamp;
use jiff::tz::TimeZone;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub now: Timestamp,
    /// Finding the system's zone reads many files, and most stops do not need it.
    pub find_zone: fn() -> TimeZone,
}

impl Clock {
    pub fn zone(&self) -> TimeZone {
        (self.find_zone)()
    }

    /// `time` as the person's wall clock shows it.
    pub fn local(&self, time: Timestamp) -> String {
        super::time::local_time(time, &self.zone())
    }
}
