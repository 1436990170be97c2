//! Counting the tries at each task, and setting one aside that would eat the night.
//! The hook, `run` and its jobs all go by this.

use std::time::Duration;

use super::observe::Files;
use super::update::Update;
use super::verdict::{
    ClosingWords, Decision, Facts, History, Notice, Stall, StopFacts, Work, decide, failure_of_try, situation,
};
use crate::checks::CheckResult;
use crate::pins::{Round, RoundEnd, TaskState, TaskView, Tries};
use crate::plan::Plan;
use crate::plan::order::Readiness;
use crate::state::{GivenTask, Loop};
use crate::text::Digest;

/// What a job's agent has made of its task. The loop's own files do not show that, unless the work has landed.
#[derive(Clone, Debug)]
pub struct JobTry {
    pub task: GivenTask,
    /// Whether it changed the work or its task.
    pub has_changed: bool,
    /// Of the work that it left.
    pub tree: Digest,
    /// What fails with that work.
    pub failures: Vec<CheckResult>,
    pub closing_words: Option<ClosingWords>,
    /// How long its agent ran.
    pub time: Duration,
}

/// Notes which task the verdict on `work` sends an agent to that works alone.
pub(super) fn note_given_task(state: &mut Loop, work: &Work) {
    if work.is_plan_broken {
        return;
    }
    let id = work.next_index().and_then(|index| state.pins.plan.ids().get(index).copied());
    state.memory.stops.given = id.map(|id| GivenTask { id, done: work.counts().done() });
}

/// Counts the try of an agent that works alone. If that ends its task's round, the `facts` have moved on.
pub(super) fn count_own_try(update: &mut Update, files: &Files, facts: &mut Facts) {
    let Some(given) = update.state.memory.stops.given else { return };
    let Some(index) = open_task(&mut update.state, files.plan(), &facts.work, given.id) else { return };
    let part = part_to_blame(files.plan(), &facts.work, index);
    // The further try after an idle iteration goes to another task. Only an agent that is idle there too stalls.
    let may_pass_on = facts.stop.in_run
        && !facts.stop.was_refused
        && matches!(facts.history, History::Unchanged { idle_tries, .. } if idle_tries < facts.limits.idle)
        && has_other_work(files.plan(), &facts.work, part);
    let stall = match decide(facts) {
        Decision::Continue if may_pass_on => Some(RoundEnd::Idle),
        Decision::Continue | Decision::Limit(_) => None,
        Decision::Asked if may_pass_on => end_by(Decision::Asked, facts),
        decision @ Decision::Stalled(Stall::Repeats) => end_by(decision, facts),
        _ => return,
    };

    let tries = &mut update.state.pins.plan.tasks_mut()[index].tries;
    count(tries, facts, &facts.work.tasks[index], facts.work.counts().done() > given.done);
    let Some(why) = stall.or_else(|| end_by_tries(&tries.round, facts)) else { return };
    if !has_rounds(files.plan(), &facts.work, part) {
        return;
    }
    end_round(update, files, facts, index, part, why);

    // What it has left in the files is no work of the next task's.
    let work = update.take_work(files);
    update.state.pins.plan.tasks_mut()[index].tick.work.extend(work);
    update.state.memory.stops.situations.clear();
    facts.has_moved_on = true;
}

/// The same for a job, by the rules of a loop whose plan has only its task.
pub(super) fn count_jobs_try(update: &mut Update, files: &Files, facts: &mut Facts, tried: &JobTry) {
    let Some(index) = open_task(&mut update.state, files.plan(), &facts.work, tried.task.id) else { return };
    let task = &facts.work.tasks[index];
    let has_ticked = facts.work.done_among(files.plan().family(index)) > tried.task.done;
    let tries = &mut update.state.pins.plan.tasks_mut()[index].tries;
    let own = facts_of_job(&mut tries.round, facts, task, tried);
    count(tries, &own, task, has_ticked);

    let part = part_to_blame(files.plan(), &facts.work, index);
    let mut why = end_by(decide(&own), &own);
    if why.is_none() && has_rounds(files.plan(), &facts.work, part) {
        why = end_by_tries(&tries.round, &own);
    }
    if let Some(why) = why {
        end_round(update, files, facts, index, part, why);
    }
}

fn facts_of_job(round: &mut Round, of_loop: &Facts, task: &TaskView, tried: &JobTry) -> Facts {
    let task = TaskView { turn: Readiness::default(), ..task.clone() };
    let work = Work { tasks: vec![task], checks: tried.failures.clone(), ..Work::default() };
    let situation = situation(&work, tried.tree);
    round.situations.push(situation);

    let mut history = History::Changed;
    if tried.has_changed {
        round.idle_tries = 0;
    } else {
        history = History::Unchanged { took_turn: true, idle_tries: round.idle_tries };
        round.idle_tries += 1;
    }
    let closing_words = tried.closing_words.clone();
    Facts {
        stop: StopFacts { follows_block: true, in_run: true, closing_words, ..StopFacts::default() },
        history,
        repeats: round.situations.iter().filter(|seen| **seen == situation).count() as u32,
        ..Facts::at_first_sight(work, of_loop.limits)
    }
}

/// The index of the task `id`, if it is still open and has tries to count. One that is done has no past.
fn open_task(state: &mut Loop, plan: &Plan, work: &Work, id: Digest) -> Option<usize> {
    // They differ if a check has edited the plan.
    if work.tasks.len() != plan.tasks.len() {
        return None;
    }
    let index = state.pins.plan.index_of(id)?;
    let task = work.tasks.get(index)?;
    if task.state.is_done() && state.pins.plan.tasks[index].tries != Tries::default() {
        state.pins.plan.tasks_mut()[index].tries = Tries::default();
    }
    if task.state == TaskState::Open && task.until.is_none() { Some(index) } else { None }
}

fn count(tries: &mut Tries, facts: &Facts, task: &TaskView, has_ticked: bool) {
    if has_ticked {
        tries.round = Round::default();
    } else {
        tries.round.count(facts.work.failed().map(|check| check.failure_count).sum());
    }
    tries.failure = failure_of_try(&facts.work, task).or(tries.failure.take());
}

fn end_by(decision: Decision, facts: &Facts) -> Option<RoundEnd> {
    match decision {
        Decision::Stalled(Stall::Repeats) => Some(RoundEnd::Repeats(facts.repeats)),
        Decision::Stalled(Stall::Idle) => Some(RoundEnd::Idle),
        Decision::Asked => facts.stop.question().map(RoundEnd::Question),
        _ => None,
    }
}

fn end_by_tries(round: &Round, facts: &Facts) -> Option<RoundEnd> {
    if round.used >= facts.limits.tries { Some(RoundEnd::Tries(round.used)) } else { None }
}

/// What is set aside for the task at `index`. Of several open subtasks that is the first, so that the others get done.
fn part_to_blame(plan: &Plan, work: &Work, index: usize) -> usize {
    let is_due = |part: &usize| work.tasks[*part].turn.is_due();
    let has_no_due_part = |part: &usize| !plan.family(*part).skip(1).any(|inner| is_due(&inner));
    let parts: Vec<_> = plan.family(index).filter(is_due).filter(has_no_due_part).collect();
    match parts[..] {
        [only] if work.tasks[only].tries.set_aside.is_none() => index,
        _ => parts.first().copied().unwrap_or(index),
    }
}

/// A task that was never set aside keeps the loop's usual limits, unless it holds up another.
fn has_rounds(plan: &Plan, work: &Work, index: usize) -> bool {
    work.tasks[index].tries.set_aside.is_some() || has_other_work(plan, work, index)
}

/// Whether a task could be worked on that is neither a part of the one at `index`, nor has that as a part.
fn has_other_work(plan: &Plan, work: &Work, index: usize) -> bool {
    let own = plan.family(index);
    work.tasks.iter().enumerate().any(|(other, task)| {
        let has_round_to_come = task.turn.is_due() || task.turn == Readiness::SetAside;
        has_round_to_come && !own.contains(&other) && !plan.family(other).contains(&index)
    })
}

/// Ends the round of the task at `tried`, and sets it aside, or its part at `index`.
fn end_round(
    update: &mut Update,
    files: &Files,
    facts: &mut Facts,
    tried: usize,
    index: usize,
    why: RoundEnd,
) {
    let work = &mut facts.work;
    let pins = &mut update.state.pins.plan;
    let of_whole = &mut pins.tasks_mut()[tried].tries;
    of_whole.round = Round::default();
    let failure = of_whole.failure.take();
    let tries = &mut pins.tasks_mut()[index].tries;
    tries.failure = failure.or(tries.failure.take());
    // Nobody will have answered by the next round.
    let is_question = matches!(why, RoundEnd::Question(_));
    let has_round_left =
        tries.set_aside.is_none() && !is_question && has_other_work(files.plan(), work, index);
    tries.end_round(why, has_round_left);
    pins.give_turns(files.plan(), &mut work.tasks);
    if !work.is_stuck() {
        let task = Box::new(work.tasks[index].clone());
        update.notices.push(Notice::TaskSetAside { plan: work.plan.clone(), task });
    }
}
