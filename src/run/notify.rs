//! `--notify`: telling the person that the loop has ended or waits.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::project::Root;
use crate::state::Loop;
use crate::sys::process::{Ending, Subprocess};
use crate::sys::shell;
use crate::text::one_line;

/// The summary holds text from the plan and from checks, so it is never part of the command.
pub fn send(line: &str, root: &Root, state: &Loop, outcome: &str, summary: &str) -> Result<()> {
    let mut command = root.adopt(shell(line));
    command.envs([
        ("RALPH_GATE_OUTCOME", outcome),
        ("RALPH_GATE_SUMMARY", summary),
        ("RALPH_GATE_BRANCH", state.branch.as_ref().map_or("", |branch| &branch.name)),
        ("RALPH_GATE_ITERATION", &state.number.to_string()),
    ]);
    // It also runs after Ctrl-C, so only its time limit cuts it short.
    let output = Subprocess::trusted(command, Duration::from_secs(30))
        .input(format!("{summary}\n"))
        .merged()
        .output(400)?;
    ensure!(
        output.ending == Ending::Exited(0),
        "{}",
        one_line(&String::from_utf8_lossy(&output.stdout), 400)
    );
    Ok(())
}
