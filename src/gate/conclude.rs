//! From an evaluation to a verdict, and the loop moved on by it. The hook and `run` share all of this.

use super::observe::{Files, WorkDigests};
use super::queue::JobTry;
use super::update::Update;
use super::verdict::{
    Decision, Facts, History, JudgePause, Notice, StopFacts, Verdict, Wait, Work, decide, situation,
};
use super::write_back::WrittenBack;
use super::{notices, queue};
use crate::checks::CheckRecord;
use crate::finding::Finding;
use crate::state::{
    Block, End, JournalEntry, JournalEvent, LastVerdict, Loop, Outcome, Phase, PlanWork, Topic, TurnStart,
    VerdictRecord,
};
use crate::text::{Clock, Digest};

const MOST_SITUATIONS: usize = 500;
const MOST_FINDINGS_KEPT: usize = 50;

/// Who asks for a verdict, and in what circumstances.
pub struct Circumstances {
    pub stop: StopFacts,
    /// The size of the transcript; `None` where the agent always takes a turn.
    pub transcript_bytes: Option<u64>,
    pub prompt: Option<Digest>,
    /// False when `run` asks before an iteration, so that no try has been used.
    pub after_agent: bool,
    pub job_try: Option<JobTry>,
}

/// Returns the verdict, and its entry in the journal unless it is no news.
pub fn conclude(
    update: &mut Update,
    checked: WrittenBack,
    files: &Files,
    circumstances: &Circumstances,
) -> (Verdict, Option<JournalEntry>) {
    let WrittenBack { work, before, write_fault } = checked;
    let Update { state, clock, .. } = update;

    let situation = situation(&work, before.progress_less_outputs);
    // The judge has got further, and the agent has nothing to do but to stop again.
    let is_for_the_judge = work.judge_pause == Some(JudgePause::OutOfTime) && work.counts().open == 0;
    let is_try = (circumstances.after_agent || state.memory.stops.situations.is_empty()) && !is_for_the_judge;
    let earlier = state.memory.stops.situations.iter().filter(|seen| **seen == situation).count();
    let mut facts = Facts {
        limits: state.limits(),
        used: state.used(clock),
        stop: circumstances.stop.clone(),
        history: if is_for_the_judge { History::Changed } else { history(state, &before, circumstances) },
        repeats: earlier as u32 + u32::from(is_try),
        doubts_put: work.doubts.iter().all(|doubt| doubt.is_among(&state.memory.stops.doubts_put)),
        has_only_old_failures: has_only_old_failures(state, &work),
        has_moved_on: false,
        work,
    };
    if let Some(tried) = &circumstances.job_try {
        queue::count_jobs_try(update, files, &mut facts, tried);
    } else if circumstances.after_agent && circumstances.stop.follows_block {
        queue::count_own_try(update, files, &mut facts);
    }

    let decision = decide(&facts);
    if decision == Decision::Complete && !circumstances.stop.in_run {
        update.take_work_after_last_tick(files);
    }
    update.note_in_ledger(files, &facts.work, decision, circumstances);

    let Update { state, clock, notices, .. } = update;
    if is_try && decision.outcome() != Outcome::Waiting {
        let situations = &mut state.memory.stops.situations;
        situations.push(situation);
        situations.drain(..situations.len().saturating_sub(MOST_SITUATIONS));
    }

    notices.extend(write_fault.map(|why| Notice::PlanNotWritten { why }));
    notices.extend(notices::beside(state, files, &facts.work, decision.outcome(), circumstances.stop.in_run));
    let verdict = Verdict::Decided(decision, Box::new(facts));
    let entry = advance(state, &verdict, files, circumstances, clock);
    (verdict, entry)
}

/// Where there are only checks, any turn is judged, though it may have nothing to do with what fails.
fn has_only_old_failures(state: &Loop, work: &Work) -> bool {
    let is_unasked = state.topic() == Some(Topic::TakenUp) && !state.is_started();
    let has_failures = work.failed().next().is_some();
    is_unasked
        && work.counts().total() == 0
        && has_failures
        && work.failed().all(|check| state.memory.checks.is_known_failure(check))
}

fn history(state: &Loop, before: &WorkDigests, circumstances: &Circumstances) -> History {
    let Some(block) = state.memory.stops.last_block else { return History::Missing };
    if block.tree != before.progress || block.tasks != before.tasks {
        return History::Changed;
    }
    History::Unchanged {
        took_turn: circumstances.transcript_bytes != Some(block.transcript_bytes),
        idle_tries: block.idle_tries,
    }
}

/// Moves the loop on by one verdict. Returns its entry in the journal, unless it is no news.
fn advance(
    state: &mut Loop,
    verdict: &Verdict,
    files: &Files,
    circumstances: &Circumstances,
    clock: &Clock,
) -> Option<JournalEntry> {
    let Verdict::Decided(decision, facts) = verdict else { return None };
    let outcome = decision.outcome();
    let record = record_of(verdict, facts, state);
    let is_news = is_news(state, &record, circumstances);
    // `run` counts an iteration when it starts the agent.
    if !circumstances.stop.in_run {
        state.number += 1;
        if outcome.keeps_turn_open() {
            state.tally.iterations += 1;
        }
    }
    if outcome.keeps_turn_open() || state.memory.stops.last_block.is_some() {
        let idle_tries = idle_tries(*decision, facts, circumstances);
        state.memory.stops.last_block = Some(block_of(&record.reason, idle_tries, files, circumstances));
    }
    queue::note_given_task(state, &facts.work);
    if *decision == Decision::Challenge {
        state.memory.stops.note_as_put(&facts.work.doubts);
    } else if *decision == Decision::Continue {
        // The reason has told of these.
        for doubt in facts.work.doubts.iter().filter(|doubt| doubt.awaits_approval()) {
            if !doubt.is_among(&state.memory.stops.doubts_put) {
                state.memory.stops.doubts_put.push(doubt.key.digest());
            }
        }
    }
    if let Some(turn) = &mut state.turn {
        turn.has_stopped = true;
    }
    state.last = Some(LastVerdict::of(&record, clock.now));
    state.plan_work = if outcome == Outcome::Blocked { PlanWork::Blocked } else { PlanWork::Unfinished };
    let entry = state.entry(JournalEvent::Verdict(record), clock.now);

    let rests = outcome.is_early_ending() && state.is_started();
    state.enter(if rests { Phase::Resting } else { Phase::Active }, clock);
    if !outcome.keeps_turn_open() {
        state.memory.checks.remember_failures(&facts.work.checks);
        state.end_turn(clock);
    }
    // `run` ends its loop itself, after the last checkpoint and any review.
    if outcome == Outcome::Complete && !circumstances.stop.in_run {
        state.end(End::Complete, clock);
    }
    if is_news { Some(entry) } else { None }
}

/// What the next stop is compared with.
pub(super) fn block_of(reason: &str, idle_tries: u32, files: &Files, circumstances: &Circumstances) -> Block {
    Block {
        tree: files.digests.progress,
        tasks: files.digests.tasks,
        transcript_bytes: circumstances.transcript_bytes.unwrap_or_default(),
        idle_tries,
        prompt: circumstances.prompt,
        reason: Digest::of(reason.trim()),
    }
}

fn idle_tries(decision: Decision, facts: &Facts, circumstances: &Circumstances) -> u32 {
    let History::Unchanged { idle_tries, .. } = facts.history else { return 0 };
    let used_a_try = circumstances.stop.follows_block
        && circumstances.after_agent
        && decision != Decision::Waiting(Wait::Subagent);
    idle_tries + u32::from(used_a_try)
}

/// `run` also asks when no agent has worked, and the same answer again is not worth a line.
fn is_news(state: &Loop, record: &VerdictRecord, circumstances: &Circumstances) -> bool {
    let agent_has_worked =
        state.turn.as_ref().is_some_and(|turn| turn.start == TurnStart::Prompt && !turn.has_stopped);
    if circumstances.after_agent || agent_has_worked {
        return true;
    }
    let is_repeat =
        state.last.as_ref().is_some_and(|last| last.at >= state.began && last.headline == record.headline);
    !is_repeat && (state.number == 0 || record.outcome.may_stop())
}

/// What the journal keeps of a verdict.
pub fn record_of(verdict: &Verdict, facts: &Facts, state: &Loop) -> VerdictRecord {
    let work = &facts.work;
    VerdictRecord {
        outcome: verdict.outcome(),
        reason: verdict.reason(),
        headline: verdict.headline(),
        summary: verdict.summary(),
        closing_words: facts.stop.closing_words.as_ref().map(ToString::to_string),
        counts: work.counts(),
        checks: CheckRecord::of_all(&work.checks),
        doubts: work.doubts.iter().take(MOST_FINDINGS_KEPT).map(Finding::in_full).collect(),
        notes: work.notes.iter().take(MOST_FINDINGS_KEPT).map(Finding::in_full).collect(),
        tokens: state.tally.tokens,
        cost: state.tally.cost,
        uncounted: state.tally.uncounted,
    }
}
