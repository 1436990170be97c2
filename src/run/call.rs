//! One run of an agent, from its start to the loop's account of it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::agent_run::{AgentRun, Job};
use super::event::Event;
use super::meter::Meter;
use super::rest::POLL;
use super::{Runner, state};
use crate::agents::{Agent, Role, Session};
use crate::gate::clock;
use crate::project::Root;
use crate::state::{Condition, End, Uncounted};
use crate::sys::process::Ending;

const ITERATION_TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// What an agent is to do, and where.
pub(super) struct Brief {
    pub job: Job,
    pub role: Role,
    pub root: Root,
    pub prompt: String,
}

/// An agent that the loop has counted as started. Any thread can run it.
pub(super) struct Call {
    brief: Brief,
    agent: Agent,
    limit: Duration,
    log: Option<PathBuf>,
}

/// How a running agent is getting on.
#[derive(Clone, Default)]
pub(super) struct Live {
    pub tokens: u64,
    pub cost: f64,
    pub action: String,
}

impl Call {
    /// `watch` may end the agent early.
    pub fn run(self, mut watch: impl FnMut(Live) -> ControlFlow<()>) -> AgentRun {
        let Brief { job, role, root, prompt } = self.brief;
        let session = Session { agent: &self.agent, role, root: &root, limit: self.limit, log: self.log };
        let mut meter = Meter::default();
        let mut polled = Instant::now();
        let (ending, report) = session.run(&prompt, |report| {
            if polled.elapsed() < POLL {
                return ControlFlow::Continue(());
            }
            polled = Instant::now();
            watch(Live { tokens: meter.read(report), cost: report.cost, action: report.action.clone() })
        });
        AgentRun {
            job,
            tokens: meter.read(&report),
            cost: report.cost,
            uncounted: meter.uncounted(&self.agent, &report),
            answer: report.answer,
            was_cancelled: ending == Ending::Cancelled,
            failure: report.failure,
            remark: report.remark,
            denied_tool: report.denied.into_iter().next(),
        }
    }
}

impl Runner<'_> {
    pub(super) fn call(&mut self, brief: Brief) -> Result<Call> {
        let awaited = Uncounted { tokens: self.agent.reports_tokens(), cost: self.agent.reports_cost() };
        self.change(|current, _| state::agent_starts(current, brief.job, awaited))?;
        let log = self.gate.store.log_path(&match brief.job {
            Job::Task => format!("job-{}-{}", self.assignment.job, clock().now.as_millisecond()),
            Job::Work | Job::Review => format!("iteration-{}", self.current.number),
        });
        self.send(Event::Iteration {
            progress: self.progress(),
            is_review: brief.job == Job::Review,
            log: log.as_ref().map(|path| path.display().to_string()),
        });
        let timeout = self.run.iteration_timeout.map_or(ITERATION_TIMEOUT, |timeout| timeout.0);
        let limit = self.current.time_left(&clock()).map_or(timeout, |left| left.min(timeout));
        Ok(Call { brief, agent: self.agent.clone(), limit, log })
    }

    /// Whether running agents must end now: the loop is cleared, or it has used these `tokens` and has no more.
    pub(super) fn must_end_agents(&self, tokens: u64) -> bool {
        self.current.limits().tokens.is_some_and(|most| tokens >= most)
            || self.gate.store.load().is_ok_and(|(saved, _)| saved.end_of_previous() == Some(End::Cleared))
    }

    pub(super) fn account_for(&mut self, run: &AgentRun) -> Result<()> {
        if run.failure.is_none() {
            self.closing_words = run.closing_words(&crate::sys::secrets());
        }
        let (_, source) = self.gate.store.load()?;
        if source.condition != Condition::Whole {
            state::restore(self.gate, &self.current)?;
        }
        let others_work = self.crew.is_busy();
        self.change(|current, _| state::agent_ended(current, run, others_work))?;
        if let Some(remark) = &run.remark {
            self.note(format!("iteration {}: {remark}", self.current.number));
            self.setback(remark);
        }
        Ok(())
    }
}
