//! Headless agents: their arguments, their events, their errors and their transcripts.

mod caller;
mod claude;
mod claude_sandbox;
mod codex;
mod codex_sandbox;
mod confinement;
mod copilot;
mod copilot_sandbox;
mod denial;
mod dialect;
mod error;
mod failure;
mod gemini;
pub mod interruption;
mod json;
mod known;
mod opencode;
mod output;
mod plain_text;
#[cfg(any(test, fuzzing))]
pub mod replay;
mod report;
mod reset;
mod role;
mod session;
pub mod transcript;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use crate::project::Root;
use crate::project::config::AgentName;
use crate::sys;
use confinement::Confinement;
use dialect::{Dialect, UserChoices, has_flag};
use known::dialect_of;

pub use claude::transcript_of;
pub use confinement::{Sandbox, SandboxWish, remove_left_placeholders};
pub use denial::Denial;
pub use failure::Failure;
pub use report::AgentReport;
pub use role::AgentRole;
pub use session::AgentSession;

#[derive(Clone, Debug, PartialEq)]
pub enum Agent {
    Known {
        name: AgentName,
        model: Option<String>,
        args: Vec<String>,
        /// Its file, after its interpreter if it has one. Empty for the one on PATH.
        program: Vec<OsString>,
        /// `None` for a judge, and where a permission flag in `args` decides.
        confinement: Option<Box<Confinement>>,
    },
    /// A shell command, of which nothing is known but its output.
    Custom(String),
}

impl Agent {
    /// A `command` takes precedence over `name` and `model`.
    pub fn new(name: Option<AgentName>, command: Option<&str>, model: Option<&str>, args: &[String]) -> Self {
        let Some(command) = command else {
            return Self::Known {
                name: name.unwrap_or_default(),
                model: model.map(str::to_owned),
                args: args.to_vec(),
                program: Vec::new(),
                confinement: None,
            };
        };
        let mut line = command.to_owned();
        for arg in args {
            append_quoted(&mut line, arg);
        }
        Self::Custom(line)
    }

    /// The client `name` with its small model. One that has none gets `model`, which is known to work.
    pub fn small(name: AgentName, model: Option<&str>) -> Self {
        Self::new(Some(name), None, dialect_of(name).small_model.or(model), &[])
    }

    /// The same, if `name` is the very program that has called the hook.
    pub fn that_called_hook(name: AgentName) -> Option<Self> {
        let dialect = dialect_of(name);
        let model = dialect.small_model.map(str::to_owned);
        let program = caller::program_of(dialect)?;
        Some(Self::Known { name, model, args: Vec::new(), program, confinement: None })
    }

    /// For work in `root` and its copies, on the loop whose state is in the folder `state`.
    pub fn confined(mut self, wish: SandboxWish, root: &Root, state: &Path) -> Self {
        if let Self::Known { name, args, confinement, .. } = &mut self {
            *confinement = Confinement::new(dialect_of(*name), args, wish, root, state).map(Box::new);
        }
        self
    }

    fn confinement(&self) -> Option<&Confinement> {
        match self {
            Self::Known { confinement, .. } => confinement.as_deref(),
            Self::Custom(_) => None,
        }
    }

    pub fn sandbox(&self) -> &Sandbox {
        match (self.confinement(), self) {
            (Some(confinement), _) => &confinement.sandbox,
            (None, Self::Known { .. }) => &Sandbox::Replaced,
            (None, Self::Custom(_)) => &Sandbox::NotOffered,
        }
    }

    pub fn name(&self) -> Option<AgentName> {
        if let Self::Known { name, .. } = self { Some(*name) } else { None }
    }

    /// Its name, and its model where one is set.
    pub fn title(&self) -> String {
        match self {
            Self::Known { model: Some(model), .. } => format!("{self} ({model})"),
            _ => self.to_string(),
        }
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        match self {
            Self::Known { name, .. } => Some(dialect_of(*name)),
            Self::Custom(_) => None,
        }
    }

    fn command(&self, role: AgentRole) -> Command {
        match self {
            Self::Custom(line) => sys::shell(line),
            Self::Known { name, model, args, program, .. } => {
                known_command(dialect_of(*name), program, role, model.as_deref(), args)
            }
        }
    }

    /// The command, as one could type it, without the long settings that confine it.
    pub fn command_line(&self, role: AgentRole) -> String {
        let Some(dialect) = self.dialect() else { return self.to_string() };
        let mut line = dialect.program.to_owned();
        for arg in self.command(role).get_args() {
            append_quoted(&mut line, &arg.to_string_lossy());
        }
        line
    }

    /// What it may do as a worker.
    pub fn rights(&self) -> &'static str {
        let Some(dialect) = self.dialect() else {
            return "whatever that command does, with your rights";
        };
        let Some(confinement) = self.confinement() else {
            return "what your own arguments allow, pushing included";
        };
        match (&confinement.sandbox, &dialect.sandbox) {
            (Sandbox::On, Some(sandbox)) => sandbox.rights,
            (Sandbox::Off, _) => dialect.widest_rights,
            _ => dialect.rights,
        }
    }

    /// What it was kept from in the run that `report` is of. A sandbox comes first, as it has a switch.
    pub fn denial_in(&self, report: &AgentReport) -> Option<Denial> {
        if *self.sandbox() == Sandbox::On {
            if let Some(line) = &report.sandbox_complaint {
                return Some(Denial::Sandbox(line.clone()));
            }
            if let Some(connection) = &report.failed_connection
                && connection.has_server_outside()
            {
                return Some(Denial::Sandbox(connection.line.clone()));
            }
        }
        if report.was_refused_push {
            return Some(Denial::Push);
        }
        let may_be_ours = self.confinement().is_some_and(|confinement| confinement.sandbox != Sandbox::Off);
        Some(Denial::Tool { name: report.denied.first()?.clone(), may_be_ours })
    }

    pub fn reports_tokens(&self) -> bool {
        self.dialect().is_some()
    }

    pub fn reports_cost(&self) -> bool {
        self.dialect().is_some_and(|dialect| dialect.reports_cost)
    }

    pub fn ensure_installed(&self) -> Result<()> {
        if let Some(dialect) = self.dialect()
            && sys::which(dialect.program).is_none()
        {
            bail!("`{}` is not on PATH\nhint: install it, or choose another agent", dialect.program);
        }
        Ok(())
    }
}

fn known_command(
    dialect: &Dialect,
    program: &[OsString],
    role: AgentRole,
    model: Option<&str>,
    args: &[String],
) -> Command {
    // On Windows npm installs a `.cmd` file, which `Command` would not find by itself.
    let on_path = || sys::which(dialect.program).map_or(dialect.program.into(), PathBuf::into_os_string);
    let mut command = Command::new(program.first().cloned().unwrap_or_else(on_path));
    command.args(program.iter().skip(1));

    let user = UserChoices {
        sets_model: model.is_some(),
        sets_permissions: has_flag(args, dialect.permission_flags),
    };
    (dialect.prepare_command)(&mut command, role, &user);
    if let Some(model) = model {
        command.args(["--model", model]);
    }
    command.args(args);
    command
}

/// Adds one argument to a shell command line.
fn append_quoted(line: &mut String, arg: &str) {
    line.push(' ');
    line.push_str(&crate::text::quoted(arg));
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known { name, .. } => f.write_str(dialect_of(*name).program),
            Self::Custom(line) => f.write_str(line),
        }
    }
}
