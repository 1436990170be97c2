//! From a look at the project to a saved verdict. The hook and `run` share all of it.

use std::time::Instant;

use anyhow::Result;

use super::look::{Look, clock};
use super::{Answer, Gate, is_cancelled};
use crate::store::journal::{CheckRecord, Event, Record};
use crate::store::{Block, Kind, Last, Loop, Phase, Revision};
use crate::text::{Digest, count, one_line};
use crate::verdict::{
    CheckStatus, Decision, Facts, History, Outcome, Stop, Verdict, Wait, Work, decide, situation,
};

const MOST_REMEMBERED: usize = 500;

/// Who asks, and in what circumstances.
pub struct Question {
    pub stop: Stop,
    /// The size of the transcript; `None` where the agent always takes a turn.
    pub transcript_bytes: Option<u64>,
    pub prompt: Option<Digest>,
    /// False when `run` asks before an iteration, so that no try has been used.
    pub after_agent: bool,
    /// The host's flag cannot bound a loop without our state.
    pub needs_state: bool,
    pub started: Instant,
}

impl Gate {
    pub(super) fn evaluate(
        &self,
        current: &mut Loop,
        revision: &mut Revision,
        look: Look,
        question: Question,
    ) -> Result<Answer> {
        let history = history(current, &look, &question);
        let tree_before = look.quiet_digest(current);
        let mut notes = Vec::new();
        let (work, look) = match question.stop.running(true) {
            // Files that a subagent is still writing prove nothing.
            Some(_) => (look.work(current), look),
            None => self.gather(current, *revision, look, &question, &mut notes)?,
        };

        let clock = clock();
        let situation = situation(&work, tree_before);
        let is_try = question.after_agent || current.memory.situations.is_empty();
        let repeats = current.memory.situations.iter().filter(|seen| **seen == situation).count() as u32
            + u32::from(is_try);
        let doubts_put = work
            .doubts
            .iter()
            .all(|doubt| current.memory.doubts_put.contains(&Digest::of(doubt.to_string())));
        let (limits, used) = (current.limits(), current.used(&clock));
        let mut facts =
            Facts { work, limits, used, stop: question.stop.clone(), history, repeats, doubts_put };
        let decision = decide(&facts);
        let mut verdict = Verdict::new(decision, &facts);

        notes.extend(remarks(current, &look, &facts.work, verdict.outcome));
        let has_worked =
            question.after_agent || current.turn.as_ref().is_some_and(|turn| turn.prompted && !turn.stopped);
        let is_news = has_worked || current.number == 0 || verdict.outcome.may_stop();
        let is_repeat = !has_worked
            && current
                .last
                .as_ref()
                .is_some_and(|last| last.at >= current.began && last.headline == verdict.headline());
        if is_try && !matches!(decision, Decision::Waiting(_)) {
            remember(&mut current.memory.situations, situation);
        }
        advance(current, decision, &verdict, &facts, &look, &question);
        let event = (is_news && !is_repeat).then(|| record(current, &verdict, &facts.work));
        match self.commit(current, revision, event) {
            Err(error) if is_cancelled(&error) || question.stop.fresh_context => return Err(error),
            Err(error) => {
                notes.push(format!("cannot save the loop's state: {error:#}"));
                facts.history = History::Unsaved;
                facts.stop.flagged |= question.needs_state;
                verdict = Verdict::new(decide(&facts), &facts);
            }
            Ok(()) => {}
        }
        Ok(Answer { verdict, notes, work: facts.work, progressed: history == History::Changed })
    }
}

pub(super) fn history(current: &Loop, look: &Look, question: &Question) -> History {
    match current.memory.last_block {
        None => History::Missing,
        Some(block) if (block.tree, block.tasks) != (look.digest, look.tasks_digest()) => History::Changed,
        Some(block) => History::Unchanged {
            took_turn: question.transcript_bytes.is_none_or(|bytes| bytes != block.transcript_bytes),
            idle_tries: block.idle_tries,
        },
    }
}

fn remember(list: &mut Vec<Digest>, digest: Digest) {
    list.push(digest);
    list.drain(..list.len().saturating_sub(MOST_REMEMBERED));
}

/// Moves the loop on by one decision.
fn advance(
    current: &mut Loop,
    decision: Decision,
    verdict: &Verdict,
    facts: &Facts,
    look: &Look,
    question: &Question,
) {
    let (outcome, clock) = (verdict.outcome, clock());
    let goes_on = matches!(outcome, Outcome::Continue | Outcome::Waiting);
    // `run` counts an iteration when it starts the agent.
    if !question.stop.fresh_context {
        current.number += 1;
        current.tally.iterations += u32::from(goes_on);
    }
    let used_a_try =
        question.stop.flagged && question.after_agent && decision != Decision::Waiting(Wait::Subagent);
    current.memory.last_block = Some(Block {
        tree: look.digest,
        tasks: look.tasks_digest(),
        transcript_bytes: question.transcript_bytes.unwrap_or_default(),
        idle_tries: match facts.history {
            History::Unchanged { idle_tries, .. } => idle_tries + u32::from(used_a_try),
            _ => 0,
        },
        prompt: question.prompt,
        reason: Digest::of(verdict.reason.trim()),
    })
    .filter(|_| goes_on || current.memory.last_block.is_some());
    if decision == Decision::Challenge {
        current.memory.doubts_put =
            facts.work.doubts.iter().map(|doubt| Digest::of(doubt.to_string())).collect();
    }
    if let Some(turn) = current.turn.as_mut() {
        turn.stopped = true;
        if let Some(unrelated) = &mut turn.unrelated {
            unrelated.plan = look.plan_digest();
            unrelated.asked |= decision == Decision::Continue && question.stop.maybe_other_work;
        }
    }
    current.turn.take_if(|_| !goes_on);
    let phase = match outcome {
        // `run` ends its loop itself, after the last checkpoint and any review.
        Outcome::Complete if !question.stop.fresh_context => Phase::Complete,
        Outcome::Stalled | Outcome::Blocked | Outcome::Limit if current.kind != Kind::Auto => Phase::Resting,
        _ => Phase::Active,
    };
    current.enter(phase, &clock);
    current.tally.ticked.take_if(|_| current.kind == Kind::Auto && !goes_on);
    let earlier = current.last.take().map(|last| last.checks).unwrap_or_default();
    let checks = CheckRecord::latest(earlier, &facts.work.checks);
    current.last = Some(Last { at: clock.now, outcome, headline: verdict.headline().into(), checks });
}

fn record(current: &Loop, verdict: &Verdict, work: &Work) -> Event {
    Event::Verdict(Record {
        outcome: verdict.outcome,
        reason: verdict.reason.clone(),
        counts: work.counts(),
        checks: CheckRecord::of(&work.checks),
        doubts: work.doubts.iter().take(50).cloned().collect(),
        tokens: current.tally.tokens,
        cost: current.tally.cost,
    })
}

/// What the person should hear beside the verdict.
fn remarks(current: &mut Loop, look: &Look, work: &Work, outcome: Outcome) -> Vec<String> {
    let mut notes = std::mem::take(&mut current.memory.notices);
    // Nobody may be watching a block, so the ending says it again.
    if !outcome.may_stop() && current.kind != Kind::Run {
        current.memory.notices.clone_from(&notes);
    }
    let commands = current.commands();
    let digest = Digest::of_all(&commands);
    let is_first = current.memory.announced != Some(digest);
    // `start` and `run` print the commands themselves.
    if is_first && !commands.is_empty() && (current.kind == Kind::Auto || current.memory.announced.is_some())
    {
        let secrets = crate::sys::secrets();
        let shown: Vec<_> = commands
            .iter()
            .take(20)
            .map(|command| format!("`{}`", one_line(&secrets.mask(command), 200)))
            .collect();
        let more =
            if commands.len() > shown.len() { ", and more; `ralph-gate status` lists all" } else { "" };
        notes.push(format!("this loop runs {}{more}", shown.join(", ")));
    }
    current.memory.announced = Some(digest);
    for check in
        work.checks.iter().filter(|check| matches!(check.status, CheckStatus::NotStarted { .. })).take(3)
    {
        let said = one_line(&check.excerpt.within(200), 200);
        notes.push(format!(
            "the check `{}` {}: {said}. Unless writing it is the task, correct the command.",
            one_line(&check.name, 100),
            check.status
        ));
    }
    if is_first || outcome.may_stop() {
        let warnings = look.file.warnings();
        notes.extend(warnings.iter().take(3).cloned());
        notes.extend(
            (warnings.len() > 3)
                .then(|| format!("{}; see `ralph-gate status`", count(warnings.len() - 3, "more warning"))),
        );
        notes.extend(look.tree.fallback.iter().map(|why| format!("files are watched without git ({why})")));
        notes.extend(
            look.tree.gap.iter().map(|why| format!("{why}, so progress and changes to tests may go unseen")),
        );
    }
    notes
}
