//! Proving that a set-up works, without disturbing a loop.

mod hooks;
mod probe;
mod programs;
mod project;

use anyhow::Result;

use crate::gate::Gate;
use crate::hosts::Host;
use crate::project::config::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Fine,
    Warning,
    Problem,
}

#[derive(Debug)]
pub struct Diagnosis {
    pub level: Level,
    pub what: String,
    /// Empty if there is nothing to fix.
    pub fix: String,
}

pub fn examine(gate: &Gate, hosts: &[Host]) -> Result<Vec<Diagnosis>> {
    let mut found = Diagnoses::default();
    // The file on disk is what the next turn will read, whatever a running loop has pinned.
    let config = gate.root.config();
    let limits = match &config {
        Ok(config) => config.limits,
        Err(_) => Config::default().limits,
    };
    let stop_seconds = limits.or_defaults().stop_time.0.as_secs();

    hooks::examine(&gate.root, hosts, stop_seconds, &mut found)?;
    if let Some(note) = gate.root.note_on_config_above() {
        found.fine(note);
    }
    match config.and_then(|_| gate.status()) {
        Ok(snapshot) => {
            project::project(&snapshot, &mut found);
            programs::examine(&gate.root, &snapshot, &mut found);
        }
        Err(error) => found.error(&format!("{error:#}")),
    }
    Ok(found.0)
}

#[derive(Default)]
struct Diagnoses(Vec<Diagnosis>);

impl Diagnoses {
    fn fine(&mut self, what: impl Into<String>) {
        self.0.push(Diagnosis { level: Level::Fine, what: what.into(), fix: String::new() });
    }

    fn warning(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Diagnosis { level: Level::Warning, what: what.into(), fix: fix.into() });
    }

    fn problem(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Diagnosis { level: Level::Problem, what: what.into(), fix: fix.into() });
    }

    /// A problem from an error message. Its `hint:` becomes the fix.
    fn error(&mut self, message: &str) {
        match message.split_once("\nhint: ") {
            Some((what, hint)) => self.problem(what, hint),
            None => self.problem(message, "correct that file"),
        }
    }
}
