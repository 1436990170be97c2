//! What must stay out of our commits. Nothing else decides that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Repository;
use super::ignored::{Ignored, listed_around, read_rules};
use super::omission::{Omission, WhyLeftOut, name_of};
use super::status::WorktreeStatus;
use super::unfit::Unfit;
use crate::project::elsewhere::ignored_repositories;
use crate::sys::files::path_from;

/// A person's own settings may hold keys. Not even a change to a tracked one is committed.
pub(super) fn is_local_settings(path: &Path) -> bool {
    path.ends_with(".claude/settings.local.json")
}

pub(super) struct Rules<'a> {
    repository: &'a Repository,
    ignored: Ignored<'a>,
    unfit: Unfit<'a>,
}

impl Rules<'_> {
    pub fn of(&mut self, path: &Path, is_new: bool) -> Option<Omission> {
        if is_new { self.of_new(path) } else { self.of_changed(path) }
    }

    /// Why a file that is new to the repository stays out, if it does.
    pub fn of_new(&mut self, path: &Path) -> Option<Omission> {
        if is_local_settings(path) {
            return Some(Omission::new(path, WhyLeftOut::LocalSettings));
        }
        if let Some(listed) = self.ignored.around(path) {
            return Some(Omission::new(listed, WhyLeftOut::WasIgnored));
        }
        let unfit = self.unfit.test(path);
        // A copy of a secret is a mistake whatever it is called. The file that it comes from is none.
        let may_be_copy = unfit.as_ref().is_none_or(|unfit| {
            unfit.why == WhyLeftOut::Credential
                && !self.repository.left_out.secret_files.contains(&unfit.path)
        });
        if may_be_copy { self.of_changed(path).or(unfit) } else { unfit }
    }

    /// Why a change to a tracked file stays out, if it does.
    fn of_changed(&self, path: &Path) -> Option<Omission> {
        if is_local_settings(path) {
            Some(Omission::new(path, WhyLeftOut::LocalSettings))
        } else if self.repository.holds_secret(path) {
            Some(Omission::new(path, WhyLeftOut::Secret))
        } else {
            None
        }
    }
}

impl Repository {
    pub(super) fn rules(&self) -> Rules<'_> {
        Rules {
            repository: self,
            ignored: Ignored::new(&self.top, &self.left_out),
            unfit: Unfit::new(&self.top),
        }
    }

    /// Adds what git ignores now to the list. It stays out even if the agent rewrites the ignore rules.
    pub(super) fn remember_ignored(&mut self, status: &WorktreeStatus) -> Result<()> {
        let before = self.left_out.ignored.len();
        self.left_out.ignored.extend(status.ignored.iter().map(|path| name_of(path)));
        if self.left_out.ignored.len() == before { Ok(()) } else { self.left_out.save(&self.store) }
    }

    /// Adds files that are no agent's work.
    pub fn leave_out<'p>(&mut self, paths: impl IntoIterator<Item = &'p PathBuf>) -> Result<()> {
        let before = self.left_out.ignored.len();
        for name in paths.into_iter().map(|path| name_of(path)) {
            self.left_out.named.insert(name.clone());
            self.left_out.ignored.insert(name);
        }
        if self.left_out.ignored.len() == before { Ok(()) } else { self.left_out.save(&self.store) }
    }

    /// Has a job's copy keep out all that the run's worktree does.
    pub fn take_list_from(&mut self, run: &Self) {
        self.left_out.ignored.extend(run.left_out.ignored.iter().cloned());
        self.left_out.named.extend(run.left_out.named.iter().cloned());
        self.left_out.rules.clone_from(&run.left_out.rules);
        self.left_out.made.clone_from(&run.left_out.made);
        self.left_out.secret_files.clone_from(&run.left_out.secret_files);
        self.secrets.clone_from(&run.secrets);
        self.replaced_secrets.clone_from(&run.replaced_secrets);
        self.newly_made.clear();
    }

    /// Keeps of an earlier loop's list only what is still there to be committed by mistake.
    pub(super) fn begin_list_anew(&mut self, status: &WorktreeStatus) -> Result<()> {
        // An agent's commits since the last checkpoint have yet to be held against that list.
        if let Some(commit) = &self.left_out.before_agent
            && self.is_ancestor(commit, "HEAD")
        {
            return Ok(());
        }
        let earlier = std::mem::take(&mut self.left_out);
        for file in self.items(&["ls-files", "-z", "-co", "--exclude-standard", ":(glob)**/.gitignore"])? {
            let file = path_from(&file);
            self.left_out.rules.insert(name_of(&file), read_rules(&self.on_disk(&file)));
        }
        let staged = status.tracked.iter().filter(|file| file.is_new).map(|file| &file.path);
        for path in status.untracked.iter().chain(staged) {
            if let Some(listed) = listed_around(path, &earlier.ignored) {
                self.left_out.ignored.insert(name_of(listed));
            }
        }
        self.left_out.save(&self.store)
    }

    /// Takes off the list what the person has committed since. The other files of such a folder stay on it.
    pub(super) fn forget_what_was_committed(&mut self, status: &WorktreeStatus) -> Result<()> {
        if self.left_out.before_agent.is_some() || status.head.is_none() || self.left_out.ignored.is_empty() {
            return Ok(());
        }
        let mut committed = BTreeSet::new();
        for path in self.items(&["ls-tree", "-r", "-z", "--name-only", "HEAD"])? {
            committed.extend(listed_around(&path_from(&path), &self.left_out.ignored).map(name_of));
        }
        self.left_out.ignored.retain(|listed| !committed.contains(listed));
        for path in status.untracked.iter().chain(&status.ignored) {
            if listed_around(path, &committed).is_some() {
                self.left_out.ignored.insert(name_of(path));
            }
        }
        self.left_out.save(&self.store)
    }

    pub(super) fn note(&mut self, omission: Omission) {
        // Claude Code writes these by itself, so they are no news.
        if omission.why == WhyLeftOut::LocalSettings && !omission.was_committed {
            return;
        }
        let named = if omission.was_committed {
            self.left_out.named.insert(omission.path.clone());
            &mut self.left_out.named_as_committed
        } else {
            &mut self.left_out.named
        };
        if named.insert(omission.path.clone()) {
            self.omissions.push(omission);
        }
    }

    /// What has been left out, and has not been named in this loop.
    pub fn take_omissions(&mut self) -> Vec<Omission> {
        std::mem::take(&mut self.omissions)
    }

    /// The repositories inside this one that have work which no checkpoint holds.
    pub fn unheld_repositories(&self) -> Vec<String> {
        let Ok(status) = self.status() else { return Vec::new() };
        let edited = status.tracked.iter().filter(|file| file.has_work_inside).map(|file| &file.path);
        let ignored = ignored_repositories(&self.top, &status.ignored);
        let names: BTreeSet<_> =
            edited.chain(&status.nested).chain(&ignored).map(|path| name_of(path)).collect();
        names.into_iter().collect()
    }

    /// The submodules that are checked out at another commit than HEAD names.
    pub fn moved_submodules(&self) -> Vec<String> {
        let Ok(status) = self.status() else { return Vec::new() };
        status.tracked.iter().filter(|file| file.is_submodule).map(|file| name_of(&file.path)).collect()
    }
}
