//! One run of the agent.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::meter::Meter;
use super::rest::POLL;
use super::{Event, Progress, Runner, prompt, prompt_file, worker};
use crate::agent::{Report, Session};
use crate::evidence::tree::Tree;
use crate::evidence::{NOTES, diff};
use crate::gate::clock;
use crate::machine::{AgentRun, End, Job, RunEvent};
use crate::project::PROMPT;
use crate::store::Condition;
use crate::sys::process::Ending;
use crate::text::one_line;
use crate::verdict::{Uncounted, Verdict};

const ITERATION_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const MOST_SETBACKS: usize = 6;

impl Runner<'_> {
    /// `verdict` is the one that asked for this job.
    pub(super) fn iterate(&mut self, job: Job, verdict: &Verdict) -> Result<AgentRun> {
        self.agent.ensure_installed()?;
        self.enter_branch(verdict)?;
        let prompt = self.prompt_for(job, verdict)?;
        if let Some(repository) = &mut self.repository {
            repository.before_agent()?;
        }
        let awaited = Uncounted { tokens: self.agent.reports_tokens(), cost: self.agent.reports_cost() };
        self.tell(RunEvent::AgentStarts { job, awaited })?;
        let log = self.gate.store.log_path(&format!("iteration-{}", self.current.number));
        self.send(Event::Iteration {
            progress: self.progress(),
            is_review: job == Job::Review,
            log: log.as_ref().map(|path| path.display().to_string()),
        });
        let mut meter = Meter::default();
        let (ending, report) = self.run_agent(&prompt, log, &mut meter);
        let run = AgentRun {
            job,
            tokens: meter.read(&report),
            cost: report.cost,
            uncounted: meter.uncounted(&self.agent, &report),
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
            let recent =
                self.repository.as_ref().map(|repository| repository.recent_commits()).unwrap_or_default();
            return Ok(prompt::work(file, plan, &verdict.reason(), &recent, &self.setbacks));
        }
        let base = self.current.branch.as_ref().and_then(|branch| branch.base.as_deref());
        let tree = Tree::scan(&self.gate.root, Duration::from_secs(20));
        Ok(prompt::review(file, plan, &diff::since(base, &self.gate.root, &tree, &[NOTES])))
    }

    /// The agent is ended early if the loop is cleared or its tokens run out.
    fn run_agent(&mut self, prompt: &str, log: Option<PathBuf>, meter: &mut Meter) -> (Ending, Report) {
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
                tokens: start.tokens.saturating_add(meter.read(report)),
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
}
