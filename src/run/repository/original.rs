//! A copy's commits go to the person's repository, which has the branches that outlast the copy.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::Repository;
use crate::project::walk;
use crate::sys::git::Git;
use crate::sys::{Worktree, files};
use crate::text::quoted;

/// Where the run's branch was when the person's repository last got it.
const HANDED_OVER: &str = "refs/ralph-gate/handed-over";

impl Repository {
    /// Where lasting branches are.
    pub(super) fn branches(&self) -> &Git {
        self.original.as_ref().unwrap_or(&self.git)
    }

    /// For a job's copy in which an agent or a check has been.
    pub(super) fn take_copy_back(&self) -> Result<()> {
        // Git would go on in any repository around it.
        ensure!(Worktree::at(&self.top).is_some(), "{} is no longer a git repository", self.top.display());
        self.remove_stale_locks();
        Ok(())
    }

    /// Nothing runs in a copy between its agents, so a lock there is of a command that was ended.
    /// In the person's own repository it may be theirs.
    pub(super) fn remove_stale_locks(&self) {
        if self.original.is_none() {
            return;
        }
        let git_dir = self.top.join(".git");
        let of_refs = walk::all_files(&git_dir, Path::new("refs")).map(|file| git_dir.join(file.path));
        for path in files::paths_in(&git_dir).into_iter().chain(of_refs) {
            if path.extension().is_some_and(|extension| extension == "lock") {
                let _ = std::fs::remove_file(path);
            }
        }
    }

    pub fn set_branch(&self, branch: &str, commit: &str) -> Result<()> {
        self.send(&[commit])?;
        super::change(self.branches(), &["update-ref", &format!("refs/heads/{branch}"), commit], None)
            .map(drop)
    }

    /// Puts `commit` on a new branch whose name is made from `stem`, and returns that name.
    pub(super) fn keep(&self, commit: &str, stem: &str) -> Result<String> {
        let name = self.unused(stem);
        self.set_branch(&name, commit)?;
        Ok(name)
    }

    /// Moves the run's branch in the person's repository to where it is here. What they have done with it stays.
    pub fn hand_over(&self) -> Result<()> {
        let (Some(original), Some(branch)) = (&self.original, &self.branch) else { return Ok(()) };
        let Some(head) = self.head() else { return Ok(()) };
        let name = &branch.name;
        let reference = self.reference();
        self.send(&[&head])?;
        let theirs = original.commit_of(&reference);
        if theirs.as_ref() != Some(&head) {
            let checked_out_in = original.text(&["for-each-ref", "--format=%(worktreepath)", &reference])?;
            if !checked_out_in.is_empty() {
                bail!(
                    "{name} cannot move while it is checked out in {checked_out_in}\n\
                     hint: `git switch --detach` there, and the next checkpoint or the same command carries on"
                );
            }
            if let Some(theirs) = &theirs
                && self.git.commit_of(HANDED_OVER).as_ref() != Some(theirs)
                && !self.is_ancestor(theirs, &head)
            {
                bail!(
                    "{name} has commits that the run has not made\n\
                     hint: give those another name with `git branch -m {} NAME`, and the same command carries on",
                    quoted(name)
                );
            }
            super::change(original, &["update-ref", &reference, &head, &theirs.unwrap_or_default()], None)?;
        }
        self.change(&["update-ref", HANDED_OVER, &head], None).map(drop)
    }

    /// Gives the repository that this one was copied from these commits or refs.
    pub(super) fn send(&self, wanted: &[&str]) -> Result<()> {
        self.original.as_ref().map_or(Ok(()), |original| fetch(original, &self.top, wanted))
    }

    pub(super) fn is_on_a_remote(&self, commit: &str) -> bool {
        self.git.text(&["rev-list", "-1", commit, "--not", "--remotes", "--"]).is_ok_and(|own| own.is_empty())
    }
}

/// Gives `git` the `wanted` commits or refs of the repository at `from`, and changes nothing else.
pub(super) fn fetch(git: &Git, from: &Path, wanted: &[&str]) -> Result<()> {
    let mut git = git.clone();
    git.settings.extend(
        ["protocol.version=2", "protocol.file.allow=always", "fetch.writeCommitGraph=false"]
            .map(String::from),
    );
    let from = from.to_string_lossy();
    let quietly = [
        "--quiet",
        "--no-tags",
        "--no-prune",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
        "--no-auto-gc",
    ];
    super::change(&git, &[&["fetch"], &quietly[..], &[&from], wanted].concat(), None).map(drop)
}
