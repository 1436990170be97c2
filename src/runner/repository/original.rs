//! A copy's commits go to the person's repository, which has the branches that outlast the copy.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Repository, slug};
use crate::sys::files;
use crate::sys::git::Git;
use crate::text::quoted;

/// Where the run's branch was when the person's repository last got it.
const HANDED_OVER: &str = "refs/ralph-gate/handed-over";

/// A branch or a stash whose commit only this copy has.
pub(super) struct OwnWork {
    pub commit: String,
    pub reference: String,
}

impl Repository {
    /// Where lasting branches are.
    pub(super) fn branches(&self) -> &Git {
        self.original.as_ref().unwrap_or(&self.git)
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

    /// What would go with the copy.
    pub(super) fn own_work(&self) -> Result<Vec<OwnWork>> {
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
    pub(super) fn keep_own(&self, work: &OwnWork, stem: &str) -> Result<Option<String>> {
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
