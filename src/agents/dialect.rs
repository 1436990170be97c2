//! What differs between the known agents. Each has a file that fills in a [`Dialect`].

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::confinement::Enclosure;
use super::report::AgentReport;
use super::role::AgentRole;

pub(super) struct Dialect {
    pub program: &'static str,
    /// Parts of the paths that its makers install it under, where its file may have another name.
    pub folders: &'static [&'static str],
    /// A name for its small model that works with any login.
    pub small_model: Option<&'static str>,
    /// Sets the environment, and the arguments that come before the user's.
    pub prepare_command: fn(&mut Command, AgentRole, &UserChoices),
    /// Adds what confines a worker or a drafter.
    pub confine: fn(&mut Command, &Enclosure) -> Result<()>,
    pub sandbox: Option<ClientSandbox>,
    /// What a worker may do without a sandbox, in words.
    pub rights: &'static str,
    /// The same, after `--no-sandbox`.
    pub widest_rights: &'static str,
    /// One of these from the user replaces our permissions and all of the confinement.
    pub permission_flags: &'static [&'static str],
    pub reports_cost: bool,
    /// Adds one JSON event of the agent's output to the report.
    pub read_event: fn(&Value, &mut AgentReport),
    /// For an agent whose exit code says more about a failure than its events do.
    pub read_exit_code: Option<fn(i32, &mut AgentReport)>,
    pub usage_file: Option<UsageFile>,
}

pub(super) struct ClientSandbox {
    /// An error says what to do so that it can start on this machine.
    pub try_it: fn() -> Result<(), String>,
    /// What a worker may do in it, in words.
    pub rights: &'static str,
    /// One of these from the user replaces the sandbox, and leaves the rest.
    pub replaced_by: &'static [&'static str],
    /// The files that it puts in the project while a command runs.
    pub placeholders: &'static [&'static str],
    /// For a client whose events leave out some of the commands that the sandbox has stopped.
    pub read_unreported_failures: Option<fn(&mut AgentReport)>,
}

/// For an agent that gives its tokens only in a JSON file, when it ends.
pub(super) struct UsageFile {
    /// Its value is the file's path.
    pub flag: &'static str,
    pub tokens: fn(&Value) -> Option<u64>,
}

/// What the user has set, so that we must not set it too.
pub(super) struct UserChoices {
    pub sets_model: bool,
    pub sets_permissions: bool,
}

/// Whether `args` has one of `flags`, as `--flag` or as `--flag=value`.
pub(super) fn has_flag(args: &[String], flags: &[&str]) -> bool {
    args.iter().any(|arg| flags.contains(&arg.split('=').next().unwrap_or_default()))
}

/// As one argument, so that a flag which takes a list ends there.
pub(super) fn flag_with(flag: &str, path: &Path) -> OsString {
    let mut argument = OsString::from(format!("{flag}="));
    argument.push(path);
    argument
}

pub(super) fn as_texts(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}
