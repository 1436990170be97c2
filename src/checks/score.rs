//! Whether a check does worse than it did before.

use serde::{Deserialize, Serialize};

use super::result::CheckResult;
use crate::text::Digest;

/// What a later result of the same check is held against.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckScore {
    has_failed: bool,
    tests: Option<TestScore>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct TestScore {
    passed: usize,
    /// Of the names.
    failing: Vec<Digest>,
    /// Otherwise a test that fails later may merely not have run.
    ran_all: bool,
}

impl CheckResult {
    pub fn score(&self) -> CheckScore {
        let tests = self.tests.as_ref().map(|run| TestScore {
            passed: run.passed,
            failing: run.failures.iter().map(|test| Digest::of(&test.name)).collect(),
            ran_all: self.names_all_failures() && !run.stopped_early,
        });
        CheckScore { has_failed: !self.status.passed(), tests }
    }

    /// Whether something fails that did not `earlier`.
    pub fn is_worse_than(&self, earlier: &CheckScore) -> bool {
        if self.status.passed() || !earlier.has_failed {
            return !self.status.passed();
        }
        let Some(before) = &earlier.tests else { return false };
        let has_new_name = self.failing_tests().any(|test| !before.failing.contains(&Digest::of(&test.name)));
        let fewer_pass = self.tests.as_ref().map_or(0, |run| run.passed) < before.passed;
        (has_new_name && before.ran_all) || (fewer_pass && (has_new_name || !self.names_all_failures()))
    }
}
