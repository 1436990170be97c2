//! `start`, `pause`, `resume`, `accept` and `clear`.

use anyhow::Result;

use super::flags::GateFlags;
use super::tell;
use crate::gate::{Caller, Control};
use crate::sys::variable;
use crate::view::setup;

#[derive(clap::Args)]
pub struct Start {
    /// What should be true at the end; the agent and the judge are told it
    goal: Vec<String>,
    #[command(flatten)]
    flags: GateFlags,
}

impl Start {
    pub fn run(self) -> Result<u8> {
        let goal = Some(self.goal.join(" ")).filter(|goal| !goal.trim().is_empty());
        tell(&setup::started(&self.flags.gate()?.start(goal.as_deref(), session().as_ref())?))
    }
}

pub fn run(control: Control) -> Result<u8> {
    tell(&GateFlags::default().gate()?.control(control, session().as_ref())?)
}

/// The agent's session, if this command runs inside one.
fn session() -> Option<Caller> {
    let session = variable("CLAUDE_CODE_SESSION_ID").or_else(|| variable("CODEX_THREAD_ID"))?;
    Some(Caller { session, pid: variable("CLAUDE_PID").and_then(|pid| pid.parse().ok()), transcript: None })
}
