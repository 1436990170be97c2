//! What one pass over the work has found.

use std::collections::{BTreeMap, HashMap};

use crate::checks::CheckResult;
use crate::finding::Finding;
use crate::judge::Judgement;
use crate::pins::Claim;

#[derive(Default)]
pub struct PassResults {
    pub results: Results,
    pub ticks: TickResults,
    pub doubts: Vec<Finding>,
}

#[derive(Default)]
pub struct TickResults {
    /// How each tick that was looked at has fared, by its task's index.
    pub claims: BTreeMap<usize, Claim>,
    /// What the judge has said of tasks, by their index.
    pub judgements: BTreeMap<usize, Judgement>,
    pub on_goal: Option<Judgement>,
}

/// The results in the order in which they came, with one for each command.
#[derive(Default)]
pub struct Results {
    pub list: Vec<CheckResult>,
    /// For each command, its place in `list`.
    places: HashMap<String, usize>,
}

impl Results {
    /// Adds a command's result, or replaces its earlier one.
    pub fn set(&mut self, command: &str, result: CheckResult) -> &mut CheckResult {
        let place = *self.places.entry(command.to_owned()).or_insert(self.list.len());
        match self.list.get_mut(place) {
            Some(earlier) => *earlier = CheckResult { task: earlier.task, ..result },
            None => self.list.push(result),
        }
        &mut self.list[place]
    }

    pub fn has(&self, command: &str) -> bool {
        self.places.contains_key(command)
    }

    pub fn commands(&self) -> Vec<&str> {
        let mut commands: Vec<_> = self.places.keys().map(String::as_str).collect();
        commands.sort_by_key(|command| self.places[*command]);
        commands
    }

    pub fn all_pass(&self) -> bool {
        self.list.iter().all(|result| result.status.passed())
    }
}
