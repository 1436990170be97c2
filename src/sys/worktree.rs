//! Finding the git repository around a folder, without starting git.

use std::fs;
use std::path::{Path, PathBuf};

use super::files;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktree {
    pub top: PathBuf,
    pub git_dir: PathBuf,
}

impl Worktree {
    /// The nearest worktree that contains `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        for top in folder.ancestors() {
            if let Some(git_dir) = git_dir_of(top)
                && git_dir.join("HEAD").exists()
            {
                return Some(Self { top: top.to_owned(), git_dir });
            }
        }
        None
    }

    /// The branch that is checked out, as far as the HEAD file says.
    pub fn head(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        let branch = head.strip_prefix("ref: refs/heads/")?;
        Some(branch.trim().to_owned())
    }
}

fn git_dir_of(top: &Path) -> Option<PathBuf> {
    let dot_git = top.join(".git");
    if dot_git.is_dir() {
        return Some(dot_git);
    }
    // In a submodule or a linked worktree, `.git` is a file that names the folder.
    let Ok(Some(link)) = files::read(&dot_git, files::MIB, "git link") else {
        return None;
    };
    let target = link.strip_prefix(b"gitdir:")?.trim_ascii();
    Some(top.join(files::path_from(target)))
}
