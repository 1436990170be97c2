//! Taking a task's work off the run's branch, by one more commit. The history keeps all of it.

use anyhow::Result;

use super::Repository;
use super::commit::{Difference, index_entry};
use super::omission::name_of;
use super::status::SUBMODULE;

impl Repository {
    /// The files that differ between two commits.
    pub fn changed_between(&self, old: &str, new: &str) -> Result<Vec<String>> {
        Ok(self.differences(old, new)?.iter().map(|change| name_of(&change.path)).collect())
    }

    /// A commit on the last checkpoint, in which each file that `is_own` is as it was at `base`.
    /// No branch has it. `None` if no such file has changed.
    pub fn commit_without(&self, base: &str, is_own: impl Fn(&str) -> bool) -> Result<Option<String>> {
        let tip = self.tip()?;
        let mut entries = Vec::new();
        for Difference { path, old_mode, new_mode, old_id } in self.differences(base, &tip)? {
            if is_own(&name_of(&path)) && old_mode != SUBMODULE && new_mode != SUBMODULE {
                entries.extend(index_entry(&old_mode, &old_id, &path));
            }
        }
        if entries.is_empty() {
            return Ok(None);
        }
        let tree = self.tree_with(&tip, entries)?;
        self.commit_tree(&tree, &tip, "ralph-task: the branch without this task's work").map(Some)
    }

    /// Moves the index and the files to `commit`, for the next checkpoint.
    pub fn take_files_of(&mut self, commit: &str) -> Result<()> {
        self.ensure_nothing_in_the_way(commit, "the branch without that work")?;
        self.move_files(&self.tip()?, commit)
    }

    /// The tree of `commit` with these index `entries`. It is built apart, so that a failure changes nothing.
    pub(super) fn tree_with(&self, commit: &str, entries: Vec<u8>) -> Result<String> {
        self.store.create()?;
        let index = self.store.folder().join("index");
        let mut git = self.git.clone();
        git.index = Some(index.clone());
        git.text(&["read-tree", commit])?;
        git.bytes(&["update-index", "--replace", "-z", "--index-info"], Some(entries), 0)?;
        let tree = git.text(&["write-tree"]);
        let _ = std::fs::remove_file(index);
        tree
    }

    /// Makes `branch` one commit on `parent`, with the files of `commit`.
    pub fn keep_as_task(&self, commit: &str, parent: &str, subject: &str, branch: &str) -> Result<()> {
        self.set_branch(branch, &self.commit_tree(&format!("{commit}^{{tree}}"), parent, subject)?)
    }

    pub(super) fn commit_tree(&self, tree: &str, parent: &str, subject: &str) -> Result<String> {
        self.git.text(&["commit-tree", "--no-gpg-sign", "-m", subject, "-p", parent, tree])
    }
}
