//! Where a sandbox lets an agent write, and where it must not.

use std::path::{Path, PathBuf};

use super::caches;
use super::remotes::Remotes;
use crate::project::Root;
use crate::project::workcopy::history;
use crate::sys::{Worktree, files};

/// The start of the name of all that the gate keeps in a git folder.
const OURS_IN_GIT: &str = "ralph-gate";
/// Claude Code's sandbox makes sockets in the temporary folder, and a socket's path is short.
const LONGEST_TEMPORARY_PATH: usize = 70;

/// All of these exist, since a sandbox passes over a path that does not, or puts a file there.
#[derive(Default)]
pub struct Places {
    pub writable: Vec<PathBuf>,
    /// These win over `writable`. Commands must be able to read them.
    pub read_only: Vec<PathBuf>,
}

impl Places {
    pub(super) fn of_project(root: &Root, state: &Path, remotes: &Remotes) -> Self {
        let mut places = Self::default();
        places.allow(root.top().unwrap_or(&root.path));
        if let Some(worktree) = &root.worktree {
            places.allow(&worktree.common_dir());
            places.allow(&worktree.git_dir);
            places.protect_in_git(&worktree.common_dir());
            // A copy reads its commits and settings in the checkout, and a job's copy is a copy of a copy.
            let tops =
                std::iter::successors(history::original_of(&worktree.top), |top| history::original_of(top));
            for original in tops.take(3).filter_map(|top| Worktree::at(&top)) {
                places.protect(&original.top);
                places.protect(&original.common_dir());
            }
        }
        places.protect(state);
        for folder in &remotes.folders {
            places.protect(folder);
        }
        places
    }

    fn protect_in_git(&mut self, common_dir: &Path) {
        // The person's git would run what is written in these.
        self.protect(&common_dir.join("config"));
        self.protect(&common_dir.join("hooks"));
        let mut git_dirs = files::paths_in(&common_dir.join("worktrees"));
        git_dirs.push(common_dir.to_owned());
        for path in git_dirs.iter().flat_map(|git_dir| files::paths_in(git_dir)) {
            if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(OURS_IN_GIT)) {
                self.protect(&path);
            }
        }
    }

    pub(super) fn add_caches(&mut self) {
        for folder in caches::folders() {
            if !holds_home(&folder) {
                self.allow(&folder);
            }
        }
    }

    /// Returns whether the one that commands use by default is among them.
    pub(super) fn add_temporary_folders(&mut self) -> bool {
        let usual = std::env::temp_dir();
        let is_usable = self.is_only_temporary(&usual) && usual.as_os_str().len() <= LONGEST_TEMPORARY_PATH;
        let system = shortest_temporary_folder();
        if self.is_only_temporary(&system) {
            self.allow(&system);
        }
        if is_usable {
            self.allow(&usual);
        }
        is_usable
    }

    /// One that holds the home folder or the project would open all that lies beside them.
    fn is_only_temporary(&self, folder: &Path) -> bool {
        let Ok(folder) = files::real_path(folder) else { return false };
        !holds_home(&folder) && self.writable.first().is_none_or(|project| !project.starts_with(&folder))
    }

    fn allow(&mut self, path: &Path) {
        if let Ok(path) = files::real_path(path)
            && !self.writable.contains(&path)
        {
            self.writable.push(path);
        }
    }

    /// A folder around the project is passed over, as no work could be done.
    fn protect(&mut self, path: &Path) {
        if let Ok(path) = files::real_path(path)
            && !self.writable.iter().any(|writable| writable.starts_with(&path))
            && !self.read_only.contains(&path)
        {
            self.read_only.push(path);
        }
    }
}

pub(super) fn shortest_temporary_folder() -> PathBuf {
    let system = Path::new("/tmp");
    if system.is_absolute() && system.is_dir() { system.to_owned() } else { std::env::temp_dir() }
}

fn holds_home(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| files::real_path(&home).ok());
    home.zip(files::real_path(folder).ok()).is_some_and(|(home, folder)| home.starts_with(folder))
}
