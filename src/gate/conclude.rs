//! From an evaluation to a verdict, and the loop moved on by it. The hook and `run` share all of this.

use super::notices;
use super::observe::{Files, WorkDigests};
use super::update::Update;
use super::verdict::{Decision, Facts, History, Notice, StopFacts, Verdict, Wait, Work, decide, situation};
use super::write_back::Checked;
use crate::checks::CheckRecord;
use crate::finding::Finding;
use crate::state::{
    Block, End, Entry, Happening, Last, Loop, Outcome, Phase, PlanWork, Record, Topic, TurnStart,
};
use crate::text::{Clock, Digest};

const MOST_SITUATIONS: usize = 500;
const MOST_FINDINGS_KEPT: usize = 50;

/// Who asks for a verdict, and in what circumstances.
pub struct Asking {
    pub stop: StopFacts,
    /// The size of the transcript; `None` where the agent always takes a turn.
    pub transcript_bytes: Option<u64>,
    pub prompt: Option<Digest>,
    /// False when `run` asks before an iteration, so that no try has been used.
    pub after_agent: bool,
}

/// Returns the verdict, and its entry in the journal unless it is no news.
pub fn conclude(
    update: &mut Update,
    checked: Checked,
    files: &Files,
    asking: &Asking,
) -> (Verdict, Option<Entry>) {
    let Checked { work, before, write_fault } = checked;
    let Update { state: current, clock, notices, .. } = update;

    let situation = situation(&work, before.progress_less_outputs);
    let is_try = asking.after_agent || current.memory.stops.situations.is_empty();
    let earlier = current.memory.stops.situations.iter().filter(|seen| **seen == situation).count();
    let facts = Facts {
        limits: current.limits(),
        used: current.used(clock),
        stop: asking.stop.clone(),
        history: history(current, &before, asking),
        repeats: earlier as u32 + u32::from(is_try),
        doubts_put: work.doubts.iter().all(|doubt| doubt.is_among(&current.memory.stops.doubts_put)),
        has_only_old_failures: has_only_old_failures(current, &work),
        work,
    };
    let decision = decide(&facts);
    if is_try && decision.outcome() != Outcome::Waiting {
        let situations = &mut current.memory.stops.situations;
        situations.push(situation);
        situations.drain(..situations.len().saturating_sub(MOST_SITUATIONS));
    }

    notices.extend(write_fault.map(|why| Notice::PlanNotWritten { why }));
    notices.extend(notices::beside(current, files, &facts.work, decision.outcome(), asking.stop.in_run));
    let verdict = Verdict::Decided(decision, Box::new(facts));
    let entry = advance(current, &verdict, files, asking, clock);
    (verdict, entry)
}

/// Where there are only checks, any turn is judged, though it may have nothing to do with what fails.
fn has_only_old_failures(current: &Loop, work: &Work) -> bool {
    let is_unasked = current.topic() == Some(Topic::TakenUp) && !current.is_started();
    let has_failures = work.failed().next().is_some();
    is_unasked
        && work.counts().total() == 0
        && has_failures
        && work.failed().all(|check| current.memory.checks.is_known_failure(check))
}

fn history(current: &Loop, before: &WorkDigests, asking: &Asking) -> History {
    let Some(block) = current.memory.stops.last_block else { return History::Missing };
    if block.tree != before.progress || block.tasks != before.tasks {
        return History::Changed;
    }
    History::Unchanged {
        took_turn: asking.transcript_bytes != Some(block.transcript_bytes),
        idle_tries: block.idle_tries,
    }
}

/// Moves the loop on by one verdict. Returns its entry in the journal, unless it is no news.
fn advance(
    current: &mut Loop,
    verdict: &Verdict,
    files: &Files,
    asking: &Asking,
    clock: &Clock,
) -> Option<Entry> {
    let Verdict::Decided(decision, facts) = verdict else { return None };
    let outcome = decision.outcome();
    let record = record_of(verdict, facts, current);
    let is_news = is_news(current, &record, asking);
    // `run` counts an iteration when it starts the agent.
    if !asking.stop.in_run {
        current.number += 1;
        if outcome.keeps_turn_open() {
            current.tally.iterations += 1;
        }
    }
    if outcome.keeps_turn_open() || current.memory.stops.last_block.is_some() {
        current.memory.stops.last_block = Some(Block {
            tree: files.digests.progress,
            tasks: files.digests.tasks,
            transcript_bytes: asking.transcript_bytes.unwrap_or_default(),
            idle_tries: idle_tries(*decision, facts, asking),
            prompt: asking.prompt,
            reason: Digest::of(record.reason.trim()),
        });
    }
    if *decision == Decision::Challenge {
        current.memory.stops.doubts_put = facts.work.doubts.iter().map(|doubt| doubt.key.digest()).collect();
    } else if *decision == Decision::Continue {
        // The reason has told of these.
        for doubt in facts.work.doubts.iter().filter(|doubt| doubt.awaits_approval()) {
            if !doubt.is_among(&current.memory.stops.doubts_put) {
                current.memory.stops.doubts_put.push(doubt.key.digest());
            }
        }
    }
    if let Some(turn) = &mut current.turn {
        turn.has_stopped = true;
    }
    current.last = Some(Last::of(&record, clock.now));
    current.plan_work = if outcome == Outcome::Blocked { PlanWork::Blocked } else { PlanWork::Unfinished };
    let entry = current.entry(Happening::Verdict(record), clock.now);

    let rests = outcome.is_early_ending() && current.is_started();
    current.enter(if rests { Phase::Resting } else { Phase::Active }, clock);
    if !outcome.keeps_turn_open() {
        current.memory.checks.remember_failures(&facts.work.checks);
        current.end_turn(clock);
    }
    // `run` ends its loop itself, after the last checkpoint and any review.
    if outcome == Outcome::Complete && !asking.stop.in_run {
        current.end(End::Complete, clock);
    }
    if is_news { Some(entry) } else { None }
}

fn idle_tries(decision: Decision, facts: &Facts, asking: &Asking) -> u32 {
    let History::Unchanged { idle_tries, .. } = facts.history else { return 0 };
    let used_a_try =
        asking.stop.follows_block && asking.after_agent && decision != Decision::Waiting(Wait::Subagent);
    idle_tries + u32::from(used_a_try)
}

/// `run` also asks when no agent has worked, and the same answer again is not worth a line.
fn is_news(current: &Loop, record: &Record, asking: &Asking) -> bool {
    let agent_has_worked =
        current.turn.as_ref().is_some_and(|turn| turn.start == TurnStart::Prompt && !turn.has_stopped);
    if asking.after_agent || agent_has_worked {
        return true;
    }
    let is_repeat = current
        .last
        .as_ref()
        .is_some_and(|last| last.at >= current.began && last.headline == record.headline);
    !is_repeat && (current.number == 0 || record.outcome.may_stop())
}

/// What the journal keeps of a verdict.
pub fn record_of(verdict: &Verdict, facts: &Facts, current: &Loop) -> Record {
    let work = &facts.work;
    Record {
        outcome: verdict.outcome(),
        reason: verdict.reason(),
        headline: verdict.headline(),
        summary: verdict.summary(),
        closing_words: facts.stop.closing_words.as_ref().map(ToString::to_string),
        counts: work.counts(),
        checks: CheckRecord::of_all(&work.checks),
        doubts: work.doubts.iter().take(MOST_FINDINGS_KEPT).map(Finding::in_full).collect(),
        notes: work.notes.iter().take(MOST_FINDINGS_KEPT).map(Finding::in_full).collect(),
        tokens: current.tally.tokens,
        cost: current.tally.cost,
        uncounted: current.tally.uncounted,
    }
}
