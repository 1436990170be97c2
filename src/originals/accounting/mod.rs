//! Accounting for every test: one that ran before the work, or was seen to fail, must be seen to pass at the end.
//! Only a change to its own file excuses it, and the original tests judge that.

mod causes;
mod check;
mod edits;
mod missing;

use std::collections::HashMap;

use super::changes::{Basis, Changes};
use super::proof::{Proof, ProofOutcome};
use super::test_copy::TestCopy;
use super::{is_covered, runs_tests};
use crate::checks::{CheckMemory, CheckResult, Halt, OwedTests, TestList, command, scripts_reached_by};
use crate::pins::Pins;
use crate::project::config::Check;
use crate::project::tree::Tree;
use check::CheckAccount;
use edits::TestEdits;

pub struct Accounting<'a> {
    /// All that have passed, the tasks' own too.
    pub checks: &'a [Check],
    pub project_checks: &'a [Check],
    pub results: &'a HashMap<String, CheckResult>,
    pub memory: &'a CheckMemory,
    pub pins: &'a Pins,
    pub changes: &'a Changes,
    pub tree: &'a Tree,
}

impl Accounting<'_> {
    /// Adds what it finds to `proof`. The error is always [`Halt::Cancelled`].
    pub fn add_to(&self, proof: &mut Proof, copy: &mut TestCopy) -> Result<(), Halt> {
        if self.changes.basis != Basis::Listing {
            return Ok(());
        }
        let root = copy.root();
        let edits = TestEdits::of(self.changes);
        let mut test_runs = Vec::new();
        for check in self.checks.iter().filter(|check| check.tests.0 && !command::is_negated(&check.run)) {
            let Some(real) = self.results.get(&check.run) else { continue };
            let scripts = scripts_reached_by(std::slice::from_ref(&check.run), root, &|_| false);
            if runs_tests(check, real, &scripts) && !is_covered(check, real, self.checks, self.results) {
                test_runs.push((check, real));
            }
        }

        let is_of_project = |check: &Check| self.project_checks.iter().any(|other| other.run == check.run);
        let project_runs_tests =
            test_runs.iter().any(|(check, real)| is_of_project(check) && real.tests.is_some());
        for (check, real) in test_runs {
            // That doubt shows the very lines that keep the tests from running.
            if proof.has(ProofOutcome::DriverFails, &real.name) {
                continue;
            }
            let account = CheckAccount {
                check,
                real,
                now: TestList::of(real),
                owed: &self.owed_by(check),
                changes: self.changes,
                edits: &edits,
                tree: self.tree,
                root,
                // A task's check runs a part of the same tests, which need not be counted again.
                suspects: if project_runs_tests && !is_of_project(check) {
                    &[]
                } else {
                    &self.changes.suspects
                },
                pins_include_work: self.pins.tests.includes_work,
            };
            let mut entry = account.settle(copy)?;
            entry.take_if(|entry| entry.outcome == ProofOutcome::NotCounted && !proof.was_run());
            proof.entries.extend(entry);
        }
        Ok(())
    }

    fn owed_by(&self, check: &Check) -> OwedTests {
        match self.memory.history.get(&check.run) {
            Some(history) if history.owed.listing == self.pins.tests.listing => history.owed.clone(),
            _ => OwedTests::default(),
        }
    }
}
