//! The record of the worktrees of `run --jobs`, by which a killed run's work is saved and they are removed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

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
    /// That of its latest task.
    pub branch: String,
    /// The files outside git that belong to that task's work, while they are only here.
    pub own_files: BTreeSet<PathBuf>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnsavedWork {
    pub subject: String,
    /// The commit that the agent began at.
    pub base: String,
    /// The plan and the notes, which are no part of a task's work.
    pub not_its_own: Vec<PathBuf>,
    /// The length of the notes that it was given.
    pub notes_bytes: usize,
    pub started: Timestamp,
}

impl Store {
    /// For files outside git that belong to the work on `branch`, or that it has replaced.
    pub fn files_of(&self, branch: &str) -> PathBuf {
        self.folder.join(branch)
    }

    pub fn job_copies(&self) -> Vec<JobCopy> {
        let bytes = files::read(&self.folder.join(FILE), 512 * MIB, "state").ok().flatten();
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// Adds it, or replaces the record of the same worktree.
    pub fn save_job_copy(&self, copy: &JobCopy) -> Result<()> {
        self.replace_job_copy(&copy.top, Some(copy))
    }

    pub fn forget_job_copy(&self, top: &Path) -> Result<()> {
        self.replace_job_copy(top, None)
    }

    fn replace_job_copy(&self, top: &Path, copy: Option<&JobCopy>) -> Result<()> {
        let mut copies = self.job_copies();
        copies.retain(|other| other.top != top);
        copies.extend(copy.cloned());
        self.create()?;
        files::replace_own(&self.folder.join(FILE), &serde_json::to_vec(&copies)?)
    }
}
