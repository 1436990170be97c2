//! The sentences of notes, and of what the original tests have shown.

use std::fmt;

use super::parts::with_lines;
use crate::text::{one_line, some_of};
use crate::verdict::{Finding, FindingKind, Note};

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = one_line(&self.subject, 250);
        let place = one_line(&self.place, 120);
        let original = format!("the original of {subject} ({place}) fails on the new code");
        f.write_str(&match self.kind {
            FindingKind::NeverPassed => format!("{original}, and did not pass before either"),
            FindingKind::SeenFailing => format!("{original}, and the gate saw it fail before it was changed"),
            FindingKind::Gone => format!("{original}, and the test is gone"),
            FindingKind::Skipped => format!("{original}, and the test is now skipped"),
            FindingKind::NotRun => format!("{original}, and the test is no longer run"),
            FindingKind::AssertsLess => format!("{original}, and the test now asserts less"),
            FindingKind::DriverFails => format!("`{place}` fails with the original of {subject}"),
            FindingKind::Rewritten => format!("{subject} ({place}) was rewritten to expect something else"),
            FindingKind::NoLongerLoads => format!("the original of {subject} no longer loads or compiles"),
            FindingKind::DriverDoesMore => {
                format!("`{place}` needs the change to {subject}, and runs no fewer tests than before")
            }
            FindingKind::ScriptChanged => {
                format!("{subject} was changed; `{place}` passes with the original too")
            }
            FindingKind::NameGone => format!("{place} no longer has a test called {subject}"),
            FindingKind::SkippedButPasses => {
                format!("{subject} ({place}) is now skipped, though it still passes")
            }
            FindingKind::CannotRun => {
                format!("the original tests could not be run, since {subject}; changed: {place}")
            }
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Original(finding) => finding.to_string(),
            Self::RanNoTest { check } => {
                format!("`{}` ran no test, so it verifies nothing", one_line(check, 120))
            }
            Self::NoReport { check, why } => {
                format!("the report of `{}` was not read: {}", one_line(check, 120), one_line(why, 250))
            }
            Self::Flaky { check, tests } => {
                let subject =
                    if tests.is_empty() { format!("`{}`", one_line(check, 120)) } else { some_of(tests) };
                format!("{subject} failed and then passed on the same files, so it may be flaky")
            }
        })
    }
}

impl Note {
    /// Its sentence, and below it what a person needs to judge it.
    pub fn in_full(&self) -> String {
        match self {
            Self::Original(finding) => with_lines(self, &finding.lines),
            _ => self.to_string(),
        }
    }
}
