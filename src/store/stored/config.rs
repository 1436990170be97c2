//! The pinned config and the flags. Unlike the config file, these pass over a key that they do not know.

use std::num::{NonZeroU32, NonZeroU64};

use serde::{Deserialize, Serialize};

use super::{each, is_default};
use crate::config::{self, Activation, AgentName, Globs, OnByDefault, When};
use crate::text::{Moment, Period};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    plan: Option<String>,
    section: Option<String>,
    activation: Activation,
    protect: Globs,
    write_back: OnByDefault,
    #[serde(skip_serializing_if = "is_default")]
    original_tests: OnByDefault,
    check: Vec<Check>,
    limits: Limits,
    judge: Option<Judge>,
    run: Run,
}

impl From<&config::Config> for Config {
    fn from(core: &config::Config) -> Self {
        Self {
            plan: core.plan.clone(),
            section: core.section.clone(),
            activation: core.activation,
            protect: core.protect.clone(),
            write_back: core.write_back,
            original_tests: core.original_tests,
            check: each(&core.checks),
            limits: (&core.limits).into(),
            judge: core.judge.as_ref().map(Into::into),
            run: (&core.run).into(),
        }
    }
}

impl From<Config> for config::Config {
    fn from(stored: Config) -> Self {
        Self {
            plan: stored.plan,
            section: stored.section,
            activation: stored.activation,
            protect: stored.protect,
            write_back: stored.write_back,
            original_tests: stored.original_tests,
            checks: each(stored.check),
            limits: stored.limits.into(),
            judge: stored.judge.map(Into::into),
            run: stored.run.into(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Check {
    name: Option<String>,
    run: String,
    timeout: Option<Period>,
    when: When,
    inputs: Globs,
    cache: OnByDefault,
    #[serde(skip_serializing_if = "is_default")]
    tests: OnByDefault,
    #[serde(skip_serializing_if = "is_default")]
    report: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    known_failures: Vec<String>,
}

impl From<&config::Check> for Check {
    fn from(core: &config::Check) -> Self {
        Self {
            name: core.name.clone(),
            run: core.run.clone(),
            timeout: core.timeout,
            when: core.when,
            inputs: core.inputs.clone(),
            cache: core.cache,
            tests: core.tests,
            report: core.report.clone(),
            known_failures: core.known_failures.clone(),
        }
    }
}

impl From<Check> for config::Check {
    fn from(stored: Check) -> Self {
        Self {
            name: stored.name,
            run: stored.run,
            timeout: stored.timeout,
            when: stored.when,
            inputs: stored.inputs,
            cache: stored.cache,
            tests: stored.tests,
            report: stored.report,
            known_failures: stored.known_failures,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Limits {
    iterations: Option<NonZeroU32>,
    time: Option<Period>,
    deadline: Option<Moment>,
    tokens: Option<NonZeroU64>,
    cost: Option<f64>,
    idle: Option<u32>,
    repeats: Option<NonZeroU32>,
    stop_time: Option<Period>,
}

impl From<&config::LimitSet> for Limits {
    fn from(core: &config::LimitSet) -> Self {
        Self {
            iterations: core.iterations,
            time: core.time,
            deadline: core.deadline,
            tokens: core.tokens,
            cost: core.cost,
            idle: core.idle,
            repeats: core.repeats,
            stop_time: core.stop_time,
        }
    }
}

impl From<Limits> for config::LimitSet {
    fn from(stored: Limits) -> Self {
        Self {
            iterations: stored.iterations,
            time: stored.time,
            deadline: stored.deadline,
            tokens: stored.tokens,
            cost: stored.cost,
            idle: stored.idle,
            repeats: stored.repeats,
            stop_time: stored.stop_time,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Judge {
    agent: Option<AgentName>,
    command: Option<String>,
    model: Option<String>,
    tools: bool,
    timeout: Option<Period>,
}

impl From<&config::Judge> for Judge {
    fn from(core: &config::Judge) -> Self {
        Self {
            agent: core.agent,
            command: core.command.clone(),
            model: core.model.clone(),
            tools: core.tools,
            timeout: core.timeout,
        }
    }
}

impl From<Judge> for config::Judge {
    fn from(stored: Judge) -> Self {
        Self {
            agent: stored.agent,
            command: stored.command,
            model: stored.model,
            tools: stored.tools,
            timeout: stored.timeout,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Run {
    agent: Option<AgentName>,
    agent_command: Option<String>,
    model: Option<String>,
    args: Vec<String>,
    branch: OnByDefault,
    allow_dirty: bool,
    #[serde(skip_serializing_if = "is_default")]
    worktree: bool,
    #[serde(skip_serializing_if = "is_default")]
    jobs: Option<std::num::NonZeroU32>,
    #[serde(skip_serializing_if = "is_default")]
    setup: Option<String>,
    iteration_timeout: Option<Period>,
    retries: Option<u32>,
    every: Option<Period>,
    review: bool,
    notify: Option<String>,
}

impl From<&config::Run> for Run {
    fn from(core: &config::Run) -> Self {
        Self {
            agent: core.agent,
            agent_command: core.agent_command.clone(),
            model: core.model.clone(),
            args: core.args.clone(),
            branch: core.branch,
            allow_dirty: core.allow_dirty,
            worktree: core.worktree,
            jobs: core.jobs,
            setup: core.setup.clone(),
            iteration_timeout: core.iteration_timeout,
            retries: core.retries,
            every: core.every,
            review: core.review,
            notify: core.notify.clone(),
        }
    }
}

impl From<Run> for config::Run {
    fn from(stored: Run) -> Self {
        Self {
            agent: stored.agent,
            agent_command: stored.agent_command,
            model: stored.model,
            args: stored.args,
            branch: stored.branch,
            allow_dirty: stored.allow_dirty,
            worktree: stored.worktree,
            jobs: stored.jobs,
            setup: stored.setup,
            iteration_timeout: stored.iteration_timeout,
            retries: stored.retries,
            every: stored.every,
            review: stored.review,
            notify: stored.notify,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    plan: Option<String>,
    checks: Vec<String>,
    limits: Limits,
}

impl From<&config::Flags> for Flags {
    fn from(core: &config::Flags) -> Self {
        Self { plan: core.plan.clone(), checks: core.checks.clone(), limits: (&core.limits).into() }
    }
}

impl From<Flags> for config::Flags {
    fn from(stored: Flags) -> Self {
        Self { plan: stored.plan, checks: stored.checks, limits: stored.limits.into() }
    }
}
