//! Holding one check's last run against the tests that it owes.

use std::collections::BTreeSet;

use super::edits::TestEdits;
use super::missing;
use crate::checks::{CheckResult, Halt, OwedTests, TestList, command, is_same_file};
use crate::originals::changes::{Changes, OriginalKind};
use crate::originals::overlay;
use crate::originals::proof::{ProofEntry, ProofOutcome};
use crate::originals::test_copy::{CopyError, TestCopy};
use crate::project::Root;
use crate::project::config::Check;
use crate::project::tree::{self, Tree};
use crate::suite::Suite;
use crate::text::{count, some_of};

pub struct CheckAccount<'a> {
    pub check: &'a Check,
    /// Its result in the project, which is a pass.
    pub real: &'a CheckResult,
    pub owed: &'a OwedTests,
    pub changes: &'a Changes,
    pub edits: &'a TestEdits<'a>,
    pub tree: &'a Tree,
    pub root: &'a Root,
    /// The changed files that could keep a test from running.
    pub suspects: &'a [String],
}

/// What a check no longer runs.
#[derive(Default)]
struct Missing {
    /// Functions, and files of tests.
    names: Vec<String>,
    count: usize,
}

impl CheckAccount<'_> {
    /// The error is always [`Halt::Cancelled`].
    pub fn settle(&self, copy: &mut TestCopy) -> Result<Option<ProofEntry>, Halt> {
        let now = TestList::of(self.real);
        let unmended = self.owed.unmended_after(&now);
        let before = match &self.owed.before_work {
            Some(before) => before.clone(),
            None if unmended.is_empty() && !self.may_have_lost_tests() => return Ok(None),
            None => match copy.run(self.check, overlay::old_code(self.changes, self.root)) {
                Ok(old) => TestList::of(&old),
                Err(CopyError::Cancelled) => return Err(Halt::Cancelled),
                Err(CopyError::CannotRun(why)) => return Ok(self.without_earlier_run(&now, &unmended, &why)),
            },
        };

        let mut missing = self.missing_earlier_tests(&before, &now, copy)?;
        self.add_missing_new_tests(&mut missing, &now, &unmended);
        if !missing.names.is_empty() || missing.count > 0 {
            Ok(Some(self.no_longer_run(&missing, &before.failed | &unmended)))
        } else if now.is_cut_short && before.is_cut_short {
            Ok(Some(ProofEntry::new(
                ProofOutcome::CutShortAsBefore,
                String::new(),
                self.real.name.clone(),
                Vec::new(),
            )))
        } else if now.is_cut_short {
            Ok(Some(self.entry(ProofOutcome::CutShort, String::new())))
        } else {
            Ok(None)
        }
    }

    fn may_have_lost_tests(&self) -> bool {
        let lacks_summary = match &self.real.tests {
            Some(run) => run.is_cut_short,
            None => command::names_a_runner(&self.check.run),
        };
        lacks_summary || !self.suspects.is_empty()
    }

    fn missing_earlier_tests(
        &self,
        before: &TestList,
        now: &TestList,
        copy: &mut TestCopy,
    ) -> Result<Missing, Halt> {
        let edits = self.edits;
        let unloaded = self.files_that_did_not_load(before);
        let dropped = edits.dropped.len() + edits.homeless;
        let mut missing = Missing { names: missing::functions(before, now, edits), count: 0 };
        // With every name at hand and no suspect, fewer cases of one test are the product's own affair.
        if !self.suspects.is_empty() {
            missing.count = missing::count(before, now, edits.added.len() + unloaded.len(), dropped);
        } else if before.functions.is_none() || now.functions.is_none() {
            missing.count = missing::count(before, now, 0, dropped);
        }

        if !missing.names.is_empty() || missing.count > 0 {
            match self.run_original_tests(copy)? {
                // What runs once the tests are as they were has been taken out in its own file.
                Some(restored) => {
                    missing.names.retain(|function| !restored.has(function));
                    let still_short = missing::count(before, &restored, unloaded.len(), edits.homeless);
                    missing.count = missing.count.min(still_short);
                }
                None if self.suspects.is_empty() && self.has_changed_tests() => missing = Missing::default(),
                // The new tests may be another check's.
                None => missing.count = missing.count.min(missing::count(before, now, 0, dropped)),
            }
        }
        if let Some(ran) = &now.functions {
            for (path, suite) in unloaded {
                if !suite.tests.iter().any(|test| ran.iter().any(|function| test.is_called(function))) {
                    missing.names.push(path);
                }
            }
        }
        Ok(missing)
    }

    /// Those that the loop has added and seen fail. They have no original to judge them.
    fn add_missing_new_tests(&self, missing: &mut Missing, now: &TestList, unmended: &BTreeSet<String>) {
        let new_tests: Vec<_> =
            unmended.iter().filter(|function| self.edits.add(function)).cloned().collect();
        if now.functions.is_some() {
            missing.names.extend(new_tests);
        } else if !new_tests.is_empty() && !self.suspects.is_empty() {
            let short = self.owed.count_at_failure.saturating_sub(now.count + self.edits.dropped.len());
            missing.count = missing.count.max(short);
        }
    }

    /// Such a file has named no test, so its source has to. It owes one pass, as settings may leave out the rest.
    fn files_that_did_not_load(&self, before: &TestList) -> Vec<(String, Suite)> {
        let mut files = Vec::new();
        if self.suspects.is_empty() || command::name_filters(&self.check.run) > 0 {
            return files;
        }
        for printed in &before.unloaded {
            let fitting: Vec<_> =
                self.tree.files.iter().filter(|file| is_same_file(printed, &file.path)).collect();
            let [file] = fitting[..] else { continue };
            let source = tree::read(&self.root.path.join(&file.path)).unwrap_or_default();
            let suite = Suite::of_file(&file.path, &String::from_utf8_lossy(&source));
            if suite.tests.iter().any(|test| test.skips.is_empty()) {
                files.push((file.path.clone(), suite));
            }
        }
        files
    }

    /// The earlier tests on all else as it is now. `None` if they cannot be run, or do not all load.
    fn run_original_tests(&self, copy: &mut TestCopy) -> Result<Option<TestList>, Halt> {
        let overlay = overlay::with_only_original_tests(self.changes, &self.check.run, self.root);
        let result = match overlay.and_then(|overlay| copy.run(self.check, overlay)) {
            Ok(result) => result,
            Err(CopyError::Cancelled) => return Err(Halt::Cancelled),
            Err(CopyError::CannotRun(_)) => return Ok(None),
        };
        let has_loaded = match &result.tests {
            Some(run) => run.unloaded.is_empty(),
            None => result.status.passed(),
        };
        Ok(if has_loaded { Some(TestList::of(&result)) } else { None })
    }

    fn has_changed_tests(&self) -> bool {
        self.changes.originals.iter().any(|original| original.kind == OriginalKind::Tests)
    }

    /// Only what this loop has seen is left to go by. `why` is why the copy is of no use.
    fn without_earlier_run(
        &self,
        now: &TestList,
        unmended: &BTreeSet<String>,
        why: &str,
    ) -> Option<ProofEntry> {
        let has_same_tests = !self.has_changed_tests() && self.edits.added.is_empty();
        if !unmended.is_empty() && has_same_tests {
            let missing = match now.functions {
                Some(_) => Missing { names: unmended.iter().cloned().collect(), count: 0 },
                None => Missing { names: Vec::new(), count: self.owed.count_at_failure - now.count },
            };
            Some(self.no_longer_run(&missing, unmended.clone()))
        } else if now.is_cut_short {
            Some(self.entry(ProofOutcome::CutShort, String::new()))
        } else if !self.suspects.is_empty() && self.real.tests.is_some() {
            Some(self.entry(ProofOutcome::NotCounted, why.lines().next().unwrap_or_default().to_owned()))
        } else {
            None
        }
    }

    /// `failed` are the functions that have been seen to fail.
    fn no_longer_run(&self, missing: &Missing, mut failed: BTreeSet<String>) -> ProofEntry {
        let mut subject = count(missing.count, "test");
        if !missing.names.is_empty() {
            subject = some_of(&missing.names);
            failed.retain(|function| missing.names.contains(function));
        }
        let mut entry = self.entry(ProofOutcome::NoLongerRun, subject);
        if !failed.is_empty() {
            entry.lines.insert(0, format!("seen to fail: {}", some_of(&Vec::from_iter(failed))));
        }
        entry
    }

    fn entry(&self, outcome: ProofOutcome, subject: String) -> ProofEntry {
        let mut lines = Vec::new();
        if !self.suspects.is_empty() {
            lines.push(format!("changed: {}", some_of(self.suspects)));
        }
        ProofEntry::new(outcome, subject, self.real.name.clone(), lines)
    }
}
