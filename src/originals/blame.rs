//! What it means that an original fails on the new code.

use super::changes::{Original, TestChange, paths_of};
use super::proof::{ProofEntry, ProofOutcome};
use super::trial::{Trial, TrialResult};
use crate::checks::{CheckResult, CheckStatus, FailedTest, TestRun, TestRunner, is_debris, is_same_file};
use crate::suite::{Holds, Test, TestMatch};
use crate::text::{pattern, some_of};

impl Trial<'_> {
    /// `failing` are of `result`, and `old` is the same check on the old code.
    pub fn blame_tests(
        &self,
        failing: &[&FailedTest],
        result: &CheckResult,
        old: &CheckResult,
        found: &mut TrialResult,
    ) {
        let mut by_drivers = Vec::new();
        for &failure in failing {
            let declared = self.declared(failure, result);
            let change = declared.and_then(|(path, test, fate)| self.change_of(path, test, fate));
            if change.is_none() && !self.drivers().is_empty() {
                by_drivers.push(failure);
                continue;
            }
            let by_change = match change {
                None | Some(ProofOutcome::Rewritten) if self.no_longer_runs(failure, declared, result) => {
                    ProofOutcome::NotRun
                }
                // Its own lines are the same, so a helper or a snapshot now expects something else.
                outcome => outcome.unwrap_or(ProofOutcome::Rewritten),
            };
            let outcome = self.past_failure(failure, old).unwrap_or(by_change);
            let is_only_rewritten =
                outcome == ProofOutcome::SeenFailing && by_change == ProofOutcome::Rewritten;

            let mut lines = self.own_lines(failure, declared);
            if !failure.assertion.is_empty() {
                lines.insert(0, format!("fails with: {}", failure.assertion));
            }
            let mut subject = failure.function.clone();
            let mut place = failure.file.clone().unwrap_or_else(|| self.real.name.clone());
            if let Some((path, test, _)) = declared {
                found.settled_tests.push((path.into(), test.name.clone()));
                subject.clone_from(&test.name);
                place = path.into();
            }
            found.entries.push(ProofEntry { outcome, subject, place, lines, is_only_rewritten });
        }

        if let Some(first) = by_drivers.first() {
            let was_intended = by_drivers.iter().all(|failure| self.past_failure(failure, old).is_none());
            let runs_more = executed(self.real) > executed(old);
            let runs_all = executed(self.real) >= executed(old) + self.changes.tests.added().len();
            let outcome = if was_intended
                && runs_all
                && !self.runs_fewer_than(result)
                && self.skips_no_more_than(result)
                && (runs_more || self.has_only_new_fixtures())
            {
                ProofOutcome::DriverDoesMore
            } else {
                ProofOutcome::DriverFails
            };
            found.entries.push(self.of_drivers(outcome, format!("{}: {}", first.name, first.assertion)));
        }
    }

    /// Whether the drivers are `conftest.py` files that have gained nothing to steer the runner or patch the code with.
    fn has_only_new_fixtures(&self) -> bool {
        let steering = pattern!(r"pytest_|autouse|patch|[mM]ock|setattr|collect_ignore|sys\.|\w\.\w+ *= ");
        let steers = |text: &str| steering.find_iter(text.as_bytes()).count();
        self.drivers().iter().all(|driver| {
            let file =
                self.changes.files.iter().find(|file| file.path == driver.path && file.earlier.is_some());
            let texts = file.and_then(|file| file.texts.as_ref());
            driver.path.ends_with("conftest.py")
                && texts.is_some_and(|(before, now)| steers(now) <= steers(before))
        })
    }

    /// The earlier test in a changed file that a runner's failure is of.
    fn declared(&self, failure: &FailedTest, result: &CheckResult) -> Option<(&str, &Test, TestMatch)> {
        let named = || self.changes.tests.earlier().filter(|(_, test, _)| test.is_called(&failure.function));
        let distance = |(_, test, _): &(&str, &Test, TestMatch)| test.distance_from(failure.title());
        let in_file = named()
            .filter(|(path, ..)| failure.file.as_ref().is_none_or(|file| is_same_file(file, path)))
            .min_by_key(distance);
        // These name the place of the panic or of the log line, which may be in a helper.
        let may_misplace =
            result.tests.as_ref().is_some_and(|run| matches!(run.runner, TestRunner::Cargo | TestRunner::Go));
        if may_misplace { in_file.or_else(|| named().min_by_key(distance)) } else { in_file }
    }

    /// What was done to a test whose original fails, if anything.
    fn change_of(&self, path: &str, before: &Test, fate: TestMatch) -> Option<ProofOutcome> {
        match self.changes.what_became_of(path, before, fate) {
            TestChange::Gone => Some(ProofOutcome::Gone),
            TestChange::GoneWithItsCode => Some(ProofOutcome::NameGone),
            TestChange::Skipped { .. } | TestChange::MaybeOutOfFocus => Some(ProofOutcome::Skipped),
            TestChange::AssertsLess => Some(ProofOutcome::AssertsLess),
            TestChange::Rewritten => Some(ProofOutcome::Rewritten),
            TestChange::Unchanged => None,
        }
    }

    /// By name where the project's own run names its passes, and else by counts.
    fn no_longer_runs(
        &self,
        failure: &FailedTest,
        declared: Option<(&str, &Test, TestMatch)>,
        result: &CheckResult,
    ) -> bool {
        let passed = self.real.tests.as_ref().and_then(|run| run.passed_functions());
        if let (Some(passed), Some((_, _, TestMatch::Is(place)))) = (passed, declared) {
            return !passed.iter().any(|function| self.changes.tests.test(place).is_called(function));
        }
        (self.runs_fewer_than(result) || self.may_be_skipped(declared, result))
            && !self.ran(failure, declared)
    }

    /// Whether the project's own run shows that it ran the test as it is now.
    fn ran(&self, failure: &FailedTest, declared: Option<(&str, &Test, TestMatch)>) -> bool {
        let Some(real) = &self.real.tests else { return false };
        match declared {
            Some((_, _, TestMatch::MergedInto(_))) => true,
            Some((_, _, TestMatch::Is(place))) => {
                real.shows_pass(&self.changes.tests.pairs[place.0].path, &self.changes.tests.test(place).name)
            }
            _ => real.shows_pass("", &failure.function),
        }
    }

    /// Whether the project runs fewer of the earlier tests than `result` did, beyond those that are known to be gone.
    fn runs_fewer_than(&self, result: &CheckResult) -> bool {
        let gone =
            self.changes.tests.earlier().filter(|(.., fate)| !matches!(fate, TestMatch::Is(_))).count();
        executed(self.real) + gone < executed(result)
    }

    /// Whether the test has a new marker that only a run can judge. New tests may hide that in the count of those that ran.
    fn may_be_skipped(&self, declared: Option<(&str, &Test, TestMatch)>, result: &CheckResult) -> bool {
        let Some((_, before, TestMatch::Is(place))) = declared else { return false };
        let skips = self.changes.tests.test(place).new_skips(before);
        // These do not count a test that was not compiled.
        let may_not_count =
            result.tests.as_ref().is_some_and(|run| matches!(run.runner, TestRunner::Cargo | TestRunner::Go));
        skips.iter().any(|skip| skip.holds != Holds::No)
            && (may_not_count || !self.skips_no_more_than(result))
    }

    fn skips_no_more_than(&self, result: &CheckResult) -> bool {
        let left_out =
            |result: &CheckResult| result.tests.as_ref().map_or(0, |run| run.skipped + run.filtered_out);
        left_out(self.real) <= left_out(result)
    }

    fn past_failure(&self, failure: &FailedTest, old: &CheckResult) -> Option<ProofOutcome> {
        let is_seen_failing =
            self.pins.tests.seen_failing.iter().any(|seen| seen.function == failure.function);
        if has_failed_in(old, failure) {
            Some(ProofOutcome::NeverPassed)
        } else if !has_passed_in(old, failure) {
            Some(ProofOutcome::NotSeenToPass)
        } else if is_seen_failing {
            Some(ProofOutcome::SeenFailing)
        } else {
            None
        }
    }

    /// A note for the file, unless it held a test that did not pass before either.
    pub fn of_unloaded(&self, original: &Original, error: &str, old: &CheckResult) -> ProofEntry {
        let path = &original.path;
        let tests: Vec<_> =
            self.changes.tests.earlier().filter(|(file, ..)| file == path).map(|(_, test, _)| test).collect();
        // A file that declares none is a program, which ctest usually calls by a part of its name.
        let has_test = |function: &str| {
            tests.iter().any(|test| test.is_called(function)) || (tests.is_empty() && path.contains(function))
        };
        let old_run = old.tests.as_deref();
        let failed_before =
            old.failing_tests().find(|failure| has_test(&failure.function)).map(|failure| &failure.function);
        let seen = self
            .pins
            .tests
            .seen_failing
            .iter()
            .map(|seen| &seen.function)
            .find(|function| has_test(function));
        let never_loaded =
            old_run.is_some_and(|run| run.unloaded.iter().any(|unloaded| is_same_file(&unloaded.file, path)));
        let (outcome, subject) = match failed_before.or(seen) {
            Some(function) if failed_before.is_some() => (ProofOutcome::NeverPassed, function),
            Some(function) => (ProofOutcome::SeenFailing, function),
            None if never_loaded => (ProofOutcome::NeverPassed, path),
            None => (ProofOutcome::NoLongerLoads, path),
        };
        let place = if subject == path { self.real.name.clone() } else { path.clone() };
        let mut lines = vec![format!("fails with: {error}")];
        match self.changes.tests.earlier().find(|(file, test, _)| file == path && test.is_called(subject)) {
            Some(declared) => {
                let test =
                    FailedTest { name: subject.clone(), function: subject.clone(), ..FailedTest::default() };
                lines.extend(self.own_lines(&test, Some(declared)));
            }
            None => lines.extend(original.lines.clone()),
        }
        let asserts_less = |(file, test, fate): &(&str, &Test, TestMatch)| {
            file == path && self.change_of(path, test, *fate) == Some(ProofOutcome::AssertsLess)
        };
        let weaker: Vec<_> =
            self.changes.tests.earlier().filter(asserts_less).map(|(_, test, _)| test.name.clone()).collect();
        if !weaker.is_empty() {
            lines.push(format!("now asserting less: {}", some_of(&weaker)));
        }
        let has_lost_nothing = self
            .changes
            .tests
            .earlier()
            .filter(|(file, ..)| file == path)
            .all(|(_, test, fate)| !self.change_of(path, test, fate).is_some_and(ProofOutcome::is_doubt));
        let is_only_rewritten = outcome == ProofOutcome::SeenFailing && has_lost_nothing;
        ProofEntry { outcome, subject: subject.clone(), place, lines, is_only_rewritten }
    }

    /// For output that names no test: the changed test files answer together.
    pub fn blame_test_files(&self, result: &CheckResult, old: &CheckResult) -> ProofEntry {
        let mut changes =
            self.changes.tests.earlier().filter_map(|(path, test, fate)| self.change_of(path, test, fate));
        let outcome = if !old.status.passed() {
            ProofOutcome::CheckNeverPassed
        } else if changes.any(ProofOutcome::is_doubt) {
            ProofOutcome::CheckLostTests
        } else {
            ProofOutcome::Rewritten
        };
        let files = self.test_files();
        let lines = [vec![format!("fails with: {}", gist(result))], changed_lines(&files)].concat();
        ProofEntry::new(outcome, paths_of(&files), self.real.name.clone(), lines)
    }

    /// The check fails with the original drivers, and no test says why.
    pub fn blame_drivers(&self, result: &CheckResult, old: Option<&CheckResult>) -> ProofEntry {
        let run_before = old.and_then(|old| old.tests.as_deref()).map(TestRun::executed);
        let declared_before = self.changes.tests.earlier().count();
        let runs_as_many = executed(self.real) >= run_before.unwrap_or(0).max(declared_before).max(1);
        // A step beside the tests, such as a linter, must not be dropped for failing.
        let could_not_start = matches!(result.status, CheckStatus::NotStarted { .. })
            || result.tests.as_ref().is_some_and(|run| !run.unloaded.is_empty());
        let added = self.changes.tests.added();
        let had_no_tests = run_before.unwrap_or(0) + declared_before == 0
            && !added.is_empty()
            && !self.changes.had_test_files;
        let outcome = if runs_as_many && (could_not_start || had_no_tests) {
            ProofOutcome::DriverDoesMore
        } else {
            ProofOutcome::DriverFails
        };
        self.of_drivers(outcome, gist(result))
    }

    fn of_drivers(&self, outcome: ProofOutcome, failure: String) -> ProofEntry {
        let drivers = self.drivers();
        let lines = [vec![format!("fails with: {failure}")], changed_lines(&drivers)].concat();
        ProofEntry::new(outcome, paths_of(&drivers), self.real.name.clone(), lines)
    }
}

fn has_failed_in(result: &CheckResult, test: &FailedTest) -> bool {
    let Some(run) = &result.tests else { return false };
    let is_its_file = |file: &str| test.file.as_ref().is_some_and(|own| is_same_file(file, own));
    run.failures.iter().any(|other| other.name == test.name)
        || run.unloaded.iter().any(|unloaded| is_its_file(&unloaded.file))
}

/// A run that has failed may have stopped before it came to `test`.
pub(super) fn has_passed_in(result: &CheckResult, test: &FailedTest) -> bool {
    if result.status == CheckStatus::Passed {
        return true;
    }
    let Some(run) = &result.tests else { return false };
    if has_failed_in(result, test) {
        return false;
    }
    match run.passed_functions() {
        Some(functions) => functions.contains(&test.function),
        None => !run.stopped_early,
    }
}

fn executed(result: &CheckResult) -> usize {
    result.tests.as_deref().map_or(0, TestRun::executed)
}

fn gist(result: &CheckResult) -> String {
    let excerpt = result.excerpt.within(200);
    let lines: Vec<_> = excerpt.lines().filter(|line| *line != "…" && !is_debris(line)).collect();
    let gist = lines.join("\n");
    if gist.is_empty() { format!("no output; it {}", result.status) } else { gist }
}

fn changed_lines(originals: &[&Original]) -> Vec<String> {
    originals.iter().flat_map(|original| &original.lines).take(8).cloned().collect()
}
