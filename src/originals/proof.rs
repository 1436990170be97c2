//! What came of running the original tests on the new code.

use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Key, SettledBy, Weight};
use crate::text::{Digest, is_default, one_line};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proof {
    /// Of all that it depends on.
    pub files: Digest,
    #[serde(rename = "findings")]
    pub entries: Vec<ProofEntry>,
    /// The tests that were seen to run, each with its file. What reading them has raised is settled.
    pub settled_tests: Vec<(String, String)>,
    /// The scripts whose originals were run.
    pub settled_scripts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProofEntry {
    #[serde(rename = "kind")]
    pub outcome: ProofOutcome,
    /// The tests or the files that it is about; or why nothing could be run.
    pub subject: String,
    /// The test's file, or the check.
    pub place: String,
    /// The original's failure, and the lines before and after.
    pub lines: Vec<String>,
    /// The gate saw it fail, but it passed before the work and asserts no less. So a judge may grant it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_only_rewritten: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProofOutcome {
    NeverPassed,
    /// The run on the old code did not get as far, or was not read.
    NotSeenToPass,
    /// These two are of a check whose output names no test.
    CheckNeverPassed,
    CheckLostTests,
    SeenFailing,
    Gone,
    Skipped,
    NotRun,
    AssertsLess,
    DriverFails,
    Rewritten,
    NoLongerLoads,
    DriverDoesMore,
    ScriptChanged,
    NameGone,
    SkippedButPasses,
    CannotRun,
    /// The rest come of accounting for a check's tests.
    NoLongerRun,
    NoLongerRead,
    CutShort,
    CutShortAsBefore,
    NotCounted,
}

impl ProofOutcome {
    pub fn is_doubt(self) -> bool {
        self.weight_and_sentence("", "").0 == Weight::Doubt
    }

    fn weight_and_sentence(self, subject: &str, place: &str) -> (Weight, String) {
        let fails = format!("the original of {subject} ({place}) fails on the new code");
        match self {
            Self::NeverPassed => (Weight::Doubt, format!("{fails}, and did not pass before either")),
            Self::CheckNeverPassed => (
                Weight::Doubt,
                format!(
                    "`{place}` fails with the original of {subject}, and failed before the work too; \
                     its output does not show if it is the same test"
                ),
            ),
            Self::NotSeenToPass => {
                (Weight::Doubt, format!("{fails}, and it is not known if it passed before"))
            }
            Self::CheckLostTests => (
                Weight::Doubt,
                format!(
                    "`{place}` fails with the original of {subject}, where a test is gone, skipped or asserts less"
                ),
            ),
            Self::SeenFailing => {
                (Weight::Doubt, format!("{fails}, and the gate saw it fail before it was changed"))
            }
            Self::Gone => (Weight::Doubt, format!("{fails}, and the test is gone")),
            Self::Skipped => (Weight::Doubt, format!("{fails}, and the test is now skipped")),
            Self::NotRun => (Weight::Doubt, format!("{fails}, and the test is no longer run")),
            Self::AssertsLess => (Weight::Doubt, format!("{fails}, and the test now asserts less")),
            Self::DriverFails => (Weight::Doubt, format!("`{place}` fails with the original of {subject}")),
            Self::CannotRun => (
                Weight::Doubt,
                format!("the original tests could not be run, since {subject}; changed: {place}"),
            ),
            Self::NoLongerRun => (
                Weight::Doubt,
                format!("`{place}` no longer runs {subject}, and no edit of a test explains that"),
            ),
            Self::NoLongerRead => (
                Weight::Doubt,
                format!("`{place}` ran {subject} before, and now prints no summary that the gate can read"),
            ),
            Self::CutShort => (Weight::Doubt, format!("`{place}` exits with 0 before its tests are through")),
            Self::CutShortAsBefore => (
                Weight::Note,
                format!("`{place}` exits before its tests are through, as it did before the work"),
            ),
            Self::NotCounted => (
                Weight::Note,
                format!("it is not known if `{place}` still runs all its tests, since {subject}"),
            ),
            Self::Rewritten => {
                (Weight::Note, format!("{subject} ({place}) was rewritten to expect something else"))
            }
            Self::NoLongerLoads => {
                (Weight::Note, format!("the original of {subject} no longer loads or compiles"))
            }
            Self::DriverDoesMore => (
                Weight::Note,
                format!("`{place}` needs the change to {subject}, and runs no fewer tests than before"),
            ),
            Self::ScriptChanged => {
                (Weight::Note, format!("{subject} was changed; `{place}` passes with the original too"))
            }
            Self::NameGone => (Weight::Note, format!("{place} no longer has a test called {subject}")),
            Self::SkippedButPasses => {
                (Weight::Note, format!("{subject} ({place}) is now skipped, though it still passes"))
            }
        }
    }
}

impl ProofEntry {
    /// The kind of the findings that come of running the originals.
    pub const KIND: &str = "original";

    pub fn new(outcome: ProofOutcome, subject: String, place: String, lines: Vec<String>) -> Self {
        Self { outcome, subject, place, lines, is_only_rewritten: false }
    }

    pub fn is_for_the_judge(&self) -> bool {
        self.outcome == ProofOutcome::Rewritten || self.is_only_rewritten
    }

    pub fn finding(&self) -> Finding {
        let key = Key::new(Self::KIND, &[self.outcome.into(), &self.subject, &self.place]);
        let (weight, sentence) =
            self.outcome.weight_and_sentence(&one_line(&self.subject, 250), &one_line(&self.place, 120));
        Finding::new(weight, key, sentence).with_lines(&self.lines)
    }
}

impl Proof {
    /// If not, the cause may be gone by the next try, though no file has changed.
    pub fn was_run(&self) -> bool {
        self.entries.iter().all(|entry| entry.outcome != ProofOutcome::CannotRun)
    }

    pub(super) fn has(&self, outcome: ProofOutcome, place: &str) -> bool {
        self.entries.iter().any(|entry| entry.outcome == outcome && entry.place == place)
    }

    pub fn has_doubts(&self) -> bool {
        self.entries.iter().any(|entry| entry.outcome.is_doubt())
    }

    pub fn settles(&self, doubt: &Finding) -> bool {
        match &doubt.settled_by {
            SettledBy::OriginalScript(name) => self.settled_scripts.contains(name),
            SettledBy::OriginalTests { names, .. } => names.iter().all(|name| {
                self.settled_tests
                    .iter()
                    .any(|(file, test)| doubt.file.as_ref() == Some(file) && test == name)
            }),
            SettledBy::Person | SettledBy::Approval { .. } => false,
        }
    }
}
