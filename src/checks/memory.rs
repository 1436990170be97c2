//! What the checks have done before. It tells a new failure from an old one, a flaky check, and a pass that still holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::result::{Caveat, CheckResult};
use super::test_list::OwedTests;
use crate::finding::{Finding, Key};
use crate::project::config::Check;
use crate::project::tree::{File, Tree};
use crate::text::{Digest, Secrets, one_line, some_of};

const MOST_FAILURES: usize = 200;
const MOST_OUTPUTS: usize = 500;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckMemory {
    /// For each command that passed, its inputs then.
    pub passes: BTreeMap<String, Digest>,
    /// Files as checks wrote them.
    #[serde(rename = "check_outputs")]
    pub outputs: BTreeMap<String, Digest>,
    /// The failures that earlier turns ended with, until their checks pass.
    known_failures: Vec<KnownFailure>,
    /// By command.
    #[serde(rename = "check_history")]
    pub history: BTreeMap<String, CheckHistory>,
    /// Of the tree and the tasks when the checks last ran.
    pub last_checked: Option<Digest>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct KnownFailure {
    check: Digest,
    output: Option<Digest>,
}

impl KnownFailure {
    fn of(result: &CheckResult) -> Self {
        Self { check: Digest::of(&result.name), output: result.output }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckHistory {
    /// The tests that failed before the work, once that has been looked into.
    pub before_work: Option<Vec<String>>,
    /// The tests that failed when it last ran.
    pub failing: Vec<String>,
    /// Of the tree that it then failed on.
    pub failed_on: Option<Digest>,
    /// Set once it has passed on such a tree, with the tests that had failed.
    pub flaky: Option<Vec<String>>,
    pub ran_no_test: bool,
    pub owed: OwedTests,
}

impl CheckMemory {
    /// Whether `check` has passed on these very `inputs`.
    pub fn can_reuse(&self, check: &Check, inputs: Option<&Digest>) -> bool {
        check.cache.0 && inputs.is_some() && self.passes.get(&check.run) == inputs
    }

    /// `written` are the files of `tree` that the checks have just written.
    pub fn remember_outputs(&mut self, written: &[&File], tree: &Tree) {
        self.outputs.retain(|path, digest| tree.get(path).is_some_and(|file| file.digest() == *digest));
        for file in written {
            if self.outputs.len() < MOST_OUTPUTS {
                self.outputs.insert(file.path.clone(), file.digest());
            }
        }
    }

    pub fn is_known_failure(&self, result: &CheckResult) -> bool {
        self.known_failures.contains(&KnownFailure::of(result))
    }

    /// At the end of a turn.
    pub fn remember_failures(&mut self, results: &[CheckResult]) {
        let known = &mut self.known_failures;
        for failure in results.iter().filter(|result| !result.status.passed()).map(KnownFailure::of) {
            if !known.contains(&failure) {
                known.push(failure);
            }
        }
        known.drain(..known.len().saturating_sub(MOST_FAILURES));
    }

    /// A check that has passed and fails again is news.
    pub fn forget_mended_failures(&mut self, results: &[CheckResult]) {
        for result in results.iter().filter(|result| result.status.passed()) {
            let check = Digest::of(&result.name);
            self.known_failures.retain(|failure| failure.check != check);
        }
    }

    /// `results` are of the checks that have just run, if any have.
    pub fn notes(&self, results: &[CheckResult], secrets: &Secrets) -> Vec<Finding> {
        let mut notes = Vec::new();
        for (command, history) in &self.history {
            let command = secrets.mask(command);
            let shown = format!("`{}`", one_line(&command, 120));
            // A check that has failed for want of a test says so itself.
            let has_failed = results
                .iter()
                .any(|result| result.command.as_ref() == Some(&command) && !result.status.passed());
            if history.ran_no_test && !has_failed {
                let sentence = format!("{shown} ran no test, so it verifies nothing");
                notes.push(Finding::note(Key::new("ran-no-test", &[&command]), sentence));
            }
            if let Some(tests) = &history.flaky {
                let subject = if tests.is_empty() { shown } else { some_of(tests) };
                let sentence =
                    format!("{subject} failed and then passed on the same files, so it may be flaky");
                notes.push(Finding::note(Key::new("flaky", &[&command]), sentence));
            }
        }
        for result in results {
            if let Some(Caveat::NoReport(why)) = &result.caveat {
                let name = one_line(&result.name, 120);
                let sentence = format!("the report of `{name}` was not read: {}", one_line(why, 250));
                notes.push(Finding::note(Key::new("no-report", &[&result.name]), sentence));
            }
        }
        notes
    }
}
