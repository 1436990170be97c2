//! What a loop's history is made of. It keeps the words that were said at the time.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Last, Loop};
use crate::finding::Finding;
use crate::text::{Digest, one_line};
use crate::verdict::{CheckResult, CheckStatus, Control, Counts, Facts, Outcome, Uncounted, Verdict};

const MOST_CHECKS: usize = 50;
const MOST_DOUBTS: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// When its loop began.
    #[serde(rename = "loop")]
    pub began: Timestamp,
    pub at: Timestamp,
    pub iteration: u32,
    #[serde(flatten)]
    pub what: Happening,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Happening {
    Verdict(Record),
    Checkpoint(Checkpoint),
    Control {
        #[serde(rename = "command")]
        control: Control,
        by_agent: bool,
    },
    Rollback {
        to: u32,
    },
    Task(TaskRun),
}

/// One job's try at a task. It ended at the time of its entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskRun {
    pub job: usize,
    pub task: String,
    pub started: Timestamp,
    pub agent_ended: Timestamp,
    #[serde(rename = "landed")]
    pub has_landed: bool,
    pub result: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub commit: String,
    /// Empty if there was nothing to commit.
    pub subject: String,
    pub plan: Option<PlanCopy>,
}

/// The plan as it was at a checkpoint. The store has its bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "(String, Digest)")]
pub struct PlanCopy {
    pub name: String,
    pub digest: Digest,
}

impl From<PlanCopy> for (String, Digest) {
    fn from(copy: PlanCopy) -> Self {
        (copy.name, copy.digest)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub outcome: Outcome,
    /// As the agent was told it.
    pub reason: String,
    /// These two are for the person.
    pub headline: String,
    pub summary: String,
    /// The last thing that the agent said.
    pub closing_words: Option<String>,
    pub counts: Counts,
    pub checks: Vec<CheckRecord>,
    pub doubts: Vec<String>,
    #[serde(default)]
    pub notes: Vec<String>,
    /// Since the count began.
    pub tokens: u64,
    pub cost: f64,
    #[serde(default)]
    pub uncounted: Uncounted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckRecord {
    pub name: String,
    pub status: CheckStatus,
    pub millis: u64,
    /// The lines that show a failure.
    pub output: String,
}

impl Loop {
    pub fn entry(&self, what: Happening, now: Timestamp) -> Entry {
        Entry { began: self.began, at: now, iteration: self.number, what }
    }
}

impl Record {
    pub fn of(verdict: &Verdict, facts: &Facts, current: &Loop) -> Self {
        let work = &facts.work;
        Self {
            outcome: verdict.outcome(),
            reason: verdict.reason(),
            headline: verdict.headline(),
            summary: verdict.summary(),
            closing_words: facts.stop.closing_words.as_ref().map(ToString::to_string),
            counts: work.counts(),
            checks: CheckRecord::of_all(&work.checks),
            doubts: work.doubts.iter().take(MOST_DOUBTS).map(Finding::in_full).collect(),
            notes: work.notes.iter().take(MOST_DOUBTS).map(Finding::in_full).collect(),
            tokens: current.tally.tokens,
            cost: current.tally.cost,
            uncounted: current.tally.uncounted,
        }
    }
}

impl Last {
    pub fn of(record: &Record, at: Timestamp) -> Self {
        let Record { outcome, headline, notes, closing_words, .. } = record.clone();
        // Only an ending in review is shown with the agent's explanation.
        let closing_words = if outcome == Outcome::Review { closing_words } else { None };
        Self { at, outcome, headline, notes, closing_words }
    }
}

impl CheckRecord {
    fn of(result: &CheckResult) -> Self {
        Self {
            name: one_line(&result.name, 200),
            status: result.status,
            millis: result.took.as_millis() as u64,
            output: result.excerpt.within(2000),
        }
    }

    /// The failures first, if there are too many to keep.
    fn of_all(results: &[CheckResult]) -> Vec<Self> {
        let mut results: Vec<_> = results.iter().collect();
        if results.len() > MOST_CHECKS {
            results.sort_by_key(|result| result.status.passed());
        }
        results.into_iter().take(MOST_CHECKS).map(Self::of).collect()
    }

    /// Each check's latest result, without output: a pass stands until its check runs again.
    pub fn latest(earlier: Vec<Self>, results: &[CheckResult]) -> Vec<Self> {
        let mut now = Self::of_all(results);
        for record in &mut now {
            record.output.clear();
        }
        for old in earlier.into_iter().filter(|old| old.status.passed()) {
            match now.iter_mut().find(|record| record.name == old.name) {
                Some(record) if record.status == CheckStatus::Reused => *record = old,
                Some(_) => {}
                None => now.push(old),
            }
        }
        now.truncate(MOST_CHECKS);
        now
    }
}
