//! ctest. Each of its tests is a run of a whole program.

use std::collections::BTreeMap;

use super::TestRunner;
use super::failures::{Failures, counts, number};
use super::partial_run::{MOST_PASSES, PartialRun};
use crate::text::{group, pattern};

#[derive(Default)]
pub(super) struct Ctest {
    /// By the test's name. With `--repeat` its last result holds.
    results: BTreeMap<String, Outcome>,
    announced: usize,
    failures: Failures,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    Skipped,
    /// The summary leaves these out of its total.
    Disabled,
}

impl Ctest {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if line.strip_prefix("Test project ").is_some_and(is_absolute) {
            partial.announce();
        } else if line == "No test configuration file found!"
            || (partial.is_running()
                && (line == "No tests were found!!!" || line.starts_with("Total Tests: ")))
        {
            self.end(0, 0, partial);
        } else if line.contains("% tests passed")
            && let Some(found) = pattern!(r"^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$")
                .captures(line.as_bytes())
        {
            self.end(number(&found, 2), number(&found, 1), partial);
        } else if partial.is_running() {
            self.read_while_running(line);
        } else {
            return partial.is_expected && read_build_error(line, partial);
        }
        true
    }

    fn read_while_running(&mut self, line: &str) {
        let result = pattern!(r"^ *(?:\d+/(\d+) )? *Test +\#\d+: (.+?) \.+ *([A-Z*].*?) +[\d.]+ sec$");
        if let Some(found) = result.captures(line.as_bytes()) {
            self.announced = self.announced.max(number(&found, 1));
            self.read_result(group(&found, 2).unwrap_or_default(), group(&found, 3).unwrap_or_default());
        } else if pattern!(r"^ +Start +\d+: ").is_match(line.as_bytes()) {
            self.failures.close();
        } else if pattern!(r"(?i)assert|expect|fail|error|which is").is_match(line.as_bytes()) {
            self.failures.explain(line);
        }
    }

    fn read_result(&mut self, name: &str, status: &str) {
        let outcome = match status.trim_start_matches('*') {
            "Passed" => Outcome::Passed,
            "Skipped" => Outcome::Skipped,
            "Not Run (Disabled)" => Outcome::Disabled,
            _ => Outcome::Failed,
        };
        self.failures.forget(name);
        if outcome == Outcome::Failed {
            self.failures.open(name, function_of(name));
            self.failures.explain(status.trim_end_matches("***Exception:").trim_start_matches('*'));
        }
        if self.results.len() < MOST_PASSES {
            self.results.insert(name.into(), outcome);
        }
    }

    fn end(&mut self, total: usize, failed: usize, partial: &mut PartialRun) {
        let Self { results, announced, mut failures } = std::mem::take(self);
        let with = |wanted: Outcome| results.iter().filter(move |(_, outcome)| **outcome == wanted);
        for (name, _) in with(Outcome::Passed) {
            partial.pass(function_of(name));
        }
        failures.report(partial);
        let disabled = with(Outcome::Disabled).count();
        let is_short = total + disabled < announced;
        partial.run.stopped_early |= is_short && failed > 0;
        partial.run.is_cut_short |= is_short && failed == 0;
        let skipped = with(Outcome::Skipped).count() + disabled;
        partial.end_round(TestRunner::Ctest, &counts(total + disabled, failed, skipped));
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// GoogleTest's tests are called "Suite.Name", with more around that if they have parameters.
fn function_of(name: &str) -> &str {
    let found = pattern!(r"^(?:\w+/)?[A-Z]\w*(?:/\w+)?\.(\w+)(?:[/<].*)?$").captures(name.as_bytes());
    found.and_then(|found| group(&found, 1)).unwrap_or(name)
}

/// A test that does not compile or link ends the build, and ctest never starts.
fn read_build_error(line: &str, partial: &mut PartialRun) -> bool {
    let error = pattern!(concat!(
        r"^(?:\S*ld: )?([^:]+\.(?:c|cc|cpp|cxx))",
        r"(?::\d+:\d+: (?:fatal )?error: (.*)|:[^ ]+: (undefined reference.*))",
    ));
    let Some(found) = error.captures(line.as_bytes()) else { return false };
    let message = group(&found, 2).or(group(&found, 3));
    partial.not_loaded(group(&found, 1).unwrap_or_default(), message.unwrap_or_default());
    partial.summary(TestRunner::Ctest, "");
    true
}
