//! Whether a job's work, put on the branch's tip, may land.

use std::collections::HashSet;

use crate::machine::weigh::{Depth, weigh};
use crate::machine::{Changes, Evidence, Loop, Next, Observation, Reply, Stage};
use crate::text::Digest;
use crate::verdict::{CheckResult, Clock, TaskEnd};

#[derive(Clone, Debug)]
pub struct Landing {
    /// The ids of the tasks that were ticked when this one began. Their checks do not run again.
    pub done_before: HashSet<Digest>,
    /// The results without this work.
    pub at_tip: Vec<CheckResult>,
}

pub(super) fn step(current: &mut Loop, landing: &Landing, stage: Stage, clock: &Clock) -> Next {
    match stage {
        Stage::Arrived => Next::Observe(Changes::WITHIN_TURN),
        Stage::Observed(files) => try_work(current, landing, files, &Evidence::default(), clock),
        Stage::Assessed(files, evidence) => try_work(current, landing, files, evidence, clock),
        other => other.unhandled(),
    }
}

fn try_work(
    current: &mut Loop,
    landing: &Landing,
    files: &Observation,
    evidence: &Evidence,
    clock: &Clock,
) -> Next {
    let mut work = match weigh(current, files, evidence, Depth::Landing(&landing.done_before), clock) {
        Ok(findings) => findings.work,
        Err(missing) => return Next::Assess(missing),
    };
    work.checks.retain(|result| landing.is_held_back_by(result));
    // No tick is taken back for these.
    for result in &mut work.checks {
        result.task = None;
    }
    let may_land = work.checks.is_empty() && !work.out_of_time;
    Next::reply(Reply::Tried(if may_land { TaskEnd::Landed } else { TaskEnd::Failed(Box::new(work)) }))
}

impl Landing {
    /// A task's own check must pass. One of the project's must be no worse than at the tip.
    fn is_held_back_by(&self, result: &CheckResult) -> bool {
        let is_same_check =
            |other: &&CheckResult| other.name == result.name && other.command == result.command;
        match self.at_tip.iter().find(is_same_check) {
            Some(at_tip) if result.task.is_none() => result.is_worse_than(at_tip),
            _ => !result.status.passed(),
        }
    }
}
