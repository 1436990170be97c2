//! Where a loop is kept: a state file, a journal and logs.

mod journal;
mod migrate;
mod run_worktree;
mod sessions;
mod state_file;
mod take_over;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::project::Root;
use crate::sys::files::{self, MIB};
use crate::sys::{Lock, Worktree};
use crate::text::Digest;

pub use run_worktree::WorktreeRecord;
pub use state_file::{LoadedFile, StateCondition};

/// The version of the format that the state, the journal and the sessions' records are saved in.
const VERSION: u32 = 2;
const STATE: &str = "state.json";
const OUTSIDE_GIT: &str = ".ralph-gate";
const IN_GIT: &str = "ralph-gate";
const MOST_LOGS: usize = 200;

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

/// A line of the journal or a session's record, as it is saved.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Each lock is a file of its own, since the state file is replaced and not rewritten.
#[derive(Clone, Copy)]
pub enum LockKind {
    /// Held briefly, around each change of the state.
    State,
    /// Held through a whole stop.
    Evaluation,
    /// Held by the outer loop.
    Run,
}

impl Store {
    pub fn of(root: &Root) -> Self {
        let outside = root.path.join(OUTSIDE_GIT);
        let Some(worktree) = &root.worktree else { return Self { folder: outside } };
        let in_git = Self::below(run_worktree::base_of(worktree), root, worktree);
        // A loop that began before `git init` stays where it is. Of two states the earlier counts,
        // since a sandbox protects only the one that was there.
        if outside.join(STATE).exists()
            && (!in_git.folder.join(STATE).exists() || was_made_before(&outside, &in_git.folder))
        {
            return Self { folder: outside };
        }
        in_git
    }

    /// `folder` is the store for the top of the worktree.
    fn below(mut folder: PathBuf, root: &Root, worktree: &Worktree) -> Self {
        let below = root.path.strip_prefix(&worktree.top).unwrap_or(Path::new("")).as_os_str();
        if !below.is_empty() {
            folder = folder.join("roots").join(Digest::of(below.as_encoded_bytes()).to_string());
        }
        Self { folder }
    }

    /// For what all the roots of a worktree share.
    pub fn of_worktree(root: &Root) -> Self {
        Self::of(&Root { path: root.top().unwrap_or(&root.path).to_owned(), ..root.clone() })
    }

    /// The stores that a root at `folder` could have, before and after a `git init` there.
    pub fn all_at(folder: &Path) -> Vec<Self> {
        let mut stores = vec![Self { folder: folder.join(OUTSIDE_GIT) }];
        if let Some(worktree) = Worktree::at(folder) {
            stores.push(Self { folder: worktree.git_dir.join(IN_GIT) });
        }
        stores
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The record in the file called `name`, or an empty one if that cannot be read.
    pub fn read_json<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        let bytes = files::try_read(&self.folder.join(name), 512 * MIB).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn write_json(&self, name: &str, record: &impl Serialize) -> Result<()> {
        self.create()?;
        files::replace_own(&self.folder.join(name), &serde_json::to_vec(record)?)
    }

    pub fn create(&self) -> Result<()> {
        if !self.folder.is_dir() {
            fs_err::create_dir_all(&self.folder)?;
        }
        let ignore = self.folder.join(".gitignore");
        if self.folder.ends_with(OUTSIDE_GIT) && !ignore.exists() {
            files::replace_own(&ignore, b"*\n")?;
        }
        Ok(())
    }

    /// `None` if someone else holds the lock for all of `patience`.
    pub fn lock(&self, kind: LockKind, patience: Duration) -> Result<Option<Lock>> {
        self.create()?;
        let path = self.folder.join(match kind {
            LockKind::State => "state.lock",
            LockKind::Evaluation => "evaluation.lock",
            LockKind::Run => "run.lock",
        });
        Lock::take(&path, patience).with_context(|| format!("cannot lock {}", path.display()))
    }

    pub fn lock_state(&self) -> Result<Lock> {
        let lock = self.lock(LockKind::State, Duration::from_secs(10))?;
        lock.context(
            "another ralph-gate process holds the loop's state\nhint: try again, or end that process",
        )
    }

    /// Where to write the log called `name`, if logs can be written. The oldest make room.
    pub fn log_path(&self, name: &str) -> Option<PathBuf> {
        let folder = self.folder.join("logs");
        self.create().ok()?;
        std::fs::create_dir_all(&folder).ok()?;
        remove_oldest(&folder, MOST_LOGS);
        Some(folder.join(format!("{name}.log")))
    }
}

/// False if the file system does not tell.
fn was_made_before(path: &Path, other: &Path) -> bool {
    let made = |path: &Path| path.symlink_metadata().and_then(|metadata| metadata.created()).ok();
    made(path).zip(made(other)).is_some_and(|(one, other)| one < other)
}

/// Removes a quarter of the files in `folder` once it has `most`.
fn remove_oldest(folder: &Path, most: usize) {
    let mut paths = files::paths_in(folder);
    if paths.len() < most {
        return;
    }
    paths.sort_by_cached_key(|path| path.metadata().and_then(|meta| meta.modified()).ok());
    for path in &paths[..most / 4] {
        let _ = std::fs::remove_file(path);
    }
}
