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

    /// Makes each file that `is_own` as it was at `base`, for the next checkpoint to commit.
    /// Says if there was any.
    pub fn undo_since(&mut self, base: &str, is_own: impl Fn(&str) -> bool) -> Result<bool> {
        let tip = self.tip()?;
        let mut entries = Vec::new();
        for Difference { path, old_mode, new_mode, old_id } in self.differences(base, &tip)? {
            if is_own(&name_of(&path)) && old_mode != SUBMODULE && new_mode != SUBMODULE {
                entries.extend(index_entry(&old_mode, &old_id, &path));
            }
        }
        if entries.is_empty() {
            return Ok(false);
        }
        let tree = self.tree_with(&tip, entries)?;
        self.ensure_nothing_in_the_way(&tree, "the branch without that work")?;
        self.move_files(&tip, &tree)?;
        Ok(true)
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

    /// Makes `branch` one commit on the last checkpoint, which leads to the files of `commit` again.
    pub fn keep_as_task(&self, commit: &str, subject: &str, branch: &str) -> Result<()> {
        let tree = format!("{commit}^{{tree}}");
        let work =
            self.git.text(&["commit-tree", "--no-gpg-sign", "-m", subject, "-p", &self.tip()?, &tree])?;
        self.set_branch(branch, &work)
    }
}
