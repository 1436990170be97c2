//! Durations and times of day, as people write them.

use std::{fmt, str::FromStr, time::Duration};

use jiff::{Span, SpanRelativeTo, Timestamp, ToSpan, civil, tz::TimeZone};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{group, pattern};

/// A length of time above zero, written with units: `90s`, `1h 30m`, `2d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period(pub Duration);

impl Period {
    pub const fn seconds(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }

    /// For display: whole seconds, or whole milliseconds under a second.
    pub fn rounded(duration: Duration) -> Self {
        match duration.as_secs() {
            0 => Self(Duration::from_millis(duration.subsec_millis().into())),
            seconds => Self::seconds(seconds),
        }
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.parse::<f64>().is_ok_and(|number| number > 0.0) {
            return Err(format!("`{text}` has no unit\nhint: write \"{text}s\" or \"{text}m\""));
        }
        let span = text.to_ascii_lowercase().parse::<Span>().ok();
        span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok())
            .and_then(|duration| Duration::try_from(duration).ok())
            .filter(|duration| duration.as_millis() > 0)
            .map(Self)
            .ok_or_else(|| {
                format!("`{text}` is not a length of time above zero\nhint: write \"90s\", \"5m\" or \"8h\"")
            })
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0.as_secs();
        let millis = self.0.subsec_millis().into();
        let parts = [(seconds / 3600, "h"), (seconds / 60 % 60, "m"), (seconds % 60, "s"), (millis, "ms")];
        let parts: Vec<_> = (parts.iter().filter(|(number, _)| *number > 0))
            .map(|(number, unit)| format!("{number}{unit}"))
            .collect();
        f.pad(&if parts.is_empty() { "0s".into() } else { parts.join(" ") })
    }
}

/// A time that a person named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Comes round every day.
    Clock(civil::Time),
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
            return TimeZone::UTC.to_timestamp(local).ok().map(Self::Exact);
        }
        Some(Self::Local(local))
    }

    /// As [`Self::find`], and a date alone is its midnight.
    pub fn find_or_date(text: &str) -> Option<Self> {
        Self::find(text).or_else(|| Some(Self::Local(find_date(text)?.into())))
    }

    /// This moment; of a clock time, the first one after `start`.
    pub fn after(self, start: Timestamp, zone: &TimeZone) -> Timestamp {
        self.nearest(start, zone, 1, |candidate| candidate > start)
    }

    /// This moment; of a clock time, the last one up to `end`.
    pub fn before(self, end: Timestamp, zone: &TimeZone) -> Timestamp {
        self.nearest(end, zone, -1, |candidate| candidate <= end)
    }

    fn nearest(
        self,
        to: Timestamp,
        zone: &TimeZone,
        step: i64,
        fits: impl Fn(Timestamp) -> bool,
    ) -> Timestamp {
        let found = match self {
            Self::Exact(exact) => Some(exact),
            Self::Local(local) => zone.to_timestamp(local).ok(),
            Self::Clock(time) => (zone.to_datetime(to).date().series(step.days()).take(3))
                .filter_map(|date| zone.to_timestamp(date.to_datetime(time)).ok())
                .find(|&candidate| fits(candidate)),
        };
        found.unwrap_or(to)
    }
}

fn find_clock(text: &str) -> Option<civil::Time> {
    let clock = pattern!(r"(?i)(?:^|[^\d:])(\d\d?)(?::(\d\d)(?::(\d\d))?\s*([ap]m\b)?|\s*([ap]m\b))");
    let found = clock.captures(text.as_bytes())?;
    let number = |index| group(&found, index).map_or(Some(0), |digits| digits.parse::<i8>().ok());
    let half = group(&found, 4).or(group(&found, 5)).map(str::to_ascii_lowercase);
    let evening = ["下午", "晚"].iter().any(|word| text.contains(word));
    let hour = match (number(1)?, half.as_deref()) {
        (12, Some("am")) | (24, None) => 0,
        (hour @ 1..12, Some("pm")) => hour + 12,
        (hour @ 1..12, None) if evening => hour + 12,
        (hour, _) => hour,
    };
    civil::Time::new(hour, number(2)?, number(3)?, 0).ok()
}

fn find_date(text: &str) -> Option<civil::Date> {
    let found = pattern!(r"(\d{4})(?:[-/.]|年)(\d\d?)(?:[-/.]|月)(\d\d?)").captures(text.as_bytes())?;
    let part = |index| group(&found, index)?.parse::<i8>().ok();
    civil::Date::new(group(&found, 1)?.parse().ok()?, part(2)?, part(3)?).ok()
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
        let clock = |time: civil::Time| time.strftime(if time.second() == 0 { "%H:%M" } else { "%T" });
        match *self {
            Self::Clock(time) => write!(f, "{}", clock(time)),
            Self::Local(local) => write!(f, "{} {}", local.date(), clock(local.time())),
            Self::Exact(exact) => write!(f, "{exact}"),
        }
    }
}

/// The time from `start` to `end`, or none if `end` is the earlier.
pub fn time_between(start: Timestamp, end: Timestamp) -> Duration {
    end.duration_since(start).try_into().unwrap_or_default()
}

/// `time` for a person in `zone`: "2030-01-31 22:00".
pub fn local_time(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time).strftime("%F %H:%M").to_string()
}

/// Reads a value from its written form. A bare number is passed on as text, so
/// that the error can say what it lacks.
fn from_written<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(from: D) -> Result<T, D::Error> {
    let text = match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Float(number) => number.to_string(),
        toml::Value::Datetime(time) => time.to_string(),
        other => format!("this {}", other.type_str()),
    };
    text.parse().map_err(de::Error::custom)
}

macro_rules! stored_as_written {
    ($($kind:ty),*) => {$(
        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                from_written(from)
            }
        }
    )*};
}
stored_as_written!(Period, Moment);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_need_a_unit_and_a_length() {
        for (text, want) in [("90s", "1m 30s"), ("1d", "24h"), ("1h30m", "1h 30m"), ("1.5s", "1s 500ms")] {
            assert_eq!(text.parse::<Period>().unwrap().to_string(), want);
            assert_eq!(want.parse::<Period>(), text.parse());
        }
        assert!("90".parse::<Period>().unwrap_err().contains("no unit"));
        for text in ["-5m", "0s", "0", "soon", ""] {
            assert!(text.parse::<Period>().unwrap_err().contains("above zero"), "{text}");
        }
    }

    #[test]
    fn a_clock_time_is_the_next_one_in_the_zone() {
        let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        for (text, start, want) in [
            ("22:00", "2030-01-10T19:00Z", "2030-01-10T21:00Z"),
            ("22:00", "2030-01-10T21:00Z", "2030-01-11T21:00Z"),
            ("00:30", "2030-01-10T22:50Z", "2030-01-10T23:30Z"),
            ("24:00", "2030-01-10T19:00Z", "2030-01-10T23:00Z"),
            ("12am", "2030-01-10T19:00Z", "2030-01-10T23:00Z"),
            ("at 3:50pm", "2030-01-10T09:00Z", "2030-01-10T14:50Z"),
            ("今晚 10：00", "2030-01-10T09:00Z", "2030-01-10T21:00Z"),
            // The clocks go forward in this night.
            ("06:00", "2030-03-30T22:00Z", "2030-03-31T04:00Z"),
            ("02:30", "2030-03-30T22:00Z", "2030-03-31T01:30Z"),
            ("2030-01-01 08:00", "2030-06-01T00:00Z", "2030-01-01T07:00Z"),
            ("2030-01-01 at 08:00 UTC", "2029-06-01T00:00Z", "2030-01-01T08:00Z"),
        ] {
            let moment: Moment = text.parse().unwrap();
            assert_eq!(moment.after(start.parse().unwrap(), &berlin), want.parse().unwrap(), "{text}");
            assert_eq!(moment.to_string().parse(), Ok(moment));
        }
    }

    #[test]
    fn what_has_no_valid_clock_time_is_no_moment() {
        for text in ["2030-01-01", "Friday", "25:00", "22:61", "122:00"] {
            assert_eq!(Moment::find(text), None, "{text}");
        }
    }
}
