//! How things stand, for the views.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Finished;
use crate::agent::Agent;
use crate::evidence::judge_agent;
use crate::machine::{Loop, Standing};
use crate::verdict::{Clock, Note, NothingToJudge, Off, Work};

pub struct Snapshot {
    pub root: PathBuf,
    pub standing: Standing,
    /// Why a hook would not check the next turn.
    pub off: Option<Off>,
    /// Whether a `run` is at work on the loop.
    pub is_driven: bool,
    pub has_heard_hook: bool,
    /// The loop that runs, the one that ended last, or else the one that would begin now.
    pub current: Loop,
    pub work: Work,
    pub has_plan: bool,
    pub warnings: Vec<String>,
    pub nothing_to_judge: Option<NothingToJudge>,
    pub clock: Clock,
}

impl Snapshot {
    /// Those of the files as they are, or else those that the loop has ended with.
    pub fn notes(&self) -> Vec<String> {
        match &self.current.last {
            Some(last) if self.standing == Standing::Complete => last.notes.clone(),
            _ => self.work.notes.iter().map(Note::in_full).collect(),
        }
    }

    pub fn judge(&self) -> Option<Agent> {
        self.current.pins.config.pinned.judge.as_ref().map(judge_agent)
    }
}

impl Finished {
    /// For an event that has observed the files.
    pub fn snapshot(self) -> Result<Snapshot> {
        let Self { current, files, around, .. } = self;
        let files = files.context("a bug in ralph-gate: the files were not observed")?;
        Ok(Snapshot {
            standing: current.standing(&around),
            off: current.why_off(&files),
            is_driven: current.is_owned_by_run() && around.owner.process_runs,
            has_heard_hook: current.owner.is_some() && !current.is_owned_by_run(),
            work: files.work(&current, &around.clock),
            current: current.into_shown(),
            has_plan: files.plan_exists,
            warnings: files.warnings,
            nothing_to_judge: files.nothing_to_judge,
            root: around.workplace.unwrap_or(around.root),
            clock: around.clock,
        })
    }
}
