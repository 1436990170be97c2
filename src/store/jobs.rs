//! The record of the worktrees of `run --jobs`, by which a killed run's work is saved and they are removed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::sys::files::{self, MIB};

const FILE: &str = "jobs.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JobCopy {
    /// It is recorded before it is made.
    pub top: PathBuf,
    /// Set from an agent's start until its work is on the task's branch.
    pub work: Option<UnsavedWork>,
    /// The files outside git that agents have written here, and that have not been passed on.
    pub own_files: BTreeSet<PathBuf>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnsavedWork {
    pub branch: String,
    pub subject: String,
    /// The commit that the agent began at.
    pub base: String,
    /// The plan and the notes, which are no part of a task's work.
    pub not_its_own: Vec<PathBuf>,
    pub started: Timestamp,
}

impl Store {
    pub fn job_copies(&self) -> Vec<JobCopy> {
        let bytes = files::read(&self.folder.join(FILE), 512 * MIB, "state").ok().flatten();
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save_job_copies(&self, copies: &[&JobCopy]) -> Result<()> {
        self.create()?;
        files::replace_own(&self.folder.join(FILE), &serde_json::to_vec(copies)?)
    }
}
