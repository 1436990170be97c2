//! What git is asked for `run --worktree`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::left_out::name_of;
use super::status::SUBMODULE;
use super::{Omission, Repository, Why};
use crate::machine::Branch;
use crate::project::Root;
use crate::runner::archive;
use crate::sys::files::path_from;
use crate::text::{Digest, some_of};
use crate::workcopy;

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

    /// One without files yet, at HEAD. Two cannot be added at once, but they can be filled at once.
    pub fn add_empty_worktree(&self, top: &Path) -> Result<()> {
        self.git
            .text(&["worktree", "add", "--quiet", "--no-checkout", "--detach", &top.to_string_lossy()])
            .map(drop)
    }

    pub fn fill(&self) -> Result<()> {
        self.change(&["reset", "--quiet", "--hard"], None).map(drop)
    }

    /// Its folder is gone by now. It may never have been registered.
    pub fn forget_worktree(&self, top: &Path) {
        let _ = self.git.text(&["worktree", "remove", "--force", "--force", &top.to_string_lossy()]);
    }

    /// Right after a commit, all that it does not hold.
    pub fn uncommitted(&self) -> Result<Vec<PathBuf>> {
        let status = self.status()?;
        self.with_submodules([status.ignored, status.nested, status.untracked].concat())
    }

    fn with_submodules(&self, mut paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        for entry in self.items(&["ls-files", "-z", "--stage"])? {
            if entry.starts_with(SUBMODULE.as_bytes())
                && let Some(at) = entry.iter().position(|&byte| byte == b'\t')
            {
                paths.push(path_from(&entry[at + 1..]));
            }
        }
        Ok(paths)
    }

    /// What is outside git, but of the ignored files only those that a `.worktreeinclude` names, if there is one.
    pub fn to_bring_along(&self) -> Result<Vec<PathBuf>> {
        let status = self.status()?;
        let ignored = workcopy::included(&self.top, &status.ignored)?.unwrap_or(status.ignored);
        self.with_submodules([ignored, status.nested].concat())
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
        let is_dependency = |omission: Omission| omission.why == Why::Dependencies;
        let own: BTreeSet<_> = paths.filter(|path| !rules.of_new(path).is_some_and(is_dependency)).collect();
        Ok(own.iter().map(|path| self.on_disk(path)).collect())
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.git.ignores(&path.to_string_lossy())
    }

    pub fn head(&self) -> Option<String> {
        self.git.commit_of("HEAD")
    }

    /// Whether a tracked file has a change that is not committed, other than the files in `except`.
    pub fn has_edits(&self, except: &[PathBuf]) -> Result<bool> {
        Ok(self.status()?.tracked.iter().any(|file| !except.contains(&self.on_disk(&file.path))))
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
        let paths: Vec<_> =
            files.iter().filter_map(|file| file.strip_prefix(&self.top).ok()).map(name_of).collect();
        let ids: Vec<_> = paths.iter().map(|path| self.git.text(&["hash-object", "--", path]).ok()).collect();
        let has_all = |commit: &&str| {
            let id_of = |path: &String| {
                self.git.text(&["rev-parse", &format!("{commit}:{}", path.replace('\\', "/"))]).ok()
            };
            paths.iter().zip(&ids).all(|(path, id)| id.is_some() && id_of(path) == *id)
        };
        Some((commits.lines().next()?.to_owned(), commits.lines().take(100).find(has_all).map(str::to_owned)))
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
        let mut rest = self.with_submodules([status.ignored, status.nested, status.untracked].concat())?;
        rest.extend(status.tracked.into_iter().map(|file| file.path));
        rest.sort();
        rest.dedup();
        Ok(rest)
    }
}
