//! A stop in a turn whose prompt was not about the plan.
//!
//! Such a turn may become one about the plan. Otherwise the agent is sent back at most once,
//! no tick is tested or undone, and no loop begins.

use anyhow::Result;

use super::conclude::{Circumstances, block_of, record_of};
use super::evaluate::Purpose;
use super::event::Stop;
use super::observe::Files;
use super::update::Update;
use super::verdict::{Decision, Facts, Unchecked, Verdict, Wait, Work};
use super::work_left::work_left;
use super::{notices, turn};
use crate::checks::CheckMemory;
use crate::project::config::JudgeSetting;
use crate::state::{
    JournalEntry, JournalEvent, LastVerdict, Loop, OtherWork, Outcome, Phase, PlanWork, Reminder, Topic,
    TurnStart,
};

/// What has come of a look at other work.
pub(super) enum OtherWorkResult {
    Unchecked(Verdict),
    Decided(Verdict, Option<Box<JournalEntry>>),
    /// It has turned out to be work on the plan.
    IsAboutPlan,
}

pub(super) fn look_at(
    update: &mut Update,
    turn: OtherWork,
    stop: &Stop,
    files: &mut Files,
) -> Result<OtherWorkResult> {
    let evaluation = if stop.has_subagent_at_work() {
        // The turn stays open, so that what the subagent writes does not pass for the person's.
        update.leave_untested(files)
    } else if deserves_reminder(&update.state, turn, files) || may_finish_loop(update, turn, files) {
        let evaluation = update.evaluate(files, Purpose::OtherWork)?;
        if is_about_plan(update, turn, files, &evaluation.work) {
            return Ok(OtherWorkResult::IsAboutPlan);
        }
        evaluation
    } else {
        return Ok(unchecked(&update.state, turn, &files.work(&update.state, &update.clock)));
    };
    // These go by the files as the agent left them, which write-back replaces.
    let deserves_reminder = deserves_reminder(&update.state, turn, files);
    let is_work_on_checks = is_work_on_checks(&update.state, turn, files);

    let work = update.write_back(files, evaluation)?.work;
    let circumstances = turn::circumstances(&update.state, stop, &files.secrets);
    turn::remember(&mut update.state, stop);
    let decision = if stop.has_subagent_at_work() {
        Some(Decision::Waiting(Wait::Subagent))
    } else if !deserves_reminder {
        None
    } else if is_work_on_checks && is_routine(&update.state, &work) {
        Some(Decision::Complete)
    } else {
        reminder(&update.state, turn, &work)
    };
    match decision {
        Some(decision) => Ok(advance(update, turn, decision, work, files, &circumstances)),
        None => {
            update.state.memory.checks.remember_failures(&work.checks);
            Ok(unchecked(&update.state, turn, &work))
        }
    }
}

/// Runs the checks of a finished plan again. While they pass, the loop that finished it stays the latest.
pub(super) fn confirm_complete(
    update: &mut Update,
    turn: OtherWork,
    stop: &Stop,
    files: &mut Files,
) -> Result<OtherWorkResult> {
    if stop.has_subagent_at_work() {
        return Ok(OtherWorkResult::IsAboutPlan);
    }
    update.state.memory.checks.passes.clear();
    let evaluation = update.evaluate(files, Purpose::OtherWork)?;
    if !is_clean(&evaluation.work) {
        return Ok(OtherWorkResult::IsAboutPlan);
    }
    let work = update.write_back(files, evaluation)?.work;
    let circumstances = turn::circumstances(&update.state, stop, &files.secrets);
    turn::remember(&mut update.state, stop);
    // As at the end of a loop.
    update.state.plan_work = PlanWork::Idle;
    update.state.memory.checks = CheckMemory::default();
    Ok(advance(update, turn, Decision::Complete, work, files, &circumstances))
}

/// Moves the turn on by one decision.
fn advance(
    update: &mut Update,
    turn: OtherWork,
    decision: Decision,
    work: Work,
    files: &Files,
    circumstances: &Circumstances,
) -> OtherWorkResult {
    let Update { state, clock, notices, .. } = update;
    if matches!(decision, Decision::Remind(Reminder::Doubts) | Decision::DoubtsRemain) {
        state.memory.stops.note_as_put(&work.doubts);
    }
    let outcome = decision.outcome();
    if !outcome.keeps_turn_open() {
        state.memory.checks.remember_failures(&work.checks);
    }
    notices.extend(notices::beside(state, files, &work, outcome, false));
    let facts = Facts { stop: circumstances.stop.clone(), ..Facts::at_first_sight(work, state.limits()) };
    let verdict = Verdict::Decided(decision, Box::new(facts));

    if outcome.keeps_turn_open() {
        let reminded = if let Decision::Remind(reminder) = decision { Some(reminder) } else { turn.reminded };
        state.set_topic(Topic::OtherWork(OtherWork { plan: files.plan_digest, reminded, ..turn }));
        state.memory.stops.last_block = Some(block_of(&verdict.reason(), 0, files, circumstances));
        return OtherWorkResult::Decided(verdict, None);
    }
    state.end_turn(clock);
    let mut entry = None;
    if let Some(facts) = verdict.facts()
        && outcome == Outcome::Review
    {
        let record = record_of(&verdict, facts, state);
        state.last = Some(LastVerdict::of(&record, clock.now));
        if state.has_begun() {
            state.number += 1;
            entry = Some(state.entry(JournalEvent::Verdict(record), clock.now));
        }
    }
    OtherWorkResult::Decided(verdict, entry.map(Box::new))
}

fn is_about_plan(update: &Update, turn: OtherWork, files: &Files, work: &Work) -> bool {
    let passes = work.failed().next().is_none() && !work.out_of_time;
    let finishes_loop = passes && may_finish_loop(update, turn, files);
    finishes_loop || (is_work_on_checks(&update.state, turn, files) && !is_routine(&update.state, work))
}

fn deserves_reminder(state: &Loop, turn: OtherWork, files: &Files) -> bool {
    if state.phase == Phase::Resting {
        return false;
    }
    let is_prompted = state.turn.as_ref().is_some_and(|turn| turn.start == TurnStart::Prompt);
    let may_carry_on = is_prompted && matches!(state.plan_work, PlanWork::CutShort | PlanWork::Blocked);
    files.digests.tree != turn.tree || may_carry_on || turn.reminded.is_some()
}

/// Whether a loop that is under way has no task left, and something is new since its checks last ran.
fn may_finish_loop(update: &Update, turn: OtherWork, files: &Files) -> bool {
    let state = &update.state;
    if state.plan_work == PlanWork::Idle || files.has_open_box() || files.has_blocked_box() {
        return false;
    }
    let is_in_review = state.last.as_ref().is_some_and(|last| last.outcome == Outcome::Review);
    if is_in_review && !files.work(state, &update.clock).doubts.is_empty() {
        return false;
    }
    files.digests.tree != turn.tree
        || state.memory.checks.last_checked != Some(files.digests.tree_and_tasks())
}

/// Where there are no tasks, any change is work on the checks.
fn is_work_on_checks(state: &Loop, turn: OtherWork, files: &Files) -> bool {
    !files.has_tasks() && files.digests.tree != turn.tree && state.phase != Phase::Resting
}

/// Work on the checks that leaves them passing is `complete`, but no reason to put a finished loop away.
fn is_routine(state: &Loop, work: &Work) -> bool {
    is_clean(work) && state.previous.is_some() && !matches!(state.judge_setting(), JudgeSetting::Table(_))
}

fn is_clean(work: &Work) -> bool {
    work.failed().next().is_none() && work.doubts.is_empty() && !work.out_of_time
}

/// What the agent is reminded of, if anything. After its one reminder, doubts go to the person.
fn reminder(state: &Loop, turn: OtherWork, work: &Work) -> Option<Decision> {
    if turn.reminded.is_none() {
        if work.failed().any(|check| !state.memory.checks.is_known_failure(check)) {
            return Some(Decision::Remind(Reminder::Failure));
        }
        if work.doubts.iter().any(|doubt| !doubt.is_among(&state.memory.stops.doubts_put)) {
            return Some(Decision::Remind(Reminder::Doubts));
        }
        if work.counts().open > 0 {
            return Some(Decision::Remind(Reminder::OpenTasks));
        }
    }
    if work.doubts.is_empty() { None } else { Some(Decision::DoubtsRemain) }
}

fn unchecked(state: &Loop, turn: OtherWork, work: &Work) -> OtherWorkResult {
    let why = if work.out_of_time {
        Unchecked::OutOfTime
    } else if state.phase == Phase::Resting {
        Unchecked::Resting(state.early_ending())
    } else {
        let will_be_asked_again =
            turn.reminded.is_some() || matches!(state.plan_work, PlanWork::CutShort | PlanWork::Blocked);
        Unchecked::OtherWork { will_be_asked_again }
    };
    OtherWorkResult::Unchecked(Verdict::Unchecked { why, left: work_left(state, work) })
}
