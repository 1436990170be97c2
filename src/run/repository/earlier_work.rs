//! Putting a task's saved work on the files, as far as it fits.

use std::path::Path;

use anyhow::{Result, bail};

use super::Repository;
use super::omission::name_of;
use super::task::TaskBranches;
use crate::plan::{is_diary, merged_diary};
use crate::sys::files::{self, path_from};
use crate::text::head;

/// What an agent finds of its task's earlier tries.
#[derive(Default, PartialEq, Eq)]
pub enum EarlierWork {
    #[default]
    None,
    Staged,
    /// It is staged but for the `diff`, which conflicts with other work. The `branch` has all of it.
    Conflict {
        branch: String,
        diff: String,
    },
}

impl Repository {
    /// Makes the files of a copy those of `tip`.
    pub fn put_on(&self, tip: &str) -> Result<()> {
        self.take_copy_back()?;
        self.change(&["checkout", "--quiet", "--force", "--detach", tip], None)?;
        self.follow_submodules()
    }

    /// Stages the work that is on a task's `branch`, if there is any.
    pub fn add_earlier_work(&self, branch: &str) -> Result<EarlierWork> {
        let Some(work) = self.tip_of(branch) else { return Ok(EarlierWork::None) };
        let conflicts = self.add_work(&work)?;
        if conflicts.is_empty() {
            return Ok(EarlierWork::Staged);
        }
        let branch = TaskBranches::before_conflict(branch);
        self.set_branch(&branch, &work)?;
        Ok(EarlierWork::Conflict { branch, diff: self.changes_in(&work, &conflicts) })
    }

    /// Stages the changes of the commit `work`. Returns the files in which they conflict, and which stay as they were.
    pub fn add_work(&self, work: &str) -> Result<Vec<String>> {
        let mut conflicts = Vec::new();
        if let Err(error) = self.git.text(&["cherry-pick", "--no-commit", work]) {
            let unmerged = self.items(&["diff", "--name-only", "-z", "--diff-filter=U"])?;
            if unmerged.is_empty() {
                bail!("cannot put the task's work on the branch: {error}");
            }
            conflicts = self.settle_all(work, &unmerged)?;
        }
        // Its message would be offered for the next commit.
        self.change(&["cherry-pick", "--quit"], None)?;
        if self.original.is_some() {
            self.follow_submodules()?;
        }
        Ok(conflicts)
    }

    fn settle_all(&self, work: &str, unmerged: &[Vec<u8>]) -> Result<Vec<String>> {
        let changed = self.items(&["diff-tree", "--no-commit-id", "-r", "-z", "--name-only", work])?;
        // Git has given a file another name, as where one has become a folder. No part of that is safe to keep.
        if unmerged.iter().any(|path| !changed.contains(path)) {
            self.change(&["reset", "--quiet", "--merge"], None)?;
            return Ok(changed.iter().map(|path| name_of(&path_from(path))).collect());
        }
        let mut conflicts = Vec::new();
        for path in unmerged.iter().map(|path| path_from(path)) {
            if !self.settle(&path)? {
                conflicts.push(name_of(&path));
            }
        }
        Ok(conflicts)
    }

    /// Gives a file with a conflict the tip's version, and says if that could take in the task's too.
    fn settle(&self, path: &Path) -> Result<bool> {
        let name = name_of(path);
        let versions = self.git.blobs(&[1, 2, 3].map(|stage| format!(":{stage}:{name}")))?;
        if let [base, Some(at_tip), Some(own)] = &versions[..]
            && is_diary(&name)
            && !self.on_disk(path).is_symlink()
        {
            files::replace(
                &self.on_disk(path),
                &merged_diary(at_tip, base.as_deref().unwrap_or_default(), own),
            )?;
            self.update_index(&[], &[path])?;
            return Ok(true);
        }
        self.change(&["reset", "--quiet", "HEAD", "--", &format!(":(literal){name}")], None)?;
        self.restore(&[path.to_owned()]);
        Ok(false)
    }

    /// What the commit `work` has changed in `paths`, for an agent to read.
    fn changes_in(&self, work: &str, paths: &[String]) -> String {
        let paths: Vec<_> = paths.iter().take(50).map(|path| format!(":(literal){path}")).collect();
        let mut arguments = vec!["diff-tree", "--no-commit-id", "--patch", work, "--"];
        arguments.extend(paths.iter().map(String::as_str));
        head(&self.git.text(&arguments).unwrap_or_default(), 8000).to_owned()
    }
}
