//! Whose stop this is, which turn it belongs to, and what that turn is about. No I/O.

use jiff::SignedDuration;

use super::conclude::Circumstances;
use super::event::{BlockFlag, Stop};
use super::ledger::is_as_completed;
use super::observe::Files;
use super::owner;
use super::session::Session;
use super::surroundings::Surroundings;
use super::update::Update;
use super::verdict::{BackgroundKind, ClosingWords, Holder, StopFacts, Unchecked, Verdict};
use super::work_left::work_left_when_last_seen;
use crate::pins::ChangedBy;
use crate::state::{Delivery, LeftAlone, Loop, OtherWork, Phase, Reminder, Subject, Topic, Turn, TurnStart};
use crate::text::{Digest, Secrets};

/// One stop that comes through two registrations comes through both within this time.
const ECHO: SignedDuration = SignedDuration::from_secs(5);

#[derive(Debug)]
pub(super) enum Admission {
    /// It is answered with nothing read or saved.
    Decline(Verdict),
    /// The last stop was this one, by another registration.
    Echo,
    /// Another session had the loop when this turn began, and is done now.
    BesideAnotherTurn,
    Accept,
}

pub(super) fn admit(state: &Loop, session: &Session, stop: &Stop, around: &Surroundings) -> Admission {
    let decline = |why| Admission::Decline(Verdict::unchecked(why));
    if let Some(verdict) = owner::declines(state, around) {
        return Admission::Decline(verdict);
    }
    if is_anothers(state, session, stop, around) {
        let holder = owner::holder(state);
        if holder == Holder::SessionNowDone {
            return Admission::BesideAnotherTurn;
        }
        let why = Unchecked::AnotherSession(holder);
        return Admission::Decline(Verdict::Unchecked { why, left: work_left_when_last_seen(state) });
    }
    if is_echo(state, stop) {
        return Admission::Echo;
    }
    if has_own_turn(state, stop) {
        return Admission::Accept;
    }
    // Another Stop hook has sent the agent back, after we had let its other work go.
    if stop.flag == BlockFlag::Set && session.last_subject() == Subject::Other && !state.is_started() {
        return decline(Unchecked::OtherWork { will_be_asked_again: false });
    }
    // There is a turn to end, or something to tell.
    if state.is_in_plan_turn() || !state.memory.notices.agent_ran.is_empty() {
        Admission::Accept
    } else if stop.plan_mode {
        decline(Unchecked::PlanMode)
    } else if state.phase == Phase::Paused && !session.asked_for_plan() {
        decline(Unchecked::Paused)
    } else {
        Admission::Accept
    }
}

/// Whether another session has the loop, or had it when this session's other work began.
fn is_anothers(state: &Loop, session: &Session, stop: &Stop, around: &Surroundings) -> bool {
    let judges_every_stop = state.is_started() && state.phase == Phase::Active;
    let came_second = session.open_subject() == Some(Subject::Other) && !state.is_owned_by(&stop.caller);
    owner::is_held_by_another(state, &stop.caller, around) || (came_second && !judges_every_stop)
}

fn is_echo(state: &Loop, stop: &Stop) -> bool {
    let Some(delivery) = &state.memory.stops.delivery else { return false };
    let answered = state.last.as_ref().map_or(delivery.at, |last| last.at.max(delivery.at));
    let is_recent = stop.arrived >= delivery.at - ECHO && stop.arrived <= answered + ECHO;
    delivery.stop == stop.identity && is_recent && !delivery.routes.contains(&stop.route)
}

fn has_own_turn(state: &Loop, stop: &Stop) -> bool {
    state.turn.is_some() && state.is_owned_by(&stop.caller)
}

/// Gives the loop to the stop's session, and begins a turn unless the stop goes on with one.
/// Returns whose the changes to the files are.
pub(super) fn enter(update: &mut Update, session: &Session, stop: &Stop) -> ChangedBy {
    let Update { gate, state, clock, is_retry, .. } = update;
    let has_turn = has_own_turn(state, stop);
    state.hand_to(&stop.caller);
    if !has_turn && !state.is_in_plan_turn() {
        state.turn = None;
    }
    let saw_the_start = state.turn.as_ref().is_some_and(|turn| turn.start.was_seen());
    let goes_on = saw_the_start || *is_retry || follows_block(state, stop);

    let mut changed_by = ChangedBy::Agent;
    if has_turn && goes_on {
        // It is one more stop of the same turn.
    } else if session.asked_for_plan() {
        // Another session had the loop when this turn's prompt came.
        state.begin_turn(TurnStart::Prompt, Topic::Unseen, clock);
    } else if goes_on {
        // The last block stays on record, since this stop follows it.
        state.turn = Some(Turn {
            began: clock.now,
            start: TurnStart::LaterStop,
            topic: Topic::Unseen,
            ..Turn::default()
        });
    } else {
        state.begin_turn(TurnStart::FirstStop, Topic::Unseen, clock);
        state.drop_hook_flags();
        if !state.is_started() {
            state.memory.notices.announced = None;
        }
        // `start` has only just recorded the files, so its loop's first stop is guarded even with no prompt seen.
        if !state.is_started() || state.number > 0 {
            changed_by = ChangedBy::Person;
        }
    }
    state.take_hook_flags(&gate.flags);
    changed_by
}

/// What a stop is about, once the files have been read.
#[derive(Debug)]
pub(super) enum StopTopic {
    LeftAlone(Unchecked),
    /// There is nothing to judge by, or the person has turned the hook to manual.
    NothingToWatch(Verdict),
    /// The agent has written the plan in this turn, and the person has yet to read it.
    UnreadPlan,
    OtherWork(OtherWork),
    /// The prompt has named a plan that was complete on these very files.
    AsCompleted(OtherWork),
    /// From this stop on, the turn is about the plan.
    TurnsToPlan(Topic),
    Plan,
}

pub(super) fn topic(state: &Loop, session: &Session, stop: &Stop, files: &Files) -> StopTopic {
    if let Some(why) = why_left_alone(state, stop) {
        return StopTopic::LeftAlone(why);
    }
    if let Some(why) = &files.nothing_to_judge {
        return StopTopic::NothingToWatch(Verdict::NothingToJudge(why.clone()));
    }
    if state.awaits_start() {
        return StopTopic::NothingToWatch(Verdict::unchecked(Unchecked::NotStarted));
    }
    if session.last_subject() == Subject::NoPlanYet && !state.is_started() {
        return StopTopic::UnreadPlan;
    }
    match state.topic() {
        Some(Topic::OtherWork(turn)) => topic_of_other_work(state, turn, files),
        Some(Topic::Unseen) if session.asked_for_plan() => StopTopic::TurnsToPlan(Topic::Plan),
        Some(Topic::Unseen) => StopTopic::TurnsToPlan(Topic::TakenUp),
        _ => StopTopic::Plan,
    }
}

fn topic_of_other_work(state: &Loop, turn: OtherWork, files: &Files) -> StopTopic {
    if turn.asks_for_plan && is_as_completed(state, files) {
        return StopTopic::AsCompleted(turn);
    }
    if turn.asks_for_plan || (state.is_started() && state.phase == Phase::Active) {
        return StopTopic::TurnsToPlan(Topic::Plan);
    }
    let has_worked_on =
        state.memory.stops.last_block.is_some_and(|block| block.tree != files.digests.progress);
    let has_answered_with_work = turn.reminded == Some(Reminder::OpenTasks) && has_worked_on;
    if files.plan_digest != turn.plan || has_answered_with_work {
        StopTopic::TurnsToPlan(Topic::TakenUp)
    } else {
        StopTopic::OtherWork(turn)
    }
}

/// Why this stop is let go whatever the files say.
pub(super) fn why_left_alone(state: &Loop, stop: &Stop) -> Option<Unchecked> {
    let topic = state.topic();
    if stop.plan_mode || topic == Some(Topic::LeftAlone(LeftAlone::PlanMode)) {
        return Some(Unchecked::PlanMode);
    }
    if state.phase == Phase::Paused {
        return Some(Unchecked::Paused);
    }
    // Only a prompt, or an edit of the plan that can be seen, takes up a loop that has ended.
    let is_prompted = state.turn.as_ref().is_some_and(|turn| turn.start == TurnStart::Prompt);
    if state.phase == Phase::Resting && !is_prompted {
        return Some(Unchecked::Resting(state.early_ending()));
    }
    match topic? {
        Topic::LeftAlone(LeftAlone::Command) => Some(Unchecked::Command),
        Topic::LeftAlone(LeftAlone::Cleared) => Some(Unchecked::Cleared),
        Topic::LeftAlone(LeftAlone::Dismissed) => Some(Unchecked::Dismissed),
        _ => None,
    }
}

/// The circumstances of a stop that gets a decision. They are told from the stop before, so this comes before [`remember`].
pub(super) fn circumstances(state: &Loop, stop: &Stop, secrets: &Secrets) -> Circumstances {
    let facts = StopFacts {
        follows_block: follows_block(state, stop),
        once: stop.once,
        background: stop.background.clone(),
        closing_words: ClosingWords::of(&stop.closing_words, secrets),
        ..StopFacts::default()
    };
    let transcript_bytes = state.turn.as_ref().map(|turn| turn.transcript_bytes);
    Circumstances { stop: facts, transcript_bytes, prompt: stop.prompt, after_agent: true, job_try: None }
}

/// Notes what the next prompt and the next stop are told by.
pub(super) fn remember(state: &mut Loop, stop: &Stop) {
    let memory = &mut state.memory;
    let scheduled = stop.background.iter().filter(|task| task.kind == BackgroundKind::Scheduled);
    memory.stops.scheduled_prompts = scheduled.map(|task| Digest::of(task.description.trim())).collect();
    memory.stops.background = stop.background.iter().map(|task| task.id.clone()).collect();
    memory.stops.was_woken = false;
    memory.stops.delivery =
        Some(Delivery { stop: stop.identity, routes: vec![stop.route], at: stop.arrived });
}

/// Hosts reset `stop_hook_active` when no person was involved, so it alone does not tell.
fn follows_block(state: &Loop, stop: &Stop) -> bool {
    if has_been_woken(state, stop) && state.memory.stops.last_block.is_some() {
        return true;
    }
    let block = if state.turn.is_some() { state.memory.stops.last_block } else { None };
    match stop.flag {
        BlockFlag::Set => true,
        BlockFlag::Unset => false,
        BlockFlag::IfSamePrompt(prompt) => block.is_some_and(|block| block.prompt == Some(prompt)),
        BlockFlag::Unreported => block.is_some(),
    }
}

fn has_been_woken(state: &Loop, stop: &Stop) -> bool {
    let has_ended = |id: &String| stop.background.iter().all(|task| task.id != *id);
    state.memory.stops.was_woken || state.memory.stops.background.iter().any(has_ended)
}
