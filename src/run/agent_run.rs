//! What an agent is started for, and how that went.

use crate::agents::{Denial, Failure};
use crate::gate::ClosingWords;
use crate::state::Uncounted;
use crate::text::Secrets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Work,
    /// Work on one task, beside other agents. The queue counts its tries.
    Task,
    Review,
}

/// How one run of the agent went.
#[derive(Clone, Debug)]
pub struct AgentRun {
    pub kind: CallKind,
    pub tokens: u64,
    pub cost: f64,
    pub uncounted: Uncounted,
    /// Its final message, or all that a custom command printed.
    pub answer: String,
    pub was_cancelled: bool,
    pub failure: Option<Failure>,
    /// Why it ended early, where that is no failure.
    pub remark: Option<String>,
    pub denied_tool: Option<Denial>,
}

impl AgentRun {
    /// An agent that could not work has said nothing of its own.
    pub fn closing_words(&self, secrets: &Secrets) -> Option<ClosingWords> {
        if self.failure.is_some() { None } else { ClosingWords::of(&self.answer, secrets) }
    }

    /// Whether it used up one of the agent's tries.
    pub fn was_a_try(&self) -> bool {
        self.kind == CallKind::Work && self.failure.is_none()
    }
}
