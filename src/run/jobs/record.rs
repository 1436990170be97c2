//! The record of the worktrees of `run --jobs`, by which a killed run's work is saved and they are removed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::state::Store;

const FILE: &str = "jobs.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JobRecord {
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

impl JobRecord {
    pub fn all_in(store: &Store) -> Vec<Self> {
        store.read_json(FILE)
    }

    /// Adds it, or replaces the record of the same worktree.
    pub fn save(&self, store: &Store) -> Result<()> {
        let mut all = self.others_in(store);
        all.push(self.clone());
        store.write_json(FILE, &all)
    }

    pub fn forget(&self, store: &Store) -> Result<()> {
        store.write_json(FILE, &self.others_in(store))
    }

    fn others_in(&self, store: &Store) -> Vec<Self> {
        Self::all_in(store).into_iter().filter(|other| other.top != self.top).collect()
    }
}

/// The folder for files outside git that belong to the work on `branch`, or that it has replaced.
pub fn files_of_branch(store: &Store, branch: &str) -> PathBuf {
    store.folder().join(branch)
}
