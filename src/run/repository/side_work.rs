//! An agent's stashes, branches and tags: finding them, and saving them before a copy goes.

use std::path::Path;

use anyhow::{Result, bail};

use super::Repository;
use super::branch::{kept_stem, slug};
use crate::project::elsewhere::ignored_repositories;
use crate::sys::files;
use crate::sys::git::Git;

/// A stash, or the tip of a branch that is not merged.
pub(super) struct SideCommit {
    pub id: String,
    /// It is on a branch that we have made, or that another worktree has checked out.
    pub is_anothers: bool,
}

/// A branch or a stash whose commit only this copy has.
struct OwnWork {
    commit: String,
    reference: String,
}

impl Repository {
    /// Saves the branches and stashes that only this copy has, or a repository in it. Returns where each is now.
    pub fn keep_side_work(&mut self) -> Result<Vec<String>> {
        self.learn_secrets_once()?;
        if let Some(base) = self.branch.as_ref().and_then(|branch| branch.base.as_ref()) {
            self.hand_over_tags(base)?;
        }
        self.keep_side_work_as(
            &kept_stem(self.branch.as_ref().map_or("run", |branch| &branch.name)),
            Path::new(""),
        )
    }

    /// `place` is this repository's, from the top of the outermost.
    fn keep_side_work_as(&self, stem: &str, place: &Path) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        for work in self.own_work()? {
            let Some(branch) = self.keep_own(&work, stem)? else { continue };
            kept.push(if place.as_os_str().is_empty() {
                branch
            } else {
                format!("{branch} in {}", place.display())
            });
        }
        let status = self.status()?;
        let submodules = self.submodule_paths()?;
        let ignored = ignored_repositories(&self.top, &status.ignored);
        for path in submodules.iter().chain(&status.nested).chain(&ignored) {
            let Some(inner) = self.inside(path) else { continue };
            if inner.original.is_some() {
                kept.extend(inner.keep_side_work_as(stem, &place.join(path))?);
            } else if submodules.contains(path)
                && inner.head().is_some_and(|head| !inner.is_on_a_remote(&head))
            {
                bail!("only it has the last commit of the submodule {}", place.join(path).display());
            }
        }
        Ok(kept)
    }

    /// The next task finds no stash or branch of this one. Any that has other work is kept beside the task's `branch`.
    pub(super) fn put_side_work_away(&mut self, branch: &str) -> Result<()> {
        let own = self.own_work()?;
        for work in &own {
            if !self.is_ancestor(&work.commit, "HEAD")
                && self.lacks_side_work(&work.commit)?
                && self.keep_own(work, branch)?.is_some()
            {
                self.add_side_commit(&work.commit);
            }
        }
        // Only now, since HEAD may be on one of them.
        for work in own {
            if work.reference.starts_with("refs/heads/") {
                self.change(&["update-ref", "-d", &work.reference], None)?;
            }
        }
        if self.original.is_some() {
            self.change(&["stash", "clear"], None)?;
        }
        Ok(())
    }

    /// What would go with the copy.
    fn own_work(&self) -> Result<Vec<OwnWork>> {
        let branches = self.git.text(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"])?;
        let stashes = self.git.text(&["stash", "list", "--format=%H refs/stash"])?;
        let head = self.head().map(|head| format!("{head} HEAD"));
        let all = branches.lines().chain(stashes.lines()).chain(head.as_deref());
        let all: Vec<_> = all.filter_map(|line| line.split_once(' ')).collect();

        let commits: String = all.iter().map(|(commit, _)| format!("{commit}\n")).collect();
        let known =
            self.branches().bytes(&["cat-file", "--batch-check"], Some(commits.into()), usize::MAX)?;
        let mut own: Vec<OwnWork> = Vec::new();
        for ((commit, reference), known) in all.into_iter().zip(String::from_utf8_lossy(&known).lines()) {
            let is_listed = reference == "HEAD" && own.iter().any(|work| work.commit == commit);
            if known.ends_with(" missing") && !is_listed && !self.is_on_a_remote(commit) {
                own.push(OwnWork { commit: commit.into(), reference: reference.into() });
            }
        }
        Ok(own)
    }

    /// Returns the branch that it is now on. No branch may have a secret, so such work becomes a file, and `None`.
    fn keep_own(&self, work: &OwnWork, stem: &str) -> Result<Option<String>> {
        let name = slug(work.reference.trim_start_matches("refs/").trim_start_matches("heads/"));
        if let Some(patches) = self.patches_with_secret_up_to(&work.commit)? {
            files::replace_own(&self.top.join(format!("ralph{name}-{:.8}.patch", work.commit)), &patches)?;
            return Ok(None);
        }
        self.keep(&work.commit, &format!("{stem}{name}")).map(Some)
    }

    /// Of the commits that the person's repository lacks.
    fn patches_with_secret_up_to(&self, commit: &str) -> Result<Option<Vec<u8>>> {
        let known = self.branches().text(&[
            "for-each-ref",
            "--format=%(objectname)",
            "--sort=-committerdate",
            "--count=200",
            "refs/heads",
        ])?;
        self.patches_with_secret(
            &[vec![commit, "--ignore-missing", "--not", "--remotes"], known.lines().collect()].concat(),
        )
    }

    /// The tags that have been made in this copy, on what has been done `since`. None of the person's is moved.
    pub(super) fn hand_over_tags(&self, since: &str) -> Result<()> {
        let tags =
            self.git.text(&["for-each-ref", "--format=%(refname)", "--contains", since, "refs/tags"])?;
        for tag in tags.lines() {
            if self.branches().commit_of(tag).is_none() && self.patches_with_secret_up_to(tag)?.is_none() {
                self.send(&[&format!("{tag}:{tag}")])?;
            }
        }
        Ok(())
    }
}

pub(super) fn side_commits(git: &Git) -> Vec<SideCommit> {
    let format = "--format=%(objectname) %(refname) %(worktreepath)";
    // It fails before the first commit.
    let refs = git
        .text(&["for-each-ref", "--no-merged=HEAD", format, "refs/heads", "refs/stash"])
        .unwrap_or_default();
    let mut commits = Vec::new();
    for line in refs.lines() {
        let mut fields = line.splitn(3, ' ');
        let (Some(id), Some(name)) = (fields.next(), fields.next()) else { continue };
        if name == "refs/stash" {
            let stashes = git.text(&["stash", "list", "--format=%H"]).unwrap_or_default();
            commits.extend(stashes.lines().map(|id| SideCommit { id: id.into(), is_anothers: false }));
        } else {
            let is_checked_out = fields.next().is_some_and(|worktree| !worktree.is_empty());
            commits.push(SideCommit {
                id: id.into(),
                is_anothers: is_checked_out || name.starts_with("refs/heads/ralph"),
            });
        }
    }
    commits
}
