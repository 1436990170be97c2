//! What a loop's history is made of. It keeps the words that were said at the time.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::control::Control;
use super::outcome::Outcome;
use super::tally::Uncounted;
use crate::checks::CheckRecord;
use crate::pins::Counts;
use crate::text::Digest;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JournalEntry {
    /// When its loop began.
    #[serde(rename = "loop")]
    pub began: Timestamp,
    pub at: Timestamp,
    pub iteration: u32,
    #[serde(flatten)]
    pub what: JournalEvent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum JournalEvent {
    Verdict(VerdictRecord),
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
pub struct VerdictRecord {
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

/// The latest verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastVerdict {
    pub at: Timestamp,
    pub outcome: Outcome,
    pub headline: String,
    #[serde(default)]
    pub notes: Vec<String>,
    pub closing_words: Option<String>,
}

impl LastVerdict {
    pub fn of(record: &VerdictRecord, at: Timestamp) -> Self {
        let VerdictRecord { outcome, headline, notes, closing_words, .. } = record.clone();
        // Only an ending in review is shown with the agent's explanation.
        let closing_words = if outcome == Outcome::Review { closing_words } else { None };
        Self { at, outcome, headline, notes, closing_words }
    }
}
