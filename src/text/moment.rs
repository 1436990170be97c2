//! Times of day and dates, as people write them.

use std::fmt;
use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan, civil};
use regex::bytes::Regex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::pattern;
use super::{group, written};

const AFTERNOON: [&str; 1] = ["下午"];
const NIGHT: [&str; 4] = ["tonight", "晚上", "今晚", "明晚"];
const TODAY: [&str; 3] = ["today", "今天", "今早"];
const TOMORROW: [&str; 4] = ["tomorrow", "明天", "明早", "明晚"];
const UTC: [&str; 2] = ["utc", "gmt"];
/// Beside a time, these change nothing.
const FILLERS: [&str; 13] =
    ["at", "by", "on", "local", "time", "o'clock", "上午", "早上", "凌晨", "中午", "之前", "前", "点"];

/// A time that a person named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// A time of day without a date.
    Clock(civil::Time),
    ClockInUtc(civil::Time),
    Today(civil::Time),
    Tomorrow(civil::Time),
    /// A date and time without a time zone.
    Local(civil::DateTime),
    Exact(Timestamp),
}

impl Moment {
    /// The clock time somewhere in a sentence, with its date if it has one. `parse` reads a whole value.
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
            Self::ClockInUtc(time) => Self::Clock(time).after(start, &TimeZone::UTC),
            Self::Today(time) => on_three_days(time, start, 1.day(), zone).first().copied().unwrap_or(start),
            Self::Tomorrow(time) => {
                on_three_days(time, start, 1.day(), zone).get(1).copied().unwrap_or(start)
            }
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
            Self::ClockInUtc(time) => Self::Clock(time).before(end, &TimeZone::UTC),
            Self::Clock(time) | Self::Today(time) | Self::Tomorrow(time) => {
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

fn clock_pattern() -> &'static Regex {
    pattern!(r"(?i)(?:^|[^\d:])(\d\d?)(?::(\d\d)(?::(\d\d))?\s*([ap]m\b)?|\s*([ap]m\b))")
}

fn date_pattern() -> &'static Regex {
    pattern!(r"(\d{4})(?:[-/.]|年)(\d\d?)(?:[-/.]|月)(\d\d?)(?:日|T)?")
}

/// Finds `22:00`, `22:00:30`, `3:50pm` or `10 pm`. A bare number is not a time.
fn find_clock(text: &str) -> Option<civil::Time> {
    let found = clock_pattern().captures(text.as_bytes())?;
    let written_hour = group(&found, 1)?.parse().ok()?;
    let minute = group(&found, 2).unwrap_or("0").parse().ok()?;
    let second = group(&found, 3).unwrap_or("0").parse().ok()?;
    let am_or_pm = group(&found, 4).or(group(&found, 5)).map(str::to_ascii_lowercase);
    let says = |words: &[&str]| words.iter().any(|word| text.to_lowercase().contains(word));
    let hour = match am_or_pm.as_deref() {
        Some(_) if written_hour > 12 && am_or_pm.as_deref() == Some("am") => return None,
        Some("am") if written_hour == 12 => 0,
        Some("pm") if (1..12).contains(&written_hour) => written_hour + 12,
        Some("pm") if written_hour == 0 => return None,
        None if written_hour == 24 && minute == 0 && second == 0 => 0,
        None if says(&NIGHT) && written_hour == 12 => 0,
        None if says(&NIGHT) && (5..12).contains(&written_hour) => written_hour + 12,
        None if says(&AFTERNOON) && (1..12).contains(&written_hour) => written_hour + 12,
        _ => written_hour,
    };
    civil::Time::new(hour, minute, second, 0).ok()
}

/// Finds `2030-01-31`, `2030/1/31`, `2030.1.31` or `2030年1月31`.
fn find_date(text: &str) -> Option<civil::Date> {
    let found = date_pattern().captures(text.as_bytes())?;
    let year = group(&found, 1)?.parse().ok()?;
    let month = group(&found, 2)?.parse().ok()?;
    let day = group(&found, 3)?.parse().ok()?;
    civil::Date::new(year, month, day).ok()
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        read_whole(text)
            .ok_or_else(|| format!("`{text}` is not a time\nhint: write \"22:00\" or \"2030-01-31 06:00\""))
    }
}

/// `None` if any part is not understood: `next week 06:00` is not `06:00`.
fn read_whole(text: &str) -> Option<Moment> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "`*_.。".contains(c)).replace('：', ":");
    if let Ok(exact) = text.parse() {
        return Some(Moment::Exact(exact));
    }
    let mut rest = text.clone();
    let mut date = None;
    if let Some(found) = date_pattern().find(text.as_bytes()) {
        date = Some(find_date(&text)?);
        rest.replace_range(found.range(), " ");
    }
    let time = find_clock(&rest)?;
    let clock = clock_pattern().captures(rest.as_bytes())?;
    let is_end_of_day = group(&clock, 1) == Some("24");
    let clock = clock.get(1)?.start()..clock.get(0)?.end();
    rest.replace_range(clock, " ");

    let rest = rest.to_lowercase();
    if !has_only_known_words(&rest) {
        return None;
    }
    let has = |words: &[&str]| words.iter().any(|word| rest.contains(word));
    let is_past_midnight = is_end_of_day || (has(&NIGHT) && time.hour() < 5);
    if is_past_midnight && has(&TOMORROW) {
        return None;
    }
    if is_past_midnight && let Some(day) = date {
        date = Some(day.tomorrow().ok()?);
    }
    if has(&TODAY) && !is_past_midnight {
        return if date.is_none() && !has(&TOMORROW) && !has(&UTC) {
            Some(Moment::Today(time))
        } else {
            None
        };
    }
    match (date, has(&TOMORROW), has(&UTC)) {
        (Some(date), false, true) => {
            TimeZone::UTC.to_timestamp(date.to_datetime(time)).ok().map(Moment::Exact)
        }
        (Some(date), false, false) => Some(Moment::Local(date.to_datetime(time))),
        (None, false, true) => Some(Moment::ClockInUtc(time)),
        (None, false, false) => Some(Moment::Clock(time)),
        (None, true, false) => Some(Moment::Tomorrow(time)),
        (_, true, _) => None,
    }
}

fn has_only_known_words(mut text: &str) -> bool {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || ",，()（）".contains(c));
        let mut known = [&AFTERNOON[..], &NIGHT, &TODAY, &TOMORROW, &UTC, &FILLERS].into_iter().flatten();
        match known.find_map(|word| text.strip_prefix(word)) {
            Some(rest) => text = rest,
            None => return text.is_empty(),
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Clock(time) => write!(f, "{}", show_clock(time)),
            Self::ClockInUtc(time) => write!(f, "{} UTC", show_clock(time)),
            Self::Today(time) => write!(f, "today {}", show_clock(time)),
            Self::Tomorrow(time) => write!(f, "tomorrow {}", show_clock(time)),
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
            ("tomorrow", "tomorrow 22:00", "2030-01-10T09:00Z", "2030-01-11T21:00Z"),
            ("today, and past", "today 06:00", "2030-01-10T09:00Z", "2030-01-10T05:00Z"),
            ("the small hours", "tonight 1:00", "2030-01-10T09:00Z", "2030-01-11T00:00Z"),
            ("the end of a day", "2030-01-10 24:00", "2030-01-10T09:00Z", "2030-01-10T23:00Z"),
            ("a clock time in UTC", "22:00 UTC", "2030-01-10T09:00Z", "2030-01-10T22:00Z"),
            ("with a T", "2030-01-31T06:00", "2030-01-10T09:00Z", "2030-01-31T05:00Z"),
            ("with an offset", "2030-01-31 06:00+03:00", "2030-01-10T09:00Z", "2030-01-31T03:00Z"),
            ("a Chinese date", "2030年1月31日 下午3:00", "2030-01-10T09:00Z", "2030-01-31T14:00Z"),
            ("a date in the past", "2030-01-01 08:00", "2030-06-01T00:00Z", "2030-01-01T07:00Z"),
            ("a date in UTC", "2030-01-01 at 08:00 UTC", "2029-06-01T00:00Z", "2030-01-01T08:00Z"),
        ] {
            let moment: Moment = text.parse().expect(name);
            assert_eq!(moment.after(start.parse().unwrap(), &berlin), want.parse().unwrap(), "{name}");
            assert_eq!(moment.to_string().parse(), Ok(moment), "{name}");
        }
    }

    #[test]
    fn a_value_is_read_whole_or_refused() {
        for (name, text) in [
            ("a date alone", "2030-01-01"),
            ("a weekday", "Friday"),
            ("no such hour", "25:00"),
            ("no such minute", "22:61"),
            ("an hour of three digits", "122:00"),
            ("past the end of the day", "24:30"),
            ("no such day", "2030-02-31 06:00"),
            ("a year of five digits", "12030-02-01 06:00"),
            ("a day first", "31.01.2030 06:00"),
            ("words that move it", "next week 06:00"),
            ("a weekday and a time", "Friday 06:00"),
            ("a month's name", "Jan 31 06:00"),
            ("an unknown zone", "06:00 PST"),
            ("two times", "06:00-08:00"),
            ("the morning after noon", "13:00am"),
            ("tomorrow on a date", "tomorrow 2030-01-31 06:00"),
        ] {
            assert!(text.parse::<Moment>().is_err(), "{name}");
        }
    }
}
