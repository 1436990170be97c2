//! `start`, `pause`, `resume`, `accept` and `clear`.

use anyhow::{Result, bail};

use super::notices::know_blocked_tasks;
use super::session::Session;
use super::status::Snapshot;
use super::surroundings::Surroundings;
use super::update::Update;
use super::{Gate, reader};
use crate::pins::{ChangedBy, Incident, TickStage};
use crate::state::{
    BegunBy, Caller, Control, End, JournalEntry, JournalEvent, LeftAlone, Loop, Outcome, Phase, PlanWork,
    Subject, Topic, TurnStart,
};
use crate::text::{Clock, Digest};

#[derive(Clone, Debug)]
pub struct ControlCall {
    pub control: Control,
    /// The session that the command runs inside, if any.
    pub caller: Option<Caller>,
    /// Only `start` has one.
    pub goal: Option<String>,
}

/// What came of a control.
pub enum ControlResult {
    /// With how things stand now.
    Started(Box<Snapshot>),
    /// With every command that the loop may run from now on.
    Accepted(Vec<String>),
    Paused,
    Resumed,
    Cleared,
    NothingToClear,
    NothingPaused,
    /// It came from the agent, so it did less than it says.
    KeptFromAgent,
    /// It was the agent's `start`, where no person has seen what would run.
    NotStartedForAgent,
}

impl Gate {
    pub fn control(&self, call: &ControlCall) -> Result<ControlResult> {
        self.update_in_session(call.caller.as_ref(), |update, session| carry_out(update, session, call))
    }
}

fn carry_out(mut update: Update, session: &mut Session, call: &ControlCall) -> Result<ControlResult> {
    let around = Surroundings::of(&update);
    // A control is the agent's if it comes from inside a turn, unless the person has typed it there.
    let is_typed = session.use_permit(call.control);
    let is_agents = is_inside_turn(&update.state, session, call, &around) && !is_typed;
    if let Some(done) = with_nothing_to_do(&update, call.control, &around)? {
        return Ok(done);
    }
    let Update { state, clock, .. } = &mut update;
    if is_agents {
        // The plan would be one that no person has read.
        let began_without_plan = session.open_subject() == Some(Subject::NoPlanYet);
        if call.control == Control::Start && (began_without_plan || !state.is_watching()) {
            return Ok(ControlResult::NotStartedForAgent);
        }
        by_agent(state, call.control, clock);
        let entry = state.entry(JournalEvent::Control { control: call.control, by_agent: true }, clock.now);
        update.save(Some(&entry))?;
        return Ok(ControlResult::KeptFromAgent);
    }
    match call.control {
        Control::Start => start(update, call, &around),
        Control::Accept => accept(&mut update),
        Control::Pause => pause(&mut update),
        Control::Resume => resume(&mut update),
        Control::Clear => clear(&mut update),
    }
}

fn is_inside_turn(state: &Loop, session: &Session, call: &ControlCall, around: &Surroundings) -> bool {
    if around.is_our_child {
        return state.turn.is_some() || !state.has_begun();
    }
    let Some(caller) = &call.caller else { return false };
    // A manual hook hears no more of a turn once its loop is cleared.
    let has_turn = state.topic().is_some_and(|topic| topic != Topic::LeftAlone(LeftAlone::Cleared));
    if state.is_owned_by(caller) && has_turn {
        return around.interruption.is_none();
    }
    session.open_subject().is_some()
}

fn with_nothing_to_do(
    update: &Update,
    control: Control,
    around: &Surroundings,
) -> Result<Option<ControlResult>> {
    let state = &update.state;
    let is_paused = state.phase == Phase::Paused;
    let has_anything = state.is_watching() || state.is_lost() || is_paused;
    match control {
        Control::Start if state.is_started() => {
            let [status, resume, clear] = ["status", "resume", "clear"].map(|name| reader().command(name));
            bail!(
                "a loop has already been started here\nhint: see {status}; {resume} goes on with it, and {clear} ends it"
            )
        }
        Control::Start => Ok(None),
        Control::Clear if !has_anything => Ok(Some(ControlResult::NothingToClear)),
        _ if !has_anything && around.no_plan.is_some() => {
            let root = update.gate.loop_root.path.display();
            bail!("there is no loop in {root}\nhint: {} begins one", reader().command("start"))
        }
        Control::Resume if !state.has_begun() && !is_paused && state.turn.is_none() => {
            Ok(Some(ControlResult::NothingPaused))
        }
        _ => Ok(None),
    }
}

/// The agent may let itself stop, and may have more of its stops judged. It can add no command,
/// move no limit and settle no doubt, and the person hears of it.
fn by_agent(state: &mut Loop, control: Control, clock: &Clock) {
    match control {
        Control::Start => {
            if !state.is_in_plan_turn() {
                state.turn_to_plan(Topic::TakenUp, clock);
            }
            state.begin(BegunBy::Start, clock);
            state.begun_by = BegunBy::Start;
        }
        Control::Pause => state.enter(Phase::Paused, clock),
        Control::Resume if state.phase == Phase::Resting => {}
        Control::Resume => {
            state.enter(Phase::Active, clock);
            state.undo_dismissal();
        }
        Control::Accept => state.pins.note(Incident::AgentRanAccept),
        Control::Clear => {
            state.pins.note(Incident::AgentRanClear);
            if state.phase == Phase::Active {
                state.set_topic(Topic::LeftAlone(LeftAlone::Dismissed));
            }
        }
    }
    if !state.memory.notices.agent_ran.contains(&control) {
        state.memory.notices.agent_ran.push(control);
    }
}

fn start(mut update: Update, call: &ControlCall, around: &Surroundings) -> Result<ControlResult> {
    let Update { gate, state, clock, .. } = &mut update;
    // The person who names a plan means that plan as it is.
    let changed_by = if gate.flags.plan.is_some() { ChangedBy::Person } else { around.changed_by(state) };
    state.begin(BegunBy::Start, clock);
    state.begun_by = BegunBy::Start;
    state.goal.clone_from(&call.goal);
    state.flags = gate.flags.over(&state.flags);
    state.enter(Phase::Active, clock);
    state.count_afresh(clock.now);
    state.owner = None;

    let files = update.observe(&changed_by)?;
    files.ensure_something_to_judge()?;
    let Update { state, clock, .. } = &mut update;
    // A new plan begins a new loop, which has no goal yet.
    state.goal.clone_from(&call.goal);
    know_blocked_tasks(state, &files);
    if around.interruption.is_some() || state.topic() == Some(Topic::LeftAlone(LeftAlone::Cleared)) {
        state.turn = None;
    }
    if let Some(caller) = &call.caller {
        state.hand_to(caller);
        if let Some(owner) = &mut state.owner {
            owner.bound = Some(clock.now);
        }
        state.begin_turn(TurnStart::Prompt, Topic::Plan, clock);
        // What is printed inside a session goes to the model, so the first stop tells the person.
        state.memory.notices.announced = Some(Digest::default());
    }
    state.set_topic(Topic::Plan);
    state.plan_work = PlanWork::Unfinished;
    update.save(Some(&entry(&update, Control::Start)))?;
    Ok(ControlResult::Started(Box::new(Snapshot::of(update, files, around))))
}

fn accept(update: &mut Update) -> Result<ControlResult> {
    let state = &mut update.state;
    let judge_base = state.pins.judge_base.take();
    state.pins = std::mem::take(&mut state.pins).released();
    state.pins.judge_base = judge_base;
    state.memory.stops.doubts_put.clear();
    state.ledger.settle_doubts("accepted");

    let is_in_review = state.last.as_ref().is_some_and(|last| last.outcome == Outcome::Review);
    // Then the doubt was that the judge gave no answer on these.
    for pin in state.pins.plan.tasks_mut() {
        if is_in_review && pin.tick.stage == TickStage::AwaitsJudge {
            pin.tick.close();
        }
    }
    let files = update.observe(&ChangedBy::Person)?;
    let state = &mut update.state;
    state.pins.plan.tolerated = files.plan().lines_not_counted();
    if is_in_review {
        state.last = state.previous.as_ref().and_then(|previous| previous.was.last.clone());
        if !files.has_open_box() && !files.has_blocked_box() && !state.is_started() {
            state.plan_work = PlanWork::Idle;
        }
    }
    update.save(Some(&entry(update, Control::Accept)))?;
    Ok(ControlResult::Accepted(update.state.commands()))
}

fn pause(update: &mut Update) -> Result<ControlResult> {
    update.state.enter(Phase::Paused, &update.clock);
    update.save(Some(&entry(update, Control::Pause)))?;
    Ok(ControlResult::Paused)
}

fn resume(update: &mut Update) -> Result<ControlResult> {
    update.state.resume(&update.clock);
    update.state.free();
    update.save(Some(&entry(update, Control::Resume)))?;
    Ok(ControlResult::Resumed)
}

fn clear(update: &mut Update) -> Result<ControlResult> {
    // The entry belongs to the loop that ends.
    let entry = entry(update, Control::Clear);
    update.state.set_topic(Topic::LeftAlone(LeftAlone::Cleared));
    update.state.end(End::Cleared, &update.clock);
    update.state.check_results.clear();
    update.save(Some(&entry))?;
    Ok(ControlResult::Cleared)
}

/// For a control of the person's.
fn entry(update: &Update, control: Control) -> JournalEntry {
    update.state.entry(JournalEvent::Control { control, by_agent: false }, update.clock.now)
}
