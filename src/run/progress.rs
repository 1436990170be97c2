//! How far a run has come, and what it has spent.

use super::call::LiveProgress;
use crate::gate::clock;
use crate::pins::Counts;
use crate::state::{Loop, Uncounted};

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub iteration: u32,
    /// Of `max_iterations`; it differs from `iteration` once a limit has been renewed.
    pub iterations_used: u32,
    pub max_iterations: u32,
    pub counts: Counts,
    pub seconds: u64,
    pub tokens: u64,
    pub cost: f64,
    pub uncounted: Uncounted,
}

impl Progress {
    pub(super) fn of(state: &Loop, counts: Counts) -> Self {
        let used = state.used(&clock());
        Self {
            iteration: state.number,
            iterations_used: used.iterations,
            max_iterations: state.limits().iterations,
            counts,
            seconds: used.time.as_secs(),
            tokens: used.tokens,
            cost: used.cost,
            uncounted: used.uncounted,
        }
    }

    /// With what a running agent has spent so far.
    pub(super) fn with(self, live: &LiveProgress) -> Self {
        Self { tokens: self.tokens.saturating_add(live.tokens), cost: self.cost + live.cost, ..self }
    }
}
