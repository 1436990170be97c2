//! `start`, `pause`, `resume`, `accept` and `clear`.

use anyhow::Result;
use clap::Parser;

use super::flags::{GateFlags, expecting_hook, session};
use super::tell;
use super::view::control as view;
use crate::agents::remove_left_placeholders;
use crate::gate::{AboutRunUntil, ControlCall, ControlResult, Gate};
use crate::hosts::setup::HOSTS;
use crate::project::config::{Flags, LimitSet};
use crate::run::{after_killed_run, worktree};
use crate::state::Control;

#[derive(Parser)]
pub struct StartArgs {
    /// What should be true at the end; the agent and the judge are told it
    goal: Vec<String>,
    #[command(flatten)]
    flags: GateFlags,
}

impl StartArgs {
    pub fn flags_in(arguments: &str) -> Option<Flags> {
        let words = shlex::split(&format!("start {arguments}"))?;
        Some(Self::try_parse_from(words).ok()?.flags.with(LimitSet::default()))
    }

    pub fn run(self) -> Result<u8> {
        let gate = expecting_hook(self.flags.gate()?, &HOSTS);
        let goal = Some(self.goal.join(" ")).filter(|goal| !goal.trim().is_empty());
        let done = gate.control(&ControlCall { control: Control::Start, caller: session(), goal })?;
        tell(&view::done(done, None))
    }
}

pub fn run(control: Control) -> Result<u8> {
    let gate = GateFlags::default().gate()?.or_run_beside(AboutRunUntil::LoopEnds)?;
    // What `accept` settles can be told only from how things stood before it.
    let before = if control == Control::Accept { gate.status().ok() } else { None };
    let done = gate.control(&ControlCall { control, caller: session(), goal: None })?;
    let is_accepted = matches!(done, ControlResult::Accepted(_));
    let mut lines = vec![view::done(done, before.as_ref())];
    if is_accepted && let Ok((_, outline)) = gate.status_with_outline() {
        lines.push(view::verdict_now(&outline));
    }
    if control == Control::Clear {
        let checkout = GateFlags::default().gate()?;
        remove_placeholders(&gate);
        remove_placeholders(&checkout);
        lines.extend(after_killed_run(&checkout));
        lines.extend(worktree::tidy(&checkout).notes());
    }
    tell(&lines.join("\n"))
}

/// Those of a killed run. A live one holds the lock, and removes its own.
fn remove_placeholders(gate: &Gate) {
    if gate.store.folder().is_dir()
        && let Ok(_lock) = gate.lock_for_run()
    {
        remove_left_placeholders(gate.store.folder());
    }
}
