//! From the findings to a verdict, and the loop moved on by it. The hook and `run` share all of this.

use super::{
    Block, CheckOutput, CheckRecord, Checked, End, Entry, Evidence, Happening, Last, Loop, Observation,
    Phase, PlanWork, Record, Topic, TurnStart, remarks,
};
use crate::text::Digest;
use crate::verdict::{
    Clock, Decision, Doubt, Facts, History, Notice, Outcome, StopFacts, Verdict, Wait, Work, decide,
    situation,
};

const MOST_SITUATIONS: usize = 500;

/// Who asks for a verdict, and in what circumstances.
pub(super) struct Asking {
    pub stop: StopFacts,
    /// The size of the transcript; `None` where the agent always takes a turn.
    pub transcript_bytes: Option<u64>,
    pub prompt: Option<Digest>,
    /// False when `run` asks before an iteration, so that no try has been used.
    pub after_agent: bool,
}

pub(super) struct Conclusion {
    pub verdict: Verdict,
    pub notices: Vec<Notice>,
    pub entry: Option<Entry>,
}

pub(super) fn conclude(current: &mut Loop, checked: Checked, asking: &Asking, clock: &Clock) -> Conclusion {
    let before = checked.before;
    let files = checked.after.unwrap_or(before);
    let write_fault = checked.write_fault.clone();
    let history = history(current, before, asking);
    let work = take_in(current, checked);

    let situation = situation(&work, before.progress_less_outputs);
    let is_try = asking.after_agent || current.memory.situations.is_empty();
    let earlier = current.memory.situations.iter().filter(|seen| **seen == situation).count();
    let facts = Facts {
        limits: current.limits(),
        used: current.used(clock),
        stop: asking.stop.clone(),
        history,
        repeats: earlier as u32 + u32::from(is_try),
        doubts_put: work.doubts.iter().all(|doubt| current.memory.doubts_put.contains(&doubt.id())),
        has_only_old_failures: has_only_old_failures(current, &work),
        work,
    };
    let decision = decide(&facts);
    if is_try && decision.outcome() != Outcome::Waiting {
        let situations = &mut current.memory.situations;
        situations.push(situation);
        situations.drain(..situations.len().saturating_sub(MOST_SITUATIONS));
    }

    let mut notices: Vec<_> = write_fault.into_iter().map(|why| Notice::PlanNotWritten { why }).collect();
    notices.extend(remarks::beside(current, files, &facts.work, decision.outcome(), asking));
    let verdict = Verdict::Decided(decision, Box::new(facts));
    let entry = advance(current, &verdict, files, asking, clock);
    Conclusion { verdict, notices, entry }
}

/// Notes what the checks have shown and written, and returns how the work stands.
pub(super) fn take_in(current: &mut Loop, checked: Checked) -> Work {
    let Checked { findings, evidence, before, after, output, .. } = checked;
    let mut work = findings.work;
    let files = after.unwrap_or(before);
    if let Some(after) = after {
        current.pins.clone_from(&after.pins);
    }
    if let Some(output) = output {
        remember_passes(current, evidence, before, files, &output);
        current.memory.check_outputs = output.files;
        add_what_checks_did(&mut work, before, files);
    }
    if let Some(proof) = current.memory.proof.as_mut().filter(|proof| proof.files == before.proof_key) {
        proof.files = files.proof_key;
    }
    current.learn_from_checks(&mut work, evidence, before, files);
    current.forget_mended_failures(&work);
    current.check_results = CheckRecord::latest(std::mem::take(&mut current.check_results), &work.checks);
    current.memory.last_checked = Some(files.tree_and_tasks());
    work
}

/// Where there are only checks, any turn is judged, though it may have nothing to do with what fails.
fn has_only_old_failures(current: &Loop, work: &Work) -> bool {
    let is_unasked = current.topic() == Some(Topic::TakenUp) && !current.is_started();
    let has_failures = work.failed().next().is_some();
    is_unasked
        && work.counts().total() == 0
        && has_failures
        && work.failed().all(|check| current.is_known_failure(check))
}

fn history(current: &Loop, files: &Observation, asking: &Asking) -> History {
    let Some(block) = current.memory.last_block else { return History::Missing };
    if block.tree != files.progress || block.tasks != files.tasks_digest() {
        return History::Changed;
    }
    History::Unchanged {
        took_turn: asking.transcript_bytes != Some(block.transcript_bytes),
        idle_tries: block.idle_tries,
    }
}

/// A pass may be reused while the check's inputs stay as they are now.
fn remember_passes(
    current: &mut Loop,
    evidence: &Evidence,
    before: &Observation,
    after: &Observation,
    output: &CheckOutput,
) {
    let mut earlier = std::mem::take(&mut current.memory.passes);
    for check in current.checks() {
        let inputs = match evidence.checks.get(&check.run) {
            None => earlier.remove(&check.run),
            Some(result) if result.status.passed() => {
                let now = after.check_inputs.get(&check.run);
                // A check's own output is no reason to run it again; an edit to tracked files is.
                let wrote_only_output = check.inputs.is_empty() && !output.changed_tracked_files;
                if wrote_only_output || now == before.check_inputs.get(&check.run) {
                    now.copied()
                } else {
                    None
                }
            }
            Some(_) => None,
        };
        if let Some(inputs) = inputs {
            current.memory.passes.insert(check.run, inputs);
        }
    }
}

/// A check runs the agent's code, which could change what is pinned.
fn add_what_checks_did(work: &mut Work, before: &Observation, after: &Observation) {
    if before.pins.protect_failure().is_none() {
        work.checks.extend(after.pins.protect_failure());
    }
    // What a check writes anew is its output.
    work.doubts.retain(|doubt| !matches!(doubt, Doubt::OffBranch { .. }) || after.doubts.contains(doubt));
    let known: Vec<_> = before.doubts.iter().map(Doubt::id).collect();
    work.doubts.extend(after.doubts.iter().filter(|doubt| !known.contains(&doubt.id())).cloned());
}

/// Moves the loop on by one verdict. Returns its entry in the journal, unless it is no news.
fn advance(
    current: &mut Loop,
    verdict: &Verdict,
    files: &Observation,
    asking: &Asking,
    clock: &Clock,
) -> Option<Entry> {
    let Verdict::Decided(decision, facts) = verdict else { return None };
    let outcome = decision.outcome();
    let record = Record::of(verdict, facts, current);
    let is_news = is_news(current, &record, asking);
    // `run` counts an iteration when it starts the agent.
    if !asking.stop.in_run {
        current.number += 1;
        if outcome.keeps_turn_open() {
            current.tally.iterations += 1;
        }
    }
    if outcome.keeps_turn_open() || current.memory.last_block.is_some() {
        current.memory.last_block = Some(Block {
            tree: files.progress,
            tasks: files.tasks_digest(),
            transcript_bytes: asking.transcript_bytes.unwrap_or_default(),
            idle_tries: idle_tries(*decision, facts, asking),
            prompt: asking.prompt,
            reason: Digest::of(record.reason.trim()),
        });
    }
    if *decision == Decision::Challenge {
        current.memory.doubts_put = facts.work.doubts.iter().map(Doubt::id).collect();
    } else if *decision == Decision::Continue {
        // The reason has told of these.
        for doubt in facts.work.doubts.iter().filter(|doubt| doubt.awaits_approval()) {
            if !current.memory.doubts_put.contains(&doubt.id()) {
                current.memory.doubts_put.push(doubt.id());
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
        current.remember_failures(&facts.work);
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
