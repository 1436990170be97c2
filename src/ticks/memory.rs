//! What a loop remembers of its ticks' work. The records are as large as the work, so each has a file of its own.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, WorkFiles};
use super::changes::TaskChanges;
use super::edit::{Edits, TickWork};
use crate::pins::TaskPin;
use crate::plan::Plan;
use crate::project::Root;
use crate::project::config::AgentName;
use crate::sys::files::{self, MIB};
use crate::sys::git::Git;
use crate::text::Digest;

const FOLDER: &str = "ticks";
const MOST_COMMITS: &str = "--max-count=200";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TickMemory {
    /// The id of the record of the files at the last tick, or at the start.
    baseline: Option<Digest>,
    /// Of those files.
    baseline_tree: Digest,
    /// HEAD at that time.
    pub baseline_commit: Option<String>,
    /// Until then the start moves with the person's changes.
    pub is_under_way: bool,
    /// The ids of the records of work, the oldest first.
    pub works: Vec<Digest>,
    /// The work that `run` has yet to commit.
    pub awaits_checkpoint: Option<Digest>,
    /// The id of the task whose work `run` is putting on the branch or taking off it, until the gate has seen that.
    pub landing: Option<Digest>,
    /// The client that judges this loop by default.
    pub default_judge: Option<AgentName>,
    /// Why it could not start, if that has happened.
    pub judge_fault: Option<String>,
    /// Why new tests could not be run on the old code, if that has happened.
    pub copy_fault: Option<String>,
    #[serde(skip)]
    unsaved: BTreeMap<Digest, Arc<[u8]>>,
}

impl TickMemory {
    /// The tasks keep their evidence when the loop ends, so the records have still to be saved.
    pub fn for_next_loop(&self) -> Self {
        Self { unsaved: self.unsaved.clone(), ..Self::default() }
    }

    /// From here on, changes belong to the next tick.
    pub fn take_baseline(&mut self, files: &WorkFiles) {
        if self.baseline.is_none() || self.baseline_tree != files.digest {
            self.baseline = Some(self.keep(&files.baseline()));
            self.baseline_tree = files.digest;
        }
        self.baseline_commit = git_in(files.root).and_then(|git| git.commit_of("HEAD"));
    }

    pub fn is_at_baseline(&self, tree: Digest) -> bool {
        self.baseline.is_some() && self.baseline_tree == tree
    }

    pub fn has_moved_from_baseline(&self, tree: Digest) -> bool {
        self.baseline.is_some() && self.baseline_tree != tree
    }

    /// Records what has changed since the last tick, and returns the id of that, if anything has.
    pub fn take_work(&mut self, files: &WorkFiles, folder: &Path) -> Option<Digest> {
        let edits = self.unbound_edits(files, folder);
        let earlier_commit = self.baseline_commit.clone();
        self.take_baseline(files);

        let mut commits = Vec::new();
        if let (Some(git), Some(from), Some(to)) =
            (git_in(files.root), &earlier_commit, &self.baseline_commit)
            && from != to
        {
            let listed = git.text(&["rev-list", "--reverse", MOST_COMMITS, &format!("{from}..{to}")]);
            commits.extend(listed.unwrap_or_default().lines().map(str::to_owned));
        }
        self.add_work(edits, commits, files.root)
    }

    pub(super) fn add_work(&mut self, edits: Edits, commits: Vec<String>, root: &Root) -> Option<Digest> {
        if edits.is_empty() {
            return None;
        }
        let tests = TaskChanges::of_tests(&edits, root).new_tests.into_iter().map(|test| test.name).collect();
        let id = self.keep(&TickWork { edits, commits, tests });
        self.works.push(id);
        Some(id)
    }

    /// `run` commits the latest work after its verdict.
    pub fn add_checkpoint(&mut self, commit: &str, folder: &Path) {
        self.baseline_commit = Some(commit.to_owned());
        if let Some(id) = self.awaits_checkpoint.take() {
            let mut work = self.work(id, folder);
            work.commits.push(commit.to_owned());
            self.unsaved.insert(id, serde_json::to_vec(&work).unwrap_or_default().into());
        }
    }

    /// What has changed since the last tick. Where the files of that time are not on record, a commit stands in.
    pub(super) fn unbound_edits(&self, files: &WorkFiles, folder: &Path) -> Edits {
        if self.is_at_baseline(files.digest) {
            return Edits::default();
        }
        let of_commit = || Baseline::of_commit(files.root, self.baseline_commit.as_deref().unwrap_or("HEAD"));
        files.edits_since(self.baseline.and_then(|id| self.read(id, folder)).unwrap_or_else(of_commit))
    }

    /// The work of the task at `index` and of its subtasks, the oldest first.
    pub(super) fn work_of(&self, pins: &[TaskPin], plan: &Plan, index: usize) -> Vec<Digest> {
        let mut ids: Vec<_> = pins[plan.family(index)].iter().flat_map(|pin| pin.tick.work.clone()).collect();
        ids.sort_by_cached_key(|id| (self.works.iter().position(|other| other == id), *id));
        ids.dedup();
        ids
    }

    /// A record that is lost shows no work.
    pub(super) fn work(&self, id: Digest, folder: &Path) -> TickWork {
        self.read(id, folder).unwrap_or_default()
    }

    fn keep(&mut self, record: &impl Serialize) -> Digest {
        let bytes = serde_json::to_vec(record).unwrap_or_default();
        // The same change may be made twice, and is then two pieces of work.
        let id = Digest::of(&bytes).and(Digest::of(self.works.len().to_le_bytes()));
        self.unsaved.insert(id, bytes.into());
        id
    }

    fn read<T: DeserializeOwned>(&self, id: Digest, folder: &Path) -> Option<T> {
        match self.unsaved.get(&id) {
            Some(bytes) => serde_json::from_slice(bytes).ok(),
            None => serde_json::from_slice(&files::try_read(&path_of(id, folder), 512 * MIB)?).ok(),
        }
    }

    /// Saves the new records, then calls `save_state`, and then removes those that are neither its own nor `needed`.
    pub fn save_with<'a>(
        &'a self,
        folder: &Path,
        needed: impl Iterator<Item = &'a Digest>,
        save_state: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if self.unsaved.is_empty() {
            return save_state();
        }
        let in_use: HashSet<_> =
            needed.chain(&self.works).chain(&self.baseline).map(|id| path_of(*id, folder)).collect();

        fs_err::create_dir_all(folder.join(FOLDER))?;
        for (id, bytes) in &self.unsaved {
            if in_use.contains(&path_of(*id, folder)) {
                files::replace_own(&path_of(*id, folder), bytes)?;
            }
        }
        save_state()?;
        for path in files::paths_in(&folder.join(FOLDER)).into_iter().filter(|path| !in_use.contains(path)) {
            let _ = std::fs::remove_file(path);
        }
        Ok(())
    }
}

/// For a loop that moves from one folder to another.
pub fn copy_records(from: &Path, to: &Path) -> Result<()> {
    fs_err::create_dir_all(to.join(FOLDER))?;
    for path in files::paths_in(&from.join(FOLDER)) {
        fs_err::copy(&path, to.join(path.strip_prefix(from)?))?;
    }
    Ok(())
}

fn path_of(id: Digest, folder: &Path) -> PathBuf {
    folder.join(FOLDER).join(format!("{id}.json"))
}

fn git_in(root: &Root) -> Option<Git> {
    root.worktree.as_ref().map(|_| Git::new(&root.path, Duration::from_secs(30)))
}
