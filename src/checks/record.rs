//! What is kept of a check's result.

use serde::{Deserialize, Serialize};

use super::result::{CheckResult, CheckStatus};
use crate::text::one_line;

const MOST_CHECKS: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckRecord {
    pub name: String,
    pub status: CheckStatus,
    pub millis: u64,
    /// The lines that show a failure.
    pub output: String,
}

impl CheckRecord {
    fn of(result: &CheckResult) -> Self {
        Self {
            name: one_line(&result.name, 200),
            status: result.status,
            millis: result.took.as_millis() as u64,
            output: result.excerpt.within(2000),
        }
    }

    /// The failures first, if there are too many to keep.
    pub fn of_all(results: &[CheckResult]) -> Vec<Self> {
        let mut results: Vec<_> = results.iter().collect();
        if results.len() > MOST_CHECKS {
            results.sort_by_key(|result| result.status.passed());
        }
        results.into_iter().take(MOST_CHECKS).map(Self::of).collect()
    }

    /// Each check's latest result, without output: a pass stands until its check runs again.
    pub fn latest(earlier: Vec<Self>, results: &[CheckResult]) -> Vec<Self> {
        let mut now = Self::of_all(results);
        for record in &mut now {
            record.output.clear();
        }
        for old in earlier.into_iter().filter(|old| old.status.passed()) {
            match now.iter_mut().find(|record| record.name == old.name) {
                Some(record) if record.status == CheckStatus::Reused => *record = old,
                Some(_) => {}
                None => now.push(old),
            }
        }
        now.truncate(MOST_CHECKS);
        now
    }
}
