//! What is remembered of the checks, and of the original tests.

use serde::{Deserialize, Serialize};

use crate::text::Digest;
use crate::{machine, verdict};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    before_work: Option<Vec<String>>,
    failing: Vec<String>,
    failed_on: Option<Digest>,
    flaky: Option<Vec<String>>,
    ran_no_test: bool,
}

impl From<&machine::CheckHistory> for History {
    fn from(core: &machine::CheckHistory) -> Self {
        let machine::CheckHistory { before_work, failing, failed_on, flaky, ran_no_test } = core.clone();
        Self { before_work, failing, failed_on, flaky, ran_no_test }
    }
}

impl From<History> for machine::CheckHistory {
    fn from(stored: History) -> Self {
        let History { before_work, failing, failed_on, flaky, ran_no_test } = stored;
        Self { before_work, failing, failed_on, flaky, ran_no_test }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proof {
    files: Digest,
    findings: Vec<Finding>,
    settled_tests: Vec<(String, String)>,
    settled_scripts: Vec<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Finding {
    kind: String,
    subject: String,
    place: String,
    lines: Vec<String>,
}

impl Proof {
    pub fn of((files, core): &(Digest, verdict::Proof)) -> Self {
        let verdict::Proof { findings, settled_tests, settled_scripts } = core.clone();
        let stored = |verdict::Finding { kind, subject, place, lines }| Finding {
            kind: kind.to_string(),
            subject,
            place,
            lines,
        };
        Self {
            files: *files,
            findings: findings.into_iter().map(stored).collect(),
            settled_tests,
            settled_scripts,
        }
    }

    /// `None` if a later release has written a finding that this one does not know. The tests then run again.
    pub fn into_core(self) -> Option<(Digest, verdict::Proof)> {
        let Self { files, findings: stored, settled_tests, settled_scripts } = self;
        let mut findings = Vec::new();
        for Finding { kind, subject, place, lines } in stored {
            findings.push(verdict::Finding { kind: kind.parse().ok()?, subject, place, lines });
        }
        Some((files, verdict::Proof { findings, settled_tests, settled_scripts }))
    }
}
