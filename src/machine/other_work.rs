//! A stop in a turn whose prompt was not about the plan.
//!
//! Such a turn may become one about the plan. Otherwise the agent is sent back at most once,
//! no tick is tested or undone, and no loop begins.

use super::conclude::{Asking, take_in};
use super::stop::{judge, let_go};
use super::weigh::{Depth, weigh};
use super::{
    Block, Checked, Evidence, Findings, Happening, Last, Loop, Next, Observation, OtherWork, Phase, PlanWork,
    Record, Reply, Stop, Topic, TurnStart, remarks,
};
use crate::text::Digest;
use crate::verdict::{
    BackgroundKind, Clock, Decision, Doubt, Facts, Outcome, Reminder, Unchecked, Verdict, Wait, Work,
};

pub(super) fn observed(
    current: &mut Loop,
    turn: OtherWork,
    stop: &Stop,
    files: &Observation,
    clock: &Clock,
) -> Next {
    if let Some(topic) = has_turned_to_plan(current, turn, files) {
        current.turn_to_plan(topic, clock);
        return judge(current, stop, files, &Evidence::default(), clock);
    }
    // The turn stays open, so that what the subagent writes does not pass for the person's.
    if stop.background.iter().any(|task| task.kind == BackgroundKind::Subagent) {
        return Next::WriteBack(Box::new(Findings::untested(current, files, clock)));
    }
    let deserves_look = current.phase != Phase::Resting && deserves_reminder(current, turn, files);
    if deserves_look || may_finish_loop(current, turn, files) {
        return assessed(current, turn, stop, files, &Evidence::default(), clock);
    }
    let left = current.left(&files.work(current, clock));
    let why = why_unchecked(current, turn);
    let_go(current, stop, Verdict::Unchecked { why, left }, clock)
}

pub(super) fn assessed(
    current: &mut Loop,
    turn: OtherWork,
    stop: &Stop,
    files: &Observation,
    evidence: &Evidence,
    clock: &Clock,
) -> Next {
    let findings = match weigh(current, files, evidence, Depth::OtherWork, clock) {
        Ok(findings) => findings,
        Err(missing) => return Next::Assess(missing),
    };
    let passes = findings.work.failed().next().is_none() && !findings.work.out_of_time;
    let finishes_loop = passes && may_finish_loop(current, turn, files);
    if finishes_loop || (is_work_on_checks(current, turn, files) && !is_routine(current, &findings.work)) {
        current.turn_to_plan(Topic::TakenUp, clock);
        return judge(current, stop, files, evidence, clock);
    }
    Next::WriteBack(Box::new(findings))
}

pub(super) fn checked(
    current: &mut Loop,
    turn: OtherWork,
    stop: &Stop,
    checked: Checked,
    asking: Asking,
    clock: &Clock,
) -> Next {
    let before = checked.before;
    let files = checked.after.unwrap_or(before);
    let work = take_in(current, checked);
    let Some(decision) = decide(current, turn, &work, &asking, before) else {
        current.remember_failures(&work);
        let left = current.left(&work);
        let why = if work.out_of_time { Unchecked::OutOfTime } else { why_unchecked(current, turn) };
        return let_go(current, stop, Verdict::Unchecked { why, left }, clock);
    };
    if matches!(decision, Decision::Remind(Reminder::Doubts) | Decision::DoubtsRemain) {
        current.memory.doubts_put = work.doubts.iter().map(Doubt::id).collect();
    }
    let outcome = decision.outcome();
    if !outcome.keeps_turn_open() {
        current.remember_failures(&work);
    }
    let notices = remarks::beside(current, files, &work, outcome, &asking);
    let facts = Facts { stop: asking.stop, ..Facts::at_first_sight(work, current.limits()) };
    let verdict = Verdict::Decided(decision, Box::new(facts));

    if outcome.keeps_turn_open() {
        let reminded = if let Decision::Remind(reminder) = decision { Some(reminder) } else { turn.reminded };
        current.set_topic(Topic::OtherWork(OtherWork { plan: files.plan_digest, reminded, ..turn }));
        current.memory.last_block = Some(Block {
            tree: files.progress,
            tasks: files.tasks_digest(),
            transcript_bytes: files.transcript.bytes,
            idle_tries: 0,
            prompt: stop.prompt,
            reason: Digest::of(verdict.reason().trim()),
        });
        return Next::record(Reply::Verdict(verdict), notices, None);
    }
    current.end_turn(clock);
    let mut entry = None;
    if let Some(facts) = verdict.facts()
        && outcome == Outcome::Review
    {
        let record = Record::of(&verdict, facts, current);
        current.last = Some(Last::of(&record, clock.now));
        if current.has_begun() {
            current.number += 1;
            entry = Some(current.entry(Happening::Verdict(record), clock.now));
        }
    }
    Next::record(Reply::Verdict(verdict), notices, entry)
}

/// The turn's topic from now on, if it has come to be about the plan.
fn has_turned_to_plan(current: &Loop, turn: OtherWork, files: &Observation) -> Option<Topic> {
    if turn.asks_for_plan || (current.is_started() && current.phase == Phase::Active) {
        return Some(Topic::Plan);
    }
    let has_worked_on = current.memory.last_block.is_some_and(|block| block.tree != files.progress);
    let has_answered_with_work = turn.reminded == Some(Reminder::OpenTasks) && has_worked_on;
    if files.plan_digest != turn.plan || has_answered_with_work { Some(Topic::TakenUp) } else { None }
}

fn deserves_reminder(current: &Loop, turn: OtherWork, files: &Observation) -> bool {
    let is_prompted = current.turn.as_ref().is_some_and(|turn| turn.start == TurnStart::Prompt);
    let may_carry_on = is_prompted && matches!(current.plan_work, PlanWork::CutShort | PlanWork::Blocked);
    files.tree != turn.tree || may_carry_on || turn.reminded.is_some()
}

/// Whether a loop that is under way has no task left, and something is new since its checks last ran.
fn may_finish_loop(current: &Loop, turn: OtherWork, files: &Observation) -> bool {
    if current.plan_work == PlanWork::Idle || files.has_open_box() || files.has_blocked_box() {
        return false;
    }
    let is_in_review = current.last.as_ref().is_some_and(|last| last.outcome == Outcome::Review);
    if is_in_review && files.has_doubts(current) {
        return false;
    }
    files.tree != turn.tree || current.memory.last_checked != Some(files.tree_and_tasks())
}

/// Where there are no tasks, any change is work on the checks.
fn is_work_on_checks(current: &Loop, turn: OtherWork, files: &Observation) -> bool {
    !files.has_tasks() && files.tree != turn.tree && current.phase != Phase::Resting
}

/// Work on the checks that leaves them passing is `complete`, but no reason to put a finished loop away.
fn is_routine(current: &Loop, work: &Work) -> bool {
    let is_clean = work.failed().next().is_none() && work.doubts.is_empty() && !work.out_of_time;
    is_clean && current.previous.is_some() && current.pins.config.pinned.judge.is_none()
}

/// `None` if the stop is `inactive`.
fn decide(
    current: &Loop,
    turn: OtherWork,
    work: &Work,
    asking: &Asking,
    files: &Observation,
) -> Option<Decision> {
    if asking.stop.running(BackgroundKind::Subagent).is_some() {
        return Some(Decision::Waiting(Wait::Subagent));
    }
    if current.phase == Phase::Resting || !deserves_reminder(current, turn, files) {
        return None;
    }
    if is_work_on_checks(current, turn, files) && is_routine(current, work) {
        return Some(Decision::Complete);
    }
    if turn.reminded.is_none() {
        if work.failed().any(|check| !current.is_known_failure(check)) {
            return Some(Decision::Remind(Reminder::Failure));
        }
        if work.doubts.iter().any(|doubt| !current.memory.doubts_put.contains(&doubt.id())) {
            return Some(Decision::Remind(Reminder::Doubts));
        }
        if work.counts().open > 0 {
            return Some(Decision::Remind(Reminder::OpenTasks));
        }
    }
    if work.doubts.is_empty() { None } else { Some(Decision::DoubtsRemain) }
}

fn why_unchecked(current: &Loop, turn: OtherWork) -> Unchecked {
    if current.phase == Phase::Resting {
        return current.why_resting();
    }
    let will_be_asked_again =
        turn.reminded.is_some() || matches!(current.plan_work, PlanWork::CutShort | PlanWork::Blocked);
    Unchecked::OtherWork { will_be_asked_again }
}
