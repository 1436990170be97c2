//! What a host's hook tells the gate: a prompt or a stop.

use jiff::Timestamp;

use super::verdict::{Background, BackgroundKind};
use crate::state::Caller;
use crate::text::Digest;

#[derive(Clone, Debug)]
pub struct Prompt {
    pub caller: Caller,
    pub text: String,
    pub kind: PromptKind,
    pub plan_mode: PlanMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromptKind {
    Typed,
    /// A slash command is about to run. The same prompt comes again as `Typed` once it has.
    Expansion,
    /// The host wrote it, when background work ended.
    Notification,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanMode {
    Off,
    /// The person may approve the plan during the turn, and the stop will say so.
    ForNow,
    ForTheTurn,
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub caller: Caller,
    pub flag: BlockFlag,
    /// Of the prompt, where the payload has it.
    pub prompt: Option<Digest>,
    pub background: Vec<Background>,
    pub closing_words: String,
    pub plan_mode: bool,
    pub once: bool,
    pub counts_tokens: bool,
    /// The same for one stop, whichever registration brings it.
    pub identity: Digest,
    /// The registration that brought it.
    pub route: Digest,
    pub arrived: Timestamp,
}

impl Stop {
    pub fn has_subagent_at_work(&self) -> bool {
        self.background.iter().any(|task| task.kind == BackgroundKind::Subagent)
    }
}

/// What the host says of whether this stop follows a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFlag {
    Set,
    Unset,
    /// The host resets its flag, but this digest of the prompt stays the same through a turn.
    IfSamePrompt(Digest),
    Unreported,
}
