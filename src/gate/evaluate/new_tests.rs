//! When a pass runs a tick's new tests on the old code, and what follows from that.

use std::collections::{BTreeMap, BTreeSet};

use super::pass::{CutShort, Pass};
use super::weighing::PendingTick;
use crate::checks::scripts_reached_by;
use crate::originals::{self, CopyError};
use crate::pins::{Cause, CauseKind, EvidenceKind, TaskPin, Tick};
use crate::project::config::Check;
use crate::text::{Digest, one_line, some_of};
use crate::ticks::{self, NewTests, OldCode, TaskChanges, WorkReader};

/// The judge and the original tests come after it.
const SHARE_OF_TIME: f32 = 0.5;

/// Finds the weak ones among the ticks' own checks and, if the project's pass, tries the other ticks' new tests.
pub fn run_new_tests(
    pass: &mut Pass,
    due: &mut [&mut PendingTick],
    reader: &mut WorkReader,
    project_passes: bool,
) -> Result<(), CutShort> {
    let mut by_work: BTreeMap<Vec<Digest>, Vec<&mut PendingTick>> = BTreeMap::new();
    for one in due.iter_mut().filter(|one| !one.tick.work.is_empty()) {
        by_work.entry(one.tick.work.clone()).or_default().push(one);
    }

    let mut old_code = OldCode::new(pass.copy(SHARE_OF_TIME));
    for (work, mut sharers) in by_work {
        let changes = reader.changes(&work);
        if changes.new_tests.is_empty() {
            continue;
        }
        let later = reader.changes_after(&work);
        for one in sharers.iter_mut().filter(|one| one.own_check_passes) {
            one.tick.has_weak_check = has_weak_check(pass, one.index, &changes, &later, &mut old_code)?;
        }
        sharers.retain(|one| !one.is_settled_by_check());
        if project_passes && !sharers.is_empty() && changes.has_product_code() {
            let checks = checks_with_tests(pass, &sharers)?;
            let result = try_each(pass, &checks, &changes, &later, &mut old_code)?;
            take_in(pass, result, &mut sharers, &changes);
        }
    }
    Ok(())
}

fn has_weak_check(
    pass: &mut Pass,
    index: usize,
    changes: &TaskChanges,
    later: &TaskChanges,
    old_code: &mut OldCode,
) -> Result<bool, CutShort> {
    let empty_tests = changes.new_tests.iter().filter(|test| test.is_empty).count();
    for command in &pass.pins.plan.tasks[index].checks {
        let check = pass.pins.check_of(command);
        // A check that is no test run, or one that we cannot read, is taken as it is.
        let Some(executed) = pass.run_check(&check)?.tests.as_ref().map(|run| run.executed()) else {
            return Ok(false);
        };
        let is_weak = in_copy(pass, || old_code.is_weak(&check, changes, later))?;
        if !is_weak.unwrap_or(executed <= empty_tests) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Those of the project's checks that have passed and run tests, and then those of the `sharers`.
fn checks_with_tests(pass: &mut Pass, sharers: &[&mut PendingTick]) -> Result<Vec<Check>, CutShort> {
    let mut checks = pass.update.state.checks();
    checks.retain(|check| pass.found.results.has(&check.run));
    let own = sharers
        .iter()
        .filter(|one| one.own_check_passes)
        .flat_map(|one| &pass.pins.plan.tasks[one.index].checks);
    checks.extend(own.map(|command| pass.pins.check_of(command)));

    let mut with_tests = Vec::new();
    for check in checks {
        let scripts = scripts_reached_by(std::slice::from_ref(&check.run), pass.bounds.root, &|_| false);
        // A pass that was reused has no output to tell by.
        let result = pass.run_check(&check)?;
        if result.status.passed()
            && !result.verifies_nothing()
            && originals::runs_tests(&check, result, &scripts)
        {
            with_tests.push(check);
        }
    }
    Ok(with_tests)
}

/// `None` if that cannot be told.
fn try_each(
    pass: &mut Pass,
    checks: &[Check],
    changes: &TaskChanges,
    later: &TaskChanges,
    old_code: &mut OldCode,
) -> Result<Option<NewTests>, CutShort> {
    let mut result = None;
    for check in checks {
        match in_copy(pass, || old_code.try_new_tests(check, changes, later))? {
            Some(NewTests::NotRun) => {}
            Some(NewTests::Pass) => result = Some(NewTests::Pass),
            failed_or_unknown => return Ok(failed_or_unknown),
        }
    }
    Ok(result)
}

/// `None` if the copy is turned off or does not work.
fn in_copy<T>(pass: &mut Pass, run: impl FnOnce() -> Result<T, CopyError>) -> Result<Option<T>, CutShort> {
    if !pass.pins.config.pinned.original_tests.0 {
        return Ok(None);
    }
    pass.save_before_running()?;
    match run() {
        Ok(result) => Ok(Some(result)),
        Err(CopyError::Cancelled) => Err(CutShort::Cancelled),
        Err(CopyError::CannotRun(why)) => {
            pass.found.copy_fault = Some(why.replace("\nhint: ", "; "));
            Ok(None)
        }
    }
}

fn take_in(pass: &Pass, result: Option<NewTests>, sharers: &mut [&mut PendingTick], changes: &TaskChanges) {
    match result {
        Some(NewTests::Fail) => credit_owners(pass, sharers, changes),
        // That they are all empty is a cause of its own.
        Some(NewTests::Pass) if changes.new_tests.iter().any(|test| !test.is_empty) => {
            blame_one(pass, sharers, changes)
        }
        _ => {}
    }
}

/// One task's tests show nothing of another that was ticked with it.
fn credit_owners(pass: &Pass, sharers: &mut [&mut PendingTick], changes: &TaskChanges) {
    let pins = &pass.pins.plan.tasks;
    let all = all_that_share(pins, &sharers[0].tick);
    let tests = changes.new_tests.iter().filter(|test| !test.is_empty);
    let owners: BTreeSet<_> = tests.flat_map(|test| ticks::owners_of_test(pins, &all, &test.name)).collect();
    for one in sharers {
        if one.tick.evidence == EvidenceKind::Changed && owners.contains(&one.index) {
            one.tick.evidence = EvidenceKind::Tested;
        }
    }
}

/// The indexes of the tasks that have any of the work of `tick`, whether or not they are weighed now.
fn all_that_share(pins: &[TaskPin], tick: &Tick) -> Vec<usize> {
    (0..pins.len()).filter(|&index| pins[index].tick.shares_work_with(tick)).collect()
}

fn blame_one(pass: &Pass, sharers: &mut [&mut PendingTick], changes: &TaskChanges) {
    let pins = &pass.pins.plan.tasks;
    let was_told = |index: usize| pins[index].tick.was_sent_back_for(CauseKind::PassesOnOldCode);
    let mut candidates: Vec<_> = sharers.iter().map(|one| one.index).collect();
    // The cause stays with the task that it was first put to.
    let all = all_that_share(pins, &sharers[0].tick);
    let told: Vec<_> = all.iter().copied().filter(|&index| was_told(index)).collect();
    if !told.is_empty() {
        candidates.retain(|index| told.contains(index));
    }

    let culprit = ticks::likeliest(pins, &candidates, &changes.subject(), was_told);
    if let Some(one) = sharers.iter_mut().find(|one| Some(one.index) == culprit) {
        let mut names: Vec<_> = changes.new_tests.iter().map(|test| one_line(&test.name, 80)).collect();
        // Its own check may have run none of the others'.
        let is_its_own = |name: &String| ticks::owners_of_test(pins, &all, name).contains(&one.index);
        if names.iter().any(is_its_own) {
            names.retain(is_its_own);
        }
        one.causes.push(Cause { kind: CauseKind::PassesOnOldCode, lines: vec![some_of(&names)] });
    }
}
