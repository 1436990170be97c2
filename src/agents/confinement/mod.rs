//! What a known agent is kept from: pushing, writing outside the project, and writing in the gate's state.
//! The means are its client's and git's own. These files only work out their settings.

mod caches;
mod enclosure;
mod placeholders;
mod places;
mod pushes;
mod registries;
mod remotes;

use std::fmt;
use std::path::{Path, PathBuf};

use super::dialect::{Dialect, has_flag};
use crate::project::Root;

pub(super) use enclosure::Enclosure;
pub use placeholders::remove_left_placeholders;
pub(super) use pushes::NO_PUSH;

/// In the state's folder.
const FOLDER: &str = "agents";

/// It is settled once, before the first agent starts, so that each has what the header says.
#[derive(Clone, Debug, PartialEq)]
pub struct Confinement {
    pub(super) sandbox: Sandbox,
    /// The folder of the loop's state.
    state: PathBuf,
    /// Their hosts.
    registries: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sandbox {
    On,
    /// By `--no-sandbox` or its key.
    Off,
    /// It cannot start on this machine. With what to do about that.
    Missing(String),
    /// The person's own arguments decide.
    Replaced,
    NotOffered,
}

/// What the person wants of the sandbox, and whether the agent has a shell for it to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SandboxWish {
    Off,
    WhereItWorks,
    /// For an agent that can do its work without a command.
    Always,
}

impl Confinement {
    /// `None` if a permission flag in `args` takes its place.
    pub(super) fn new(
        dialect: &Dialect,
        args: &[String],
        wish: SandboxWish,
        root: &Root,
        state: &Path,
    ) -> Option<Self> {
        if has_flag(args, dialect.permission_flags) {
            return None;
        }
        let sandbox = match (wish, &dialect.sandbox) {
            (SandboxWish::Off, _) => Sandbox::Off,
            (_, None) => Sandbox::NotOffered,
            (_, Some(sandbox)) if has_flag(args, sandbox.replaced_by) => Sandbox::Replaced,
            (SandboxWish::Always, Some(_)) => Sandbox::On,
            (SandboxWish::WhereItWorks, Some(sandbox)) => match (sandbox.try_it)() {
                Ok(()) => Sandbox::On,
                Err(advice) => Sandbox::Missing(advice),
            },
        };
        Some(Self { sandbox, state: state.to_owned(), registries: registries::hosts(root) })
    }
}

impl fmt::Display for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::On => f.write_str("on; --no-sandbox turns it off"),
            Self::Off => f.write_str("off, as you asked"),
            Self::Missing(advice) => write!(f, "none: {advice}"),
            Self::Replaced => f.write_str("none of ours, since your own arguments replace it"),
            Self::NotOffered => f.write_str("none for this agent"),
        }
    }
}
