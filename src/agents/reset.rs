//! Reading from an agent's error when its limit ends.

use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};

use crate::text::{Moment, Period, group, pattern};

/// A time is given to the minute, so one that has only just passed is not tomorrow's.
const JUST_PASSED: SignedDuration = SignedDuration::from_mins(10);
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The time in "resets 3:50pm (Asia/Tokyo)", "try again at Dec 30th, 2026 3:09 PM" or "reset after 19h14m".
pub(super) fn reset_time(message: &str, now: Timestamp) -> Option<Timestamp> {
    if let Some(wait) = wait_in(message) {
        return now.checked_add(wait).ok();
    }
    let zone = time_zone_in(message).unwrap_or_else(TimeZone::system);
    let mut moment = Moment::find(message)?;
    if let Moment::Clock(time) = moment
        && let Some(date) = date_in(message, zone.to_datetime(now).date())
    {
        moment = Moment::Local(date.to_datetime(time));
    }
    Some(moment.after(now - JUST_PASSED, &zone))
}

/// The length of time in "Please retry in 1.5s" or "try again in 2 days 3 hours".
pub(super) fn wait_in(message: &str) -> Option<Duration> {
    let wait = pattern!(r"(?:retry|again|resets?) (?:in|after) ((?:\d+(?:\.\d+)? ?[a-z]+,? ?)+)");
    let written = group(&wait.captures(message.as_bytes())?, 1)?.trim_end_matches([',', ' ']);
    written.parse::<Period>().ok().map(|period| period.0)
}

/// "Dec 30th, 2026", or the nearest "Dec 30" that is not long past.
fn date_in(message: &str, today: civil::Date) -> Option<civil::Date> {
    let dates = pattern!(r"\b([A-Z][a-z]{2})[a-z]* (\d\d?)(?:st|nd|rd|th)?\b(?:,? (\d{4}))?");
    dates.captures_iter(message.as_bytes()).find_map(|found| {
        let month = MONTHS.iter().position(|name| Some(*name) == group(&found, 1))? as i8 + 1;
        let year = match group(&found, 3) {
            Some(year) => year.parse().ok()?,
            None => today.year() + i16::from(month + 6 < today.month()),
        };
        civil::Date::new(year, month, group(&found, 2)?.parse().ok()?).ok()
    })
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
        let now = "2030-12-10T05:00Z".parse().unwrap();
        for (case, message, expected) in [
            ("a time of day", "resets 3:50pm (UTC)", Some("2030-12-10T15:50:00Z")),
            ("one that has just passed", "resets 4:59am (UTC)", Some("2030-12-10T04:59:00Z")),
            ("a date and a time", "access on 2031-02-01 at 00:00 UTC.", Some("2031-02-01T00:00:00Z")),
            ("a month's name", "again at Dec 30th, 2030 3:09 PM (UTC)", Some("2030-12-30T15:09:00Z")),
            ("next year", "resets Jan 2, 3pm (UTC)", Some("2031-01-02T15:00:00Z")),
            ("a length of time", "will reset after 19h14m47s.]", Some("2030-12-11T00:14:47Z")),
            ("one in words", "try again in 2 days 3 hours.", Some("2030-12-12T08:00:00Z")),
            ("no time", "try again later", None),
        ] {
            let found = reset_time(message, now).map(|time| time.to_string());
            assert_eq!(found.as_deref(), expected, "{case}");
        }
    }
}
