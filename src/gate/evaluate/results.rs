//! What one pass over the work has found.

use std::collections::{BTreeMap, HashMap};

use crate::checks::CheckResult;
use crate::finding::Finding;
use crate::gate::verdict::{JudgePause, LackOfJudge};
use crate::pins::{Claim, Refusal, Tick};

#[derive(Default)]
pub struct PassResults {
    pub results: Results,
    pub ticks: TickResults,
    pub doubts: Vec<Finding>,
    pub goal_refusal: Option<Refusal>,
    pub judge_pause: Option<JudgePause>,
    /// Set if all is done, and some ticks have gone without a judge.
    pub lack_of_judge: Option<LackOfJudge>,
    /// Why the default judge could not start.
    pub judge_fault: Option<String>,
    /// Why new tests could not be run on the old code.
    pub copy_fault: Option<String>,
}

#[derive(Default)]
pub struct TickResults {
    /// How each tick that was looked at has fared, by its task's index.
    pub claims: BTreeMap<usize, Claim>,
    /// What is known now of each tick that was weighed.
    pub records: BTreeMap<usize, Tick>,
    /// Why each tick that is sent back is.
    pub refusals: BTreeMap<usize, Refusal>,
    /// A tick has come closer to being granted or refused.
    pub has_advanced: bool,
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
