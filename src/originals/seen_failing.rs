//! The tests that have failed in this loop. To change or remove one of them is no innocent edit.

use super::changes::{AddedTest, Changes};
use crate::checks::{CheckResult, FailedTest, TestRun};
use crate::pins::{SeenFailing, TestPins};

const MOST_TESTS: usize = 1000;

pub fn note(pins: &mut TestPins, result: &CheckResult, changes: &Changes) {
    for FailedTest { function, .. } in result.failing_tests() {
        let added = changes.added_tests.iter().find(|test| test.name == *function);
        let added = added.map(|test| (test.path.clone(), test.body));
        pins.seen_failing.retain(|test| test.function != *function);
        if pins.seen_failing.len() < MOST_TESTS {
            pins.seen_failing.push(SeenFailing { function: function.clone(), added });
        }
    }
}

/// `names` are as a runner prints them.
pub fn forget(pins: &mut TestPins, names: &[String]) {
    pins.seen_failing.retain(|test| !names.iter().any(|name| name.contains(&test.function)));
}

/// For when all tests pass. Such a test was mended, and may now be renamed or removed like any other that the loop has added.
pub fn forget_added_tests_that_run(pins: &mut TestPins, changes: &Changes, runs: &[&TestRun]) {
    let has_run =
        |test: &AddedTest| !test.is_skipped || runs.iter().any(|run| run.shows_pass(&test.path, &test.name));
    let runs = |function: &str| changes.added_tests.iter().any(|test| test.name == function && has_run(test));
    pins.seen_failing.retain(|test| test.added.is_none() || !runs(&test.function));
}
