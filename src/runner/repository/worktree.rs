//! What git is asked for `run --worktree`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::Repository;
use super::left_out::name_of;
use super::status::SUBMODULE;
use crate::machine::Branch;
use crate::project::Root;
use crate::sys::files::path_from;
use crate::text::{Digest, some_of};

impl Repository {
    /// On `branch`, or else at HEAD and on none.
    pub fn add_worktree(&self, top: &Path, branch: Option<&str>) -> Result<()> {
        ensure!(
            self.git.commit_of("HEAD").is_some(),
            "--worktree needs a commit to begin at\nhint: commit the project first"
        );
        let top = top.to_string_lossy();
        let arguments = match branch {
            Some(branch) => ["worktree", "add", "--quiet", &top, branch],
            None => ["worktree", "add", "--quiet", "--detach", &top],
        };
        self.git.text(&arguments).map_err(|error| {
            anyhow!("cannot make the worktree: {error}\nhint: mend that, or leave out --worktree")
        })?;
        Ok(())
    }

    /// Its folder is gone by now. It may never have been registered.
    pub fn forget_worktree(&self, top: &Path) {
        let _ = self.git.text(&["worktree", "remove", "--force", "--force", &top.to_string_lossy()]);
    }

    /// What the checks may need and a new worktree lacks: ignored files, and other repositories.
    pub fn outside_git(&self) -> Result<Vec<PathBuf>> {
        let status = self.status()?;
        let mut paths = [status.ignored, status.nested].concat();
        for entry in self.items(&["ls-files", "-z", "--stage"])? {
            if entry.starts_with(SUBMODULE.as_bytes())
                && let Some(at) = entry.iter().position(|&byte| byte == b'\t')
            {
                paths.push(path_from(&entry[at + 1..]));
            }
        }
        Ok(paths)
    }

    pub fn note_on_what_stays_behind(
        &self,
        root: &Root,
        brought: &BTreeMap<String, Digest>,
    ) -> Result<Option<String>> {
        let mut dirty = self.dirty(&self.status()?);
        dirty.retain(|path| !brought.keys().any(|name| root.path.join(name) == self.on_disk(path)));
        if dirty.is_empty() {
            return Ok(None);
        }
        let names: Vec<_> = dirty.iter().map(|path| name_of(path)).collect();
        Ok(Some(format!("it begins at HEAD, without your uncommitted changes to {}", some_of(&names))))
    }

    /// Those of `names`, which are paths from `root`, that have changes.
    pub fn uncommitted_among<'n>(&self, root: &Root, names: impl Iterator<Item = &'n String>) -> Vec<String> {
        let Ok(status) = self.status() else { return Vec::new() };
        let dirty: Vec<_> = self.dirty(&status).iter().map(|path| self.on_disk(path)).collect();
        names.filter(|name| dirty.contains(&root.path.join(name))).cloned().collect()
    }

    /// Puts all that may be committed on the run's `branch`, and returns the rest.
    /// It is an error if this worktree has work that is on no branch and cannot be moved out.
    pub fn commit_the_rest(&mut self, branch: Option<Branch>) -> Result<Vec<PathBuf>> {
        let here = self.current_branch();
        let status = self.status()?;
        self.ensure_no_merge(&status)?;
        self.branch = branch.filter(|branch| branch.name == here);
        if self.branch.is_some() {
            self.commit("ralph-end: work so far")?;
        } else if self.left_out.before_agent.is_some() {
            bail!("HEAD there is not on the run's branch");
        }
        let is_on_a_branch =
            !self.git.text(&["for-each-ref", "--count=1", "--contains=HEAD", "refs/heads"])?.is_empty();
        if !is_on_a_branch && self.git.commit_of("HEAD") != self.git.commit_of("main-worktree/HEAD") {
            bail!("it has commits that are on no branch");
        }
        // Their commits would go with the worktree's git folder.
        if self.top.join(self.git.text(&["rev-parse", "--git-path", "modules"])?).exists() {
            bail!("it has submodules of its own");
        }
        let status = self.status()?;
        let mut rest = self.outside_git()?;
        rest.extend(status.untracked);
        rest.extend(status.tracked.into_iter().map(|file| file.path));
        rest.sort();
        rest.dedup();
        Ok(rest)
    }
}
