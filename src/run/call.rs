//! One run of an agent, from its start to its end.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::agent_run::{AgentRun, CallKind};
use super::meter::Meter;
use crate::agents::{Agent, AgentRole, AgentSession};
use crate::project::Root;
use crate::state::Loop;
use crate::sys::process::Ending;

/// How often a wait looks at the agents and the loop.
pub(super) const POLL: Duration = Duration::from_millis(250);

/// What an agent is to do, and where.
pub(super) struct Brief {
    pub kind: CallKind,
    pub role: AgentRole,
    pub root: Root,
    pub prompt: String,
}

/// An agent that the loop has counted as started. Any thread can run it.
pub(super) struct AgentCall {
    pub brief: Brief,
    pub agent: Agent,
    pub limit: Duration,
    pub log: Option<PathBuf>,
}

/// How a running agent is getting on.
#[derive(Clone, Default)]
pub(super) struct LiveProgress {
    pub tokens: u64,
    pub cost: f64,
    pub action: String,
}

impl AgentCall {
    /// `watch` may end the agent early.
    pub fn run(self, mut watch: impl FnMut(LiveProgress) -> ControlFlow<()>) -> AgentRun {
        let Brief { kind, role, root, prompt } = self.brief;
        let session =
            AgentSession { agent: &self.agent, role, root: &root, limit: self.limit, log: self.log };
        let mut meter = Meter::default();
        let mut polled = Instant::now();
        let (ending, report) = session.run(&prompt, |report| {
            if polled.elapsed() < POLL {
                return ControlFlow::Continue(());
            }
            polled = Instant::now();
            watch(LiveProgress {
                tokens: meter.read(report),
                cost: report.cost,
                action: report.action.clone(),
            })
        });
        AgentRun {
            kind,
            denied_tool: self.agent.denial_in(&report),
            tokens: meter.read(&report),
            cost: report.cost,
            uncounted: meter.uncounted(&self.agent, &report),
            answer: report.answer,
            was_cancelled: ending == Ending::Cancelled,
            failure: report.failure,
            remark: report.remark,
        }
    }
}

pub fn worker(state: &Loop) -> AgentRole {
    AgentRole::Worker { dollars_left: state.limits().cost.map(|cost| (cost - state.tally.cost).max(0.0001)) }
}
