//! One run of the agent, and the checkpoint after it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::checkpoint::Committed;
use super::rest::POLL;
use super::{Event, Progress, Runner, prompt, prompt_file, worker};
use crate::agent::{Report, Session};
use crate::evidence::tree::Tree;
use crate::evidence::{NOTES, diff};
use crate::gate::clock;
use crate::machine::{AgentRun, End, Happening, Job, RunEvent};
use crate::project::PROMPT;
use crate::store::Condition;
use crate::sys::process::Ending;
use crate::text::one_line;
use crate::verdict::Verdict;

const ITERATION_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const MOST_SETBACKS: usize = 6;

impl Runner<'_> {
    /// `verdict` is the one that asked for this job.
    pub(super) fn iterate(&mut self, job: Job, verdict: &Verdict) -> Result<AgentRun> {
        self.agent.ensure_installed()?;
        self.enter_branch()?;
        let prompt = self.prompt_for(job, verdict)?;
        self.tell(RunEvent::AgentStarts(job))?;
        let log = self.gate.store.log_path(&format!("iteration-{}", self.current.number));
        self.send(Event::Iteration {
            progress: self.progress(),
            is_review: job == Job::Review,
            log: log.as_ref().map(|path| path.display().to_string()),
        });
        let (ending, report) = self.run_agent(&prompt, log);
        let run = AgentRun {
            job,
            tokens: report.tokens,
            cost: report.cost,
            answer: report.answer,
            was_cancelled: ending == Ending::Cancelled,
            failure: report.failure,
            remark: report.remark,
            denied_tool: report.denied.into_iter().next(),
        };

        if run.failure.is_none() {
            self.closing_words = run.closing_words(&crate::sys::secrets());
        }

        let (_, source) = self.gate.store.load()?;
        if source.condition != Condition::Whole {
            self.tell(RunEvent::StateDestroyed(Box::new(self.current.clone())))?;
        }
        self.tell(RunEvent::AgentEnded(run.clone()))?;
        if let Some(remark) = &run.remark {
            self.note(format!("iteration {}: {remark}", self.current.number));
            self.setback(remark);
        }
        Ok(run)
    }

    fn prompt_for(&self, job: Job, verdict: &Verdict) -> Result<String> {
        let file = prompt_file(self.gate, &self.current)?;
        let plan = verdict.facts().map_or(PROMPT, |facts| &facts.work.plan);
        if job == Job::Work {
            let recent = self.repository.as_ref().map_or("", |repository| &repository.recent);
            return Ok(prompt::work(file, plan, &verdict.reason(), recent, &self.setbacks));
        }
        let base = self.current.branch.as_ref().and_then(|branch| branch.base.as_deref());
        let tree = Tree::scan(&self.gate.root, Duration::from_secs(20));
        Ok(prompt::review(file, plan, &diff::since(base, &self.gate.root, &tree, &[NOTES])))
    }

    /// The agent is ended early if the loop is cleared or its tokens run out.
    fn run_agent(&mut self, prompt: &str, log: Option<PathBuf>) -> (Ending, Report) {
        let timeout = self.run.iteration_timeout.map_or(ITERATION_TIMEOUT, |timeout| timeout.0);
        let limit = self.current.time_left(&clock()).map_or(timeout, |left| left.min(timeout));
        let session =
            Session { agent: &self.agent, role: worker(&self.current), root: &self.gate.root, limit, log };
        let most_tokens = self.current.limits().tokens;
        let start = self.progress();
        let began = Instant::now();
        let mut polled = began;
        session.run(prompt, |report| {
            if polled.elapsed() < POLL {
                return ControlFlow::Continue(());
            }
            polled = Instant::now();
            let progress = Progress {
                seconds: start.seconds + began.elapsed().as_secs(),
                tokens: start.tokens.saturating_add(report.tokens),
                cost: start.cost + report.cost,
                ..start
            };
            (self.emit)(Event::Activity { progress, action: &report.action, seconds_left: None });
            let is_cleared =
                self.gate.store.load().is_ok_and(|(saved, _)| saved.end_of_previous() == Some(End::Cleared));
            if is_cleared || most_tokens.is_some_and(|most| progress.tokens >= most) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    pub(super) fn setback(&mut self, what: &str) {
        self.setbacks.push(format!("iteration {}: {}", self.current.number, one_line(what, 240)));
        self.setbacks.drain(..self.setbacks.len().saturating_sub(MOST_SETBACKS));
    }

    /// Makes the branch when the first agent is about to start, so that a run with nothing to do leaves none.
    fn enter_branch(&mut self) -> Result<()> {
        let Some(repository) = self.repository.as_mut().filter(|repository| repository.branch.is_none())
        else {
            return Ok(());
        };
        // A heartbeat may have been up for hours before its first task.
        if self.run.every.is_some() && !self.run.allow_dirty {
            repository.ensure_clean(&self.current, &self.gate.root)?;
        }
        let first_task = self.current.pins.plan.tasks.first().map(|task| task.text.as_str());
        let title = self.current.goal.as_deref().or(first_task).unwrap_or_default();
        let branch = repository.enter(self.run.branch.0, title, self.current.branch.as_ref())?;
        self.note(format!("checkpoints go to {}", branch.name));
        self.tell(RunEvent::Branched(branch))?;
        self.checkpoint("the plan and the tree before the first iteration")
    }

    /// Commits the tree. A commit that fails is said and tried again next time; the work is still there.
    pub(super) fn checkpoint(&mut self, subject: &str) -> Result<()> {
        let Some(repository) = self.repository.as_mut().filter(|repository| repository.branch.is_some())
        else {
            return Ok(());
        };
        repository.ensure_on_branch()?;
        let iteration = self.current.number;
        let subject = if iteration == 0 {
            format!("ralph-start: {subject}")
        } else {
            format!("ralph-iter-{iteration}: {subject}")
        };
        match repository.commit(&subject) {
            Ok(Committed::New(commit)) => {
                self.send(Event::Checkpoint { iteration, commit: &commit });
                self.journal(Happening::Checkpoint { commit, subject });
            }
            Ok(Committed::NoChangeSince(commit)) => {
                self.journal(Happening::Checkpoint { commit, subject: String::new() })
            }
            Ok(Committed::NothingYet) => {}
            Err(error) => self.note(format!("no checkpoint, so the work is not committed: {error:#}")),
        }
        Ok(())
    }

    /// The history is a convenience; the loop goes on without it.
    fn journal(&self, what: Happening) {
        let store = &self.gate.store;
        let _ =
            store.lock_state().and_then(|_lock| store.record(&self.current.entry(what, Timestamp::now())));
    }
}
