//! How things stand, for the views.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Finished;
use crate::agent::Agent;
use crate::evidence::judge_agent;
use crate::machine::{Loop, Standing};
use crate::verdict::{Clock, NothingToJudge, Work};

pub struct Snapshot {
    pub root: PathBuf,
    pub standing: Standing,
    /// The loop that runs, the one that ended last, or else the one that would begin now.
    pub current: Loop,
    pub work: Work,
    pub has_plan: bool,
    pub warnings: Vec<String>,
    pub nothing_to_judge: Option<NothingToJudge>,
    pub clock: Clock,
}

impl Snapshot {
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
            work: files.work(&current, &around.clock),
            current: current.into_shown(),
            has_plan: files.plan_exists,
            warnings: files.warnings,
            nothing_to_judge: files.nothing_to_judge,
            root: around.root,
            clock: around.clock,
        })
    }
}
