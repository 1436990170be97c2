//! What the outer loop reports. The views draw these.

use jiff::Timestamp;

use super::assignment::Assignment;
use super::call::worker;
use super::progress::Progress;
use super::repository::Omission;
use super::summary::Summary;
use super::task_end::TaskEnd;
use crate::agents::{Agent, Sandbox};
use crate::gate::{Snapshot, Verdict};
use crate::judge::Judge;
use crate::pins::TaskView;

pub enum Event<'a> {
    Started(Terms),
    /// Only from `--dry-run`.
    Prompt {
        text: String,
    },
    Note {
        text: String,
    },
    Iteration {
        progress: Progress,
        is_review: bool,
        log: Option<String>,
    },
    /// What is going on now; sent again and again. Only a wait has `seconds_left`.
    Activity {
        progress: Progress,
        action: &'a str,
        seconds_left: Option<u64>,
    },
    Verdict {
        progress: Progress,
        verdict: &'a Verdict,
        /// The tasks whose ticks it has granted.
        done: &'a [TaskView],
        /// The second of its iteration, after a task's work was taken off the branch.
        is_repeat: bool,
    },
    Checkpoint {
        iteration: u32,
        commit: &'a str,
    },
    LeftOut(&'a [Omission]),
    Waiting {
        reason: &'a str,
        until: Option<Timestamp>,
    },
    /// With `--jobs`, in place of `Activity`.
    Jobs {
        progress: Progress,
        at_work: &'a [JobAtWork],
    },
    TaskEnded {
        progress: Progress,
        end: &'a TaskEnd,
    },
    /// An event, and the job and the task that it is about.
    Of(&'a Assignment, &'a Event<'a>),
    Finished(&'a Summary),
}

impl Event<'_> {
    pub(super) fn is_of_an_iteration(&self) -> bool {
        matches!(
            self,
            Self::Iteration { .. }
                | Self::Activity { .. }
                | Self::Verdict { .. }
                | Self::Checkpoint { .. }
                | Self::TaskEnded { .. }
        )
    }
}

pub struct JobAtWork {
    pub assignment: Assignment,
    /// How long its agent has been running, if it is.
    pub seconds: Option<u64>,
    pub action: String,
}

/// What will run, and within which limits.
pub struct Terms {
    pub agent: String,
    pub rights: &'static str,
    pub sandbox: Sandbox,
    pub goal: Option<String>,
    pub plan: String,
    pub has_plan_file: bool,
    pub checks: Vec<String>,
    pub judge: Option<Judge>,
    pub limits: Vec<String>,
    pub carries_on: bool,
}

impl Terms {
    pub(super) fn of(snapshot: &Snapshot, agent: &Agent) -> Self {
        let state = &snapshot.state;
        Self {
            agent: agent.command_line(worker(state)),
            rights: agent.rights(),
            sandbox: agent.sandbox().clone(),
            goal: state.goal.clone(),
            plan: snapshot.work.plan.clone(),
            has_plan_file: snapshot.work.has_plan_file,
            checks: state.check_commands(),
            judge: snapshot.judge.clone(),
            limits: state.limit_origins().iter().map(ToString::to_string).collect(),
            carries_on: state.number > 0,
        }
    }
}
