//! Everything that can happen to a loop. The hook, the controls and `run` only make these.

use jiff::Timestamp;

use super::RunEvent;
use crate::config::Flags;
use crate::text::Digest;
use crate::verdict::{Background, Control};

#[derive(Clone, Debug)]
pub enum Event {
    Prompt(Prompt),
    Stop(Stop),
    Control(ControlCall),
    Status(Flags),
    Verify(Flags),
    Run(RunEvent),
}

/// The session that a hook or a control comes from.
#[derive(Clone, Debug)]
pub struct Caller {
    /// Empty for JSON that was piped by hand.
    pub session: String,
    pub pid: Option<u32>,
    pub transcript: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Prompt {
    pub caller: Caller,
    /// Of the hook's command line.
    pub flags: Flags,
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
    /// Of the hook's command line.
    pub flags: Flags,
    pub flag: Flag,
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
    /// The loop changed while this stop was being checked, so it has begun again.
    pub is_retry: bool,
}

/// What the host says of whether this stop follows a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Set,
    Unset,
    /// The host resets its flag, but this digest of the prompt stays the same through a turn.
    IfSamePrompt(Digest),
    Unreported,
}

#[derive(Clone, Debug)]
pub struct ControlCall {
    pub control: Control,
    /// The session that the command runs inside, if any.
    pub caller: Option<Caller>,
    /// Only `start` has these two.
    pub flags: Flags,
    pub goal: Option<String>,
}
