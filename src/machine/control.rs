//! `start`, `pause`, `resume`, `accept` and `clear`.

use super::{
    BegunBy, ControlCall, End, Happening, Loop, Next, Observation, Phase, Reply, Stage, Surroundings, Topic,
    Turn, author,
};
use crate::verdict::pins::Author;
use crate::verdict::{Clock, Control, Done, Incident, Refused};

pub(super) fn step(current: &mut Loop, call: &ControlCall, stage: Stage, around: &Surroundings) -> Next {
    match (call.control, stage) {
        (Control::Start, Stage::Arrived) => start(current, call, around),
        (Control::Start, Stage::Observed(files)) => started(current, call, files, around),
        (_, Stage::Arrived) => arrived(current, call, around),
        (Control::Accept, Stage::Observed(files)) => {
            current.pins.plan.tolerated = files.plan.swallowed.iter().map(|(_, text)| text.clone()).collect();
            done(current, call, Author::Person, &around.clock)
        }
        (_, other) => other.unhandled(),
    }
}

fn arrived(current: &mut Loop, call: &ControlCall, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if !current.has_begun() && !current.is_lost() {
        if call.control == Control::Clear {
            return Next::reply(Reply::Done(Done::NothingToClear));
        }
        if around.no_plan.is_some() {
            return Next::refuse(Refused::NoLoop { root: around.root.clone() });
        }
        if call.control == Control::Resume {
            return Next::reply(Reply::Done(Done::NothingPaused));
        }
        current.turn = None;
    }
    let author = author::of_control(current, call, around);
    current.begin(BegunBy::Hook, clock);
    if author == Author::Agent {
        by_agent(current, call.control, clock);
        return done(current, call, author, clock);
    }
    match call.control {
        Control::Pause => current.enter(Phase::Paused, clock),
        Control::Resume => {
            current.enter(Phase::Active, clock);
            current.renew(clock);
            current.undo_dismissal();
        }
        Control::Clear => {
            let answer = done(current, call, author, clock);
            current.set_topic(Topic::Cleared);
            current.end(End::Cleared, clock);
            return answer;
        }
        Control::Accept => {
            let judge_base = current.pins.judge_base.take();
            current.pins = std::mem::take(&mut current.pins).released();
            current.pins.judge_base = judge_base;
            current.memory.doubts_put.clear();
            return Next::Observe(Author::Person);
        }
        Control::Start => {}
    }
    done(current, call, author, clock)
}

/// The agent may let itself stop, but the pins and counts stay, and the person hears of it.
fn by_agent(current: &mut Loop, control: Control, clock: &Clock) {
    match control {
        Control::Start => {}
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
                current.set_topic(Topic::Dismissed);
            }
        }
    }
    if !current.memory.agent_ran.contains(&control) {
        current.memory.agent_ran.push(control);
    }
}

fn start(current: &mut Loop, call: &ControlCall, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if current.is_started() {
        return Next::refuse(Refused::AlreadyStarted);
    }
    if !current.has_begun() {
        current.turn = None;
    }
    current.begin(BegunBy::Start, clock);
    current.begun_by = BegunBy::Start;
    current.goal.clone_from(&call.goal);
    current.memory.unrelated_sessions.clear();
    if author::of_control(current, call, around) == Author::Agent {
        current.flags = current.flags.over(&call.flags);
        by_agent(current, Control::Start, clock);
        return Next::Observe(author::of_changes(current));
    }
    current.flags = call.flags.over(&current.flags);
    current.enter(Phase::Active, clock);
    current.count_afresh(clock.now);
    current.owner = None;
    // The person who names a plan means that plan as it is.
    Next::Observe(if call.flags.plan.is_some() { Author::Person } else { author::of_changes(current) })
}

fn started(current: &mut Loop, call: &ControlCall, files: &Observation, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if let Some(why) = &files.nothing_to_judge {
        return Next::refuse(Refused::NothingToJudge(why.clone()));
    }
    // A new plan begins a new loop, which has no goal yet.
    current.goal.clone_from(&call.goal);
    let author = author::of_control(current, call, around);
    if author == Author::Person
        && let Some(caller) = &call.caller
    {
        current.hand_to(caller);
        if let Some(owner) = &mut current.owner {
            owner.bound = Some(clock.now);
        }
        current.begin_turn(Turn { was_prompted: true, ..Turn::default() }, clock);
    }
    current.set_topic(Topic::Plan);
    done(current, call, author, clock)
}

fn done(current: &Loop, call: &ControlCall, author: Author, clock: &Clock) -> Next {
    let by_agent = author == Author::Agent;
    let entry = current.entry(Happening::Control { control: call.control, by_agent }, clock.now);
    let done = if by_agent && call.control != Control::Start { Done::KeptFromAgent } else { Done::AsAsked };
    Next::record(Reply::Done(done), Vec::new(), Some(entry))
}

impl Loop {
    pub(super) fn topic(&self) -> Option<Topic> {
        self.turn.as_ref().map(|turn| turn.topic)
    }

    pub(super) fn set_topic(&mut self, topic: Topic) {
        if let Some(turn) = &mut self.turn {
            turn.topic = topic;
        }
    }

    pub(super) fn undo_dismissal(&mut self) {
        if self.topic() == Some(Topic::Dismissed) {
            self.set_topic(Topic::Plan);
        }
    }
}
