//! What git is asked for `run --worktree`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Repository;
use super::commit::index_entry;
use super::omission::{Omission, WhyLeftOut, name_of};
use crate::project::{Root, workcopy};
use crate::run::archive;
use crate::state::Branch;
use crate::sys::files::path_from;
use crate::text::{Digest, some_of};

impl Repository {
    /// Gives a new copy the files of `commit`, on no branch.
    pub fn fill_from(&self, commit: &str) -> Result<()> {
        self.change(&["update-ref", "--no-deref", "HEAD", commit], None)?;
        self.change(&["reset", "--quiet", "--hard"], None).map(drop)
    }

    pub fn fill_on_branch(&self, branch: &str) -> Result<()> {
        self.change(&["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")], None)?;
        self.change(&["reset", "--quiet", "--hard"], None).map(drop)
    }

    /// Version 2 of the state may name a worktree that git has on its list. Its folder is gone by now.
    pub fn forget_worktree(&self, top: &Path) {
        let _ = self.branches().text(&["worktree", "remove", "--force", "--force", &top.to_string_lossy()]);
    }

    /// Right after a commit, all that it does not hold.
    pub fn uncommitted(&self) -> Result<Vec<PathBuf>> {
        let status = self.status()?;
        let inside = self.inside_submodules(&self.submodules()?)?.into_keys().collect();
        Ok([status.ignored, status.nested, status.untracked, inside].concat())
    }

    /// What a job's copy needs beside the last commit.
    pub fn outside_git(&self) -> Result<Vec<PathBuf>> {
        let status = self.status()?;
        Ok([status.ignored, status.nested, status.untracked, self.submodule_paths()?].concat())
    }

    /// What the checks may need and a new copy lacks: other repositories, and the ignored
    /// files. Of those it is only what a `.worktreeinclude` names, if there is one.
    pub fn to_bring_along(&self) -> Result<Vec<PathBuf>> {
        let status = self.status()?;
        let ignored = workcopy::included(&self.top, &status.ignored)?.unwrap_or(status.ignored);
        Ok([ignored, status.nested, self.submodule_paths()?].concat())
    }

    pub(super) fn submodule_paths(&self) -> Result<Vec<PathBuf>> {
        Ok(self.submodules()?.into_iter().map(|submodule| submodule.path).collect())
    }

    /// The files that git neither tracks nor ignores.
    pub fn untracked(&self) -> Result<BTreeSet<PathBuf>> {
        Ok(self.status()?.untracked.into_iter().collect())
    }

    /// Those of the files that git does not ignore which have one of the `names`. A name may have a `*`.
    pub fn files_named(&self, names: &[&str]) -> Result<Vec<PathBuf>> {
        let patterns: Vec<_> = names.iter().map(|name| format!(":(glob)**/{name}")).collect();
        let mut arguments = vec!["ls-files", "-z", "-co", "--exclude-standard", "--"];
        arguments.extend(patterns.iter().map(String::as_str));
        let mut rules = self.rules();
        let paths = self.items(&arguments)?.into_iter().map(|path| path_from(&path));
        let is_dependency = |omission: Omission| omission.why == WhyLeftOut::Dependencies;
        let own: BTreeSet<_> = paths.filter(|path| !rules.of_new(path).is_some_and(is_dependency)).collect();
        Ok(own.iter().map(|path| self.on_disk(path)).collect())
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.git.ignores(&path.to_string_lossy())
    }

    pub fn head(&self) -> Option<String> {
        self.git.commit_of("HEAD")
    }

    /// The tracked files that differ from `commit`, each with the time that it was written.
    pub fn changes_since(&self, commit: &str) -> BTreeMap<String, Option<jiff::Timestamp>> {
        let paths =
            self.items(&["diff", "--name-only", "-z", "--no-renames", commit, "--"]).unwrap_or_default();
        let paths = paths.iter().map(|path| path_from(path));
        paths.map(|path| (name_of(&path), crate::sys::files::modified(&self.on_disk(&path)))).collect()
    }

    pub fn note_on_what_stays_behind(
        &self,
        root: &Root,
        brought: &BTreeMap<String, Digest>,
    ) -> Result<Option<String>> {
        let mut dirty = self.dirty(&self.status()?);
        dirty.retain(|path| !brought.keys().any(|name| root.path.join(name) == self.on_disk(path)));
        dirty.retain(|path| !archive::has_moved(root, &self.on_disk(path)));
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

    /// The first commit of the run's `branch`, and the first that has each of `files` as it is here.
    pub fn commits_with(&self, branch: &Branch, files: &[PathBuf]) -> Option<(String, Option<String>)> {
        let range = format!("{}..refs/heads/{}", branch.base.as_ref()?, branch.name);
        let commits = self.git.text(&["rev-list", "--reverse", "--first-parent", &range, "--"]).ok()?;
        let hash = |file: &PathBuf| self.git.text(&["hash-object", "--", &file.to_string_lossy()]).ok();
        let ids: Vec<_> = files.iter().map(hash).collect();
        let has_all = |commit: &&str| {
            let id_of = |file: &Path| self.git.text(&["rev-parse", &self.name_in(commit, file)?]).ok();
            files.iter().zip(&ids).all(|(file, id)| id.is_some() && id_of(file) == *id)
        };
        Some((commits.lines().next()?.to_owned(), commits.lines().take(100).find(has_all).map(str::to_owned)))
    }

    /// The tree of HEAD with `files` as they are here.
    pub fn snapshot(&self, files: &[PathBuf]) -> Result<String> {
        let mut entries = Vec::new();
        for file in files {
            let id = self.git.text(&["hash-object", "-w", "--", &file.to_string_lossy()])?;
            entries.extend(index_entry("100644", &id, file.strip_prefix(&self.top)?));
        }
        self.tree_with("HEAD", entries)
    }

    /// Puts all that may be committed on the run's `branch`.
    /// It is an error if this copy has work that is on no branch and cannot be moved out.
    pub fn commit_the_rest(&mut self, branch: Option<Branch>) -> Result<()> {
        let here = self.current_branch();
        let status = self.status()?;
        self.ensure_no_merge(&status)?;
        self.branch = branch.filter(|branch| branch.name == here || self.agents_branch(branch).is_some());
        if self.branch.is_some() {
            self.commit("ralph-end: work so far")?;
            self.hand_over()?;
        } else if self.left_out.before_agent.is_some() {
            bail!("HEAD there is not on the run's branch");
        }
        Ok(())
    }

    /// The files and folders that no commit holds as they are.
    pub fn left_over(&self) -> Result<Vec<PathBuf>> {
        let status = self.status()?;
        let mut rest: Vec<_> = self.outside_commits(&status)?.paths.into_keys().collect();
        rest.extend(status.untracked);
        rest.extend(status.tracked.into_iter().filter(|file| !file.is_submodule).map(|file| file.path));
        rest.sort();
        rest.dedup();
        Ok(rest)
    }
}
