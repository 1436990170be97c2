//! Which of the missing tests the check has to answer for. Runs in the copy show what has taken them out.

use std::collections::BTreeSet;

use super::check::CheckAccount;
use super::missing::{self, Missing};
use crate::checks::{Halt, TestList, command, is_same_file};
use crate::originals::overlay;
use crate::originals::test_copy::{CopyError, TestCopy};
use crate::project::tree;
use crate::project::workcopy::Overlay;
use crate::suite::Suite;

impl CheckAccount<'_> {
    /// `unmended` are the functions that the loop has seen fail.
    pub fn find_missing(
        &self,
        before: &TestList,
        unmended: &BTreeSet<String>,
        copy: &mut TestCopy,
    ) -> Result<Missing, Halt> {
        let unloaded = self.files_that_did_not_load(before);
        let mut missing = Missing { names: missing::functions(before, &self.now, self.edits), count: 0 };
        let has_all_names = before.functions.is_some() && self.now.functions.is_some();
        if !has_all_names {
            // Only with a suspect is it worth a run to see if new tests hide a loss.
            let added = if self.suspects.is_empty() { 0 } else { self.edits.added.len() + unloaded.len() };
            missing.count = missing::count(before, &self.now, added, self.edits.lost());
        }
        self.excuse_edits_of_tests(&mut missing, before, unloaded.len(), copy)?;
        if has_all_names {
            self.excuse_changes_of_data(&mut missing, before, copy)?;
        }

        if let Some(ran) = &self.now.functions {
            missing.names.retain(|function| !unmended.contains(function));
            missing.names.splice(..0, unmended.iter().cloned());
            for (path, suite) in unloaded {
                if !suite.tests.iter().any(|test| ran.keys().any(|function| test.is_called(function))) {
                    missing.names.push(path);
                }
            }
        } else if !unmended.is_empty() && (!self.suspects.is_empty() || self.edits.are_none()) {
            let short = self.owed.count_at_failure.saturating_sub(self.now.count + self.edits.lost());
            missing.count = missing.count.max(short);
        }
        Ok(missing)
    }

    /// What runs once the tests are as they were has been taken out in its own file.
    fn excuse_edits_of_tests(
        &self,
        missing: &mut Missing,
        before: &TestList,
        unloaded: usize,
        copy: &mut TestCopy,
    ) -> Result<(), Halt> {
        if missing.is_empty() {
            return Ok(());
        }
        // The new tests may be another check's.
        let surely_short = missing::count(before, &self.now, 0, self.edits.lost());
        // The originals are not run for tests that were only added, so those excuse nothing.
        // The unchanged copy then shows if it simply runs more than the project does.
        let files = if self.edits.has_changed_tests || (missing.names.is_empty() && surely_short == 0) {
            overlay::with_only_original_tests(self.changes, &self.check.run, self.root)
        } else {
            Ok(Overlay::new())
        };
        match self.run_if_it_loads(files, copy)? {
            Some(run) => {
                missing.names.retain(|function| !before.is_run_by(function, &run));
                missing.count =
                    missing.count.min(missing::count(before, &run, unloaded, self.edits.homeless));
            }
            None if self.suspects.is_empty() && self.edits.has_changed_tests => *missing = Missing::default(),
            None if self.suspects.is_empty() || self.now.count == 0 => {
                missing.count = missing.count.min(surely_short)
            }
            // A test that is gone may have had any number of cases, so the suspects must be shown to cost some.
            None => match self.run_if_it_loads(Ok(self.old_suspects()), copy)? {
                Some(run) => {
                    missing.names.retain(|function| before.is_run_by(function, &run));
                    missing.count = missing.count.min(run.count.saturating_sub(self.now.count));
                }
                None => missing.count = missing.count.min(surely_short),
            },
        }
        Ok(())
    }

    /// A title that is made from the product's data changes with it, and makes way for another.
    /// That is a loss only if the old settings bring it back.
    fn excuse_changes_of_data(
        &self,
        missing: &mut Missing,
        before: &TestList,
        copy: &mut TestCopy,
    ) -> Result<(), Halt> {
        let has_failed = missing.names.iter().any(|function| before.failed.contains(function));
        if missing.is_empty()
            || has_failed
            || missing.names.len() > missing::newcomers(before, &self.now, self.edits)
        {
            return Ok(());
        }
        let with_old_settings =
            if self.suspects.is_empty() { None } else { self.run_with_old_settings(copy)? };
        let run = with_old_settings.unwrap_or_default();
        missing.names.retain(|function| run.has(function));
        Ok(())
    }

    /// The earlier tests on the new code, with the suspects as they were.
    pub fn run_with_old_settings(&self, copy: &mut TestCopy) -> Result<Option<TestList>, Halt> {
        let mut files = overlay::with_only_original_tests(self.changes, &self.check.run, self.root);
        if let Ok(files) = &mut files {
            files.extend(self.old_suspects());
        }
        self.run_if_it_loads(files, copy)
    }

    fn old_suspects(&self) -> Overlay {
        let mut files = overlay::old_code(self.changes, self.root);
        files.retain(|path, _| self.suspects.contains(path));
        files
    }

    /// `None` if the check cannot be run on these `files`, or not all its tests load.
    fn run_if_it_loads(
        &self,
        files: Result<Overlay, CopyError>,
        copy: &mut TestCopy,
    ) -> Result<Option<TestList>, Halt> {
        let result = match files.and_then(|files| copy.run(self.check, files)) {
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
}
