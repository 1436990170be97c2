//! Whether a job's work, put on the branch's tip, may land.

use std::collections::HashSet;

use anyhow::Result;

use crate::checks::CheckResult;
use crate::gate::{Evidence, Gate, Purpose};
use crate::pins::ChangedBy;
use crate::run::task_end::TaskEnd;
use crate::text::Digest;

#[derive(Clone, Debug)]
pub struct Landing {
    /// The ids of the tasks that were ticked when this one began. Their checks do not run again.
    pub done_before: HashSet<Digest>,
    /// The results without this work.
    pub at_tip: Vec<CheckResult>,
}

impl Landing {
    /// Tries the work in the job's copy, which `gate` is of. Nothing is saved.
    pub fn try_work(&self, gate: &Gate) -> Result<(TaskEnd, Evidence)> {
        gate.update(|mut update| {
            let mut files = update.observe(&ChangedBy::Agent)?;
            files.ensure_something_to_judge()?;
            let mut work = update.evaluate(&mut files, Purpose::Landing(&self.done_before))?.work;
            work.checks.retain(|result| self.is_held_back_by(result));
            // No tick is taken back for these.
            for result in &mut work.checks {
                result.task = None;
            }
            let may_land = work.checks.is_empty() && !work.out_of_time;
            let end = if may_land { TaskEnd::Landed } else { TaskEnd::Failed(Box::new(work)) };
            Ok((end, update.evidence))
        })
    }

    /// A task's own check must pass. One of the project's must be no worse than at the tip.
    fn is_held_back_by(&self, result: &CheckResult) -> bool {
        let is_same_check =
            |other: &&CheckResult| other.name == result.name && other.command == result.command;
        match self.at_tip.iter().find(is_same_check) {
            Some(at_tip) if result.task.is_none() => result.is_worse_than(&at_tip.score()),
            _ => !result.status.passed(),
        }
    }
}
