//! Finding the git repository around a folder. Starting git for that would double the time of an idle hook.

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
        folder.ancestors().find_map(Self::at)
    }

    /// The worktree whose top is `top`.
    pub fn at(top: &Path) -> Option<Self> {
        let git_dir = git_dir_of(top).filter(|git_dir| git_dir.join("HEAD").exists())?;
        Some(Self { top: top.to_owned(), git_dir })
    }

    /// The git folder that all worktrees of this repository share.
    pub fn common_dir(&self) -> PathBuf {
        let git_dir = files::real_path(&self.git_dir).unwrap_or_else(|_| self.git_dir.clone());
        match git_dir.parent() {
            Some(all) if all.ends_with("worktrees") => all.with_file_name("").components().collect(),
            _ => git_dir,
        }
    }

    /// The top of the repository's main worktree, if this is a linked one.
    pub fn main_top(&self) -> Option<PathBuf> {
        if !self.git_dir.parent()?.ends_with("worktrees") {
            return None;
        }
        let common = self.common_dir();
        if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { None }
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
