//! Lengths of time, as people write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::fmt::friendly::SpanPrinter;
use jiff::{Span, SpanRelativeTo};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::written;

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
            0 => Self(whole_milliseconds(duration)),
            seconds => Self::seconds(seconds),
        }
    }
}

fn whole_milliseconds(duration: Duration) -> Duration {
    Duration::from_secs(duration.as_secs()) + Duration::from_millis(duration.subsec_millis().into())
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.parse::<f64>().is_ok_and(|number| number > 0.0) {
            return Err(format!("`{text}` has no unit\nhint: write \"{text}s\" or \"{text}m\""));
        }
        match parse_duration(text) {
            Some(duration) if duration.as_millis() > 0 => Ok(Self(duration)),
            _ => Err(format!(
                "`{text}` is not a length of time above zero\nhint: write \"90s\", \"5m\" or \"8h\""
            )),
        }
    }
}

/// Goes by way of a `Span`, because jiff's durations have no days. `None` for a negative one too.
fn parse_duration(text: &str) -> Option<Duration> {
    let span: Span = text.to_ascii_lowercase().parse().ok()?;
    let signed = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Duration::try_from(signed).ok()
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&SpanPrinter::new().unsigned_duration_to_string(&whole_milliseconds(self.0)))
    }
}

impl Serialize for Period {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        written::deserialize(from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_shown_in_a_form_that_reads_back() {
        for (name, text, want) in [
            ("seconds carry into minutes", "90s", "1m 30s"),
            ("a day is 24 hours", "1d", "24h"),
            ("two units without a space", "1h30m", "1h 30m"),
            ("a fraction", "1.5s", "1s 500ms"),
        ] {
            assert_eq!(text.parse::<Period>().unwrap().to_string(), want, "{name}");
            assert_eq!(want.parse::<Period>(), text.parse(), "{name}");
        }
    }

    #[test]
    fn nothing_under_a_millisecond_is_shown() {
        assert_eq!(Period(Duration::from_micros(1999)).to_string(), "1ms");
        assert_eq!(Period(Duration::from_micros(999)).to_string(), "0s");
    }

    #[test]
    fn periods_need_a_unit_and_a_length() {
        for (name, text, want) in [
            ("a bare number", "90", "no unit"),
            ("negative", "-5m", "above zero"),
            ("zero", "0s", "above zero"),
            ("a bare zero", "0", "above zero"),
            ("a word", "soon", "above zero"),
            ("empty", "", "above zero"),
        ] {
            assert!(text.parse::<Period>().is_err_and(|error| error.contains(want)), "{name}");
        }
    }
}
