//! Times of day and dates, as people write them.

use std::{fmt, str::FromStr};

use jiff::{Span, Timestamp, ToSpan, civil, tz::TimeZone};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{group, pattern, written};

/// A time that a person named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// A time of day without a date.
    Clock(civil::Time),
    /// A date and time without a time zone.
    Local(civil::DateTime),
    Exact(Timestamp),
}

impl Moment {
    /// The clock time in `text`, with its date if it has one.
    pub fn find(text: &str) -> Option<Self> {
        if let Ok(exact) = text.trim().parse() {
            return Some(Self::Exact(exact));
        }
        let text = text.replace('：', ":");
        let time = find_clock(&text)?;
        let Some(date) = find_date(&text) else { return Some(Self::Clock(time)) };
        let local = date.to_datetime(time);
        if text.contains("UTC") {
            let exact = TimeZone::UTC.to_timestamp(local).ok()?;
            return Some(Self::Exact(exact));
        }
        Some(Self::Local(local))
    }

    /// Like [`Self::find`], but a date without a time counts too, as the start of that day.
    pub fn find_or_date(text: &str) -> Option<Self> {
        if let Some(moment) = Self::find(text) {
            return Some(moment);
        }
        let date = find_date(text)?;
        Some(Self::Local(date.to_datetime(civil::Time::midnight())))
    }

    /// This moment as a timestamp. A clock time means the first such time after `start`.
    pub fn after(self, start: Timestamp, zone: &TimeZone) -> Timestamp {
        match self {
            Self::Exact(exact) => exact,
            Self::Local(local) => zone.to_timestamp(local).unwrap_or(start),
            Self::Clock(time) => {
                let candidates = on_three_days(time, start, 1.day(), zone);
                candidates.into_iter().find(|&candidate| candidate > start).unwrap_or(start)
            }
        }
    }

    /// This moment as a timestamp. A clock time means the last such time up to `end`.
    pub fn before(self, end: Timestamp, zone: &TimeZone) -> Timestamp {
        match self {
            Self::Exact(exact) => exact,
            Self::Local(local) => zone.to_timestamp(local).unwrap_or(end),
            Self::Clock(time) => {
                let candidates = on_three_days(time, end, (-1).day(), zone);
                candidates.into_iter().find(|&candidate| candidate <= end).unwrap_or(end)
            }
        }
    }
}

/// `time` on the day of `from` and on two more days, each one `step` further.
fn on_three_days(time: civil::Time, from: Timestamp, step: Span, zone: &TimeZone) -> Vec<Timestamp> {
    let first_day = zone.to_datetime(from).date();
    let mut timestamps = Vec::new();
    for day in first_day.series(step).take(3) {
        if let Ok(timestamp) = zone.to_timestamp(day.to_datetime(time)) {
            timestamps.push(timestamp);
        }
    }
    timestamps
}

/// Finds `22:00`, `22:00:30`, `3:50pm` or `10 pm`. A bare number is not a time.
fn find_clock(text: &str) -> Option<civil::Time> {
    let clock = pattern!(r"(?i)(?:^|[^\d:])(\d\d?)(?::(\d\d)(?::(\d\d))?\s*([ap]m\b)?|\s*([ap]m\b))");
    let found = clock.captures(text.as_bytes())?;
    let written_hour = group(&found, 1)?.parse().ok()?;
    let minute = group(&found, 2).unwrap_or("0").parse().ok()?;
    let second = group(&found, 3).unwrap_or("0").parse().ok()?;
    let am_or_pm = group(&found, 4).or(group(&found, 5)).map(str::to_ascii_lowercase);
    // These are Chinese for "afternoon" and "evening".
    let says_after_noon = text.contains("下午") || text.contains('晚');
    let hour = match am_or_pm.as_deref() {
        Some("am") if written_hour == 12 => 0,
        Some("pm") if (1..12).contains(&written_hour) => written_hour + 12,
        None if written_hour == 24 => 0,
        None if says_after_noon && (1..12).contains(&written_hour) => written_hour + 12,
        _ => written_hour,
    };
    civil::Time::new(hour, minute, second, 0).ok()
}

/// Finds `2030-01-31`, `2030/1/31`, `2030.1.31` or `2030年1月31`.
fn find_date(text: &str) -> Option<civil::Date> {
    let found = pattern!(r"(\d{4})(?:[-/.]|年)(\d\d?)(?:[-/.]|月)(\d\d?)").captures(text.as_bytes())?;
    let year = group(&found, 1)?.parse().ok()?;
    let month = group(&found, 2)?.parse().ok()?;
    let day = group(&found, 3)?.parse().ok()?;
    civil::Date::new(year, month, day).ok()
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::find(text)
            .ok_or_else(|| format!("`{text}` is not a time\nhint: write \"22:00\" or \"2030-01-31 06:00\""))
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Clock(time) => write!(f, "{}", show_clock(time)),
            Self::Local(local) => write!(f, "{} {}", local.date(), show_clock(local.time())),
            Self::Exact(exact) => write!(f, "{exact}"),
        }
    }
}

fn show_clock(time: civil::Time) -> impl fmt::Display {
    let format = if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" };
    time.strftime(format)
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        written::deserialize(from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_time_is_the_next_one_in_the_zone() {
        let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        for (name, text, start, want) in [
            ("later today", "22:00", "2030-01-10T19:00Z", "2030-01-10T21:00Z"),
            ("right now means tomorrow", "22:00", "2030-01-10T21:00Z", "2030-01-11T21:00Z"),
            ("after midnight", "00:30", "2030-01-10T22:50Z", "2030-01-10T23:30Z"),
            ("24:00 is midnight", "24:00", "2030-01-10T19:00Z", "2030-01-10T23:00Z"),
            ("12am is midnight", "12am", "2030-01-10T19:00Z", "2030-01-10T23:00Z"),
            ("pm among words", "at 3:50pm", "2030-01-10T09:00Z", "2030-01-10T14:50Z"),
            ("tonight in Chinese", "今晚 10：00", "2030-01-10T09:00Z", "2030-01-10T21:00Z"),
            ("after the clocks go forward", "06:00", "2030-03-30T22:00Z", "2030-03-31T04:00Z"),
            ("in the hour that is skipped", "02:30", "2030-03-30T22:00Z", "2030-03-31T01:30Z"),
            ("a date in the past", "2030-01-01 08:00", "2030-06-01T00:00Z", "2030-01-01T07:00Z"),
            ("a date in UTC", "2030-01-01 at 08:00 UTC", "2029-06-01T00:00Z", "2030-01-01T08:00Z"),
        ] {
            let moment: Moment = text.parse().expect(name);
            assert_eq!(moment.after(start.parse().unwrap(), &berlin), want.parse().unwrap(), "{name}");
            assert_eq!(moment.to_string().parse(), Ok(moment), "{name}");
        }
    }

    #[test]
    fn what_has_no_valid_clock_time_is_no_moment() {
        for (name, text) in [
            ("a date alone", "2030-01-01"),
            ("a weekday", "Friday"),
            ("no such hour", "25:00"),
            ("no such minute", "22:61"),
            ("an hour of three digits", "122:00"),
        ] {
            assert_eq!(Moment::find(text), None, "{name}");
        }
    }
}
