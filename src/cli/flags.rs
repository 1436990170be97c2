//! The flags that several commands share.

use std::num::NonZeroU32;

use anyhow::Result;

use crate::config::{Flags, LimitSet};
use crate::gate::Gate;

#[derive(clap::Args, Default)]
pub struct GateFlags {
    /// The plan, in place of PROMPT.md
    #[arg(long, value_name = "FILE", value_parser = not_blank)]
    plan: Option<String>,
    /// A command that must exit 0 before the work is done (repeatable)
    #[arg(long = "check", value_name = "CMD", value_parser = not_blank)]
    checks: Vec<String>,
    /// How often the agent is sent back [default: 50]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    max_iterations: Option<NonZeroU32>,
}

impl GateFlags {
    /// With the further `limits` of a command that has flags for them.
    pub fn with(self, limits: LimitSet) -> Flags {
        Flags {
            plan: self.plan,
            checks: self.checks,
            limits: LimitSet { iterations: self.max_iterations, ..limits },
        }
    }

    /// The gate of the current folder.
    pub fn gate(self) -> Result<Gate> {
        Gate::open(None, None, self.with(LimitSet::default()))
    }
}

pub fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty") } else { Ok(text.to_owned()) }
}

pub fn at_least_one(text: &str) -> Result<NonZeroU32, &'static str> {
    text.parse().map_err(|_| "it must be a whole number of at least 1; there is no endless setting")
}
