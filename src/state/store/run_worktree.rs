//! The record of `run --worktree`. Its loop is kept apart from the checkout's own, but in
//! the checkout's git folder, so that the history outlasts the worktree.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{IN_GIT, Store, was_made_before};
use crate::project::Root;
use crate::sys::Worktree;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

const FOLDER: &str = "worktree";
const FILE: &str = "worktree.json";
/// In the git folder of a run's worktree. It has the path of the folder with that run's loop.
const POINTER: &str = "ralph-gate-store";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WorktreeRecord {
    /// The checkout's root that the run is of.
    pub root: PathBuf,
    /// The top of the worktree, from just before it is made until it is gone.
    pub top: Option<PathBuf>,
    /// False while it is being made or removed, when it holds nothing of value.
    pub is_whole: bool,
    /// Where the files went that no checkpoint holds.
    pub kept: Option<PathBuf>,
    /// The plan and the config, by their paths from the root, as the checkout had them.
    pub brought: BTreeMap<String, Digest>,
}

impl WorktreeRecord {
    /// The top of the worktree, if it is there to work in.
    pub fn live_top(&self) -> Option<&PathBuf> {
        self.top.as_ref().filter(|top| self.is_whole && Worktree::at(top).is_some())
    }
}

/// The folder with the loops of `worktree`.
pub(super) fn base_of(worktree: &Worktree) -> PathBuf {
    let own = worktree.git_dir.join(IN_GIT);
    let pointer = worktree.git_dir.join(POINTER);
    // A run's worktree has its pointer from the start, so a later one is not ours.
    if let Ok(Some(path)) = files::read(&pointer, MIB, "state")
        && !was_made_before(&own, &pointer)
    {
        return files::path_from(&path);
    }
    own
}

impl Store {
    /// For the loop that `run --worktree` drives for `root`, which is in the checkout.
    pub fn beside(root: &Root) -> Option<Self> {
        let worktree = root.worktree.as_ref()?;
        Some(Self::below(worktree.git_dir.join(IN_GIT).join(FOLDER), root, worktree))
    }

    /// For the record and the lock, which all the roots of `checkout` share.
    pub fn beside_worktree(checkout: &Worktree) -> Self {
        Self { folder: checkout.git_dir.join(IN_GIT).join(FOLDER) }
    }

    /// Makes this the store of every command that runs in `worktree`.
    pub fn serve(&self, worktree: &Worktree) -> Result<()> {
        files::replace_own(&worktree.git_dir.join(POINTER), self.folder.as_os_str().as_encoded_bytes())
    }

    pub fn beside_record(&self) -> WorktreeRecord {
        self.read_json(FILE)
    }

    pub fn save_beside_record(&self, record: &WorktreeRecord) -> Result<()> {
        self.write_json(FILE, record)
    }
}
