//! `log`: a loop's iterations.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::status::{counts_json, uncounted_json};
use super::terminal::{BAD, BOLD, DIM, GOOD, NONE, paint, row, spending, style_of};
use crate::gate::quote_agent;
use crate::state::{Checkpoint, JournalEntry, JournalEvent, VerdictRecord};
use crate::text::{local_time, plain};

pub struct Iteration {
    /// Each loop numbers its own.
    pub loop_began: Timestamp,
    pub number: u32,
    pub at: Timestamp,
    pub record: VerdictRecord,
    pub commits: Vec<Commit>,
}

pub struct Commit {
    pub id: String,
    pub subject: String,
}

/// The last verdict of each iteration, with its commits.
pub fn iterations(entries: &[JournalEntry]) -> Vec<Iteration> {
    entries.chunk_by(|one, next| one.began == next.began).flat_map(iterations_of_loop).collect()
}

fn iterations_of_loop(entries: &[JournalEntry]) -> Vec<Iteration> {
    let mut verdicts = BTreeMap::new();
    let mut commits: BTreeMap<u32, Vec<Commit>> = BTreeMap::new();
    for JournalEntry { iteration, at, what, .. } in entries.iter().cloned() {
        match what {
            JournalEvent::Verdict(mut record) => {
                // `run` may ask again with no agent in between.
                if let Some((_, VerdictRecord { closing_words, .. })) = verdicts.remove(&iteration) {
                    record.closing_words = record.closing_words.or(closing_words);
                }
                verdicts.insert(iteration, (at, record));
            }
            JournalEvent::Checkpoint(Checkpoint { commit, subject, .. }) if !subject.is_empty() => {
                // An iteration that was cut short has no verdict of its own.
                let number = verdicts.keys().last().copied().unwrap_or(iteration);
                commits.entry(number).or_default().push(Commit { id: commit, subject });
            }
            _ => {}
        }
    }
    let mut iterations = Vec::new();
    for (number, (at, record)) in verdicts {
        iterations.push(Iteration {
            loop_began: entries[0].began,
            number,
            at,
            record,
            commits: commits.remove(&number).unwrap_or_default(),
        });
    }
    iterations
}

/// A line for each, and an empty one where another loop begins.
pub fn list(all: &[Iteration], width: usize, zone: &TimeZone) -> String {
    let lines = |of_loop: &[Iteration]| {
        of_loop.iter().map(|one| one.line(width, zone)).collect::<Vec<_>>().join("\n")
    };
    by_loop(all).map(lines).collect::<Vec<_>>().join("\n\n")
}

pub fn by_loop(all: &[Iteration]) -> impl Iterator<Item = &[Iteration]> {
    all.chunk_by(|one, next| one.loop_began == next.loop_began)
}

impl Iteration {
    fn line(&self, width: usize, zone: &TimeZone) -> String {
        let VerdictRecord { outcome, counts, checks, .. } = &self.record;
        let passed = checks.iter().filter(|check| check.status.passed()).count();
        let lead = format!("{:>3}  {}  ", self.number, &local_time(self.at, zone)[5..]);
        let tasks = format!("  {:>2}/{} done  ", counts.done(), counts.total());
        let tested =
            if checks.is_empty() { String::new() } else { format!("{passed}/{} pass  ", checks.len()) };
        let check_style = if passed == checks.len() { GOOD } else { BAD };
        row(
            width,
            &[
                (DIM, &lead),
                (style_of(*outcome), &format!("{outcome:<8}")),
                (NONE, &tasks),
                (check_style, &tested),
                (NONE, &self.record.headline),
            ],
        )
    }

    pub fn detail(&self, zone: &TimeZone) -> String {
        let VerdictRecord { outcome, reason, summary, closing_words, checks, doubts, tokens, cost, .. } =
            &self.record;
        let when =
            format!("at {}{}", local_time(self.at, zone), spending(*tokens, *cost, self.record.uncounted));
        let mut lines = vec![format!(
            "Iteration {}: {} {}",
            self.number,
            paint(style_of(*outcome), &outcome.to_string()),
            paint(DIM, &when)
        )];
        // Of a block, the person wants to know what the agent was told.
        lines.extend([String::new(), plain(if outcome.may_stop() { summary } else { reason })]);
        if let Some(words) = closing_words {
            lines.push(format!("\n{}", quote_agent(&plain(words))));
        }
        for check in checks {
            let style = if check.status.passed() { GOOD } else { BAD };
            lines.push(format!(
                "\n{}: {} {}",
                paint(BOLD, &check.name),
                paint(style, &check.status.to_string()),
                paint(DIM, &format!("({} ms)", check.millis))
            ));
            lines.extend(plain(&check.output).lines().map(|line| format!("  {line}")));
        }
        lines.extend(doubts.iter().map(|doubt| format!("\nDoubt: {}", plain(doubt))));
        lines.extend(self.record.notes.iter().map(|note| format!("\nNote: {}", plain(note))));
        lines.extend(
            self.commits.iter().map(|Commit { id, subject }| plain(&format!("\nCommit {id:.8} {subject}"))),
        );
        lines.join("\n")
    }

    /// These fields are public: add to them, and change none.
    pub fn json(&self) -> Value {
        let VerdictRecord { outcome, reason, counts, checks, doubts, tokens, cost, .. } = &self.record;
        let checks = checks.iter().map(|check| {
            json!({"name": check.name, "passed": check.status.passed(), "result": check.status.to_string(), "millis": check.millis, "output": check.output})
        });
        json!({
            "loop": self.loop_began,
            "iteration": self.number,
            "time": self.at,
            "outcome": outcome.to_string(),
            "reason": reason,
            "closing_words": self.record.closing_words,
            "counts": counts_json(*counts),
            "checks": checks.collect::<Value>(),
            "doubts": doubts,
            "notes": self.record.notes,
            "tokens": tokens,
            "cost": cost,
            "at_least": uncounted_json(self.record.uncounted),
            "commit": self.commits.last().map(|commit| &commit.id),
        })
    }
}
