//! The operating system: processes, signals, git, files and the environment.

pub mod ancestors;
pub mod awake;
pub mod files;
pub mod git;
mod lock;
pub mod log;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
pub mod process;
pub mod sandbox;
mod scratch;
pub mod signals;
mod worktree;

use std::env;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

pub use lock::Lock;
pub use platform::{AwakeInstant, OR_EXIT_1, check_shell, hook_shell, is_running, program_word, shell};
pub use scratch::Scratch;
pub use worktree::Worktree;

use crate::text::Secrets;

/// The shell that a host gives its hooks on Windows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WindowsShell {
    /// Or PowerShell, where there is none.
    GitBash,
    PowerShell,
}

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where `program` is found on PATH.
pub fn which(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}

static FROM_FILES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The secrets in our environment, which checks inherit, and those that [`hide_too`] was given.
pub fn secrets() -> Secrets {
    let variables = env::vars_os()
        .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
    Secrets::among(variables).and(FROM_FILES.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned())
}

/// Has these values masked in all that this process prints and logs.
pub fn hide_too(values: impl IntoIterator<Item = String>) {
    FROM_FILES.lock().unwrap_or_else(PoisonError::into_inner).extend(values);
}
