//! What the outer loop reports. `run --json` prints these as they are.

use jiff::Timestamp;
use serde::Serialize;

use crate::agent::Agent;
use crate::gate::{Existence, Snapshot, clock};
use crate::store::{Branch, Loop};
use crate::verdict::{Counts, Outcome, Verdict};

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Started {
        agent: String,
        rights: String,
        plan: String,
        checks: Vec<String>,
        judge: Option<String>,
        limits: Vec<String>,
        carries_on: bool,
    },
    /// Only from `--dry-run`.
    Prompt {
        text: String,
    },
    Note {
        text: String,
    },
    Iteration {
        #[serde(flatten)]
        progress: Progress,
        review: bool,
        log: Option<String>,
    },
    /// What is going on now; sent again and again.
    Activity {
        #[serde(flatten)]
        progress: Progress,
        action: String,
        /// Of a wait.
        seconds_left: Option<u64>,
    },
    Verdict {
        #[serde(flatten)]
        progress: Progress,
        outcome: Outcome,
        reason: String,
    },
    Checkpoint {
        iteration: u32,
        commit: String,
    },
    Waiting {
        reason: String,
        until: Option<Timestamp>,
    },
    Finished(Summary),
}

impl Event {
    pub(super) fn started(snapshot: &Snapshot, agent: &Agent) -> Self {
        let current = &snapshot.current;
        Self::Started {
            agent: agent.command_line(super::worker(current)),
            rights: agent.rights().into(),
            plan: snapshot.work.plan.clone(),
            checks: current.check_commands().into_iter().map(str::to_owned).collect(),
            judge: current.judge().map(|judge| judge.to_string()),
            limits: current.limit_origins().iter().map(ToString::to_string).collect(),
            carries_on: snapshot.existence == Existence::Live && current.number > 0,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Progress {
    pub iteration: u32,
    /// Of `max_iterations`; it differs from `iteration` once a limit has been renewed.
    pub iterations_used: u32,
    pub max_iterations: u32,
    pub counts: Counts,
    pub seconds: u64,
    pub tokens: u64,
    pub cost: f64,
}

impl Progress {
    pub(super) fn of(current: &Loop, counts: Counts) -> Self {
        let used = current.used(&clock());
        Self {
            iteration: current.number,
            iterations_used: used.iterations,
            max_iterations: current.limits().iterations,
            counts,
            seconds: used.time.as_secs(),
            tokens: used.tokens,
            cost: used.cost,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// An outcome, or `interrupted`.
    pub outcome: String,
    pub reason: String,
    pub exit_code: u8,
    #[serde(flatten)]
    pub progress: Progress,
    pub branch: Option<String>,
    /// What the person can do now.
    pub next: Vec<String>,
}

impl Summary {
    pub(super) fn new(verdict: &Verdict, exit_code: u8, progress: Progress, branch: Option<&Branch>) -> Self {
        let mut next = Vec::new();
        next.extend(match verdict.outcome {
            Outcome::Review => verdict.next.map(str::to_owned),
            Outcome::Blocked | Outcome::Stalled | Outcome::Limit => {
                Some("Look:    ralph-gate log, or ralph-gate report; `ralph-gate run` carries on".into())
            }
            _ => None,
        });
        if let Some(Branch { name, origin, base }) = branch {
            let from = origin.as_deref().or(base.as_deref().map(|base| &base[..base.len().min(12)]));
            next.push(format!(
                "See:     git log -p {}{name}",
                from.map(|from| format!("{from}..")).unwrap_or_default()
            ));
            next.extend(
                origin.iter().map(|origin| format!("Merge:   git switch {origin} && git merge {name}")),
            );
        }
        Self {
            outcome: if exit_code == super::INTERRUPTED {
                "interrupted".into()
            } else {
                verdict.outcome.to_string()
            },
            reason: if verdict.outcome == Outcome::Continue {
                verdict.headline().into()
            } else {
                verdict.reason.clone()
            },
            exit_code,
            progress,
            branch: branch.map(|branch| branch.name.clone()),
            next,
        }
    }

    pub(super) fn text(&self) -> String {
        let branch = self.branch.as_ref().map(|name| format!("\nBranch: {name}")).unwrap_or_default();
        format!("{}: {}{branch}", self.outcome, self.reason)
    }
}
