//! The order of a pass: the project's checks, the ticks' own, the judge, and then the original tests.

use super::judging::{ask_judge, leave_to_judge};
use super::pass::{CutShort, Pass, Purpose};
use super::proving::{try_old_code, try_originals};
use super::results::PassResults;
use crate::checks::{CheckResult, CheckStatus};
use crate::pins::Claim;
use crate::plan::Mark;
use crate::project::config::{Check, When};

/// Returns what was found, and whether that is all.
pub fn run(mut pass: Pass) -> (PassResults, Result<(), CutShort>) {
    let mut ending = in_order(&mut pass);
    if ending == Ok(()) || ending == Err(CutShort::OutOfTime) {
        ending = pass.ensure_same_plan().and(ending);
    }
    (pass.found, ending)
}

fn in_order(pass: &mut Pass) -> Result<(), CutShort> {
    let checks = pass.update.state.checks();
    let ticked = ticked_tasks(pass);

    let mut project_passes = check_as_always(pass, &checks, &ticked)?;
    if pass.no_task_is_open() {
        project_passes = check_finished_work(pass, &checks, &ticked)?;
    }
    if pass.has_judge() {
        let undecided = leave_to_judge(pass, &ticked);
        if project_passes {
            ask_judge(pass, &undecided)?;
        }
    }
    if pass.purpose.is_landing() {
        Ok(())
    } else if pass.found.results.all_pass() {
        try_originals(pass, &checks)
    } else {
        try_old_code(pass, &checks)
    }
}

/// The checks of every stop, and those of the new ticks. Says whether the project's own pass.
fn check_as_always(pass: &mut Pass, checks: &[Check], ticked: &[usize]) -> Result<bool, CutShort> {
    pass.found.results.list.extend(pass.pins.protect_failure());
    pass.found.results.list.extend(pass.files.conflict_failure());
    let has_sound_files = pass.found.results.all_pass();

    let is_verify = pass.purpose == Purpose::Verify;
    let due: Vec<_> = checks.iter().filter(|check| check.when == When::Always || is_verify).collect();
    for check in &due {
        reuse_or_run(pass, check)?;
    }
    for &index in ticked {
        if is_verify || pass.purpose.is_landing() || !pass.pins.plan.tasks[index].is_verified() {
            test_tick(pass, index)?;
        }
    }
    pass.ensure_same_plan()?;
    let mut of_project = due.iter().filter_map(|check| pass.evidence.checks.get(&check.run));
    Ok(has_sound_files && of_project.all(|result| result.status.passed()))
}

/// The checks that wait for the last task, and then all again. Says whether the project's own pass.
fn check_finished_work(pass: &mut Pass, checks: &[Check], ticked: &[usize]) -> Result<bool, CutShort> {
    for check in checks.iter().filter(|check| check.when == When::Done) {
        reuse_or_run(pass, check)?;
    }
    pass.ensure_same_plan()?;

    // `complete` rests on nothing from an earlier stop.
    if pass.found.results.all_pass() && pass.purpose != Purpose::OtherWork {
        for check in checks {
            pass.run_check(check)?;
        }
    }
    if pass.found.results.all_pass() {
        for &index in ticked {
            test_tick(pass, index)?;
        }
    }
    pass.ensure_same_plan()?;
    pass.ensure_final_files()?;
    Ok(pass.found.results.list.iter().all(|result| result.status.passed() || result.task.is_some()))
}

fn reuse_or_run(pass: &mut Pass, check: &Check) -> Result<(), CutShort> {
    let inputs = pass.files.check_inputs.get(&check.run);
    let is_reusable =
        pass.purpose != Purpose::Verify && pass.update.state.memory.checks.can_reuse(check, inputs);
    if is_reusable && !pass.evidence.checks.contains_key(&check.run) {
        let reused = CheckResult::of(check, CheckStatus::Reused, &pass.files.secrets);
        pass.found.results.set(&check.run, reused);
    } else {
        pass.run_check(check)?;
    }
    Ok(())
}

fn test_tick(pass: &mut Pass, index: usize) -> Result<(), CutShort> {
    let pin = &pass.pins.plan.tasks[index];
    let line = pass.files.plan().tasks[index].line;
    let stays_verified = pin.is_verified() && (pin.checks.is_empty() || pass.has_judge());
    let mut claim = if stays_verified { Claim::Verified } else { Claim::Taken };
    for command in &pin.checks {
        let result = pass.run_check(&pass.pins.check_of(command))?;
        result.fail_if_no_test_matched();
        if !result.status.passed() {
            result.task.get_or_insert(line);
            claim = Claim::Refuted;
            break;
        }
        if !result.ran_no_test() {
            claim = Claim::Verified;
        }
    }
    pass.found.ticks.claims.insert(index, claim);
    Ok(())
}

/// The indexes of the tasks whose ticks can be tested now.
fn ticked_tasks(pass: &Pass) -> Vec<usize> {
    let mut ticked = Vec::new();
    for (index, task) in pass.files.plan().tasks.iter().enumerate() {
        if task.mark == Mark::Claimed && !pass.pins.plan.tasks[index].waits(&pass.update.clock) {
            ticked.push(index);
        }
    }
    if let Purpose::Landing(done_before) = pass.purpose {
        let ids = pass.pins.plan.ids();
        ticked.retain(|&index| !done_before.contains(&ids[index]));
    }
    ticked
}
