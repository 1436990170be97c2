//! When a pass runs the original tests on the new code, accounts for every test, and runs the tests on the old code.

use super::judging::judge_rewrites;
use super::pass::{CutShort, Pass, Purpose};
use crate::doubts;
use crate::gate::observe::Files;
use crate::originals::{self, Accounting, Proof};
use crate::project::config::Check;

/// Some of `stop_time` is kept for removing the copy, and for the answer.
const SHARE_OF_TIME: f32 = 0.8;

/// For work that would be `complete`, and for other work that would be doubted.
pub fn try_originals(pass: &mut Pass, checks: &[Check]) -> Result<(), CutShort> {
    let is_due = if pass.purpose == Purpose::OtherWork {
        let is_doubted = pass.files.doubts.iter().any(doubts::calls_for_originals);
        pass.files.changes.needs_proof && (pass.is_all_done() || is_doubted)
    } else {
        pass.is_all_done()
    };
    if !is_due {
        return Ok(());
    }
    let remembered = pass.files.proof(&pass.update.state).filter(|proof| proof.was_run());
    if pass.evidence.proof.is_none() && remembered.is_none() {
        pass.evidence.proof = run_originals(pass, checks)?;
    }
    if let Some(mut proof) = pass.evidence.proof.as_ref().or(remembered).cloned() {
        judge_rewrites(pass, &mut proof)?;
        pass.evidence.proof = Some(proof);
    }
    Ok(())
}

/// `None` if there is no check to run them with, or one fails as it is.
fn run_originals(pass: &mut Pass, checks: &[Check]) -> Result<Option<Proof>, CutShort> {
    // The copy's results are held against these, so a pass that was reused is not enough.
    for check in checks {
        if pass.found.results.has(&check.run) {
            pass.run_check(check)?;
        }
    }
    pass.ensure_same_plan()?;
    if pass.no_task_is_open() {
        pass.ensure_final_files()?;
    }
    let passed: Vec<_> =
        pass.found.results.commands().into_iter().map(|command| pass.pins.check_of(command)).collect();
    if passed.is_empty() || !pass.found.results.all_pass() {
        return Ok(None);
    }
    pass.save_before_running()?;
    let Files { changes, doubts, tree, .. } = pass.files;
    let results = &pass.evidence.checks;
    let mut copy = pass.copy(SHARE_OF_TIME);
    if !pass.pins.config.pinned.original_tests.0 {
        copy.turn_off();
    }

    let mut proof = Proof::default();
    if changes.needs_proof {
        proof = originals::prove(&passed, results, pass.pins, changes, doubts, &mut copy)?;
    }
    let memory = &pass.update.state.memory.checks;
    let accounting = Accounting {
        checks: &passed,
        project_checks: checks,
        results,
        memory,
        pins: pass.pins,
        changes,
        tree,
    };
    accounting.add_to(&mut proof, &mut copy)?;
    Ok(Some(proof))
}

/// Once in a loop, when failing tests are all that is left: did they fail before the work?
pub fn try_old_code(pass: &mut Pass, checks: &[Check]) -> Result<(), CutShort> {
    let state = &pass.update.state;
    let changes = &pass.files.changes;
    let is_about_plan = matches!(pass.purpose, Purpose::Stop | Purpose::Iteration);
    let can_tell = pass.pins.config.pinned.original_tests.0 && state.has_files_before_work();
    if !is_about_plan || !can_tell || changes.is_untouched || !pass.no_task_is_open() {
        return Ok(());
    }
    let is_unexplained = |check: &&Check| {
        let history = state.memory.checks.history.get(&check.run);
        let is_new = |function: &String| changes.added_tests.iter().any(|test| test.name == *function);
        let result = pass.evidence.checks.get(&check.run);
        result.is_some_and(|result| result.failing_tests().any(|test| !is_new(&test.function)))
            && history.is_none_or(|history| history.before_work.is_none())
            && !pass.evidence.failing_on_old_code.contains_key(&check.run)
    };
    let unexplained: Vec<_> = checks.iter().filter(is_unexplained).cloned().collect();
    if unexplained.is_empty() {
        return Ok(());
    }
    pass.save_before_running()?;
    let mut copy = pass.copy(SHARE_OF_TIME);
    let failing = originals::failing_on_old_code(&unexplained, &pass.evidence.checks, changes, &mut copy)?;
    pass.evidence.failing_on_old_code.extend(failing);
    Ok(())
}
