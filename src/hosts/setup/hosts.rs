//! Where each host keeps its hooks, and how an entry is written there.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::hosts::Host;
use crate::project::Root;
use crate::sys::{self, WindowsShell};

/// The hosts that have settings of their own.
pub const HOSTS: [Host; 4] = [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot];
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

/// How an entry is written in an event's list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `{"hooks": [{"type": "command", "command": "…", "timeout": 600}]}`
    Grouped,
    /// `{"type": "command", "bash": "…", "powershell": "…", "timeoutSec": 600}`, in a file with `"version": 1`.
    Flat,
}

impl Form {
    pub fn command_keys(self) -> &'static [&'static str] {
        match self {
            Self::Grouped => &["command"],
            Self::Flat => &["bash", "powershell"],
        }
    }

    pub fn timeout_key(self) -> &'static str {
        match self {
            Self::Grouped => "timeout",
            Self::Flat => "timeoutSec",
        }
    }
}

/// An environment variable that moves the user's settings.
enum Variable {
    /// It stands for the home folder.
    Home(&'static str),
    /// It stands for the host's folder in there.
    Folder(&'static str),
}

pub struct HostSetup {
    /// From the root of a project.
    pub project_file: &'static str,
    local_file: Option<&'static str>,
    /// The host's folder in the home folder, and the user's file in that.
    user_file: (&'static str, &'static str),
    variable: Variable,
    pub form: Form,
    pub windows_shell: WindowsShell,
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
            Host::Copilot => Ok(&COPILOT),
            Host::Cursor => {
                bail!("Cursor runs the hooks in Claude Code's settings\nhint: leave `--host` out")
            }
        }
    }

    /// The settings file for `scope`, which need not exist. `None` if the host has no such file.
    pub fn path(&self, scope: Scope, root: &Root) -> Option<PathBuf> {
        match scope {
            Scope::Project => Some(root.path.join(self.project_file)),
            Scope::Local => Some(root.path.join(self.local_file?)),
            Scope::User => Some(self.user_folder()?.join(self.user_file.1)),
        }
    }

    fn user_folder(&self) -> Option<PathBuf> {
        let (Variable::Home(name) | Variable::Folder(name)) = self.variable;
        match (sys::variable(name), &self.variable) {
            (Some(folder), Variable::Folder(_)) => Some(folder.into()),
            (Some(home), Variable::Home(_)) => Some(Path::new(&home).join(self.user_file.0)),
            (None, _) => Some(env::home_dir()?.join(self.user_file.0)),
        }
    }
}

const CLAUDE: HostSetup = HostSetup {
    project_file: ".claude/settings.json",
    local_file: Some(".claude/settings.local.json"),
    user_file: (".claude", "settings.json"),
    variable: Variable::Folder("CLAUDE_CONFIG_DIR"),
    form: Form::Grouped,
    windows_shell: WindowsShell::GitBash,
    timeout_units_per_second: 1,
    default_timeout_seconds: 600,
    shows_status_message: true,
    allows_comments: false,
    command_suffix: "",
    trust_advice: None,
};

const CODEX: HostSetup = HostSetup {
    project_file: ".codex/hooks.json",
    local_file: None,
    user_file: (".codex", "hooks.json"),
    variable: Variable::Folder("CODEX_HOME"),
    form: Form::Grouped,
    windows_shell: WindowsShell::PowerShell,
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
    project_file: ".gemini/settings.json",
    local_file: None,
    user_file: (".gemini", "settings.json"),
    variable: Variable::Home("GEMINI_CLI_HOME"),
    form: Form::Grouped,
    windows_shell: WindowsShell::PowerShell,
    timeout_units_per_second: 1000,
    default_timeout_seconds: 60,
    shows_status_message: false,
    allows_comments: true,
    // Any exit code above 1 sends the agent back, so the 127 of a missing binary would never let it stop.
    command_suffix: sys::OR_EXIT_1,
    trust_advice: Some(
        "Gemini CLI runs project hooks only in a trusted folder: trust it once, or set GEMINI_CLI_TRUST_WORKSPACE=true.",
    ),
};

const COPILOT: HostSetup = HostSetup {
    project_file: ".github/hooks/ralph-gate.json",
    local_file: None,
    user_file: (".copilot", "hooks/ralph-gate.json"),
    variable: Variable::Folder("COPILOT_HOME"),
    form: Form::Flat,
    windows_shell: WindowsShell::PowerShell,
    timeout_units_per_second: 1,
    default_timeout_seconds: 30,
    shows_status_message: false,
    allows_comments: false,
    command_suffix: "",
    trust_advice: Some(
        "Copilot CLI runs project hooks only in a trusted folder: trust it once, or pass --trust-folder. \
         It lets the agent stop after 8 blocks, even with progress, so use `ralph-gate run --agent copilot` for a longer plan.",
    ),
};
