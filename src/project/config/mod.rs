//! `ralph-gate.toml` and the flags that override it. No I/O.

mod globs;
mod judge;
mod limits;
mod parse;
pub mod saved;

use serde::{Deserialize, Serialize};

use crate::text::Period;

pub use globs::Globs;
pub use judge::{JudgeSetting, JudgeTable};
pub use limits::{LimitSet, Limits, dollars};
pub use parse::parse;

pub const FILE_NAME: &str = "ralph-gate.toml";

/// The config as written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub plan: Option<String>,
    pub section: Option<String>,
    pub activation: Activation,
    pub protect: Globs,
    pub write_back: OnByDefault,
    pub original_tests: OnByDefault,
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
    pub limits: LimitSet,
    pub judge: JudgeSetting,
    pub run: RunSettings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OnByDefault(pub bool);

impl Default for OnByDefault {
    fn default() -> Self {
        Self(true)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    #[default]
    Auto,
    Manual,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: Option<String>,
    #[serde(deserialize_with = "parse::command")]
    pub run: String,
    pub timeout: Option<Period>,
    #[serde(default)]
    pub when: When,
    #[serde(default)]
    pub inputs: Globs,
    #[serde(default)]
    pub cache: OnByDefault,
    /// Whether its output is read as a test runner's.
    #[serde(default)]
    pub tests: OnByDefault,
    /// Where it writes JUnit XML.
    #[serde(default, deserialize_with = "parse::report")]
    pub report: Option<String>,
    #[serde(default)]
    pub known_failures: Vec<String>,
}

impl Check {
    /// A check from a flag or a plan.
    pub fn plain(command: &str) -> Self {
        Self {
            name: None,
            run: command.into(),
            timeout: None,
            when: When::Always,
            inputs: Globs::default(),
            cache: OnByDefault(true),
            tests: OnByDefault(true),
            report: None,
            known_failures: Vec::new(),
        }
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(&self.run)
    }

    pub fn timeout(&self) -> Period {
        self.timeout.unwrap_or(Period::seconds(5 * 60))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum When {
    #[default]
    Always,
    Done,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum AgentName {
    #[default]
    Claude,
    Codex,
    Gemini,
    Opencode,
    Copilot,
}

/// The `[run]` table. Each key has a flag.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunSettings {
    pub agent: Option<AgentName>,
    pub agent_command: Option<String>,
    pub model: Option<String>,
    pub args: Vec<String>,
    pub sandbox: OnByDefault,
    pub branch: OnByDefault,
    pub allow_dirty: bool,
    pub worktree: bool,
    pub jobs: Option<std::num::NonZeroU32>,
    pub setup: Option<String>,
    pub iteration_timeout: Option<Period>,
    pub retries: Option<u32>,
    pub every: Option<Period>,
    pub review: bool,
    pub notify: Option<String>,
}

impl RunSettings {
    pub fn jobs(&self) -> usize {
        self.jobs.map_or(1, |jobs| jobs.get() as usize)
    }

    pub fn needs_worktree(&self) -> bool {
        self.worktree || self.jobs() > 1
    }

    /// These options, with `base` where they say nothing.
    pub fn over(self, base: Self) -> Self {
        // A model and arguments are meant for one agent.
        let base_agent =
            if base.agent_command.is_some() { None } else { Some(base.agent.unwrap_or_default()) };
        let is_other_agent =
            self.agent_command.is_some() || (self.agent.is_some() && self.agent != base_agent);
        let own = if is_other_agent { Self::default() } else { base.clone() };
        Self {
            agent: self.agent.or(own.agent),
            agent_command: self.agent_command.or(own.agent_command),
            model: self.model.or(own.model),
            args: if self.args.is_empty() { own.args } else { self.args },
            sandbox: OnByDefault(self.sandbox.0 && base.sandbox.0),
            branch: OnByDefault(self.branch.0 && base.branch.0),
            allow_dirty: self.allow_dirty || base.allow_dirty,
            worktree: self.worktree || base.worktree,
            jobs: self.jobs.or(base.jobs),
            setup: self.setup.or(base.setup),
            iteration_timeout: self.iteration_timeout.or(base.iteration_timeout),
            retries: self.retries.or(base.retries),
            every: self.every.or(base.every),
            review: self.review || base.review,
            notify: self.notify.or(base.notify),
        }
    }
}

/// What a command line says about the plan, the checks, the limits and the judge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    pub plan: Option<String>,
    pub checks: Vec<String>,
    #[serde(deserialize_with = "saved::limits")]
    pub limits: LimitSet,
    pub no_judge: bool,
}

impl Flags {
    /// These flags, with `base` where they say nothing. Checks add up.
    pub fn over(&self, base: &Self) -> Self {
        let added = self.checks.iter().filter(|check| !base.checks.contains(check));
        Self {
            plan: self.plan.clone().or_else(|| base.plan.clone()),
            checks: base.checks.iter().chain(added).cloned().collect(),
            limits: self.limits.over(&base.limits),
            no_judge: self.no_judge || base.no_judge,
        }
    }
}
