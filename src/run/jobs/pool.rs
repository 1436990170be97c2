//! The jobs of one run: their copies, their tasks and their agents.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::copy::{JobCopy, JobOutput};
use super::queue::{Queue, Tip};
use crate::gate::Verdict;
use crate::pins::TaskView;
use crate::plan::{Document, PlanFile, order};
use crate::run::agent_run::AgentRun;
use crate::run::assignment::Assignment;
use crate::run::call::LiveProgress;
use crate::run::repository::Repository;
use crate::run::runner::Runner;
use crate::text::Digest;

pub struct JobPool {
    /// Job 1's is the first.
    pub copies: Vec<JobCopy>,
    pub at_work: Vec<AtWork>,
    pub queue: Queue,
    /// The branch and its plan at the last verdict.
    pub seen: Option<(Arc<Tip>, PlanFile)>,
    /// The files outside git that have landed with tasks, in that order.
    pub shared: Vec<PathBuf>,
    pub must_end: Arc<AtomicBool>,
    pub sender: Sender<FinishedJob>,
    pub receiver: Receiver<FinishedJob>,
}

/// A task that a job has, until its work has landed or has been turned down.
pub struct AtWork {
    pub assignment: Assignment,
    pub id: Digest,
    pub task: TaskView,
    /// How many of its subtasks were done.
    pub done: usize,
    /// The plan that the agent was given, and the task's index in it.
    pub plan: PlanFile,
    pub index: usize,
    pub notes: Vec<u8>,
    pub dollars: Option<f64>,
    pub started: Timestamp,
    pub live: Arc<Mutex<LiveProgress>>,
}

/// What a job's thread ends with.
pub struct FinishedJob {
    pub job: usize,
    pub copy: JobCopy,
    pub left: JobOutput,
    pub run: AgentRun,
    pub at: Timestamp,
    /// Of the files that count as progress.
    pub before: Digest,
    pub after: Digest,
}

impl JobPool {
    /// `None` for a run whose one agent works alone.
    pub fn for_run(runner: &Runner) -> Option<Self> {
        if runner.settings.jobs() == 1
            || runner.is_step
            || runner.checkout.is_none()
            || runner.repository.is_none()
        {
            return None;
        }
        let (sender, receiver) = channel();
        Some(Self {
            copies: Vec::new(),
            at_work: Vec::new(),
            queue: Queue::default(),
            seen: None,
            shared: Vec::new(),
            must_end: Arc::default(),
            sender,
            receiver,
        })
    }

    /// Whatever is no task, such as a failing check after the last one, is for an agent that works alone.
    pub fn has_work(&self, verdict: &Verdict) -> bool {
        let has_plan = verdict.facts().is_some_and(|facts| !facts.work.is_plan_broken);
        has_plan && self.seen.as_ref().is_some_and(|(tip, _)| self.queue.next(tip).is_some())
    }

    /// How many of the run's `jobs` the open tasks could keep busy.
    pub fn useful_jobs(&self, tip: &Tip, jobs: usize) -> usize {
        let most = if order::allows_side_by_side(&tip.plan) { tip.work.counts().open } else { 1 };
        most.min(jobs).max(self.at_work.len() + 1)
    }

    pub fn free_job(&self) -> Result<usize> {
        let is_free = |job: &usize| self.at_work.iter().all(|other| other.assignment.job != *job);
        (1..=self.copies.len()).find(is_free).context("a bug in ralph-gate: no job is free")
    }

    /// Moves the run's branch in each copy to where it is in the run's `repository`.
    pub fn show_branch(&self, repository: &Repository) {
        if let (Some(branch), Ok(tip)) = (&repository.branch, repository.tip()) {
            for copy in &self.copies {
                copy.repository.show_branch(&branch.name, &tip);
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.at_work.is_empty()
    }

    pub fn see(&mut self, tip: Tip, plan: PlanFile) {
        // They differ if a check has edited the plan. The next verdict has them in step again.
        let is_in_step =
            tip.work.tasks.len() == tip.plan.tasks.len() && tip.ids.len() == tip.plan.tasks.len();
        if is_in_step {
            self.seen = Some((Arc::new(tip), plan));
        }
    }

    pub fn tip(&self) -> Result<Arc<Tip>> {
        self.seen.as_ref().map(|(tip, _)| tip.clone()).context("a bug in ralph-gate: the jobs have no plan")
    }
}

pub fn document_of(plan: &PlanFile) -> Result<&Document> {
    plan.document().with_context(|| format!("{} is gone\nhint: put it back, and run again", plan.name))
}
