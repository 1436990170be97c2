//! Finding the folder that a loop belongs to.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::config::{self, Config};
use crate::sys::files::{self, MIB};
use crate::sys::git::Worktree;

pub const PROMPT: &str = "PROMPT.md";
/// Set for checks, judges and agents, so that a hook inside one stands down.
const ACTIVE: &str = "RALPH_GATE_ACTIVE";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    pub path: PathBuf,
    pub worktree: Option<Worktree>,
}

impl Root {
    /// The root for work in `cwd`, and the folder that the session is at home in.
    /// Where nothing marks a root, they are the same.
    pub fn find(
        cwd: &Path,
        host_folder: Option<&Path>,
        plan: Option<&str>,
        has_loop: impl Fn(&Self) -> bool,
    ) -> (Self, Self) {
        let worktree = Worktree::around(cwd);
        let top = worktree.as_ref().map(|worktree| worktree.top.as_path());
        let host_folder = host_folder.and_then(|folder| files::real_path(folder).ok());
        let host_folder = host_folder
            .filter(|folder| cwd.starts_with(folder) && top.is_none_or(|top| folder.starts_with(top)));
        let home = Self {
            path: host_folder.as_deref().or(top).unwrap_or(cwd).to_owned(),
            worktree: worktree.clone(),
        };

        let upward = cwd.ancestors().take_while(|folder| may_hold_root(folder, cwd, top));
        for folder in host_folder.as_deref().into_iter().chain(upward) {
            let root = Self { path: folder.to_owned(), worktree: worktree.clone() };
            if root.has_plan_or_config(plan) || has_loop(&root) {
                return (root, home);
            }
        }
        (home.clone(), home)
    }

    /// `plan` is the one that a flag names.
    pub fn has_plan_or_config(&self, plan: Option<&str>) -> bool {
        let has = |name: &str| self.path.join(name).symlink_metadata().is_ok();
        if has(config::FILE_NAME) {
            return true;
        }
        match plan {
            Some(plan) if Path::new(plan).is_relative() => has(plan),
            _ => self.prompt_name().is_some(),
        }
    }

    /// The name of PROMPT.md here, in whatever letter case it has.
    pub fn prompt_name(&self) -> Option<String> {
        self.file_named(PROMPT)
    }

    /// `relative`, with its last part in the letter case that it has on disk.
    pub(super) fn file_named(&self, relative: &str) -> Option<String> {
        let path = self.path.join(relative);
        if path.symlink_metadata().is_ok() {
            return Some(relative.to_owned());
        }
        let wanted = path.file_name()?;
        let names = path.parent()?.read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let found = names.filter(|name| name.eq_ignore_ascii_case(wanted)).min()?;
        Path::new(relative).with_file_name(found).to_str().map(str::to_owned)
    }

    pub fn read_config(&self) -> Result<Option<Vec<u8>>> {
        files::read(&self.path.join(config::FILE_NAME), MIB, "config")
    }

    /// The config as it is on disk, whatever a loop has pinned.
    pub fn config(&self) -> Result<Config> {
        self.read_config()?.map_or_else(|| Ok(Config::default()), |bytes| config::parse(&bytes))
    }

    /// The bytes of the plan file `name`, if there is one.
    pub fn read_plan(&self, name: &str) -> Result<Option<Vec<u8>>> {
        files::read(&self.path.join(name), 16 * MIB, "plan")
    }

    /// `path` from the root if it lies inside, with forward slashes.
    pub fn relative(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.path).unwrap_or(path);
        inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Sets `command` to run in this root, on the gate's behalf.
    pub fn adopt(&self, mut command: Command) -> Command {
        command.current_dir(&self.path).env("PWD", &self.path).env(ACTIVE, &self.path);
        command
    }

    /// Whether this process descends from a command that was adopted by this root.
    pub fn is_active(&self) -> bool {
        std::env::var_os(ACTIVE)
            .is_some_and(|active| files::real_path(active.as_ref()).is_ok_and(|active| active == self.path))
    }
}

/// The search ends at the `top` of the worktree. Outside git it ends before a folder
/// such as /tmp, which could hold anyone's commands.
fn may_hold_root(folder: &Path, cwd: &Path, top: Option<&Path>) -> bool {
    match top {
        Some(top) => folder.starts_with(top),
        None => folder == cwd || folder.metadata().is_ok_and(|meta| !files::is_public(&meta)),
    }
}
