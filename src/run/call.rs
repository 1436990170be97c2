//! One run of an agent, from its start to its end.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::agent_run::{AgentRun, Job};
use super::meter::Meter;
use crate::agents::{Agent, Role, Session};
use crate::project::Root;
use crate::state::Loop;
use crate::sys::process::Ending;

/// How often a wait looks at the agents and the loop.
pub(super) const POLL: Duration = Duration::from_millis(250);

/// What an agent is to do, and where.
pub(super) struct Brief {
    pub job: Job,
    pub role: Role,
    pub root: Root,
    pub prompt: String,
}

/// An agent that the loop has counted as started. Any thread can run it.
pub(super) struct Call {
    pub brief: Brief,
    pub agent: Agent,
    pub limit: Duration,
    pub log: Option<PathBuf>,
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

pub fn worker(current: &Loop) -> Role {
    Role::Worker { dollars_left: current.limits().cost.map(|cost| (cost - current.tally.cost).max(0.0001)) }
}
