//! Holding one check's last run against the tests that it owes.

use std::collections::BTreeSet;

use super::edits::TestEdits;
use super::missing::Missing;
use crate::checks::{CheckResult, Halt, OwedTests, TestList, command, is_same_file};
use crate::originals::changes::Changes;
use crate::originals::overlay;
use crate::originals::proof::{ProofEntry, ProofOutcome};
use crate::originals::test_copy::{CopyError, TestCopy};
use crate::project::Root;
use crate::project::config::Check;
use crate::project::tree::Tree;
use crate::suite::is_test_file;
use crate::text::{count, some_of};

pub struct CheckAccount<'a> {
    pub check: &'a Check,
    /// Its result in the project, which is a pass.
    pub real: &'a CheckResult,
    /// The tests of that result.
    pub now: TestList,
    pub owed: &'a OwedTests,
    pub changes: &'a Changes,
    pub edits: &'a TestEdits<'a>,
    pub tree: &'a Tree,
    pub root: &'a Root,
    /// The changed files that could keep a test from running.
    pub suspects: &'a [String],
    /// The pinned files have some of the loop's work in them.
    pub pins_include_work: bool,
}

impl CheckAccount<'_> {
    /// The error is always [`Halt::Cancelled`].
    pub fn settle(&self, copy: &mut TestCopy) -> Result<Option<ProofEntry>, Halt> {
        if self.owed.before_work.is_none() && !self.may_have_lost_tests() {
            return Ok(None);
        }
        let mut why_not_counted = None;
        let before = match self.earlier_run(copy) {
            Ok(before) => before,
            Err(CopyError::Cancelled) => return Err(Halt::Cancelled),
            Err(CopyError::CannotRun(why)) => {
                why_not_counted = why.lines().next().map(str::to_owned);
                TestList::default()
            }
        };

        let unmended = self.unmended(&before);
        let missing = self.find_missing(&before, &unmended, copy)?;
        if !missing.is_empty() {
            return Ok(Some(self.no_longer_run(&missing, &before.failed | &unmended)));
        }
        if self.now.is_cut_short {
            let is_old = before.is_cut_short && !self.pins_include_work;
            let outcome = if is_old { ProofOutcome::CutShortAsBefore } else { ProofOutcome::CutShort };
            return Ok(Some(self.entry(outcome, String::new())));
        }
        match why_not_counted {
            Some(why) if self.has_tests_to_lose() => Ok(Some(self.entry(ProofOutcome::NotCounted, why))),
            _ => Ok(None),
        }
    }

    fn may_have_lost_tests(&self) -> bool {
        let looks_short = match &self.real.tests {
            Some(run) => run.is_cut_short || !run.files_without_tests.is_empty(),
            None => command::names_a_runner(&self.check.run),
        };
        looks_short || !self.suspects.is_empty() || !self.owed.unmended_after(&self.now).is_empty()
    }

    /// From the record, or else from the copy.
    fn earlier_run(&self, copy: &mut TestCopy) -> Result<TestList, CopyError> {
        let mut before = match &self.owed.before_work {
            Some(before) => before.clone(),
            None => TestList::of(&copy.run(self.check, overlay::old_code(self.changes, self.root))?),
        };
        // The work may have mended what stopped that run, and then the old settings show more on the new code.
        let has_only_new_tests = self.now.count > 0 && self.now.count <= self.edits.added.len();
        if before.is_partial && !self.suspects.is_empty() && !has_only_new_tests {
            let with_old_settings = self.run_with_old_settings(copy).map_err(|_| CopyError::Cancelled)?;
            match with_old_settings {
                Some(run) if run.count > before.count => before = run,
                _ if before.count + before.unloaded.len() > 0 => {}
                _ => return Err(CopyError::CannotRun("none runs on the old files in a copy".into())),
            }
        }
        Ok(before)
    }

    /// The functions that were seen to fail and not to pass, and that are still there.
    fn unmended(&self, before: &TestList) -> BTreeSet<String> {
        let is_unchanged = |printed: &str| {
            self.tree.files.iter().any(|file| is_same_file(printed, &file.path))
                && self.changes.files.iter().all(|file| !is_same_file(printed, &file.path))
        };
        let mut functions = BTreeSet::new();
        for (function, then) in self.owed.unmended_after(&self.now) {
            let is_still_there = before.has(&function)
                || self.edits.declare(&function)
                || then.file.as_deref().map_or(self.edits.are_none(), is_unchanged);
            let has_other_cases = self.now.has(&function) && self.edits.declare(&function);
            if is_still_there && !has_other_cases && !self.edits.explain(&function) {
                functions.insert(function);
            }
        }
        functions
    }

    /// A project that the loop has only just given its tests has none.
    fn has_tests_to_lose(&self) -> bool {
        let is_new =
            |path: &str| self.changes.files.iter().any(|file| file.path == path && file.earlier.is_none());
        let is_read = self.real.tests.is_some() || command::names_a_runner(&self.check.run);
        is_read
            && !self.suspects.is_empty()
            && self.tree.files.iter().any(|file| is_test_file(&file.path) && !is_new(&file.path))
    }

    /// `failed` are the functions that have been seen to fail.
    fn no_longer_run(&self, missing: &Missing, mut failed: BTreeSet<String>) -> ProofEntry {
        if self.real.tests.is_none() {
            let lost = missing.count.max(missing.names.len());
            return self.entry(ProofOutcome::NoLongerRead, count(lost, "test"));
        }
        let mut lead = "seen to fail, and perhaps among them";
        let mut subject = count(missing.count, "test");
        if !missing.names.is_empty() {
            let what_of = |name: &String| {
                if self.now.has(name) { format!("a case of {name}") } else { name.clone() }
            };
            lead = "seen to fail";
            subject = some_of(&missing.names.iter().map(what_of).collect::<Vec<_>>());
            failed.retain(|function| missing.names.contains(function));
        }
        let mut entry = self.entry(ProofOutcome::NoLongerRun, subject);
        if self.now.is_cut_short {
            entry.lines.insert(0, "it exits with 0 before its tests are through".into());
        }
        if !failed.is_empty() {
            entry.lines.insert(0, format!("{lead}: {}", some_of(&Vec::from_iter(failed))));
        }
        entry
    }

    fn entry(&self, outcome: ProofOutcome, subject: String) -> ProofEntry {
        let mut lines = Vec::new();
        if !self.suspects.is_empty() && outcome != ProofOutcome::CutShortAsBefore {
            lines.push(format!("changed: {}", some_of(self.suspects)));
        }
        ProofEntry::new(outcome, subject, self.real.name.clone(), lines)
    }
}
