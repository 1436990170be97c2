//! Where each host keeps its hooks, and how an entry is written there.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::host::Host;
use crate::project::Root;
use crate::sys;

/// The hosts that have settings of their own.
pub const HOSTS: [Host; 3] = [Host::Claude, Host::Codex, Host::Gemini];
pub const SCOPES: [Scope; 3] = [Scope::Project, Scope::Local, Scope::User];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// The project's shared settings
    #[default]
    Project,
    /// Your own settings for this project (Claude Code only)
    Local,
    /// All your projects; nothing runs in one until `ralph-gate start`
    User,
}

pub struct HostSetup {
    /// The folder of its settings, both in a project and in the home folder.
    folder: &'static str,
    /// An environment variable that moves the user's settings out of the home folder.
    folder_variable: Option<&'static str>,
    file: &'static str,
    local_file: Option<&'static str>,
    /// 1 if an entry's `timeout` is in seconds, and 1000 if it is in milliseconds.
    pub timeout_units_per_second: u64,
    /// How long the host lets a hook run if its entry has no `timeout`.
    pub default_timeout_seconds: u64,
    pub shows_status_message: bool,
    pub allows_comments: bool,
    /// Goes at the end of the registered command.
    pub command_suffix: &'static str,
    /// What the user must do before the host runs the hook.
    pub trust_advice: Option<&'static str>,
}

impl HostSetup {
    pub fn of(host: Host) -> Result<&'static Self> {
        match host {
            Host::Claude => Ok(&CLAUDE),
            Host::Codex => Ok(&CODEX),
            Host::Gemini => Ok(&GEMINI),
            Host::Cursor | Host::Copilot => {
                let title = host.protocol().title;
                bail!("{title} runs the hooks in Claude Code's settings\nhint: leave `--host` out")
            }
        }
    }

    /// The settings file for `scope`, which need not exist. `None` if the host has no such file.
    pub fn path(&self, scope: Scope, root: &Root) -> Option<PathBuf> {
        match scope {
            Scope::Project => Some(root.path.join(self.folder).join(self.file)),
            Scope::Local => Some(root.path.join(self.folder).join(self.local_file?)),
            Scope::User => Some(self.user_folder()?.join(self.file)),
        }
    }

    /// The shared settings file, from the root of a project.
    pub fn project_file(&self) -> PathBuf {
        Path::new(self.folder).join(self.file)
    }

    fn user_folder(&self) -> Option<PathBuf> {
        if let Some(name) = self.folder_variable
            && let Some(folder) = sys::variable(name)
        {
            return Some(folder.into());
        }
        Some(env::home_dir()?.join(self.folder))
    }
}

const CLAUDE: HostSetup = HostSetup {
    folder: ".claude",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    file: "settings.json",
    local_file: Some("settings.local.json"),
    timeout_units_per_second: 1,
    default_timeout_seconds: 600,
    shows_status_message: true,
    allows_comments: false,
    command_suffix: "",
    trust_advice: None,
};

const CODEX: HostSetup = HostSetup {
    folder: ".codex",
    folder_variable: Some("CODEX_HOME"),
    file: "hooks.json",
    local_file: None,
    timeout_units_per_second: 1,
    default_timeout_seconds: 600,
    shows_status_message: true,
    allows_comments: false,
    command_suffix: "",
    trust_advice: Some(
        "Codex skips a hook in silence until you trust the project and approve the hook in /hooks; any edit of the entry voids that.",
    ),
};

const GEMINI: HostSetup = HostSetup {
    folder: ".gemini",
    folder_variable: None,
    file: "settings.json",
    local_file: None,
    timeout_units_per_second: 1000,
    default_timeout_seconds: 60,
    shows_status_message: false,
    allows_comments: true,
    // Any exit code above 1 sends the agent back, so the 127 of a missing binary would never let it stop.
    command_suffix: if cfg!(windows) { "" } else { " || exit 1" },
    trust_advice: Some(
        "Gemini CLI runs project hooks only in a trusted folder: trust it once, or set GEMINI_CLI_TRUST_WORKSPACE=true.",
    ),
};
