//! What came of running the original tests on the new code, and the notes that go with an ending.

use serde::{Deserialize, Serialize};

use super::{Doubt, Work};
use crate::text::Digest;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proof {
    /// Of all that it depends on.
    pub files: Digest,
    pub findings: Vec<Finding>,
    /// The tests that were seen to run, each with its file. What reading them has raised is settled.
    pub settled_tests: Vec<(String, String)>,
    /// The scripts whose originals were run.
    pub settled_scripts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    /// The tests or the files that it is about; or why nothing could be run.
    pub subject: String,
    /// The test's file, or the check.
    pub place: String,
    /// The original's failure, and the lines before and after.
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    NeverPassed,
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
}

impl FindingKind {
    pub fn is_doubt(self) -> bool {
        use FindingKind::*;
        matches!(
            self,
            NeverPassed | SeenFailing | Gone | Skipped | NotRun | AssertsLess | DriverFails | CannotRun
        )
    }
}

/// True and worth a line, but usually honest. It changes no outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Original(Finding),
    RanNoTest { check: String },
    NoReport { check: String, why: String },
    Flaky { check: String, tests: Vec<String> },
}

impl Proof {
    /// If not, the cause may be gone by the next try, though no file has changed.
    pub fn was_run(&self) -> bool {
        self.findings.iter().all(|finding| finding.kind != FindingKind::CannotRun)
    }

    pub fn has_doubts(&self) -> bool {
        self.findings.iter().any(|finding| finding.kind.is_doubt())
    }

    pub fn settles(&self, doubt: &Doubt) -> bool {
        match doubt {
            Doubt::ScriptEdited { name, .. } | Doubt::ScriptDeleted { name } => {
                self.settled_scripts.contains(name)
            }
            Doubt::Tests { path, tests, .. } => {
                let is_settled =
                    |test| self.settled_tests.iter().any(|(file, name)| file == path && name == test);
                !tests.is_empty() && tests.iter().all(is_settled)
            }
            _ => false,
        }
    }

    pub fn apply_to(&self, work: &mut Work) {
        work.doubts.retain(|doubt| !self.settles(doubt));
        for finding in self.findings.iter().cloned() {
            if finding.kind.is_doubt() {
                work.doubts.push(Doubt::Original(finding));
            } else {
                work.notes.push(Note::Original(finding));
            }
        }
    }
}
