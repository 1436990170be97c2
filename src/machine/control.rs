//! `start`, `pause`, `resume`, `accept` and `clear`.

use super::{
    BegunBy, ControlCall, End, Happening, LeftAlone, Loop, Next, Observation, Phase, PlanWork, Reply, Stage,
    State, Subject, Surroundings, Topic, TurnStart, author,
};
use crate::text::Digest;
use crate::verdict::pins::Author;
use crate::verdict::{Clock, Control, Done, Incident, Outcome, Refused};

pub(super) fn step(state: &mut State, call: &ControlCall, stage: Stage, around: &Surroundings) -> Next {
    let clock = &around.clock;
    match stage {
        Stage::Arrived => arrived(state, call, around),
        // Only the person's `start` and `accept` look at the files.
        Stage::Observed(files) if call.control == Control::Start => {
            started(&mut state.current, call, files, around)
        }
        Stage::Observed(files) => accepted(&mut state.current, files, clock),
        other => other.unhandled(),
    }
}

fn arrived(state: &mut State, call: &ControlCall, around: &Surroundings) -> Next {
    let clock = &around.clock;
    let author = author::of_control(state, call, around);
    state.use_permit(call.control);
    let began_without_plan = state.open_subject() == Some(Subject::NoPlanYet);
    let current = &mut state.current;
    if let Some(answer) = with_nothing_to_do(current, call.control, around) {
        return answer;
    }
    if author == Author::Agent {
        // The plan would be one that no person has read.
        if call.control == Control::Start && (began_without_plan || !current.is_watching()) {
            return Next::reply(Reply::Done(Done::NotStartedForAgent));
        }
        by_agent(current, call.control, clock);
        return done(current, call.control, author, clock);
    }
    match call.control {
        Control::Start => return start(current, call, around),
        Control::Accept => return accept(current),
        Control::Pause => current.enter(Phase::Paused, clock),
        Control::Resume => {
            current.resume(clock);
            current.free();
        }
        Control::Clear => {
            let answer = done(current, call.control, author, clock);
            current.set_topic(Topic::LeftAlone(LeftAlone::Cleared));
            current.end(End::Cleared, clock);
            current.check_results.clear();
            return answer;
        }
    }
    done(current, call.control, author, clock)
}

fn with_nothing_to_do(current: &Loop, control: Control, around: &Surroundings) -> Option<Next> {
    let is_paused = current.phase == Phase::Paused;
    let has_anything = current.is_watching() || current.is_lost() || is_paused;
    match control {
        Control::Start if current.is_started() => Some(Next::refuse(Refused::AlreadyStarted)),
        Control::Start => None,
        Control::Clear if !has_anything => Some(Next::reply(Reply::Done(Done::NothingToClear))),
        _ if !has_anything && around.no_plan.is_some() => {
            Some(Next::refuse(Refused::NoLoop { root: around.root.clone() }))
        }
        Control::Resume if !current.has_begun() && !is_paused && current.turn.is_none() => {
            Some(Next::reply(Reply::Done(Done::NothingPaused)))
        }
        _ => None,
    }
}

/// The agent may let itself stop, and may have more of its stops judged. It can add no command,
/// move no limit and settle no doubt, and the person hears of it.
fn by_agent(current: &mut Loop, control: Control, clock: &Clock) {
    match control {
        Control::Start => {
            if !current.is_in_plan_turn() {
                current.turn_to_plan(Topic::TakenUp, clock);
            }
            current.begin(BegunBy::Start, clock);
            current.begun_by = BegunBy::Start;
        }
        Control::Pause => current.enter(Phase::Paused, clock),
        Control::Resume if current.phase == Phase::Resting => {}
        Control::Resume => {
            current.enter(Phase::Active, clock);
            current.undo_dismissal();
        }
        Control::Accept => current.pins.note(Incident::AgentRanAccept),
        Control::Clear => {
            current.pins.note(Incident::AgentRanClear);
            if current.phase == Phase::Active {
                current.set_topic(Topic::LeftAlone(LeftAlone::Dismissed));
            }
        }
    }
    if !current.memory.agent_ran.contains(&control) {
        current.memory.agent_ran.push(control);
    }
}

fn accept(current: &mut Loop) -> Next {
    let judge_base = current.pins.judge_base.take();
    current.pins = std::mem::take(&mut current.pins).released();
    current.pins.judge_base = judge_base;
    current.memory.doubts_put.clear();
    Next::Observe(author::approved())
}

fn accepted(current: &mut Loop, files: &Observation, clock: &Clock) -> Next {
    current.pins.plan.tolerated = files.plan.swallowed.iter().map(|(_, text)| text.clone()).collect();
    if current.last.as_ref().is_some_and(|last| last.outcome == Outcome::Review) {
        current.last = current.previous.as_ref().and_then(|previous| previous.was.last.clone());
        if !files.has_open_box() && !files.has_blocked_box() && !current.is_started() {
            current.plan_work = PlanWork::Idle;
        }
    }
    done(current, Control::Accept, Author::Person, clock)
}

fn start(current: &mut Loop, call: &ControlCall, around: &Surroundings) -> Next {
    let clock = &around.clock;
    // The person who names a plan means that plan as it is.
    let changes =
        if call.flags.plan.is_some() { author::approved() } else { author::of_changes(current, around) };
    current.begin(BegunBy::Start, clock);
    current.begun_by = BegunBy::Start;
    current.goal.clone_from(&call.goal);
    current.flags = call.flags.over(&current.flags);
    current.enter(Phase::Active, clock);
    current.count_afresh(clock.now);
    current.owner = None;
    Next::Observe(changes)
}

fn started(current: &mut Loop, call: &ControlCall, files: &Observation, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if let Some(why) = &files.nothing_to_judge {
        return Next::refuse(Refused::NothingToJudge(why.clone()));
    }
    // A new plan begins a new loop, which has no goal yet.
    current.goal.clone_from(&call.goal);
    current.know_blocked_tasks(files);
    if around.interruption.is_some() || current.topic() == Some(Topic::LeftAlone(LeftAlone::Cleared)) {
        current.turn = None;
    }
    if let Some(caller) = &call.caller {
        current.hand_to(caller);
        if let Some(owner) = &mut current.owner {
            owner.bound = Some(clock.now);
        }
        current.begin_turn(TurnStart::Prompt, Topic::Plan, clock);
        // What is printed inside a session goes to the model, so the first stop tells the person.
        current.memory.announced = Some(Digest::default());
    }
    current.set_topic(Topic::Plan);
    current.plan_work = PlanWork::Unfinished;
    done(current, Control::Start, Author::Person, clock)
}

fn done(current: &Loop, control: Control, author: Author, clock: &Clock) -> Next {
    let by_agent = author == Author::Agent;
    let entry = current.entry(Happening::Control { control, by_agent }, clock.now);
    let done = if by_agent { Done::KeptFromAgent } else { Done::AsAsked };
    Next::record(Reply::Done(done), Vec::new(), Some(entry))
}
