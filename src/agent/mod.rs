//! Headless agents: their arguments, their events and their errors.

mod claude;
mod codex;
mod gemini;
mod opencode;
#[cfg(any(test, fuzzing))]
pub mod replay;
mod report;
mod session;

use std::fmt;
use std::process::Command;

use serde_json::Value;

pub use crate::verdict::Failure;
pub use report::Report;
pub use session::Session;

use crate::config::AgentName;
use crate::sys;

/// What an agent is started for, which decides what it may do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Worker { dollars_left: Option<f64> },
    Drafter,
    Judge { tools: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Agent {
    Known {
        name: AgentName,
        model: Option<String>,
        args: Vec<String>,
    },
    /// A shell command, of which nothing is known but its output.
    Custom(String),
}

/// All that differs between the known agents.
struct Dialect {
    program: &'static str,
    /// Sets the arguments that come before the user's.
    prepare: fn(&mut Command, Role, &Given),
    /// What a worker may do, unless the user gives one of `permission_flags`.
    rights: &'static str,
    permission_flags: &'static [&'static str],
    reports_cost: bool,
    read: fn(&Value, &mut Report),
    /// What an exit code says, where the events do not.
    exit: fn(i32, &mut Report),
}

/// What the user asked for.
struct Given<'a> {
    model: Option<&'a str>,
    sets_permissions: bool,
}

fn dialect(name: AgentName) -> &'static Dialect {
    match name {
        AgentName::Claude => &claude::DIALECT,
        AgentName::Codex => &codex::DIALECT,
        AgentName::Gemini => &gemini::DIALECT,
        AgentName::Opencode => &opencode::DIALECT,
    }
}

impl Agent {
    pub fn new(name: Option<AgentName>, command: Option<&str>, model: Option<&str>, args: &[String]) -> Self {
        match command {
            Some(command) if args.is_empty() => Self::Custom(command.into()),
            Some(command) => Self::Custom(format!("{command} {}", quoted(args.iter().map(String::as_str)))),
            None => Self::Known {
                name: name.unwrap_or_default(),
                model: model.map(str::to_owned),
                args: args.to_vec(),
            },
        }
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        match self {
            Self::Known { name, .. } => Some(dialect(*name)),
            Self::Custom(_) => None,
        }
    }

    fn sets_permissions(&self) -> bool {
        let Self::Known { name, args, .. } = self else { return true };
        args.iter()
            .any(|arg| dialect(*name).permission_flags.contains(&arg.split('=').next().unwrap_or_default()))
    }

    fn command(&self, role: Role) -> Command {
        let (dialect, model, args) = match self {
            Self::Custom(line) => return sys::shell(line),
            Self::Known { name, model, args } => (dialect(*name), model.as_deref(), args),
        };
        // On Windows npm installs a `.cmd`, which only a search of our own finds.
        let mut command = Command::new(sys::which(dialect.program).unwrap_or_else(|| dialect.program.into()));
        (dialect.prepare)(&mut command, role, &Given { model, sets_permissions: self.sets_permissions() });
        command.args(model.iter().flat_map(|model| ["--model", model])).args(args);
        command
    }

    /// The command, as one could type it.
    pub fn command_line(&self, role: Role) -> String {
        let Some(dialect) = self.dialect() else { return self.to_string() };
        let command = self.command(role);
        quoted([dialect.program].into_iter().chain(command.get_args().filter_map(|arg| arg.to_str())))
    }

    /// What it may do as a worker.
    pub fn rights(&self) -> &'static str {
        match self.dialect() {
            None => "whatever that command does, with your rights",
            Some(_) if self.sets_permissions() => "what your own arguments allow",
            Some(dialect) => dialect.rights,
        }
    }

    pub fn reports_tokens(&self) -> bool {
        self.dialect().is_some()
    }

    pub fn reports_cost(&self) -> bool {
        self.dialect().is_some_and(|dialect| dialect.reports_cost)
    }

    pub fn ensure_installed(&self) -> anyhow::Result<()> {
        if let Some(Dialect { program, .. }) =
            self.dialect().filter(|dialect| sys::which(dialect.program).is_none())
        {
            anyhow::bail!("`{program}` is not on PATH\nhint: install it, or choose another agent");
        }
        Ok(())
    }
}

fn quoted<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(|word| shlex::try_quote(word).unwrap_or(word.into())).collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known { name, .. } => f.write_str(dialect(*name).program),
            Self::Custom(line) => f.write_str(line),
        }
    }
}
