//! `run --jobs`: several agents, each on one task in a copy of its own.
//!
//! Only the agents run on other threads. This one hands out the tasks and lands the work, one at a time.

mod copy;
mod hire;
mod land;
mod landing;
mod outside;
mod queue;
mod record;
mod start;
mod task_end;
mod watch;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::Runner;
use super::agent_run::AgentRun;
use super::assignment::Assignment;
use super::call::Live;
use super::ending::RunEnding;
use super::event::Event;
use super::orders::{Order, Rest};
use super::repository::Repository;
use super::steer::Answer;
use crate::gate::{Jobs, Verdict};
use crate::pins::TaskView;
use crate::plan::order::{self, Dependencies};
use crate::plan::{Document, Plan, PlanFile};
use crate::project::config::Run;
use crate::state::Outcome;
use crate::text::Digest;
use copy::Copy;
use queue::Queue;

pub use copy::Left;
pub(super) use copy::remove_copies;
pub use queue::Tip;
pub use record::{UnsavedWork, files_of_branch};
pub use task_end::{TaskEnd, one_task};

pub(super) struct Crew {
    /// Job 1's is the first.
    copies: Vec<Copy>,
    at_work: Vec<AtWork>,
    queue: Queue,
    /// The branch and its plan at the last verdict.
    seen: Option<(Arc<Tip>, PlanFile)>,
    /// The files outside git that have landed with tasks, in that order.
    shared: Vec<PathBuf>,
    must_end: Arc<AtomicBool>,
    sender: Sender<Returned>,
    receiver: Receiver<Returned>,
}

/// A task that a job has, until its work has landed or has been turned down.
struct AtWork {
    assignment: Assignment,
    id: Digest,
    task: TaskView,
    /// The plan that the agent was given, and the task's index in it.
    plan: PlanFile,
    index: usize,
    notes: Vec<u8>,
    dollars: Option<f64>,
    started: Timestamp,
    live: Arc<Mutex<Live>>,
}

/// What a job's thread ends with.
struct Returned {
    job: usize,
    copy: Copy,
    left: Left,
    run: AgentRun,
    at: Timestamp,
    /// Of the files that count as progress.
    before: Digest,
    after: Digest,
}

/// Why no task starts, while the jobs that are at work go on.
enum Hold {
    Resting(Rest, Instant),
    Ending(Box<Answer>),
}

impl Crew {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self {
            copies: Vec::new(),
            at_work: Vec::new(),
            queue: Queue::default(),
            seen: None,
            shared: Vec::new(),
            must_end: Arc::default(),
            sender,
            receiver,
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

    /// After a wait, in which the person may have answered, every task gets new tries.
    pub fn forget_tries(&mut self) {
        self.queue = Queue::default();
    }

    fn tip(&self) -> Result<Arc<Tip>> {
        self.seen.as_ref().map(|(tip, _)| tip.clone()).context("a bug in ralph-gate: the jobs have no plan")
    }
}

/// For the first lines of a run that has several jobs and can use only one.
pub(super) fn note_on_order(run: &Run, is_step: bool, plan: &Plan) -> Option<String> {
    if run.jobs() == 1 {
        None
    } else if is_step {
        Some("--step runs one agent, so the other jobs are not used".into())
    } else if order::allows_side_by_side(plan) || plan.tasks.len() < 2 {
        None
    } else if plan.dependencies == Dependencies::Faulty {
        Some(
            "the tasks run in order, since their dependencies have a fault; `ralph-gate status` names it"
                .into(),
        )
    } else {
        Some(
            "the plan does not say which tasks are independent, so they run in order. \
             Mark neighbours with [P], or give tasks an `after:` line, such as `after: none` or `after: T1, T2`"
                .into(),
        )
    }
}

impl Runner<'_> {
    pub(super) fn has_jobs(&self) -> bool {
        self.run.jobs() > 1 && !self.is_step && self.checkout.is_some() && self.repository.is_some()
    }

    /// Whatever is no task, such as a failing check after the last one, is for an agent that works alone.
    pub(super) fn has_work_for_jobs(&self) -> bool {
        let Crew { queue, seen, .. } = &self.crew;
        seen.as_ref().is_some_and(|(tip, _)| queue.next(tip).is_some() || !queue.stuck(tip).is_empty())
    }

    /// Hands out tasks and lands them until no job is at work. Returns the gate's last answer.
    pub(super) fn work_side_by_side(&mut self, verdict: &Verdict) -> Result<Answer> {
        self.agent.ensure_installed()?;
        self.enter_branch(verdict)?;
        self.hand_out()?;
        if !self.crew.is_busy() {
            let stuck = self.crew.queue.stuck(&*self.crew.tip()?);
            let jobs = if stuck.is_empty() { Jobs::Idle } else { Jobs::Stuck(stuck) };
            return self.ask(None, jobs, Some(self.evidence.clone()));
        }
        let mut hold = None;
        loop {
            let answer = self.next_answer(&mut hold)?;
            if !self.crew.is_busy() {
                return Ok(last_word(answer, hold));
            }
            match answer.order {
                Order::EndWith(RunEnding::Cleared) => return Ok(answer),
                _ if hold.is_some() => {}
                Order::Start(_) => self.hand_out()?,
                Order::Rest(why, length) => {
                    let until = Timestamp::now().checked_add(length).ok();
                    self.send(Event::Waiting { reason: &super::rest::reason_for(&why), until });
                    hold = Some(Hold::Resting(why, Instant::now() + length));
                }
                Order::End | Order::EndWith(_) => hold = Some(Hold::Ending(Box::new(answer))),
                Order::AwaitResume | Order::StayUp(_) => {}
            }
        }
    }

    /// Waits for an agent, for the end of a rest or for a control, and asks the gate.
    fn next_answer(&mut self, hold: &mut Option<Hold>) -> Result<Answer> {
        let rest_ends = if let Some(Hold::Resting(_, until)) = hold { Some(*until) } else { None };
        let returned = self.wait_for_an_agent(rest_ends)?;
        if rest_ends.is_some_and(|until| until <= Instant::now()) {
            *hold = None;
        }
        let Some(returned) = returned else {
            // The person may have used a pause to edit the files.
            let answer = self.ask(None, Jobs::AtWork, None)?;
            self.checkpoint("work between iterations")?;
            return Ok(answer);
        };
        let back = self.take_back(returned)?;
        // The agents that were at work have all met the same trouble, which counts once.
        let after = Some(back.run).filter(|run| run.failure.is_none() || hold.is_none());
        let jobs = if self.crew.is_busy() { Jobs::AtWork } else { Jobs::Idle };
        let answer = self.ask(after, jobs, Some(back.evidence))?;
        self.checkpoint(&back.subject)?;
        Ok(answer)
    }

    pub(super) fn show_jobs_the_branch(&self) {
        let Some(run) = &self.repository else { return };
        if let (Some(branch), Ok(tip)) = (&run.branch, run.tip()) {
            for copy in &self.crew.copies {
                copy.repository.show_branch(&branch.name, &tip);
            }
        }
    }

    fn run_repository(&mut self) -> Result<&mut Repository> {
        self.repository.as_mut().context("a bug in ralph-gate: the jobs have no repository")
    }
}

/// What holds once the last job is through.
fn last_word(answer: Answer, hold: Option<Hold>) -> Answer {
    let outcome = answer.verdict.as_ref().map(Verdict::outcome);
    match (hold, &answer.order) {
        (Some(Hold::Ending(held)), _) if !matches!(outcome, Some(Outcome::Complete | Outcome::Review)) => {
            *held
        }
        (Some(Hold::Resting(why, until)), Order::Start(_)) => {
            Answer { order: Order::Rest(why, until.saturating_duration_since(Instant::now())), ..answer }
        }
        _ => answer,
    }
}

fn document_of(plan: &PlanFile) -> Result<&Document> {
    plan.document().with_context(|| format!("{} is gone\nhint: put it back, and run again", plan.name))
}
