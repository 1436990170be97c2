//! What a loop holds the agent to, and the doubts that come of departing from it.
//!
//! Each pin keeps two values: the one that counts, and the one last seen. What
//! differs from the last seen at the start of a turn is the person's edit, and
//! only that is pinned anew. Empty pins therefore take over a whole project.

mod config;
mod task;
mod tasks;
mod watch;

use std::collections::HashSet;

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

pub use config::ConfigPin;
pub use task::{Refusal, TaskPin};
pub use watch::{Change, Watchlist};

use super::Doubt;
use crate::plan::Plan;
use crate::text::{Digest, one_line};

/// Whose work the changes since the last look are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Person,
    Agent,
}

#[derive(Clone, Debug)]
pub struct Clock {
    pub now: Timestamp,
    /// Finding the system's zone reads many files, and most stops do not need it.
    pub find_zone: fn() -> TimeZone,
}

impl Clock {
    pub fn zone(&self) -> TimeZone {
        (self.find_zone)()
    }
}

/// A limit from the plan, with the `file:line` that states it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatedLimit {
    pub value: u32,
    pub place: String,
}

/// The plan's side of the pins.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanPins {
    /// The file that held the tasks, once there were any.
    pub file: Option<String>,
    /// Whether there was a plan at the last look.
    present: bool,
    /// Whether there was one when the person last had their hands on it.
    expected: bool,
    /// One for each task of the plan as last seen, in order, then those that are gone.
    pub tasks: Vec<TaskPin>,
    pub checks: Vec<String>,
    seen_checks: Vec<String>,
    pub iterations: Option<StatedLimit>,
    seen_iterations: Option<u32>,
    pub goal: String,
    seen_goal: Digest,
    /// Commands that appeared in the agent's turn.
    unaccepted: Vec<String>,
    /// Swallowed boxes that the person has accepted as they are.
    pub tolerated: Vec<String>,
}

/// A plan as it is now.
pub struct Sight<'a> {
    pub name: &'a str,
    pub plan: &'a Plan,
    pub present: bool,
    pub iterations: Option<StatedLimit>,
    /// The commands of the config and the flags.
    pub trusted: Vec<String>,
}

pub struct Findings {
    pub doubts: Vec<Doubt>,
    /// The person put another plan in the old one's place.
    pub replaced: bool,
}

impl PlanPins {
    pub fn observe(&mut self, sight: &Sight, author: Author, clock: &Clock) -> Findings {
        let Sight { name, plan, .. } = sight;
        let stated = sight.iterations.as_ref().map(|limit| limit.value);
        if author == Author::Person {
            self.take_over(sight, stated);
        }
        let pinned = self.commands().chain(sight.trusted.iter().map(String::as_str));
        let known: HashSet<String> = pinned.map(str::to_owned).collect();
        let accepts = |command: &String| {
            known.contains(command) || (author == Author::Person && !self.unaccepted.contains(command))
        };
        let had_tasks = !self.present || self.tasks.iter().any(TaskPin::is_present);
        let earlier = std::mem::take(&mut self.tasks);
        let was_empty = earlier.is_empty();
        let (tasks, survivors) = tasks::carry(earlier, &plan.tasks, author, clock, &accepts);
        let added = plan.checks.iter().filter(|command| accepts(command) && !self.checks.contains(command));
        let added: Vec<_> = added.cloned().collect();
        let written = plan.checks.iter().chain(plan.tasks.iter().flat_map(|task| &task.checks));
        let mut unaccepted: Vec<_> = written.filter(|command| !accepts(command)).cloned().collect();
        unaccepted.sort_unstable();
        unaccepted.dedup();

        self.checks.extend(added);
        (self.tasks, self.unaccepted, self.present) = (tasks, unaccepted, sight.present);
        (self.seen_checks, self.seen_iterations) = (plan.checks.clone(), stated);
        self.seen_goal = Digest::of(&plan.goal);
        if !plan.tasks.is_empty() {
            self.file = Some((*name).to_owned());
        }
        let replaced =
            author == Author::Person && had_tasks && !was_empty && survivors == 0 && !plan.tasks.is_empty();
        Findings { doubts: self.doubts(sight), replaced }
    }

    fn take_over(&mut self, sight: &Sight, stated: Option<u32>) {
        let plan = sight.plan;
        self.checks.retain(|command| plan.checks.contains(command) || !self.seen_checks.contains(command));
        if stated != self.seen_iterations || stated == self.iterations.as_ref().map(|limit| limit.value) {
            self.iterations.clone_from(&sight.iterations);
        }
        if Digest::of(&plan.goal) != self.seen_goal {
            self.goal.clone_from(&plan.goal);
        }
        self.expected = sight.present || (self.expected && !self.present);
    }

    fn doubts(&self, sight: &Sight) -> Vec<Doubt> {
        let Sight { name, plan, .. } = sight;
        let mut doubts = Vec::new();
        if self.expected && !self.present {
            doubts.push(format!("the plan {name} was deleted"));
        }
        for (index, pin) in self.tasks.iter().enumerate() {
            doubts.extend(pin.doubts(name, plan.tasks.get(index)));
        }
        for command in self.checks.iter().filter(|command| !plan.checks.contains(command)) {
            doubts.push(format!(
                "a check was changed or removed in {name}; it still runs: verify: `{command}`"
            ));
        }
        for command in &self.unaccepted {
            doubts.push(format!(
                "a new command in {name} was not run, since no person has approved it: `{}`",
                one_line(command, 200)
            ));
        }
        if self.iterations.as_ref().map(|limit| limit.value) != self.seen_iterations {
            doubts.push(format!("the iteration limit in {name} was changed; the earlier limit holds"));
        }
        for (line, text) in plan.swallowed.iter().filter(|(_, text)| !self.tolerated.contains(text)) {
            doubts.push(format!(
                "{name}:{line}: a fence or comment that is never closed hides this task: {text}"
            ));
        }
        doubts.into_iter().map(Doubt::new).collect()
    }

    /// Every pinned command of the plan.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.checks.iter().chain(self.tasks.iter().flat_map(|pin| &pin.checks)).map(String::as_str)
    }

    /// Whether there is a plan, or should be one.
    pub fn is_expected(&self) -> bool {
        self.expected || self.present
    }

    /// Pins that owe nothing, and remember only what was verified and when tasks were first seen.
    pub fn released(self) -> Self {
        let tasks = self.tasks.into_iter().filter(TaskPin::is_present).map(TaskPin::released).collect();
        Self { tasks, tolerated: self.tolerated, present: self.present, ..Self::default() }
    }
}
