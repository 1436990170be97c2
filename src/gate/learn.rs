//! Taking note of the checks' results, and telling a new failure from an old one.

use super::observe::Files;
use super::update::Evidence;
use super::verdict::Work;
use crate::checks::{CheckHistory, CheckStatus};
use crate::originals::seen_failing;
use crate::project::config::Check;
use crate::state::Loop;

/// Remembers the results, marks in `work` which failures are new and which are old, and adds the notes on the checks.
/// `before` and `after` are the files on either side of the checks.
pub fn learn_from_checks(
    state: &mut Loop,
    work: &mut Work,
    evidence: &Evidence,
    before: &Files,
    after: &Files,
) {
    let is_untouched = before.changes.is_untouched;
    let is_before_work = is_untouched && state.has_files_before_work();
    for (command, result) in &evidence.checks {
        let configured = state.pins.configured_check(command);
        let mut history = state.memory.checks.history.remove(command).unwrap_or_default();
        let failing: Vec<_> = result.failing_tests().map(|test| test.name.clone()).collect();
        if let Some(names) = evidence.failing_on_old_code.get(command) {
            history.before_work = Some(names.clone());
        } else if is_before_work && result.tests.is_some() {
            history.before_work.get_or_insert_with(|| failing.clone());
        }

        if let Some(shown) = work.checks.iter_mut().find(|shown| shown.command == result.command) {
            let is_old = |name: &String| history.before_work.as_ref().is_some_and(|old| old.contains(name));
            let (old, mut new): (Vec<_>, Vec<_>) = failing.iter().cloned().partition(is_old);
            new.retain(|name| !history.failing.contains(name) && !is_untouched);
            shown.old_failures = old;
            shown.new_failures = new;
            shown.is_configured = configured.is_some();
        }

        let has_failed_on_same_files = history.failed_on == Some(before.digests.tree);
        if result.status.passed() && has_failed_on_same_files && depends_only_on_files(command, configured) {
            seen_failing::forget(&mut state.pins.tests, &history.failing);
            history.flaky = Some(history.failing.clone());
        }
        let has_failed = matches!(result.status, CheckStatus::Failed { .. } | CheckStatus::TestsFailed);
        history.failed_on = if has_failed { Some(after.digests.tree) } else { None };
        history.failing = failing;
        history.owed.note(result, state.pins.tests.listing, is_untouched);
        history.ran_no_test = result.status.passed() && result.ran_no_test();
        if history != CheckHistory::default() {
            state.memory.checks.history.insert(command.clone(), history);
        }
        seen_failing::note(&mut state.pins.tests, result, &after.changes);
    }

    let runs: Vec<_> = evidence.checks.values().filter_map(|result| result.tests.as_deref()).collect();
    if !runs.is_empty() && evidence.checks.values().all(|result| result.status.passed()) {
        seen_failing::forget_added_tests_that_run(&mut state.pins.tests, &after.changes, &runs);
    }
    work.notes.extend(state.memory.checks.notes(&work.checks, &after.secrets));
}

/// A check of git's history or of ignored files may pass later for good reason.
fn depends_only_on_files(command: &str, configured: Option<&Check>) -> bool {
    !command.contains("git ") && configured.is_none_or(|check| check.cache.0 && check.inputs.is_empty())
}
