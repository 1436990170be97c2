//! Where each host keeps its hooks, and how an entry is written there.

use anyhow::{Result, bail};

use crate::host::Host;

pub struct Setup {
    /// In the project and in the home folder.
    pub folder: &'static str,
    /// Names the user's folder instead, if set.
    pub folder_variable: Option<&'static str>,
    pub file: &'static str,
    pub local_file: Option<&'static str>,
    /// Units of `timeout` in a second, and the seconds that the host allows without it.
    pub timeout: (u64, u64),
    pub shows_status: bool,
    pub allows_comments: bool,
    /// Follows the command.
    pub guard: &'static str,
    /// What the person must do before the host runs the hook.
    pub trust: Option<&'static str>,
}

pub fn setup(host: Host) -> Result<&'static Setup> {
    match host {
        Host::Claude => Ok(&CLAUDE),
        Host::Codex => Ok(&CODEX),
        Host::Gemini => Ok(&GEMINI),
        Host::Cursor | Host::Copilot => {
            bail!(
                "{} runs the hooks in Claude Code's settings\nhint: leave `--host` out",
                host.protocol().title
            )
        }
    }
}

const CLAUDE: Setup = Setup {
    folder: ".claude",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    file: "settings.json",
    local_file: Some("settings.local.json"),
    timeout: (1, 600),
    shows_status: true,
    allows_comments: false,
    guard: "",
    trust: None,
};

const CODEX: Setup = Setup {
    folder: ".codex",
    folder_variable: Some("CODEX_HOME"),
    file: "hooks.json",
    local_file: None,
    timeout: (1, 600),
    shows_status: true,
    allows_comments: false,
    guard: "",
    trust: Some(
        "Codex skips a hook in silence until you trust the project and approve the hook in /hooks; any edit of the entry voids that.",
    ),
};

const GEMINI: Setup = Setup {
    folder: ".gemini",
    folder_variable: None,
    file: "settings.json",
    local_file: None,
    timeout: (1000, 60),
    shows_status: false,
    allows_comments: true,
    // Any exit above 1 sends the agent back, so a missing binary's 127 would trap it.
    guard: if cfg!(windows) { "" } else { " || exit 1" },
    trust: Some(
        "Gemini CLI runs project hooks only in a trusted folder: trust it once, or set GEMINI_CLI_TRUST_WORKSPACE=true.",
    ),
};
