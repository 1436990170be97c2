//! The checks and limits that apply, from the flags, the config and the plan.

use std::collections::HashSet;
use std::num::NonZeroU32;

use super::Pins;
use crate::project::config::{self, Check, Flags, JudgeSetting, LimitSet, Limits};

#[derive(Clone, Debug)]
pub struct LimitOrigin {
    pub key: &'static str,
    pub value: String,
    pub source: String,
}

impl std::fmt::Display for LimitOrigin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} ({})", self.key, self.value, self.source)
    }
}

impl Pins {
    /// The project's checks in order, each command once.
    pub fn checks(&self, flags: &Flags) -> Vec<Check> {
        let mut checks = self.config.pinned.checks.clone();
        checks.extend(flags.checks.iter().chain(&self.plan.checks).map(|command| Check::plain(command)));
        // A finished task may leave the plan, but its check stays.
        for pin in self.plan.tasks.iter() {
            if !pin.is_present() && pin.is_finished() {
                checks.extend(pin.checks.iter().map(|command| Check::plain(command)));
            }
        }
        let mut seen = HashSet::new();
        checks.retain(|check| seen.insert(check.run.clone()));
        checks
    }

    /// A task's command has the name and the timeout that the config gives the same command.
    pub fn check_of(&self, command: &str) -> Check {
        self.configured_check(command).cloned().unwrap_or_else(|| Check::plain(command))
    }

    /// The config's `[[check]]` that runs `command`, if it has one.
    pub fn configured_check(&self, command: &str) -> Option<&Check> {
        self.config.pinned.checks.iter().find(|check| check.run == command)
    }

    /// The commands of the config and the flags.
    pub fn trusted_commands(&self, flags: &Flags) -> Vec<String> {
        self.config.pinned.checks.iter().map(|check| &check.run).chain(&flags.checks).cloned().collect()
    }

    /// The commands of the project's checks and the tasks', each once.
    pub fn check_commands(&self, flags: &Flags) -> Vec<String> {
        let mut commands = self.trusted_commands(flags);
        commands.extend(self.plan.commands().map(str::to_owned));
        let mut seen = HashSet::new();
        commands.retain(|command| seen.insert(command.clone()));
        commands
    }

    /// Every shell command that may be run: the checks' and the judge's.
    pub fn commands(&self, flags: &Flags) -> Vec<String> {
        let mut commands = self.check_commands(flags);
        if let JudgeSetting::Table(judge) = self.judge_setting(flags) {
            commands.extend(judge.command.clone());
        }
        commands
    }

    pub fn judge_setting(&self, flags: &Flags) -> &JudgeSetting {
        if flags.no_judge { &JudgeSetting::Off } else { &self.config.pinned.judge }
    }

    pub fn limits(&self, flags: &Flags) -> Limits {
        let mut limits = LimitSet::default();
        for (weaker, _) in self.limit_sources(flags) {
            limits = limits.over(&weaker);
        }
        limits.or_defaults()
    }

    /// The iteration limit and each other limit that is set, with where it came from.
    pub fn limit_origins(&self, flags: &Flags) -> Vec<LimitOrigin> {
        let mut sources = self.limit_sources(flags);
        sources.push((only_iterations(self.limits(flags).iterations), "default"));
        let mut origins: Vec<LimitOrigin> = Vec::new();
        for (set, source) in sources {
            for (key, value) in set.entries() {
                if origins.iter().all(|origin| origin.key != key) {
                    origins.push(LimitOrigin { key, value, source: source.to_owned() });
                }
            }
        }
        origins.sort_by_key(|origin| origin.key != "iterations");
        origins
    }

    /// The strongest first.
    fn limit_sources(&self, flags: &Flags) -> Vec<(LimitSet, &str)> {
        let mut sources = vec![(flags.limits, "flag"), (self.config.pinned.limits, config::FILE_NAME)];
        if let Some(stated) = &self.plan.iterations {
            sources.push((only_iterations(stated.value), &stated.place));
        }
        sources
    }
}

fn only_iterations(iterations: u32) -> LimitSet {
    LimitSet { iterations: NonZeroU32::new(iterations), ..LimitSet::default() }
}
