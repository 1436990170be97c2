//! The flags that several commands share.

use std::num::NonZeroU32;

use anyhow::Result;

use crate::gate::{EventOrigin, Gate};
use crate::hosts::Host;
use crate::hosts::setup::expected_judge;
use crate::project::config::{Flags, LimitSet};
use crate::state::Caller;
use crate::sys::variable;

#[derive(clap::Args, Default)]
pub struct GateFlags {
    /// The plan, in place of PROMPT.md
    #[arg(long, value_name = "FILE", value_parser = not_blank)]
    plan: Option<String>,
    /// A command that must exit 0 before the work is done (repeatable)
    #[arg(long = "check", value_name = "CMD", value_parser = not_blank)]
    checks: Vec<String>,
    /// How often the agent may be sent back to work [default: 50]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    max_iterations: Option<NonZeroU32>,
    /// Have no second model read the work of each ticked task
    #[arg(long)]
    no_judge: bool,
}

impl GateFlags {
    /// With the further `limits` of a command that has flags for them.
    pub fn with(self, limits: LimitSet) -> Flags {
        Flags {
            plan: self.plan,
            checks: self.checks,
            limits: LimitSet { iterations: self.max_iterations, ..limits },
            no_judge: self.no_judge,
        }
    }

    /// The gate of the current folder, or of the turn that this command runs in.
    pub fn gate(self) -> Result<Gate> {
        let caller = session();
        let origin = EventOrigin {
            session: caller.as_ref().map(|caller| caller.session.as_str()),
            ..EventOrigin::default()
        };
        Gate::open(origin, self.with(LimitSet::default()))
    }
}

/// For a command that tells of a loop under the hook of one of `hosts`, and starts no model.
pub fn expecting_hook(mut gate: Gate, hosts: &[Host]) -> Gate {
    gate.default_judge = expected_judge(&gate.root, hosts);
    gate
}

/// The agent's session, if this command runs inside one.
pub fn session() -> Option<Caller> {
    if let Some(session) = variable("CLAUDE_CODE_SESSION_ID") {
        let pid = variable("CLAUDE_PID").and_then(|pid| pid.parse().ok());
        return Some(Caller { session, pid, transcript: None });
    }
    let session = variable("CODEX_THREAD_ID").or_else(|| variable("COPILOT_AGENT_SESSION_ID"))?;
    Some(Caller { session, pid: None, transcript: None })
}

pub fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty") } else { Ok(text.to_owned()) }
}

pub fn at_least_one(text: &str) -> Result<NonZeroU32, &'static str> {
    text.parse().map_err(|_| "it must be a whole number of at least 1; there is no endless setting")
}
