//! A stop: whose it is, which turn it belongs to, and whether it is judged.

use jiff::SignedDuration;

use super::conclude::{Asking, Conclusion, conclude, history};
use super::weigh::{self, Depth};
use super::{
    Answer, BegunBy, Checked, Delivery, End, Evidence, Findings, Flag, Happening, Last, Loop, Next,
    Observation, Phase, Record, Reply, Stage, State, Stop, Surroundings, Topic, Turn, author,
};
use crate::verdict::pins::Author;
use crate::verdict::{
    BackgroundKind, Clock, Decision, Facts, History, Notice, Stall, StopFacts, Unchecked, Verdict, decide,
};

/// One stop that comes through two registrations comes through both within this time.
const ECHO: SignedDuration = SignedDuration::from_secs(5);

pub(super) fn step(state: &mut State, stop: &Stop, stage: Stage, around: &Surroundings) -> Next {
    let clock = &around.clock;
    match stage {
        Stage::Arrived => arrived(&mut state.current, stop, around),
        Stage::Observed(files) => observed(state, stop, files, clock),
        Stage::Unreadable(why) => match why_not_judged(&state.current, stop) {
            Some(why) => let_go(&mut state.current, Verdict::Unchecked(why), clock),
            None => Next::reply(Reply::Verdict(Verdict::Fault(why))),
        },
        Stage::Assessed(files, evidence) => {
            weigh::next(&mut state.current, files, evidence, Depth::Usual, clock)
        }
        Stage::WrittenBack(checked) => judged(&mut state.current, stop, *checked, clock),
        Stage::NotSaved { answer, why } => not_saved(stop, *answer, why),
    }
}

fn arrived(current: &mut Loop, stop: &Stop, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if let Some(verdict) = current.declines(&stop.caller, around) {
        return Next::reply(Reply::Verdict(verdict));
    }
    if note_echo(current, stop) {
        return Next::save(Reply::Verdict(Verdict::Unchecked(Unchecked::AlreadyAnswered)));
    }
    if !current.has_begun() {
        if is_of_cleared_turn(current, stop) {
            return let_go(current, Verdict::Unchecked(Unchecked::Cleared), clock);
        }
        current.turn = None;
    }
    let is_new_owner = !current.is_owned_by(&stop.caller);
    current.hand_to(&stop.caller);

    if let Some(why) = why_not_judged(current, stop) {
        // What the turn changed goes on record, so that it does not pass for the person's edit.
        if current.turn.is_some() {
            return Next::Observe(Author::Agent);
        }
        if current.memory.agent_ran.is_empty() {
            return Next::reply(Reply::Verdict(Verdict::Unchecked(why)));
        }
        return let_go(current, Verdict::Unchecked(why), clock);
    }

    let author = if continues_turn(current, stop) {
        if is_new_owner && !current.is_started() {
            current.count_afresh(clock.now);
        }
        current.turn.get_or_insert_default();
        author::of_changes(current)
    } else {
        current.begin_turn(Turn::default(), clock);
        current.drop_hook_flags();
        if !current.is_started() {
            current.memory.announced = None;
        }
        author::before_unprompted_stop(current)
    };
    current.take_hook_flags(&stop.flags);
    Next::Observe(author)
}

fn observed(state: &mut State, stop: &Stop, files: &Observation, clock: &Clock) -> Next {
    let current = &mut state.current;
    if let Some(why) = why_not_judged(current, stop) {
        return let_go(current, Verdict::Unchecked(why), clock);
    }
    if let Some(verdict) = reason_to_end(current, files) {
        if !current.has_begun() {
            return Next::reply(Reply::Verdict(verdict));
        }
        current.end(End::Cleared, clock);
        return let_go(current, verdict, clock);
    }
    if state.began_without_plan && !current.is_started() {
        return Next::reply(Reply::Verdict(Verdict::Unchecked(Unchecked::BeganWithoutPlan)));
    }
    current.begin(BegunBy::Hook, clock);
    if let Some(cursors) = &files.transcript.cursors {
        current.memory.transcripts.clone_from(cursors);
        current.spend(files.transcript.new_tokens, 0.0);
    }
    if let Some(answer) = other_work(current, stop, files, clock) {
        return answer;
    }
    // Files that a subagent is still writing prove nothing.
    if stop.background.iter().any(|task| task.kind == BackgroundKind::Subagent) {
        return Next::WriteBack(Box::new(Findings::untested(current, files, clock)));
    }
    weigh::next(current, files, &Evidence::default(), Depth::Usual, clock)
}

/// The answer, if the turn turns out to be about something else than the plan.
fn other_work(current: &mut Loop, stop: &Stop, files: &Observation, clock: &Clock) -> Option<Next> {
    let asking = asking(current, stop, files);
    let is_idle = matches!(history(current, files, &asking), History::Unchanged { .. });
    let turn = current.turn.as_mut()?;
    if let Topic::OtherWork(start) = turn.topic
        && (start.plan != files.plan_digest || (start.asked && !is_idle))
    {
        turn.topic = Topic::Plan;
    }
    let session = &stop.caller.session;
    let Topic::OtherWork(start) = turn.topic else {
        current.memory.unrelated_sessions.retain(|other| other != session);
        return None;
    };
    let work = files.work(current, clock);
    let is_untouched = start.tree == files.tree && work.counts().open == 0;
    if is_untouched || current.memory.unrelated_sessions.contains(session) {
        return Some(let_go(current, Verdict::Unchecked(Unchecked::OtherWork), clock));
    }
    if !start.asked || !stop.background.is_empty() {
        return None;
    }
    current.memory.unrelated_sessions.insert(0, session.clone());
    current.memory.unrelated_sessions.truncate(32);
    current.number += 1;
    let facts = Facts::at_first_sight(work.clone(), current.limits());
    let verdict = Verdict::Decided(Decision::Stalled(Stall::OtherWork), Box::new(facts));
    let record = Record::of(&verdict, &work, current);
    let headline = record.headline.clone();
    current.last = Some(Last { at: clock.now, outcome: record.outcome, headline, checks: Vec::new() });
    current.end_turn(clock);
    let entry = current.entry(Happening::Verdict(record), clock.now);
    Some(Next::record(Reply::Verdict(verdict), current.take_notices(), Some(entry)))
}

fn judged(current: &mut Loop, stop: &Stop, checked: Checked, clock: &Clock) -> Next {
    let asking = asking(current, stop, checked.before);
    let misses_tokens = checked.before.transcript.cursors.is_none() && current.limits().tokens.is_some();
    current.memory.background = stop.background.iter().map(|task| task.id.clone()).collect();
    current.memory.was_woken = false;
    current.memory.delivery =
        Some(Delivery { stop: stop.identity, routes: vec![stop.route], at: stop.arrived });
    let Conclusion { verdict, mut notices, entry } = conclude(current, checked, &asking, clock);
    if misses_tokens && !asking.stop.follows_block {
        notices.push(Notice::TokensNotCounted);
    }
    Next::record(Reply::Verdict(verdict), notices, entry)
}

fn asking(current: &Loop, stop: &Stop, files: &Observation) -> Asking {
    let is_unasked = current
        .turn
        .as_ref()
        .is_some_and(|turn| matches!(turn.topic, Topic::OtherWork(start) if !start.asked));
    Asking {
        stop: StopFacts {
            follows_block: follows_block(current, stop),
            once: stop.once,
            in_run: false,
            maybe_other_work: is_unasked && files.has_open_box(),
            background: stop.background.clone(),
        },
        transcript_bytes: Some(files.transcript.bytes),
        prompt: stop.prompt,
        after_agent: true,
    }
}

/// With no record of this block, the next stop could not be told from this one.
fn not_saved(stop: &Stop, mut answer: Answer, why: String) -> Next {
    if let Reply::Verdict(Verdict::Decided(decision, facts)) = &mut answer.reply
        && *decision != Decision::Stalled(Stall::OtherWork)
    {
        facts.history = History::Unsaved;
        // Without our state, such a host's flag would never end the loop.
        if !matches!(stop.flag, Flag::Set | Flag::Unset) {
            facts.stop.follows_block = true;
        }
        *decision = decide(facts);
        answer.notices.push(Notice::StateNotSaved { why });
    }
    Next::Answer(Box::new(Answer { saves: false, entry: None, ..answer }))
}

/// Ends the turn without a decision.
fn let_go(current: &mut Loop, verdict: Verdict, clock: &Clock) -> Next {
    current.end_turn(clock);
    Next::record(Reply::Verdict(verdict), current.take_notices(), None)
}

fn why_not_judged(current: &Loop, stop: &Stop) -> Option<Unchecked> {
    if stop.plan_mode {
        return Some(Unchecked::PlanMode);
    }
    match current.phase {
        Phase::Paused => Some(Unchecked::Paused),
        Phase::Resting => Some(Unchecked::Resting),
        Phase::Active if current.turn.as_ref()?.topic == Topic::Dismissed => Some(Unchecked::Dismissed),
        Phase::Active => None,
    }
}

/// The answer, if there turns out to be nothing to judge, or the person has turned the hook to manual.
fn reason_to_end(current: &Loop, files: &Observation) -> Option<Verdict> {
    if let Some(why) = &files.nothing_to_judge {
        Some(Verdict::NothingToJudge(why.clone()))
    } else if current.awaits_start() {
        Some(Verdict::Unchecked(Unchecked::NotStarted))
    } else {
        None
    }
}

fn is_of_cleared_turn(current: &Loop, stop: &Stop) -> bool {
    let Some(turn) = current.turn.as_ref().filter(|turn| turn.topic == Topic::Cleared) else { return false };
    let is_in_turn = stop.flag == Flag::Set || (turn.was_prompted && !turn.has_stopped);
    stop.is_retry || (is_in_turn && current.is_owned_by(&stop.caller))
}

/// If not, no prompt was seen, and this stop begins a turn.
fn continues_turn(current: &Loop, stop: &Stop) -> bool {
    stop.is_retry
        || follows_block(current, stop)
        || current.turn.as_ref().is_some_and(|turn| turn.was_prompted)
}

/// Hosts reset `stop_hook_active` when no person was involved, so it alone does not tell.
fn follows_block(current: &Loop, stop: &Stop) -> bool {
    let has_ended = |id: &String| stop.background.iter().all(|task| task.id != *id);
    if current.memory.was_woken || current.memory.background.iter().any(has_ended) {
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
    let answered = current.last.as_ref().map_or(delivery.at, |last| last.at);
    let is_recent = stop.arrived >= delivery.at - ECHO && stop.arrived <= answered + ECHO;
    if delivery.stop != stop.identity || !is_recent || delivery.routes.contains(&stop.route) {
        return false;
    }
    delivery.routes.push(stop.route);
    true
}
