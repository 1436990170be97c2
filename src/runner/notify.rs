//! `--notify`: telling the person that the loop has ended or waits.

use std::time::Duration;

use super::Runner;
use crate::sys::process::{Ending, Job};
use crate::sys::shell;
use crate::text::one_line;

impl Runner<'_> {
    /// The summary holds text from the plan and from checks, so it is never part of the command.
    pub(super) fn notify(&mut self, outcome: &str, summary: &str) {
        let Some(line) = &self.run.notify else { return };
        let branch = self.repository.as_ref().and_then(|repository| repository.branch.as_ref());
        let mut command = self.gate.root.adopt(shell(line));
        command.envs([
            ("RALPH_GATE_OUTCOME", outcome),
            ("RALPH_GATE_SUMMARY", summary),
            ("RALPH_GATE_BRANCH", branch.map_or("", |branch| &branch.name)),
            ("RALPH_GATE_ITERATION", &self.current.number.to_string()),
        ]);
        // It also runs after Ctrl-C, so only its time limit cuts it short.
        match Job::trusted(command, Duration::from_secs(30))
            .input(format!("{summary}\n"))
            .merged()
            .output(400)
        {
            Ok(output) if output.ending == Ending::Exited(0) => {}
            Ok(output) => self.note(format!(
                "the notify command failed: {}",
                one_line(&String::from_utf8_lossy(&output.stdout), 400)
            )),
            Err(error) => self.note(format!("the notify command did not start: {error}")),
        }
    }
}
