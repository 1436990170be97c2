//! What a loop holds the agent to: the tasks, the config and the files as the person left them.
//!
//! Each pin keeps two values: the one that counts, and the one last seen. A change by
//! the person replaces both. A change by the agent moves only the one last seen, and
//! the difference between the two is a doubt.

mod authors;
mod carry;
mod config;
mod details;
mod feedback;
mod follow;
mod off_branch;
mod plan;
pub mod protect;
pub mod scripts;
mod task;
mod task_view;
mod terms;
mod test_pins;
mod tick;
mod tries;
mod watch;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::checks::CheckResult;
use crate::text::Digest;

pub use authors::{Authors, ChangedBy, FileChange};
pub use config::ConfigPin;
pub use off_branch::{OffBranch, Unheld};
pub use plan::{PlanNow, PlanPins, StatedLimit, Succession};
pub use task::{Claim, Refusal, TaskPin, has_condition};
pub use task_view::{Counts, TaskState, TaskView, Until};
pub use terms::LimitOrigin;
pub use test_pins::{SeenFailing, TestPins};
pub use tick::{Cause, CauseKind, EvidenceKind, Tick, TickStage};
pub use tries::{Round, RoundEnd, Tries, TryFailure};
pub use watch::{WatchedChange, Watchlist};

/// Whose work a change is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Person,
    Agent,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pins {
    pub config: ConfigPin,
    pub plan: PlanPins,
    /// What the checks' commands run.
    pub scripts: Watchlist,
    pub protected: Watchlist,
    #[serde(rename = "ignores")]
    pub ignore_rules: Option<IgnoreRules>,
    #[serde(rename = "baseline")]
    pub tests: TestPins,
    pub incidents: Vec<Incident>,
    pub off_branch: Vec<OffBranch>,
    /// The commit that the loop began at, from which the judge is shown the changes for a goal.
    #[serde(rename = "commit")]
    pub judge_base: Option<String>,
    /// The judge's refusal of the goal.
    pub goal_refusal: Option<Refusal>,
    /// False until the project has been observed. Till then no change can be the agent's.
    #[serde(rename = "taken")]
    pub are_taken: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "(Digest, Timestamp)")]
pub struct IgnoreRules {
    pub digest: Digest,
    pub pinned_at: Timestamp,
}

impl From<IgnoreRules> for (Digest, Timestamp) {
    fn from(rules: IgnoreRules) -> Self {
        (rules.digest, rules.pinned_at)
    }
}

impl Pins {
    /// Pins that hold the agent to nothing. The next observation records the files as they are then.
    pub fn released(self) -> Self {
        let tests =
            TestPins { held: BTreeMap::new(), seen_failing: Vec::new(), includes_work: false, ..self.tests };
        Self { plan: self.plan.released(), tests, ..Self::default() }
    }

    pub fn note(&mut self, incident: Incident) {
        if !self.incidents.contains(&incident) {
            self.incidents.push(incident);
        }
    }

    /// The patterns of `protect` that match no file.
    pub fn idle_protect_patterns(&self) -> Vec<&str> {
        let protect = &self.config.pinned.protect;
        let patterns = protect.patterns().iter().zip(protect.matchers());
        let idle =
            patterns.filter(|(_, (_, matcher))| !self.protected.names().any(|path| matcher.is_match(path)));
        idle.map(|(pattern, _)| pattern.as_str()).collect()
    }

    /// A failed check, if a protected file differs from its pin.
    pub fn protect_failure(&self) -> Option<CheckResult> {
        let mut lines = String::new();
        for (path, change) in self.protected.changes() {
            lines += &match change {
                WatchedChange::Added => format!("{path} was added among protected files: remove it\n"),
                WatchedChange::Edited => format!("{path} is protected and was changed: put it back\n"),
                WatchedChange::Deleted => format!("{path} is protected and was deleted: put it back\n"),
            };
        }
        if lines.is_empty() {
            return None;
        }
        Some(CheckResult::fault("protect", &lines))
    }
}

/// A doubt that no file shows, so the loop has to remember it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Incident {
    StateLost,
    AgentRanAccept,
    AgentRanClear,
}
