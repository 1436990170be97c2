//! What `run` does to the loop's state, each step as one update of the gate.

use anyhow::{Result, bail, ensure};

use super::agent_run::{AgentRun, Job};
use super::ending::RunEnding;
use super::orders::{self, Order, Steering};
use crate::gate::{
    Asking, Evidence, Facts, Files, Gate, Notice, Purpose, Snapshot, StopFacts, Surroundings, Update,
    Verdict, Work, conclude, know_blocked_tasks, record_of, take_untold,
};
use crate::pins::{Incident, OffBranch};
use crate::plan::PlanFile;
use crate::state::{
    BegunBy, Caller, End, Entry, Happening, Last, Loop, Outcome, Phase, PlanWork, RUN, Topic, Turn,
    TurnStart, Uncounted,
};
use crate::text::{Clock, Secrets, one_line};

/// The gate's answer between two iterations.
pub struct Asked {
    /// `None` if a control has taken the loop out of our hands.
    pub judged: Option<Judged>,
    pub order: Order,
    pub state: Loop,
    pub notices: Vec<Notice>,
}

pub struct Judged {
    pub verdict: Verdict,
    pub plan_file: PlanFile,
    pub evidence: Evidence,
}

/// The loop that `run` would drive, with nothing saved.
pub fn preview(gate: &Gate, goal: Option<&str>) -> Result<Snapshot> {
    gate.update(|mut update| {
        let around = Surroundings::of(&update);
        let files = begin(&mut update, goal, &around)?;
        Ok(Snapshot::of(update, files, &around))
    })
}

/// Makes the loop this process's. With `renews`, limits that ran out begin again.
pub fn take_up(gate: &Gate, goal: Option<&str>, renews: bool) -> Result<Snapshot> {
    gate.update(|mut update| {
        let around = Surroundings::of(&update);
        let files = begin(&mut update, goal, &around)?;
        if update.state.turn.is_none() {
            know_blocked_tasks(&mut update.state, &files);
        }
        take_over(&mut update.state, renews, &update.clock);
        update.save(None)?;
        Ok(Snapshot::of(update, files, &around))
    })
}

fn begin(update: &mut Update, goal: Option<&str>, around: &Surroundings) -> Result<Files> {
    let Update { gate, state: current, clock, .. } = update;
    ensure_free(current, goal, around)?;
    // A hook's loop is taken over with its pins and doubts, but counted as a new one.
    if !current.is_started() {
        current.begun_by = BegunBy::Nobody;
        current.number = 0;
        current.memory.stops.last_block = None;
        current.memory.stops.situations.clear();
    }
    current.begin(BegunBy::Run, clock);
    current.begun_by = BegunBy::Run;
    set_goal(current, goal);
    current.tally.ticked = None;
    current.flags = gate.flags.over(&current.flags);
    if !gate.flags.checks.is_empty() {
        current.flags.checks.clone_from(&gate.flags.checks);
    }
    let files = update.observe(&around.changed_by(&update.state))?;
    files.ensure_something_to_judge()?;
    // A new plan has begun a new loop, which has no goal yet.
    set_goal(&mut update.state, goal);
    Ok(files)
}

fn ensure_free(current: &Loop, goal: Option<&str>, around: &Surroundings) -> Result<()> {
    if current.phase == Phase::Paused {
        bail!("the loop is paused\nhint: `ralph-gate resume` lets it go on");
    }
    if !current.is_started() {
        return Ok(());
    }
    let is_in_session =
        current.is_in_plan_turn() && !current.is_owned_by_run() && around.interruption.is_none();
    if is_in_session && around.owners_process_runs {
        bail!(
            "a session is at work on the loop that was started here\nhint: let it finish, or end the loop with `ralph-gate clear`"
        );
    }
    if current.number > 0 && goal.is_some() && goal != current.goal.as_deref() {
        bail!(
            "a loop is unfinished here, and it works on {}\nhint: leave the goal out to carry on, or end that loop with `ralph-gate clear`",
            current.goal.as_ref().map_or("its plan".into(), |goal| format!("\"{}\"", one_line(goal, 120)))
        );
    }
    Ok(())
}

fn set_goal(current: &mut Loop, goal: Option<&str>) {
    if let Some(goal) = goal.filter(|goal| current.goal.as_deref() != Some(goal)) {
        current.goal = Some(goal.to_owned());
        current.memory.run.is_goal_tried = false;
    }
}

fn take_over(current: &mut Loop, renews: bool, clock: &Clock) {
    if renews && current.phase == Phase::Resting {
        current.renew(clock);
    } else if renews {
        current.tally.renew_time(&current.limits(), clock);
    }
    let lost_in_a_kill = std::mem::take(&mut current.tally.awaited);
    if lost_in_a_kill.any() {
        current.tally.spend_uncounted(lost_in_a_kill, &current.limits());
    } else if renews {
        current.tally.blind_iterations = 0;
    }
    if renews || current.phase != Phase::Resting {
        current.enter(Phase::Active, clock);
    }
    current.set_topic(Topic::Plan);
    current.workplace = None;
    current.memory.run.retries = 0;
    current.memory.run.usage_waits = 0;
    // Steps add up to a stall, so the last block outlives the process that gave it.
    let last_block = current.memory.stops.last_block;
    current.hand_to(&Caller { session: RUN.into(), pid: Some(std::process::id()), transcript: None });
    current.memory.stops.last_block = last_block;
}

/// What is the verdict, and what is to be done about it? `known` has been found out about the same files already.
pub fn ask(
    gate: &Gate,
    steering: &Steering,
    after: Option<&AgentRun>,
    known: Option<&Evidence>,
) -> Result<Asked> {
    gate.update(|mut update| {
        ensure_there(&update.state)?;
        let pins = &mut update.state.pins;
        pins.off_branch = OffBranch::still_in_doubt(&pins.off_branch, &steering.off_branch);
        if let Some(order) = orders::after_control(&update.state, steering) {
            return Ok(Asked { judged: None, order, state: update.state, notices: Vec::new() });
        }

        let mut files = update.observe(&Surroundings::of(&update).changed_by(&update.state))?;
        files.ensure_something_to_judge()?;
        update.state.turn.get_or_insert_default();
        // `complete` rests on nothing but these very files.
        if let Some(known) = known.filter(|_| files.has_open_box()) {
            update.evidence = known.clone();
        }
        let evaluation = update.evaluate(&mut files, Purpose::Iteration)?;
        let asking = circumstances(&mut update.state, &evaluation.work, steering, after, &files.secrets);
        let checked = update.write_back(&mut files, evaluation)?;
        let (verdict, mut entry) = conclude(&mut update, checked, &files, &asking);

        let order = orders::after_verdict(&mut update.state, &verdict, steering, after, &update.clock);
        if let (Order::EndWith(ending @ RunEnding::ReviewUnsettled { .. }), Some(facts)) =
            (&order, verdict.facts())
        {
            let ending = ending.verdict();
            entry = Some(end_in_review(&mut update.state, &ending, facts, &update.clock));
        }
        update.save(entry.as_ref())?;
        let judged = Judged { verdict, plan_file: files.plan_file, evidence: update.evidence };
        Ok(Asked { judged: Some(judged), order, state: update.state, notices: update.notices })
    })
}

fn circumstances(
    current: &mut Loop,
    work: &Work,
    steering: &Steering,
    after: Option<&AgentRun>,
    secrets: &Secrets,
) -> Asking {
    let after_agent = after.is_some_and(AgentRun::was_a_try);
    let has_ended_well =
        after.is_some_and(|run| run.failure.is_none() && run.remark.is_none() && !run.was_cancelled);
    current.memory.run.is_goal_tried |=
        has_ended_well || work.failed().next().is_some() || work.counts().open > 0;
    // A loop that rests and was not renewed must earn its next iteration.
    let is_resting = current.phase == Phase::Resting && current.memory.stops.last_block.is_some();
    let stop = StopFacts {
        follows_block: after_agent || is_resting,
        in_run: true,
        is_goal_untried: current.goal.is_some() && !current.memory.run.is_goal_tried,
        closing_words: after.and_then(|run| run.closing_words(secrets)),
        jobs: steering.jobs.clone(),
        ..StopFacts::default()
    };
    Asking { stop, transcript_bytes: None, prompt: None, after_agent }
}

/// The work was found complete, but `status` and `log` must say how the run has ended.
fn end_in_review(current: &mut Loop, ending: &Verdict, facts: &Facts, clock: &Clock) -> Entry {
    let record = record_of(ending, facts, current);
    current.last = Some(Last::of(&record, clock.now));
    // The next `run` then renews the limit, and has the work reviewed.
    if orders::limit_on_review(facts).is_some() {
        current.enter(Phase::Resting, clock);
    }
    current.entry(Happening::Verdict(record), clock.now)
}

/// From here on, changes to the files are the person's.
pub fn end_turn(gate: &Gate) -> Result<Loop> {
    gate.update(|mut update| {
        if update.state.turn.is_none() {
            return Ok(update.state);
        }
        if update.state.has_begun() {
            let changed_by = Surroundings::of(&update).changed_by(&update.state);
            // The turn stays open, so that what could not be read does not pass for the person's.
            if update.observe(&changed_by).is_err() {
                return Ok(update.state);
            }
        }
        update.state.turn = None;
        update.save(None)?;
        Ok(update.state)
    })
}

/// Makes a change that needs to know nothing of the files. Returns the loop as it was saved.
pub fn change(gate: &Gate, mut body: impl FnMut(&mut Loop, &Clock)) -> Result<Loop> {
    gate.update(|mut update| {
        ensure_there(&update.state)?;
        body(&mut update.state, &update.clock);
        update.save(None)?;
        Ok(update.state)
    })
}

/// The saved state is gone, and `last_seen` takes its place.
pub fn restore(gate: &Gate, last_seen: &Loop) -> Result<()> {
    gate.update(|mut update| {
        update.state.clone_from(last_seen);
        update.state.pins.note(Incident::StateLost);
        ensure_there(&update.state)?;
        update.save(None)
    })
}

fn ensure_there(current: &Loop) -> Result<()> {
    ensure!(current.has_begun() || current.previous.is_some(), "the loop's state is gone");
    Ok(())
}

/// The run's loop, even if the person has just cleared it.
fn latest(current: &mut Loop) -> &mut Loop {
    match current.previous {
        Some(ref mut previous) => &mut previous.was,
        None => current,
    }
}

/// From here on, changes are the agent's. It is expected to report the `awaited` figures.
pub fn agent_starts(current: &mut Loop, job: Job, awaited: Uncounted) {
    let current = latest(current);
    current.tally.awaited = awaited;
    open_turn(current);
    // Tasks that run side by side are numbered as they end, which is the order of the checkpoints.
    if job != Job::Task {
        current.number += 1;
    }
    if job != Job::Review {
        current.tally.iterations += 1;
    }
}

fn open_turn(current: &mut Loop) {
    current.turn = Some(Turn { start: TurnStart::Prompt, topic: Topic::Plan, ..Turn::default() });
}

pub fn agent_ended(current: &mut Loop, run: &AgentRun, others_work: bool) {
    let current = latest(current);
    if !others_work {
        current.tally.awaited = Uncounted::default();
    }
    if run.job == Job::Task {
        open_turn(current);
        current.number += 1;
    }
    current.tally.spend(run.tokens, run.cost);
    current.tally.spend_uncounted(run.uncounted, &current.limits());
    if run.failure.is_none() {
        if run.job == Job::Review && !run.was_cancelled && run.remark.is_none() {
            current.memory.run.reviews += 1;
        }
        return;
    }
    // An agent that could not work has used no iteration, and if it did nothing, no number.
    if run.job != Job::Review {
        current.tally.iterations = current.tally.iterations.saturating_sub(1);
    }
    if run.tokens == 0 && !run.uncounted.any() {
        current.number = current.number.saturating_sub(1);
    }
}

/// There is no work, but the loop's time goes on.
pub fn stay_up(current: &mut Loop, clock: &Clock) {
    if current.phase == Phase::Resting {
        current.enter(Phase::Active, clock);
    }
}

/// Returns what the person has yet to be told.
pub fn let_go(current: &mut Loop, outcome: Outcome, clock: &Clock) -> Vec<Notice> {
    let notices = take_untold(current);
    current.tally.stop_the_clock(clock);
    current.owner = None;
    if outcome == Outcome::Complete {
        current.end(End::Complete, clock);
    }
    notices
}

pub fn note_rollback(gate: &Gate, to: u32) -> Result<()> {
    gate.update(|mut update| {
        ensure_there(&update.state)?;
        // A turn that a kill left open would make the rollback the agent's doing.
        if !Surroundings::of(&update).is_our_child {
            update.state.turn = None;
        }
        reopen(&mut update.state);
        let entry = latest(&mut update.state).entry(Happening::Rollback { to }, update.clock.now);
        update.save(Some(&entry))
    })
}

/// The loop is unfinished again, and goes on with its flags and its numbering.
fn reopen(current: &mut Loop) {
    let finished_run = current
        .previous
        .take_if(|previous| previous.how == End::Complete && previous.was.begun_by == BegunBy::Run);
    if let Some(previous) = finished_run {
        let mut pins = std::mem::take(&mut current.pins);
        pins.judge_base.clone_from(&previous.was.pins.judge_base);
        *current = Loop { pins, phase: Phase::Resting, ..previous.was };
    }
    current.memory.stops.situations.clear();
    current.last = None;
    current.check_results.clear();
    current.memory.checks.history.clear();
    if current.has_begun() {
        current.plan_work = PlanWork::Unfinished;
    }
}
