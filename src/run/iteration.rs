//! One iteration of an agent that works alone.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::agent_run::{AgentRun, Job};
use super::assignment::Assignment;
use super::call::Brief;
use super::event::{Event, Progress};
use super::{Runner, prompt, prompt_file, worker};
use crate::gate::{NOTES, Verdict};
use crate::judge::diff;
use crate::project::tree::Tree;
use crate::text::one_line;

const MOST_SETBACKS: usize = 6;

impl Runner<'_> {
    /// `verdict` is the one that asked for this job.
    pub(super) fn iterate(&mut self, job: Job, verdict: &Verdict) -> Result<AgentRun> {
        self.agent.ensure_installed()?;
        self.enter_branch(verdict)?;
        self.assignment = Assignment::alone(verdict.facts().and_then(|facts| facts.work.next_task()));
        let prompt = self.prompt_for(job, verdict)?;
        if let Some(repository) = &mut self.repository {
            repository.before_agent()?;
        }
        let root = self.assignment.given_to(&self.gate.root);
        let call = self.call(Brief { job, role: worker(&self.current), root, prompt })?;

        let start = self.progress();
        let began = Instant::now();
        let run = call.run(|live| {
            let progress =
                Progress { seconds: start.seconds + began.elapsed().as_secs(), ..start.with(&live) };
            self.send(Event::Activity { progress, action: &live.action, seconds_left: None });
            if self.must_end_agents(progress.tokens) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        self.account_for(&run)?;
        Ok(run)
    }

    fn prompt_for(&self, job: Job, verdict: &Verdict) -> Result<String> {
        let file = prompt_file(self.gate, &self.current)?;
        let work = &verdict.facts().context("a bug in ralph-gate: the verdict has no facts")?.work;
        if job == Job::Work {
            let recent =
                self.repository.as_ref().map(|repository| repository.recent_commits()).unwrap_or_default();
            return Ok(prompt::work(file, work, &verdict.reason(), &recent, &self.setbacks));
        }
        let base = self.current.branch.as_ref().and_then(|branch| branch.base.as_deref());
        let tree = Tree::scan(&self.gate.root, Duration::from_secs(20));
        Ok(prompt::review(file, &work.plan, &diff::since(base, &self.gate.root, &tree, &[NOTES])))
    }

    pub(super) fn setback(&mut self, what: &str) {
        self.setbacks.push(format!("iteration {}: {}", self.current.number, one_line(what, 240)));
        self.setbacks.drain(..self.setbacks.len().saturating_sub(MOST_SETBACKS));
    }
}
