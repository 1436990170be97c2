//! Finding the folder that a loop belongs to.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::config::{self, Config};
use crate::sys::Worktree;
use crate::sys::files::{self, MIB};

pub const PROMPT: &str = "PROMPT.md";
/// Set for checks, judges and agents, so that a hook inside one stands down.
const ACTIVE: &str = "RALPH_GATE_ACTIVE";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    pub path: PathBuf,
    pub worktree: Option<Worktree>,
    /// The root that this one stands in for, if the agent has moved its work to a new worktree.
    /// A plan or a config that was never committed is still there.
    pub origin: Option<PathBuf>,
    /// For the commands that run here, if this is a copy that must not reach the original.
    pub variables: Vec<(OsString, OsString)>,
}

impl Root {
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), worktree: Worktree::around(path), origin: None, variables: Vec::new() }
    }

    /// The root for work in `cwd`, if a plan, a config or a loop marks one.
    pub fn find(
        cwd: &Path,
        host_folder: Option<&Path>,
        plan: Option<&str>,
        has_loop: impl Fn(&Self) -> bool,
    ) -> Option<Self> {
        let here = Self::at(cwd);
        let upward = cwd.ancestors().take_while(|folder| may_hold_root(folder, cwd, here.top()));
        let host_folder = host_folder.filter(|folder| here.is_within(folder));
        let mut roots = host_folder
            .into_iter()
            .chain(upward)
            .map(|folder| Self { path: folder.to_owned(), ..here.clone() });
        roots.find(|root| root.has_plan_or_config(plan) || has_loop(root))
    }

    /// The root for work in `cwd` where nothing marks one.
    pub fn unmarked(cwd: &Path, host_folder: Option<&Path>) -> Self {
        let here = Self::at(cwd);
        let path =
            host_folder.filter(|folder| here.is_within(folder)).or(here.top()).unwrap_or(cwd).to_owned();
        Self { path, ..here }
    }

    pub fn top(&self) -> Option<&Path> {
        self.worktree.as_ref().map(|worktree| worktree.top.as_path())
    }

    /// The same, for what cannot be done without git.
    pub fn git_top(&self) -> Result<&Path> {
        self.top().context("this is no git repository")
    }

    /// Where the files with these `names` really are, from the top of the worktree. Any outside it is left out.
    pub fn paths_from_top(&self, names: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
        let top = self.git_top()?;
        let real =
            names.iter().map(|name| self.path.join(name)).map(|path| files::real_path(&path).unwrap_or(path));
        Ok(real.filter_map(|path| Some(path.strip_prefix(top).ok()?.to_owned())).collect())
    }

    /// Its path from the top of its worktree. Empty at the top, and outside git.
    pub fn below_top(&self) -> &Path {
        self.top().and_then(|top| self.path.strip_prefix(top).ok()).unwrap_or(Path::new(""))
    }

    /// Where this root would be if the top of its worktree were `top`.
    pub fn place_under(&self, top: &Path) -> PathBuf {
        let below = self.below_top();
        top.join(below).components().collect()
    }

    /// Whether this lies in `folder`, with no edge of a worktree between them.
    fn is_within(&self, folder: &Path) -> bool {
        self.path.starts_with(folder) && self.top().is_none_or(|top| folder.starts_with(top))
    }

    /// This root's place in `other`, if that is another worktree of the same repository.
    pub fn counterpart_in(&self, other: &Worktree) -> Option<Self> {
        let own = self.worktree.as_ref()?;
        if own.top == other.top || own.common_dir() != other.common_dir() {
            return None;
        }
        let path = self.place_under(&other.top);
        if path.is_dir() {
            Some(Self {
                path,
                worktree: Some(other.clone()),
                origin: Some(self.path.clone()),
                variables: Vec::new(),
            })
        } else {
            None
        }
    }

    /// Where the plan or config called `name` is.
    pub fn file(&self, name: &str) -> PathBuf {
        let own = self.path.join(name);
        match &self.origin {
            Some(origin) if own.symlink_metadata().is_err() => origin.join(name),
            _ => own,
        }
    }

    /// What to tell a person who may expect the config of a folder above to count too.
    pub fn note_on_config_above(&self) -> Option<String> {
        let mut above =
            self.path.ancestors().skip(1).take_while(|folder| may_hold_root(folder, &self.path, self.top()));
        let steps = above.position(|folder| folder.join(config::FILE_NAME).is_file())? + 1;
        let name = "../".repeat(steps) + config::FILE_NAME;
        Some(format!("{name} is not used, since this folder is a project of its own"))
    }

    /// `plan` is the one that a flag names.
    pub fn has_plan_or_config(&self, plan: Option<&str>) -> bool {
        let has = |name: &str| self.file(name).symlink_metadata().is_ok();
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
    pub fn file_named(&self, relative: &str) -> Option<String> {
        let path = self.file(relative);
        if path.symlink_metadata().is_ok() {
            return Some(files::as_spelled(&self.path, relative));
        }
        let wanted = path.file_name()?;
        let names = path.parent()?.read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let found = names.filter(|name| name.eq_ignore_ascii_case(wanted)).min()?;
        Path::new(relative).with_file_name(found).to_str().map(str::to_owned)
    }

    pub fn read_config(&self) -> Result<Option<Vec<u8>>> {
        files::read(&self.file(config::FILE_NAME), MIB, "config")
    }

    /// The config as it is on disk, whatever a loop has pinned.
    pub fn config(&self) -> Result<Config> {
        self.read_config()?.map_or_else(|| Ok(Config::default()), |bytes| config::parse(&bytes))
    }

    /// The bytes of the plan file `name`, if there is one.
    pub fn read_plan(&self, name: &str) -> Result<Option<Vec<u8>>> {
        files::read(&self.file(name), 16 * MIB, "plan")
    }

    /// `path` from the root if it lies inside, with forward slashes.
    pub fn relative(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.path).unwrap_or(path);
        inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Sets `command` to run in this root, on the gate's behalf.
    pub fn adopt(&self, mut command: Command) -> Command {
        command.envs(self.variables.iter().cloned());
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
