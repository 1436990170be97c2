//! The runs of one check in the copy: one if the originals pass, and three at most.

use super::blame::has_passed_in;
use super::changes::{Changes, Original, OriginalKind, paths_of};
use super::overlay;
use super::proof::{ProofEntry, ProofOutcome};
use super::test_copy::{CopyError, TestCopy};
use crate::checks::{CheckResult, CheckStatus, FailedTest, Scripts, command, is_same_file};
use crate::finding::{Finding, SettledBy};
use crate::pins::Pins;
use crate::project::Root;
use crate::project::config::Check;
use crate::project::workcopy::Overlay;
use crate::text::shell::steps;

pub(super) struct Trial<'a> {
    pub check: &'a Check,
    /// Its result in the project.
    pub real: &'a CheckResult,
    pub changes: &'a Changes,
    /// Those that reading the changes has raised.
    pub doubts: &'a [Finding],
    pub originals: &'a [&'a Original],
    pub scripts: &'a Scripts,
    pub pins: &'a Pins,
    pub root: &'a Root,
}

#[derive(Default)]
pub(super) struct TrialResult {
    pub entries: Vec<ProofEntry>,
    pub settled_tests: Vec<(String, String)>,
}

impl<'a> Trial<'a> {
    pub fn run(&self, copy: &mut TestCopy) -> Result<TrialResult, CopyError> {
        let first = copy.run(self.check, self.with(self.originals)?)?;
        let unloaded = self.unloaded_originals(&first);
        let mut found = if self.passes(&first) {
            // The check may run only new tests, or else the copy lacks what it needs to find any.
            if runs_a_test(self.real)
                && !runs_a_test(&first)
                && !runs_a_test(&copy.run(self.check, Overlay::new())?)
            {
                return Err(does_not_work());
            }
            TrialResult { entries: self.notes_on_scripts(), ..TrialResult::default() }
        } else if !unloaded.is_empty() {
            return self.with_unloaded(&first, &unloaded, copy);
        } else if first.failing_tests().next().is_some() {
            self.with_failing_tests(&first, copy)?
        } else {
            self.with_unnamed_failure(&first, copy)?
        };
        found.settled_tests.extend(self.tests_seen_to_pass(&first));
        Ok(found)
    }

    fn with(&self, originals: &[&Original]) -> Result<Overlay, CopyError> {
        overlay::with_originals(originals, self.changes, &self.check.run, self.root)
    }

    fn on_old_code(&self, copy: &mut TestCopy) -> Result<CheckResult, CopyError> {
        copy.run(self.check, overlay::old_code(self.changes, self.root))
    }

    pub fn test_files(&self) -> Vec<&'a Original> {
        self.originals.iter().copied().filter(|original| original.kind == OriginalKind::Tests).collect()
    }

    pub fn drivers(&self) -> Vec<&'a Original> {
        self.originals.iter().copied().filter(|original| original.kind != OriginalKind::Tests).collect()
    }

    /// Finding no test is no finding. Nor is too little coverage for want of the new tests.
    fn passes(&self, result: &CheckResult) -> bool {
        let Some(run) = &result.tests else { return result.status.passed() };
        if run.is_cut_short && self.real.tests.as_ref().is_some_and(|real| !real.is_cut_short) {
            return false;
        }
        let is_emptied = |file: &str| {
            self.changes.files.iter().any(|new| new.earlier.is_none() && is_same_file(file, &new.path))
        };
        let has_failures = result.failing_tests().next().is_some()
            || run.unnamed_failures > run.unloaded.len()
            || !run.unloaded.iter().all(|unloaded| is_emptied(&unloaded.file) && self.drivers().is_empty());
        // Then it may be a second runner that has failed, in words that are not read.
        let has_more_runners =
            steps(&self.check.run).iter().filter(|step| command::runs_tests(step)).count() > 1;
        let has_failures = has_failures || (has_more_runners && run.executed() > 0);
        result.status.passed() || (!has_failures && (run.executed() == 0 || self.drivers().is_empty()))
    }

    fn unloaded_originals(&self, result: &CheckResult) -> Vec<(&'a Original, String)> {
        let mut found = Vec::new();
        for original in self.test_files() {
            let mut unloaded = result.tests.iter().flat_map(|run| &run.unloaded);
            if let Some(file) = unloaded.find(|unloaded| is_same_file(&unloaded.file, &original.path)) {
                found.push((original, file.error.clone()));
            }
        }
        found
    }

    /// A file that does not load may keep all others from running, so they run again without it.
    fn with_unloaded(
        &self,
        first: &CheckResult,
        unloaded: &[(&Original, String)],
        copy: &mut TestCopy,
    ) -> Result<TrialResult, CopyError> {
        let mut overlay = self.with(self.originals)?;
        for (original, _) in unloaded {
            overlay.remove(&original.path);
        }
        // Their tests may have moved to new files, which they now need.
        let has_other_tests = self.test_files().len() > unloaded.len();
        let second =
            copy.run(self.check, if has_other_tests { overlay } else { self.with(&self.drivers())? })?;
        let mut unloaded = unloaded.to_vec();
        let still_unloaded = self.unloaded_originals(&second);
        if still_unloaded
            .iter()
            .any(|(original, _)| unloaded.iter().any(|(other, _)| other.path == original.path))
            && self.drivers().is_empty()
        {
            return Err(does_not_work());
        }
        unloaded.extend(still_unloaded);

        let old = self.on_old_code(copy)?;
        let mut found = TrialResult::default();
        for (original, error) in &unloaded {
            found.entries.push(self.of_unloaded(original, error, &old));
        }
        let mut failing: Vec<_> = second.failing_tests().collect();
        if !has_other_tests && self.drivers().is_empty() {
            // The second run had nothing put back, so what fails there is the copy's fault.
            failing.clear();
        }
        self.blame_tests(&failing, &second, &old, &mut found);
        if !self.passes(&second) && failing.is_empty() && !has_other_tests && !self.drivers().is_empty() {
            found.entries.push(self.blame_drivers(&second, Some(&old)));
        }
        found.settled_tests.extend(self.tests_seen_to_pass(first));
        found.settled_tests.extend(
            self.tests_seen_to_pass(&second)
                .into_iter()
                .filter(|(path, _)| unloaded.iter().all(|(original, _)| original.path != *path)),
        );
        Ok(found)
    }

    fn with_failing_tests(&self, first: &CheckResult, copy: &mut TestCopy) -> Result<TrialResult, CopyError> {
        let old = self.on_old_code(copy)?;
        let mut failing: Vec<&FailedTest> = first.failing_tests().collect();
        // A test that passes on the old code shows that the copy works. Any other may fail in any copy.
        if failing.iter().any(|test| !has_passed_in(&old, test)) {
            let unchanged = copy.run(self.check, Overlay::new())?;
            failing.retain(|test| unchanged.failing_tests().all(|other| other.name != test.name));
            if failing.is_empty() || !(unchanged.status.passed() || unchanged.names_all_failures()) {
                return Err(does_not_work());
            }
        }
        let mut found = TrialResult::default();
        self.blame_tests(&failing, first, &old, &mut found);
        Ok(found)
    }

    /// The output names no test, so the runs must tell whether the tests or their drivers made the difference.
    fn with_unnamed_failure(
        &self,
        first: &CheckResult,
        copy: &mut TestCopy,
    ) -> Result<TrialResult, CopyError> {
        let drivers = self.drivers();
        let has_both = !drivers.is_empty() && drivers.len() < self.originals.len();
        let second = copy.run(self.check, if has_both { self.with(&drivers)? } else { Overlay::new() })?;
        if !has_both && !second.status.passed() {
            return Err(does_not_work());
        }
        let entry = if has_both && !second.status.passed() {
            if !copy.run(self.check, Overlay::new())?.status.passed() {
                return Err(does_not_work());
            }
            self.blame_drivers(&second, None)
        } else if drivers.len() < self.originals.len() {
            self.blame_test_files(first, &self.on_old_code(copy)?)
        } else if self.real.tests.is_some() {
            self.blame_drivers(first, Some(&self.on_old_code(copy)?))
        } else {
            self.blame_drivers(first, None)
        };
        Ok(TrialResult { entries: vec![entry], ..TrialResult::default() })
    }

    fn notes_on_scripts(&self) -> Vec<ProofEntry> {
        let has_changed = |name: &String| self.pins.scripts.changes().any(|(changed, _)| changed == name);
        let mut scripts = self.drivers();
        scripts.retain(|original| self.scripts.names_in(&original.path).any(has_changed));
        let note = |original: &Original| {
            ProofEntry::new(
                ProofOutcome::ScriptChanged,
                paths_of(&[original]),
                self.real.name.clone(),
                original.lines.clone(),
            )
        };
        scripts.into_iter().map(note).collect()
    }

    /// The doubted tests that `result` shows to have run and passed.
    fn tests_seen_to_pass(&self, result: &CheckResult) -> Vec<(String, String)> {
        let (Some(run), Some(real)) = (&result.tests, &self.real.tests) else { return Vec::new() };
        let mut doubted = Vec::new();
        for doubt in self.doubts {
            if let (Some(path), SettledBy::OriginalTests { names, .. }) = (&doubt.file, &doubt.settled_by) {
                doubted.extend(names.iter().map(|name| (path.clone(), name.clone())));
            }
        }
        let is_put_back = |path: &str| self.originals.iter().any(|original| original.path == path);
        // A quiet runner names no test, but it has then run as many more as are doubted.
        let has_run_all = result.status == CheckStatus::Passed && run.passed >= real.passed + doubted.len();
        doubted.retain(|(path, name)| is_put_back(path) && (has_run_all || run.shows_pass(path, name)));
        doubted
    }
}

fn runs_a_test(result: &CheckResult) -> bool {
    result.tests.as_ref().is_some_and(|run| run.executed() > 0)
}

fn does_not_work() -> CopyError {
    let hint = "hint: its `-copy` log says why; make it work in any folder, or set `original_tests = false`";
    CopyError::CannotRun(format!("the check fails in a copy of the project\n{hint}"))
}
