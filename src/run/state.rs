//! What `run` does to the loop's state, each step as one update of the gate.

use anyhow::{Result, bail, ensure};

use super::agent_run::{AgentRun, CallKind};
use super::ending::RunEnding;
use super::orders::{self, Order, Steering};
use crate::gate::{
    Circumstances, Evidence, Facts, Files, Gate, Notice, Purpose, Snapshot, StopFacts, Surroundings, Update,
    Verdict, Work, conclude, know_blocked_tasks, record_of, take_untold,
};
use crate::pins::{ChangedBy, Incident, OffBranch};
use crate::plan::PlanFile;
use crate::state::{
    BegunBy, Caller, End, JournalEntry, JournalEvent, LastVerdict, Loop, Outcome, Phase, PlanWork, RUN,
    Topic, Turn, TurnStart, Uncounted,
};
use crate::text::{Clock, Secrets, one_line};

/// The gate's answer between two iterations.
pub struct SavedAnswer {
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
        claim_loop(&mut update.state, renews, &update.clock);
        update.note_default_judge();
        update.save(None)?;
        Ok(Snapshot::of(update, files, &around))
    })
}

fn begin(update: &mut Update, goal: Option<&str>, around: &Surroundings) -> Result<Files> {
    let Update { gate, state, clock, .. } = update;
    ensure_free(state, goal, around)?;
    // A hook's loop is taken over with its pins and doubts, but counted as a new one.
    if !state.is_started() {
        state.begun_by = BegunBy::Nobody;
        state.number = 0;
        state.memory.stops.last_block = None;
        state.memory.stops.situations.clear();
        state.pins.plan.forget_tries();
    }
    state.begin(BegunBy::Run, clock);
    state.begun_by = BegunBy::Run;
    set_goal(state, goal);
    state.tally.ticked = None;
    state.flags = gate.flags.over(&state.flags);
    if !gate.flags.checks.is_empty() {
        state.flags.checks.clone_from(&gate.flags.checks);
    }
    let files = update.observe(&around.changed_by(&update.state))?;
    files.ensure_something_to_judge()?;
    // A new plan has begun a new loop, which has no goal yet.
    set_goal(&mut update.state, goal);
    Ok(files)
}

fn ensure_free(state: &Loop, goal: Option<&str>, around: &Surroundings) -> Result<()> {
    if state.phase == Phase::Paused {
        bail!("the loop is paused\nhint: `ralph-gate resume` lets it go on");
    }
    if !state.is_started() {
        return Ok(());
    }
    let is_in_session = state.is_in_plan_turn() && !state.is_owned_by_run() && around.interruption.is_none();
    if is_in_session && around.owners_process_runs {
        bail!(
            "a session is at work on the loop that was started here\nhint: let it finish, or end the loop with `ralph-gate clear`"
        );
    }
    if state.number > 0 && goal.is_some() && goal != state.goal.as_deref() {
        bail!(
            "a loop is unfinished here, and it works on {}\nhint: leave the goal out to carry on, or end that loop with `ralph-gate clear`",
            state.goal.as_ref().map_or("its plan".into(), |goal| format!("\"{}\"", one_line(goal, 120)))
        );
    }
    Ok(())
}

fn set_goal(state: &mut Loop, goal: Option<&str>) {
    if let Some(goal) = goal.filter(|goal| state.goal.as_deref() != Some(goal)) {
        state.goal = Some(goal.to_owned());
        state.memory.run.is_goal_tried = false;
    }
}

fn claim_loop(state: &mut Loop, renews: bool, clock: &Clock) {
    if renews && state.phase == Phase::Resting {
        state.renew(clock);
    } else if renews {
        state.tally.renew_time(&state.limits(), clock);
    }
    let lost_in_a_kill = std::mem::take(&mut state.tally.awaited);
    if lost_in_a_kill.any() {
        state.tally.spend_uncounted(lost_in_a_kill, &state.limits());
    } else if renews {
        state.tally.blind_iterations = 0;
    }
    if renews || state.phase != Phase::Resting {
        state.enter(Phase::Active, clock);
    }
    state.set_topic(Topic::Plan);
    state.workplace = None;
    state.memory.run.retries = 0;
    state.memory.run.usage_waits = 0;
    // Steps add up to a stall, so the last block outlives the process that gave it.
    let last_block = state.memory.stops.last_block;
    state.hand_to(&Caller { session: RUN.into(), pid: Some(std::process::id()), transcript: None });
    state.memory.stops.last_block = last_block;
}

/// What is the verdict, and what is to be done about it? `known` has been found out about the same files already.
pub fn ask(
    gate: &Gate,
    steering: &Steering,
    after: Option<&AgentRun>,
    known: Option<&Evidence>,
) -> Result<SavedAnswer> {
    gate.update(|mut update| {
        ensure_there(&update.state)?;
        let pins = &mut update.state.pins;
        pins.off_branch = OffBranch::still_in_doubt(&pins.off_branch, &steering.off_branch);
        if let Some(order) = orders::after_control(&update.state, steering) {
            return Ok(SavedAnswer { judged: None, order, state: update.state, notices: Vec::new() });
        }

        let mut files = update.observe(&Surroundings::of(&update).changed_by(&update.state))?;
        files.ensure_something_to_judge()?;
        update.state.turn.get_or_insert_default();
        // `complete` rests on nothing but these very files.
        if files.has_open_box()
            && let Some(known) = known
        {
            update.evidence = known.clone();
        }
        let evaluation = update.evaluate(&mut files, Purpose::Iteration)?;
        let circumstances =
            circumstances(&mut update.state, &evaluation.work, steering, after, &files.secrets);
        let checked = update.write_back(&mut files, evaluation)?;
        let (verdict, mut entry) = conclude(&mut update, checked, &files, &circumstances);

        let order = orders::after_verdict(&mut update.state, &verdict, steering, after, &update.clock);
        if let (Order::EndWith(ending @ RunEnding::ReviewUnsettled { .. }), Some(facts)) =
            (&order, verdict.facts())
        {
            let ending = ending.verdict();
            entry = Some(end_in_review(&mut update.state, &ending, facts, &update.clock));
        }
        update.save(entry.as_ref())?;
        let judged = Judged { verdict, plan_file: files.plan_file, evidence: update.evidence };
        Ok(SavedAnswer { judged: Some(judged), order, state: update.state, notices: update.notices })
    })
}

fn circumstances(
    state: &mut Loop,
    work: &Work,
    steering: &Steering,
    after: Option<&AgentRun>,
    secrets: &Secrets,
) -> Circumstances {
    let after_agent = after.is_some_and(AgentRun::was_a_try);
    let has_ended_well =
        after.is_some_and(|run| run.failure.is_none() && run.remark.is_none() && !run.was_cancelled);
    state.memory.run.is_goal_tried |=
        has_ended_well || work.failed().next().is_some() || work.counts().open > 0;
    // A loop that rests and was not renewed must earn its next iteration.
    let is_resting = state.phase == Phase::Resting && state.memory.stops.last_block.is_some();
    let stop = StopFacts {
        follows_block: after_agent || is_resting,
        in_run: true,
        is_goal_untried: work.has_goal() && !state.memory.run.is_goal_tried,
        closing_words: after.and_then(|run| run.closing_words(secrets)),
        jobs: steering.jobs,
        was_refused: after.is_some_and(|run| run.denied_tool.is_some()),
        ..StopFacts::default()
    };
    Circumstances {
        stop,
        transcript_bytes: None,
        prompt: None,
        after_agent,
        job_try: steering.job_try.clone(),
    }
}

/// The work was found complete, but `status` and `log` must say how the run has ended.
fn end_in_review(state: &mut Loop, ending: &Verdict, facts: &Facts, clock: &Clock) -> JournalEntry {
    let record = record_of(ending, facts, state);
    state.last = Some(LastVerdict::of(&record, clock.now));
    // The next `run` then renews the limit, and has the work reviewed.
    if orders::limit_on_review(facts).is_some() {
        state.enter(Phase::Resting, clock);
    }
    state.entry(JournalEvent::Verdict(record), clock.now)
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

/// Has `write` change the files on the person's behalf, although an agent's turn may be open.
pub fn change_as_person(gate: &Gate, write: impl FnOnce() -> Result<()>) -> Result<()> {
    let (Loop { turn, .. }, _) = gate.store.load()?;
    if turn.is_none() {
        return write();
    }
    end_turn(gate)?;
    write()?;
    gate.update(|mut update| {
        update.observe(&ChangedBy::Person)?;
        update.state.turn.clone_from(&turn);
        update.save(None)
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

fn ensure_there(state: &Loop) -> Result<()> {
    ensure!(state.has_begun() || state.previous.is_some(), "the loop's state is gone");
    Ok(())
}

/// The run's loop, even if the person has just cleared it.
pub fn latest(state: &mut Loop) -> &mut Loop {
    match state.previous {
        Some(ref mut previous) => &mut previous.was,
        None => state,
    }
}

/// From here on, changes are the agent's. It is expected to report the `awaited` figures.
pub fn agent_starts(state: &mut Loop, kind: CallKind, awaited: Uncounted) {
    let state = latest(state);
    state.tally.awaited = awaited;
    open_turn(state);
    // Tasks that run side by side are numbered as they end, which is the order of the checkpoints.
    if kind != CallKind::Task {
        state.number += 1;
    }
    if kind != CallKind::Review {
        state.tally.iterations += 1;
    }
}

fn open_turn(state: &mut Loop) {
    state.turn = Some(Turn { start: TurnStart::Prompt, topic: Topic::Plan, ..Turn::default() });
}

pub fn agent_ended(state: &mut Loop, run: &AgentRun, others_work: bool) {
    let state = latest(state);
    if !others_work {
        state.tally.awaited = Uncounted::default();
    }
    if run.kind == CallKind::Task {
        open_turn(state);
        state.number += 1;
    }
    state.tally.spend(run.tokens, run.cost);
    state.tally.spend_uncounted(run.uncounted, &state.limits());
    if run.failure.is_none() {
        if run.kind == CallKind::Review && !run.was_cancelled && run.remark.is_none() {
            state.memory.run.reviews += 1;
        }
        return;
    }
    // An agent that could not work has used no iteration, and if it did nothing, no number.
    if run.kind != CallKind::Review {
        state.tally.iterations = state.tally.iterations.saturating_sub(1);
    }
    if run.tokens == 0 && !run.uncounted.any() {
        state.number = state.number.saturating_sub(1);
    }
}

/// There is no work, but the loop's time goes on.
pub fn stay_up(state: &mut Loop, clock: &Clock) {
    if state.phase == Phase::Resting {
        state.enter(Phase::Active, clock);
    }
}

/// Returns what the person has yet to be told.
pub fn let_go(state: &mut Loop, outcome: Outcome, clock: &Clock) -> Vec<Notice> {
    let notices = take_untold(state);
    state.tally.stop_the_clock(clock);
    state.owner = None;
    if outcome == Outcome::Complete {
        state.end(End::Complete, clock);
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
        let entry = latest(&mut update.state).entry(JournalEvent::Rollback { to }, update.clock.now);
        update.save(Some(&entry))
    })
}

/// The loop is unfinished again, and goes on with its flags and its numbering.
fn reopen(state: &mut Loop) {
    let finished_run = state
        .previous
        .take_if(|previous| previous.how == End::Complete && previous.was.begun_by == BegunBy::Run);
    if let Some(previous) = finished_run {
        let mut pins = std::mem::take(&mut state.pins);
        pins.judge_base.clone_from(&previous.was.pins.judge_base);
        let ledger = std::mem::take(&mut state.ledger);
        *state = Loop { pins, ledger, phase: Phase::Resting, ..previous.was };
    }
    state.memory.stops.situations.clear();
    state.pins.plan.forget_tries();
    for pin in state.pins.plan.tasks_mut() {
        pin.work_branch = None;
    }
    state.memory.ticks.is_under_way = false;
    state.last = None;
    state.ledger.forget_verdict();
    state.check_results.clear();
    state.memory.checks.history.clear();
    if state.has_begun() {
        state.plan_work = PlanWork::Unfinished;
    }
}
