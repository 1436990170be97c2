//! One call of the judge: its time, what it spends, and why it may give no ruling.

use std::time::Duration;

use jiff::Timestamp;

use super::choice::Judge;
use super::ruling::{self, Ruling};
use crate::agents::{AgentReport, AgentRole, AgentSession, Failure};
use crate::checks::{Bounds, Halt};
use crate::sys::{self, process::Ending};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoRuling {
    /// For want of its program, a login or the model.
    CannotStart(String),
    UsageLimit {
        resets: Option<Timestamp>,
        message: String,
    },
    /// A hook has to answer before the next ruling could be had.
    OutOfTime,
    /// The loop's limit on tokens or cost.
    LimitIsSpent,
    Failed(String),
}

impl NoRuling {
    /// Whether it is only a matter of asking later.
    pub fn will_pass(&self) -> bool {
        matches!(self, Self::UsageLimit { .. } | Self::OutOfTime | Self::LimitIsSpent)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Spending {
    pub tokens: u64,
    pub cost: f64,
}

pub(super) struct CallResult {
    /// One for each case.
    pub rulings: Vec<Option<Ruling>>,
    /// Set if one of them is `None`.
    pub trouble: Option<NoRuling>,
    pub spent: Spending,
}

impl Judge {
    /// Sends a `prompt` about this many `cases`, and waits no longer than `limit`.
    pub(super) fn call(
        &self,
        prompt: &str,
        cases: usize,
        tools: bool,
        limit: Duration,
        bounds: &Bounds,
    ) -> Result<CallResult, Halt> {
        let session = AgentSession {
            agent: &self.agent,
            role: AgentRole::Judge { tools, schema: ruling::schema(cases) },
            root: bounds.root,
            limit,
            log: (bounds.log_path)("judge"),
        };
        let secrets = sys::secrets();
        let (ending, report) = session.run(&secrets.mask(prompt), |_| bounds.flow());
        if ending == Ending::Cancelled {
            return Err(Halt::Cancelled);
        }

        let mut rulings = ruling::read(&secrets.mask(&report.answer), cases);
        let was_cut_short = ending == Ending::TimedOut && limit < self.timeout;
        let mut trouble = if was_cut_short { Some(NoRuling::OutOfTime) } else { trouble_in(&report) };
        // A no counts however the judge ended, and a yes only if it ended well.
        if trouble.is_some() {
            for ruling in &mut rulings {
                ruling.take_if(|ruling| !matches!(ruling, Ruling::Missing(_)));
            }
        }
        if rulings.iter().all(Option::is_some) {
            trouble = None;
        } else if trouble.is_none() {
            trouble =
                Some(NoRuling::Failed("it printed no JSON object with a boolean `ok` for each case".into()));
        }
        Ok(CallResult { rulings, trouble, spent: Spending { tokens: report.tokens, cost: report.cost } })
    }
}

fn trouble_in(report: &AgentReport) -> Option<NoRuling> {
    let secrets = sys::secrets();
    let Some(failure) = &report.failure else {
        return report.remark.as_ref().map(|remark| NoRuling::Failed(secrets.mask(remark)));
    };
    let message = secrets.mask(failure.message());
    Some(match failure {
        Failure::UsageLimit { resets, .. } => NoRuling::UsageLimit { resets: *resets, message },
        _ if failure.is_lack_of_setup() => NoRuling::CannotStart(message),
        _ => NoRuling::Failed(message),
    })
}
