//! The operating system: processes, git, files and the clock.

pub mod files;
pub mod git;
pub mod log;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
pub mod process;
pub mod signals;

use std::{env, path::PathBuf};

pub use platform::{is_running, shell};

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where `program` is found on PATH.
pub fn which(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&path).flat_map(|folder| {
        platform::PROGRAM_ENDINGS.iter().map(move |ending| folder.join(format!("{program}{ending}")))
    });
    candidates.find(|path| {
        path.metadata().is_ok_and(|meta| meta.is_file() && (cfg!(windows) || platform::is_executable(&meta)))
    })
}

/// The secrets in our environment, which checks inherit.
pub fn secrets() -> crate::text::Secrets {
    let text = |value: std::ffi::OsString| value.to_string_lossy().into_owned();
    crate::text::Secrets::among(env::vars_os().map(|(name, value)| (text(name), text(value))))
}
