//! The repositories inside the run's.
//! One that was made inside a tracked folder is not told from that folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Repository;
use super::status::SUBMODULE;
use crate::project::workcopy::history;
use crate::sys::Worktree;
use crate::sys::files::path_from;

pub(super) struct Submodule {
    pub path: PathBuf,
    /// What the index names.
    pub commit: String,
    /// `None` if it is not checked out.
    pub repository: Option<Repository>,
}

/// What `git status` does not tell.
#[derive(Default)]
pub(super) struct Index {
    pub submodules: Vec<Submodule>,
    /// The files that git does not look at, after `update-index --skip-worktree` or `--assume-unchanged`.
    pub unwatched: Vec<PathBuf>,
}

impl Repository {
    pub(super) fn index(&self) -> Result<Index> {
        let mut index = Index::default();
        // Each is `TAG MODE ID STAGE<tab>PATH`.
        for entry in self.items(&["ls-files", "-z", "-v", "--stage"])? {
            let Some(tab) = entry.iter().position(|&byte| byte == b'\t') else { continue };
            let fields = String::from_utf8_lossy(&entry[..tab]);
            let path = path_from(&entry[tab + 1..]);
            match fields.split(' ').collect::<Vec<_>>()[..] {
                [_, SUBMODULE, commit, _] => {
                    index.submodules.push(Submodule {
                        repository: self.inside(&path),
                        commit: commit.into(),
                        path,
                    });
                }
                ["S" | "s" | "h", ..] => index.unwatched.push(path),
                _ => {}
            }
        }
        Ok(index)
    }

    pub(super) fn submodules(&self) -> Result<Vec<Submodule>> {
        Ok(self.index()?.submodules)
    }

    /// The repository at `path`, for asking git about it.
    pub(super) fn inside(&self, path: &Path) -> Option<Self> {
        let top = Worktree::at(&self.on_disk(path))?.top;
        Some(self.other_at(top))
    }

    /// The same for the one that this is a copy of.
    pub(super) fn original_repository(&self) -> Option<Self> {
        Some(self.other_at(history::original_of(&self.top)?))
    }

    fn other_at(&self, top: PathBuf) -> Self {
        Self {
            secrets: self.secrets.clone(),
            ..Self::with(self.git.at(&top), top, self.store.clone(), Default::default())
        }
    }

    /// For a job, whose index has been reset: a new submodule would land as plain files.
    pub(super) fn stage_new_submodules(&self, nested: &[PathBuf]) -> Result<()> {
        for path in nested.iter().filter(|path| self.is_registered_submodule(path)) {
            if self.inside(path).is_some_and(|inner| inner.is_on_a_remote("HEAD")) {
                self.update_index(&["--add"], &[path])?;
            }
        }
        Ok(())
    }

    /// For a new copy: makes each submodule what the index names, without the person's changes.
    pub fn reset_submodules(&self) -> Result<()> {
        for Submodule { path, commit, repository } in self.submodules()? {
            let Some(inner) = repository else { continue };
            inner.git.text(&["checkout", "--quiet", "--force", "--detach", &commit]).with_context(|| {
                format!(
                    "cannot check out the submodule {}\nhint: run `git submodule update` first",
                    path.display()
                )
            })?;
            inner.git.text(&["clean", "--quiet", "--force", "-d"])?;
            inner.reset_submodules()?;
        }
        Ok(())
    }

    /// After the index has moved. Otherwise the next commit would move the submodules back.
    pub(super) fn follow_submodules(&self) -> Result<()> {
        for Submodule { path, commit, repository } in self.submodules()? {
            let name = format!("HEAD:{}", path.to_string_lossy());
            if repository.is_none()
                && self.branches().text(&["rev-parse", "--quiet", "--verify", &name]).is_err()
            {
                // A task has added it. If it cannot be fetched, a check that needs it says so.
                let _ = self.git.text(&[
                    "submodule",
                    "update",
                    "--init",
                    "--recursive",
                    "--",
                    &path.to_string_lossy(),
                ]);
            } else if let Some(inner) = repository.filter(|inner| inner.head().as_ref() != Some(&commit)) {
                let moved = inner.git.text(&["checkout", "--quiet", "--detach", &commit]);
                moved.with_context(|| format!("cannot move the submodule {}", path.display()))?;
                inner.follow_submodules()?;
            }
        }
        Ok(())
    }

    /// For a job: lets the run's copy have the commits that its submodules have been moved to.
    pub(super) fn send_submodules(&self) -> Result<()> {
        for Submodule { commit, repository, .. } in self.submodules()? {
            let Some(inner) = repository else { continue };
            let Some(head) = inner.head().filter(|head| *head != commit) else { continue };
            if inner.original.is_some() {
                inner.send_submodules()?;
                inner.send(&[&head, "+refs/remotes/*:refs/remotes/*"])?;
            } else if !inner.is_on_a_remote(&head) {
                // Only this job has checked it out, so the work can land only as files.
                inner.git.text(&["reset", "--quiet", &commit])?;
            }
        }
        Ok(())
    }
}
