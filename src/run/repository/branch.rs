//! The branch that the checkpoints go to.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Repository;
use crate::state::Branch;
use crate::text::{quoted, unused_name};

/// Stands for the branch where none is checked out.
const DETACHED: &str = "HEAD";

impl Repository {
    pub fn current_branch(&self) -> String {
        let reference = self.git.text(&["symbolic-ref", "--quiet", "HEAD"]).unwrap_or_default();
        reference.strip_prefix("refs/heads/").unwrap_or(DETACHED).to_owned()
    }

    /// What a checkpoint moves.
    pub(super) fn reference(&self) -> String {
        match &self.branch {
            Some(branch) if branch.name != DETACHED => format!("refs/heads/{}", branch.name),
            _ => DETACHED.into(),
        }
    }

    /// Moves to a new branch if `makes_one`, unless HEAD is on the `earlier` loop's.
    pub fn enter(&mut self, makes_one: bool, title: &str, earlier: Option<&Branch>) -> Result<Branch> {
        let here = self.current_branch();
        let base = self.git.commit_of("HEAD");
        let branch = match earlier.filter(|earlier| earlier.name == here && earlier.origin.is_some()) {
            Some(earlier) => Branch { base, ..earlier.clone() },
            None if !makes_one => Branch { name: here, origin: None, base },
            None => {
                // It begins where HEAD is, so no file changes.
                let name = self.unused(&format!("ralph/{}{}", date_of(Timestamp::now()), slug(title)));
                self.change(&["switch", "--quiet", "--create", &name], None).map_err(|error| {
                    anyhow!("cannot make the branch {name}: {error}\nhint: mend that, or pass --no-branch")
                })?;
                let from = self.checkout_branch.clone().unwrap_or(here);
                let origin = if from != DETACHED && base.is_some() { Some(from) } else { None };
                Branch { name, origin, base }
            }
        };
        self.branch = Some(branch.clone());
        Ok(branch)
    }

    /// `stem`, or `stem-2` and so on if a branch has that name.
    pub(super) fn unused(&self, stem: &str) -> String {
        // After a kill, a copy may have a branch that it has yet to hand over.
        let is_in_copy = |name: &str| {
            self.original.is_some() && self.git.commit_of(&format!("refs/heads/{name}")).is_some()
        };
        unused_name(stem, |name| self.tip_of(name).is_some() || is_in_copy(name))
    }

    pub fn tip_of(&self, branch: &str) -> Option<String> {
        self.branches().commit_of(&format!("refs/heads/{branch}"))
    }

    pub(super) fn branch_names(&self) -> Result<BTreeSet<String>> {
        let names = self.git.text(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    /// The branch that an agent has made and is on, if it continues `ours`. Many prompts ask for one.
    pub(super) fn agents_branch(&self, ours: &Branch) -> Option<Branch> {
        let earlier = self.left_out.agent_start.as_ref()?.branches.as_ref()?;
        let here = self.current_branch();
        let is_persons = self.original.is_some() && self.tip_of(&here).is_some();
        if here == ours.name || here == DETACHED || earlier.contains(&here) || is_persons {
            return None;
        }
        // Ours may have moved on, or been renamed.
        let tips = [self.left_out.before_agent.clone()?, format!("refs/heads/{}", ours.name)];
        if tips.iter().filter_map(|tip| self.git.commit_of(tip)).any(|tip| !self.is_ancestor(&tip, "HEAD")) {
            return None;
        }
        let has_grown_from_ours =
            ours.origin.is_none() && ours.name != DETACHED && self.tip_of(&ours.name).is_some();
        let origin = if has_grown_from_ours { Some(ours.name.clone()) } else { ours.origin.clone() };
        Some(Branch { name: here, origin, base: ours.base.clone() })
    }

    pub(super) fn follow_agents_branch(&mut self) {
        if let Some(branch) = self.branch.as_ref().and_then(|ours| self.agents_branch(ours)) {
            self.branch = Some(branch);
        }
    }

    pub fn ensure_on_branch(&mut self) -> Result<()> {
        let here = self.current_branch();
        if let Some(Branch { name, .. }) = self.branch.take_if(|branch| branch.name != here) {
            if let Some(trusted) = self.left_out.before_agent.clone() {
                self.name_what_agent_committed(&trusted)?;
            }
            if self.omissions.iter().any(|omission| omission.was_committed) {
                bail!(
                    "HEAD is no longer on {name}, so nothing was committed\n\
                     hint: `git rm -r --cached` the files named above before you switch back, or git takes them off the disk"
                );
            }
            bail!(
                "HEAD is no longer on {name}, so nothing was committed\n\
                 hint: see `git status`; `git switch {}` and the same command carry on",
                quoted(&name)
            );
        }
        Ok(())
    }

    /// Moves the branch back to `commit`. Returns the name, made from `stem`, under which the later work is kept.
    pub fn go_back(&mut self, commit: &str, title: &str, stem: &str) -> Result<String> {
        // Once so that a refusal changes nothing, and again for what the commit takes out of the index.
        self.ensure_nothing_in_the_way(commit, title)?;
        self.commit("ralph-rollback: the tree before the rollback")?;
        self.ensure_nothing_in_the_way(commit, title)?;
        // A file that was only touched must not count as changed.
        self.change(&["update-index", "-q", "--refresh"], None)?;
        self.git.text(&["read-tree", "--dry-run", "-m", "-u", "HEAD", commit]).map_err(|error| {
            anyhow!("{title} would replace an edit that git is told not to look at: {error}\nhint: move that file away first")
        })?;
        self.hand_over()?;
        let kept = self.keep(&self.git.text(&["rev-parse", "HEAD"])?, stem)?;
        self.change(&["reset", "--quiet", "--keep", commit, "--"], None)?;
        if self.original.is_some() {
            self.follow_submodules()?;
        }
        self.hand_over()?;
        Ok(kept)
    }

    /// What git calls `file`, which is a full path, in `commit`.
    pub(super) fn name_in(&self, commit: &str, file: &Path) -> Option<String> {
        let path = file.strip_prefix(&self.top).ok()?;
        Some(format!("{commit}:{}", path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
    }

    pub fn has_file(&self, commit: &str, file: &Path) -> bool {
        self.name_in(commit, file).is_some_and(|name| self.git.text(&["cat-file", "-e", &name]).is_ok())
    }

    pub fn file_in(&self, commit: &str, file: &Path) -> Option<Vec<u8>> {
        self.git.blobs(&[self.name_in(commit, file)?]).ok()?.pop()?
    }
}

/// How the names begin of the branches that keep what is no longer on `branch`.
pub fn kept_stem(branch: &str) -> String {
    format!("ralph-kept/{}", branch.trim_start_matches("ralph/"))
}

pub fn date_of(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).strftime("%Y%m%d").to_string()
}

/// The first words of `title`, each after a dash.
pub fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(4) {
        slug.push('-');
        slug += crate::text::head(&word.to_lowercase(), 30);
    }
    slug
}
