//! What differs between the known agents. Each has a file that fills in a [`Dialect`].

use std::process::Command;

use serde_json::Value;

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
    /// What a worker may do, in words, unless the user gives one of `permission_flags`.
    pub rights: &'static str,
    pub permission_flags: &'static [&'static str],
    pub reports_cost: bool,
    /// Adds one JSON event of the agent's output to the report.
    pub read_event: fn(&Value, &mut AgentReport),
    /// For an agent whose exit code says more about a failure than its events do.
    pub read_exit_code: Option<fn(i32, &mut AgentReport)>,
    pub usage_file: Option<UsageFile>,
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

impl Dialect {
    /// Whether `args` has one of the permission flags, as `--flag` or as `--flag=value`.
    pub fn has_permission_flag(&self, args: &[String]) -> bool {
        args.iter().any(|arg| {
            let flag = arg.split('=').next().unwrap_or_default();
            self.permission_flags.contains(&flag)
        })
    }
}
