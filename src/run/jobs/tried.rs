//! What the gate is told of a job's try, so that it can count it.

use super::pool::{AtWork, FinishedJob, JobPool};
use super::watch::meanwhile;
use crate::checks::CheckResult;
use crate::gate::JobTry;
use crate::run::runner::Runner;
use crate::run::task_end::TaskEnd;
use crate::state::GivenTask;
use crate::sys;
use crate::text::time_between;

pub fn as_try(
    at_work: &AtWork,
    returned: &FinishedJob,
    end: &TaskEnd,
    has_changed: bool,
    failures: Vec<CheckResult>,
) -> Option<JobTry> {
    if returned.run.failure.is_some() && !end.has_landed() {
        return None;
    }
    Some(JobTry {
        task: GivenTask { id: at_work.id, done: at_work.done },
        has_changed,
        tree: returned.after,
        failures,
        closing_words: returned.run.closing_words(&sys::secrets()),
        time: time_between(at_work.started, returned.at),
    })
}

/// What fails with the work of a try. A failure that has held it back is marked as its task's.
pub fn failures_of(
    runner: &mut Runner,
    pool: &mut JobPool,
    at_work: &AtWork,
    returned: &FinishedJob,
    end: &TaskEnd,
) -> Vec<CheckResult> {
    let of_task = |check: &CheckResult| CheckResult { task: Some(at_work.task.line), ..check.clone() };
    match end {
        TaskEnd::Failed(merged) => merged.checks.iter().map(of_task).collect(),
        TaskEnd::Error(why) => vec![CheckResult::refusal("job's worktree", why)],
        // Without these, an agent that mends one failure after another would seem to get nowhere.
        TaskEnd::Unfinished if returned.before != returned.after => {
            let gate = returned.copy.gate(runner.gate, &at_work.assignment);
            let checks = runner.checks_at_tip();
            let label = format!("-job-{}", returned.job);
            meanwhile(runner, pool, "checking its work", || {
                let results = checks.iter().filter_map(|(check, _)| gate.run_alone(check, &label).ok());
                results.filter(|result| !result.status.passed()).collect()
            })
        }
        _ => Vec::new(),
    }
}
