//! The order of a pass: the project's checks, the ticks' own, the weighing of the ticks, and then the original tests.

use super::judging;
use super::pass::{CutShort, Pass, Purpose};
use super::proving::{try_old_code, try_originals};
use super::results::PassResults;
use super::weighing::weigh_ticks;
use crate::checks::{CheckResult, CheckStatus};
use crate::judge::NoRuling;
use crate::pins::Claim;
use crate::plan::Mark;
use crate::project::config::{Check, When};
use crate::sys::AwakeInstant;

/// Returns what was found, and whether that is all.
pub fn run(mut pass: Pass) -> (PassResults, Result<(), CutShort>) {
    let mut ending = in_order(&mut pass);
    if ending == Ok(()) || ending == Err(CutShort::OutOfTime) {
        ending = pass.ensure_same_plan().and(ending);
    }
    judging::report_trouble(&mut pass);
    (pass.found, ending)
}

fn in_order(pass: &mut Pass) -> Result<(), CutShort> {
    let checks = pass.update.state.checks();
    let ticked = ticked_tasks(pass);

    let mut project_passes = check_as_always(pass, &checks, &ticked)?;
    if pass.no_task_is_open() {
        project_passes = check_finished_work(pass, &checks, &ticked)?;
    }
    if pass.purpose.weighs_ticks() {
        weigh_and_judge(pass, &ticked, project_passes)?;
    }
    let awaits_judge = pass.evidence.judge.trouble.as_ref().is_some_and(NoRuling::will_pass);
    if pass.purpose.is_landing() || awaits_judge {
        Ok(())
    } else if pass.found.results.all_pass() {
        try_originals(pass, &checks)
    } else {
        try_old_code(pass, &checks)
    }
}

fn weigh_and_judge(pass: &mut Pass, ticked: &[usize], project_passes: bool) -> Result<(), CutShort> {
    let started = AwakeInstant::now();
    weigh_ticks(pass, ticked, project_passes)?;
    pass.ensure_same_plan()?;
    if project_passes {
        judging::judge_goal(pass)?;
    }
    pass.found.lack_of_judge = judging::lack_of_judge(pass);
    // Only a hook has to answer within `stop_time`. Elsewhere that is for the checks.
    if !pass.bounds.is_hook {
        pass.bounds.stop_time = pass.bounds.stop_time.saturating_add(started.elapsed());
    }
    Ok(())
}

/// The checks of every stop, and those of the new ticks. Says whether the project's own pass.
fn check_as_always(pass: &mut Pass, checks: &[Check], ticked: &[usize]) -> Result<bool, CutShort> {
    pass.found.results.list.extend(pass.pins.protect_failure());
    pass.found.results.list.extend(pass.files.failures());
    let has_sound_files = pass.found.results.all_pass();

    let is_verify = pass.purpose == Purpose::Verify;
    let due: Vec<_> = checks.iter().filter(|check| check.when == When::Always || is_verify).collect();
    for check in &due {
        reuse_or_run(pass, check)?;
    }
    for &index in ticked {
        let pin = &pass.pins.plan.tasks[index];
        if is_verify || pass.purpose.is_landing() || !(pin.is_verified() || pin.tick.has_weak_check) {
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
    let mut has_run_a_test = false;
    for command in &pin.checks {
        let result = pass.run_check(&pass.pins.check_of(command))?;
        result.fail_if_no_test_matched();
        if !result.status.passed() {
            result.task.get_or_insert(line);
            pass.found.ticks.claims.insert(index, Claim::Refuted);
            return Ok(());
        }
        has_run_a_test |= !result.verifies_nothing();
    }
    pass.found.ticks.claims.insert(index, pin.claim_with(has_run_a_test));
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
