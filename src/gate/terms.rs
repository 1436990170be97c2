//! The checks and limits that apply to a loop, from all their sources.

use std::collections::HashSet;
use std::num::NonZeroU32;

use jiff::Timestamp;

use crate::agent::Agent;
use crate::config::{self, Check, LimitSet, Limits};
use crate::evidence::judge;
use crate::store::Loop;
use crate::text::time_between;
use crate::verdict::Used;
use crate::verdict::pins::Clock;

/// Where `run` has the agent keep notes. Writing them is no progress.
pub const NOTES: &str = "ralph-notes.md";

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

impl Loop {
    /// The project's checks in order, each command once.
    pub fn checks(&self) -> Vec<Check> {
        let plan = &self.pins.plan;
        // A finished task may leave the plan, but its check stays.
        let orphans = plan
            .tasks
            .iter()
            .filter(|pin| !pin.is_present() && pin.is_finished())
            .flat_map(|pin| &pin.checks);
        let plain =
            self.flags.checks.iter().chain(&plan.checks).chain(orphans).map(|command| Check::plain(command));
        let mut seen = HashSet::new();
        let all = self.pins.config.pinned.checks.iter().cloned().chain(plain);
        all.filter(|check| seen.insert(check.run.clone())).collect()
    }

    /// The commands of the project's checks and the tasks', each once.
    pub fn check_commands(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.trusted_commands()
            .chain(self.pins.plan.commands())
            .filter(|command| seen.insert(*command))
            .collect()
    }

    pub fn judge(&self) -> Option<Agent> {
        self.pins.config.pinned.judge.as_ref().map(judge::agent)
    }

    /// Every shell command that this loop may run.
    pub fn commands(&self) -> Vec<&str> {
        let mut commands = self.check_commands();
        commands.extend(self.pins.config.pinned.judge.as_ref().and_then(|judge| judge.command.as_deref()));
        commands
    }

    /// The commands of the config and the flags.
    pub(super) fn trusted_commands(&self) -> impl Iterator<Item = &str> {
        self.pins
            .config
            .pinned
            .checks
            .iter()
            .map(|check| &check.run)
            .chain(&self.flags.checks)
            .map(String::as_str)
    }

    /// The sources of limits, the strongest first.
    fn limit_sets(&self) -> [(LimitSet, &str); 3] {
        let stated = self.pins.plan.iterations.as_ref();
        let iterations = stated.and_then(|limit| NonZeroU32::new(limit.value));
        [
            (self.flags.limits, "flag"),
            (self.pins.config.pinned.limits, config::FILE_NAME),
            (LimitSet { iterations, ..LimitSet::default() }, stated.map_or("", |limit| &limit.place)),
        ]
    }

    pub fn limits(&self) -> Limits {
        self.limit_sets()
            .iter()
            .fold(LimitSet::default(), |stronger, (weaker, _)| stronger.over(weaker))
            .or_defaults()
    }

    /// The iteration limit and each other limit that is set, with where it came from.
    pub fn limit_origins(&self) -> Vec<LimitOrigin> {
        let default =
            LimitSet { iterations: NonZeroU32::new(self.limits().iterations), ..LimitSet::default() };
        let mut origins: Vec<LimitOrigin> = Vec::new();
        for (set, source) in self.limit_sets().into_iter().chain([(default, "default")]) {
            for (key, value) in set.entries() {
                if origins.iter().all(|origin| origin.key != key) {
                    origins.push(LimitOrigin { key, value, source: source.to_owned() });
                }
            }
        }
        origins.sort_by_key(|origin| origin.key != "iterations");
        origins
    }

    pub fn deadline(&self, clock: &Clock) -> Option<Timestamp> {
        self.limits().deadline.map(|deadline| deadline.after(self.tally.since, &clock.zone()))
    }

    pub fn used(&self, clock: &Clock) -> Used {
        let tally = &self.tally;
        let running = tally.ticked.map(|ticked| time_between(ticked, clock.now));
        Used {
            iterations: tally.iterations,
            time: tally.time.saturating_add(running.unwrap_or_default()),
            deadline_passed: self.deadline(clock).is_some_and(|deadline| clock.now >= deadline),
            tokens: tally.tokens,
            cost: tally.cost,
        }
    }
}
