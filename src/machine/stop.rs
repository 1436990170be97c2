//! A stop: whose it is, which turn it belongs to, and whether it is judged.

use jiff::SignedDuration;

use super::conclude::{Asking, Conclusion, conclude};
use super::weigh;
use super::{
    Answer, BegunBy, Changes, Checked, Delivery, End, Evidence, Findings, Flag, LeftAlone, Loop, Next,
    Observation, Phase, Reply, Stage, State, Stop, Subject, Surroundings, Topic, Turn, TurnStart, author,
    other_work,
};
use crate::text::Digest;
use crate::verdict::{
    BackgroundKind, Clock, ClosingWords, Decision, History, Holder, Jobs, Left, Notice, Stall, StopFacts,
    Unchecked, Verdict, decide,
};

/// One stop that comes through two registrations comes through both within this time.
const ECHO: SignedDuration = SignedDuration::from_secs(5);

pub(super) fn step(state: &mut State, stop: &Stop, stage: Stage, around: &Surroundings) -> Next {
    let clock = &around.clock;
    let mut next = match stage {
        Stage::Arrived => arrived(state, stop, around),
        Stage::Observed(files) => observed(state, stop, files, around),
        Stage::Unreadable(fault) => match why_left_alone(&state.current, stop) {
            Some(why) => let_go(&mut state.current, stop, Verdict::unchecked(why), clock),
            None => Next::reply(Reply::Verdict(Verdict::Fault(fault))),
        },
        Stage::Assessed(files, evidence) => match state.current.topic() {
            Some(Topic::OtherWork(turn)) => {
                other_work::assessed(&mut state.current, turn, stop, files, evidence, clock)
            }
            _ => weigh::next(&mut state.current, files, evidence, clock),
        },
        Stage::WrittenBack(checked) => written_back(&mut state.current, stop, *checked, clock),
        Stage::NotSaved { answer, why } => return not_saved(stop, *answer, why),
    };
    if let Next::Answer(answer) = &mut next {
        state.note_answer(stop, answer, around);
    }
    next
}

fn arrived(state: &mut State, stop: &Stop, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if let Some(verdict) = state.current.declines(around) {
        return Next::reply(Reply::Verdict(verdict));
    }
    if is_anothers(state, stop, around) {
        // Left unobserved, what this turn has changed would pass for the person's at the next prompt.
        if state.current.holder() == Holder::SessionNowDone {
            return Next::Observe(Changes::WITHIN_TURN);
        }
        let why = Unchecked::AnotherSession(state.current.holder());
        return Next::reply(Reply::Verdict(Verdict::Unchecked {
            why,
            left: state.current.left_when_last_seen(),
        }));
    }
    if note_echo(&mut state.current, stop) {
        return Next::save(Reply::Verdict(Verdict::unchecked(Unchecked::AlreadyAnswered)));
    }
    let has_turn = state.current.turn.is_some() && state.current.is_owned_by(&stop.caller);
    // Another Stop hook has sent the agent back, after we had let its other work go.
    if !has_turn
        && stop.flag == Flag::Set
        && state.last_subject() == Subject::Other
        && !state.current.is_started()
    {
        return Next::reply(Reply::Verdict(Verdict::unchecked(Unchecked::OtherWork {
            will_be_asked_again: false,
        })));
    }
    let asked_for_plan = state.open_subject() == Some(Subject::Plan);
    let current = &mut state.current;
    current.hand_to(&stop.caller);
    if !has_turn && !current.is_in_plan_turn() {
        current.turn = None;
    }
    let is_silent = stop.plan_mode || (current.phase == Phase::Paused && !asked_for_plan);
    if let Some(why) = why_left_alone(current, stop)
        && is_silent
        && current.turn.is_none()
        && current.memory.agent_ran.is_empty()
    {
        return Next::reply(Reply::Verdict(Verdict::unchecked(why)));
    }

    let changes = if has_turn && continues_turn(current, stop) {
        Changes::WITHIN_TURN
    } else if asked_for_plan {
        // Another session had the loop when this turn's prompt came.
        current.begin_turn(TurnStart::Prompt, Topic::Unseen, clock);
        Changes::WITHIN_TURN
    } else if continues_turn(current, stop) {
        // The last block stays on record, since this stop follows it.
        current.turn = Some(Turn {
            began: clock.now,
            start: TurnStart::LaterStop,
            topic: Topic::Unseen,
            ..Turn::default()
        });
        Changes::WITHIN_TURN
    } else {
        current.begin_turn(TurnStart::FirstStop, Topic::Unseen, clock);
        current.drop_hook_flags();
        if !current.is_started() {
            current.memory.announced = None;
        }
        author::before_unprompted_stop(current)
    };
    current.take_hook_flags(&stop.flags);
    Next::Observe(changes)
}

/// Whether another session has the loop, or had it when this session's other work began.
fn is_anothers(state: &State, stop: &Stop, around: &Surroundings) -> bool {
    let current = &state.current;
    let judges_every_stop = current.is_started() && current.phase == Phase::Active;
    let came_second = state.open_subject() == Some(Subject::Other) && !current.is_owned_by(&stop.caller);
    current.is_held_by_another(&stop.caller, around) || (came_second && !judges_every_stop)
}

fn observed(state: &mut State, stop: &Stop, files: &Observation, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if is_anothers(state, stop, around) {
        let current = &state.current;
        let why = Unchecked::AnotherSession(current.holder());
        let left = current.left(&files.work(current, clock));
        return Next::save(Reply::Verdict(Verdict::Unchecked { why, left }));
    }
    let subject = state.last_subject();
    let asked_for_plan = state.open_subject() == Some(Subject::Plan);
    let current = &mut state.current;
    current.note_observation(files, around);
    if let Some(why) = why_left_alone(current, stop) {
        let is_silent = why == Unchecked::PlanMode || (why == Unchecked::Paused && !asked_for_plan);
        let left = if is_silent { None } else { current.left(&files.work(current, clock)) };
        return let_go(current, stop, Verdict::Unchecked { why, left }, clock);
    }
    if let Some(verdict) = reason_to_end(current, files) {
        if !current.is_watching() {
            return Next::reply(Reply::Verdict(verdict));
        }
        current.end(End::Cleared, clock);
        return let_go(current, stop, verdict, clock);
    }
    if subject == Subject::NoPlanYet && !current.is_started() {
        let work = files.work(current, clock);
        let left = current.left(&work).or_else(|| Left::unknown(&work));
        return Next::reply(Reply::Verdict(Verdict::Unchecked { why: Unchecked::BeganWithoutPlan, left }));
    }
    match current.topic() {
        Some(Topic::OtherWork(turn)) => other_work::observed(current, turn, stop, files, clock),
        Some(Topic::Unseen) => {
            current.turn_to_plan(if asked_for_plan { Topic::Plan } else { Topic::TakenUp }, clock);
            judge(current, stop, files, &Evidence::default(), clock)
        }
        _ => judge(current, stop, files, &Evidence::default(), clock),
    }
}

/// Begins to judge a stop of a turn that is about the plan.
pub(super) fn judge(
    current: &mut Loop,
    stop: &Stop,
    files: &Observation,
    evidence: &Evidence,
    clock: &Clock,
) -> Next {
    // A new plan may have put a new loop in this one's place.
    current.begin(BegunBy::Hook, clock);
    if let Some(cursors) = &files.transcript.cursors {
        current.memory.transcripts.clone_from(cursors);
        current.spend(files.transcript.new_tokens, 0.0);
    }
    // Files that a subagent is still writing prove nothing.
    if stop.background.iter().any(|task| task.kind == BackgroundKind::Subagent) {
        return Next::WriteBack(Box::new(Findings::untested(current, files, clock)));
    }
    weigh::next(current, files, evidence, clock)
}

fn written_back(current: &mut Loop, stop: &Stop, checked: Checked, clock: &Clock) -> Next {
    let files = checked.before;
    let asking = Asking {
        stop: StopFacts {
            is_goal_untried: false,
            follows_block: follows_block(current, stop),
            once: stop.once,
            in_run: false,
            jobs: Jobs::Idle,
            background: stop.background.clone(),
            closing_words: ClosingWords::of(&stop.closing_words, &files.secrets),
        },
        transcript_bytes: Some(files.transcript.bytes),
        prompt: stop.prompt,
        after_agent: true,
    };
    remember(current, stop);
    if let Some(Topic::OtherWork(turn)) = current.topic() {
        return other_work::checked(current, turn, stop, checked, asking, clock);
    }
    let misses_tokens = files.transcript.cursors.is_none() && current.limits().tokens.is_some();
    let Conclusion { verdict, mut notices, entry } = conclude(current, checked, &asking, clock);
    if misses_tokens && !asking.stop.follows_block {
        notices.push(Notice::TokensNotCounted);
    }
    Next::record(Reply::Verdict(verdict), notices, entry)
}

/// Notes what the next prompt and the next stop are told by.
fn remember(current: &mut Loop, stop: &Stop) {
    let memory = &mut current.memory;
    let scheduled = stop.background.iter().filter(|task| task.kind == BackgroundKind::Scheduled);
    memory.scheduled_prompts = scheduled.map(|task| Digest::of(task.description.trim())).collect();
    memory.background = stop.background.iter().map(|task| task.id.clone()).collect();
    memory.was_woken = false;
    memory.delivery = Some(Delivery { stop: stop.identity, routes: vec![stop.route], at: stop.arrived });
}

/// With no record of this block, the next stop could not be told from this one.
fn not_saved(stop: &Stop, mut answer: Answer, why: String) -> Next {
    if let Reply::Verdict(Verdict::Decided(decision, facts)) = &mut answer.reply {
        facts.history = History::Unsaved;
        // Without our state, such a host's flag would never end the loop.
        if !matches!(stop.flag, Flag::Set | Flag::Unset) {
            facts.stop.follows_block = true;
        }
        match *decision {
            Decision::Remind(_) if facts.stop.follows_block => *decision = Decision::Stalled(Stall::Unsaved),
            Decision::Remind(_) | Decision::DoubtsRemain => {}
            _ => *decision = decide(facts),
        }
        answer.notices.push(Notice::StateNotSaved { why });
    }
    Next::Answer(Box::new(Answer { saves: false, entry: None, ..answer }))
}

/// Ends the turn without a decision.
pub(super) fn let_go(current: &mut Loop, stop: &Stop, verdict: Verdict, clock: &Clock) -> Next {
    remember(current, stop);
    current.end_turn(clock);
    Next::record(Reply::Verdict(verdict), current.take_notices(), None)
}

/// Why this stop is let go whatever the files say.
fn why_left_alone(current: &Loop, stop: &Stop) -> Option<Unchecked> {
    let topic = current.topic();
    if stop.plan_mode || topic == Some(Topic::LeftAlone(LeftAlone::PlanMode)) {
        return Some(Unchecked::PlanMode);
    }
    if current.phase == Phase::Paused {
        return Some(Unchecked::Paused);
    }
    // Only a prompt, or an edit of the plan that can be seen, takes up a loop that has ended.
    let is_prompted = current.turn.as_ref().is_some_and(|turn| turn.start == TurnStart::Prompt);
    if current.phase == Phase::Resting && !is_prompted {
        return Some(current.why_resting());
    }
    match topic? {
        Topic::LeftAlone(LeftAlone::Command) => Some(Unchecked::Command),
        Topic::LeftAlone(LeftAlone::Cleared) => Some(Unchecked::Cleared),
        Topic::LeftAlone(LeftAlone::Dismissed) => Some(Unchecked::Dismissed),
        _ => None,
    }
}

/// The answer, if there turns out to be nothing to judge, or the person has turned the hook to manual.
fn reason_to_end(current: &Loop, files: &Observation) -> Option<Verdict> {
    if let Some(why) = &files.nothing_to_judge {
        Some(Verdict::NothingToJudge(why.clone()))
    } else if current.awaits_start() {
        Some(Verdict::unchecked(Unchecked::NotStarted))
    } else {
        None
    }
}

/// If not, no prompt was seen, and this stop begins a turn.
fn continues_turn(current: &Loop, stop: &Stop) -> bool {
    let saw_its_start = current.turn.as_ref().is_some_and(|turn| turn.start.was_seen());
    saw_its_start || stop.is_retry || follows_block(current, stop)
}

fn has_been_woken(current: &Loop, stop: &Stop) -> bool {
    let has_ended = |id: &String| stop.background.iter().all(|task| task.id != *id);
    current.memory.was_woken || current.memory.background.iter().any(has_ended)
}

/// Hosts reset `stop_hook_active` when no person was involved, so it alone does not tell.
fn follows_block(current: &Loop, stop: &Stop) -> bool {
    if has_been_woken(current, stop) && current.memory.last_block.is_some() {
        return true;
    }
    let block = if current.turn.is_some() { current.memory.last_block } else { None };
    match stop.flag {
        Flag::Set => true,
        Flag::Unset => false,
        Flag::IfSamePrompt(prompt) => block.is_some_and(|block| block.prompt == Some(prompt)),
        Flag::Unreported => block.is_some(),
    }
}

/// Whether the last stop was this one, by another registration. If so, this one has now had it too.
fn note_echo(current: &mut Loop, stop: &Stop) -> bool {
    let Some(delivery) = &mut current.memory.delivery else { return false };
    let answered = current.last.as_ref().map_or(delivery.at, |last| last.at.max(delivery.at));
    let is_recent = stop.arrived >= delivery.at - ECHO && stop.arrived <= answered + ECHO;
    if delivery.stop != stop.identity || !is_recent || delivery.routes.contains(&stop.route) {
        return false;
    }
    delivery.routes.push(stop.route);
    true
}
