//! What each check has done before, which tells a new failure from an old one and a flaky one.

use super::{Evidence, Loop};
use crate::evidence::Files;
use crate::finding::{Finding, Key};
use crate::machine::CheckHistory;
use crate::results::FailedTest;
use crate::text::{Secrets, one_line, some_of};
use crate::verdict::pins::SeenFailing;
use crate::verdict::{Caveat, CheckResult, CheckStatus, Work};

const MOST_SEEN_FAILING: usize = 1000;

impl Loop {
    /// Whether the pinned files are those that the work began with.
    pub fn has_files_before_work(&self) -> bool {
        let saw_the_start = self.is_started() || self.turn.as_ref().is_some_and(|turn| turn.start.was_seen());
        saw_the_start && !self.pins.tests.includes_work
    }

    /// Remembers the results, and marks in `work` which failures are new and which are old.
    pub fn learn_from_checks(&mut self, work: &mut Work, evidence: &Evidence, before: &Files, after: &Files) {
        for (command, result) in &evidence.checks {
            let mut history = self.memory.check_history.remove(command).unwrap_or_default();
            let failing: Vec<_> = result.failing_tests().map(|test| test.name.clone()).collect();
            if let Some(names) = evidence.failing_on_old_code.get(command) {
                history.before_work = Some(names.clone());
            } else if before.changes.is_untouched && result.tests.is_some() && self.has_files_before_work() {
                history.before_work.get_or_insert_with(|| failing.clone());
            }

            if let Some(shown) = work.checks.iter_mut().find(|shown| shown.command == result.command) {
                let is_old =
                    |name: &String| history.before_work.as_ref().is_some_and(|old| old.contains(name));
                let (old, mut new): (Vec<_>, Vec<_>) = failing.iter().cloned().partition(is_old);
                new.retain(|name| !history.failing.contains(name) && !before.changes.is_untouched);
                shown.old_failures = old;
                shown.new_failures = new;
                shown.is_configured =
                    self.pins.config.pinned.checks.iter().any(|check| check.run == *command);
            }

            if result.status.passed()
                && history.failed_on == Some(before.digests.tree)
                && self.depends_only_on_files(command)
            {
                self.forget_failing(&history.failing);
                history.flaky = Some(history.failing.clone());
            }
            let has_failed = matches!(result.status, CheckStatus::Failed { .. } | CheckStatus::TestsFailed);
            history.failed_on = if has_failed { Some(after.digests.tree) } else { None };
            history.failing = failing;
            history.ran_no_test = result.status.passed() && result.ran_no_test();
            if history != CheckHistory::default() {
                self.memory.check_history.insert(command.clone(), history);
            }
            self.note_failing(result, after);
        }
        self.forget_added_tests_that_pass(evidence, after);

        work.notes.extend(self.notes_on_checks(&work.checks, &after.secrets));
    }

    /// A check of git's history or of ignored files may pass later for good reason.
    fn depends_only_on_files(&self, command: &str) -> bool {
        let configured = self.pins.config.pinned.checks.iter().find(|check| check.run == command);
        !command.contains("git ") && configured.is_none_or(|check| check.cache.0 && check.inputs.is_empty())
    }

    fn note_failing(&mut self, result: &CheckResult, files: &Files) {
        let seen = &mut self.pins.tests.seen_failing;
        for FailedTest { function, .. } in result.failing_tests() {
            let added = files.changes.added_tests.iter().find(|test| test.name == *function);
            let added = added.map(|test| (test.path.clone(), test.body));
            seen.retain(|test| test.function != *function);
            if seen.len() < MOST_SEEN_FAILING {
                seen.push(SeenFailing { function: function.clone(), added });
            }
        }
    }

    fn forget_failing(&mut self, names: &[String]) {
        self.pins.tests.seen_failing.retain(|test| !names.iter().any(|name| name.contains(&test.function)));
    }

    /// Such a test was mended, and may now be renamed or removed like any other that the loop has added.
    fn forget_added_tests_that_pass(&mut self, evidence: &Evidence, files: &Files) {
        let has_run_tests = evidence.checks.values().any(|result| result.tests.is_some());
        if has_run_tests && evidence.checks.values().all(|result| result.status.passed()) {
            let runs = |function: &str| {
                files.changes.added_tests.iter().any(|test| test.name == function && !test.is_skipped)
            };
            self.pins.tests.seen_failing.retain(|test| test.added.is_none() || !runs(&test.function));
        }
    }

    /// `results` are of the checks that have just run, if any have.
    pub fn notes_on_checks(&self, results: &[CheckResult], secrets: &Secrets) -> Vec<Finding> {
        let mut notes = Vec::new();
        for (command, history) in &self.memory.check_history {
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
