//! Making the jobs' worktrees, and trying the checks in them.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};

use super::copy::{JobCopy, remove_copy};
use super::pool::JobPool;
use super::queue::Tip;
use super::record::JobRecord;
use super::watch::meanwhile;
use crate::checks::CheckResult;
use crate::gate::Gate;
use crate::project::config::Check;
use crate::run::assignment::Assignment;
use crate::run::runner::Runner;
use crate::run::setup::{self, Setup};
use crate::run::trust;
use crate::run::worktree::unused_beside;

/// Makes all that may be needed at once, so that a broken one is found before any agent starts.
pub fn add_copies(runner: &mut Runner, pool: &mut JobPool, tip: &Tip) -> Result<()> {
    let run = runner.gate;
    let first_job = pool.copies.len() + 1;
    let jobs = first_job..=pool.useful_jobs(tip, runner.settings.jobs());
    let mut tasks = tip.work.open_in_order().into_iter().skip(pool.at_work.len());
    let mut new = Vec::new();
    for (job, copy) in jobs.clone().zip(make_copies(runner, pool, jobs)?) {
        new.push((Assignment::new(job, tasks.next()), copy));
    }
    let at_tip = runner.checks_at_tip();
    let is_true = |(assignment, copy): &mut (Assignment, JobCopy)| {
        matches!(try_copy(copy, run, assignment, &at_tip), Ok(None))
    };
    let tried = meanwhile(runner, pool, "trying the checks in them", || in_parallel(&mut new, is_true));

    for ((assignment, mut copy), is_true) in new.into_iter().zip(tried) {
        // Side by side they may only have been in each other's way.
        if !is_true
            && let Some(worse) = meanwhile(runner, pool, "trying one again", || {
                try_copy(&mut copy, run, &assignment, &at_tip)
            })?
        {
            return Err(trust::differs(&worse, &format!("the worktree of job {}", assignment.job)));
        }
        pool.copies.push(copy);
    }
    Ok(())
}

/// Gives `job` a new worktree in the place of one that something is wrong with.
pub fn replace_copy(runner: &mut Runner, pool: &mut JobPool, job: usize) -> Result<()> {
    if let Some(note) = remove_copy(pool.copies[job - 1].record.clone(), runner.gate)? {
        runner.announce_twice(note);
    }
    let new = make_copies(runner, pool, job..=job)?;
    pool.copies.splice(job - 1..job, new);
    Ok(())
}

fn make_copies(runner: &mut Runner, pool: &mut JobPool, jobs: RangeInclusive<usize>) -> Result<Vec<JobCopy>> {
    let run = runner.gate;
    let checkout =
        runner.checkout.context("a bug in ralph-gate: the jobs have no checkout")?.root.git_top()?;
    let mut records = Vec::new();
    for job in jobs {
        let record =
            JobRecord { top: unused_beside(checkout, &format!("job-{job}"))?, ..JobRecord::default() };
        record.save(&run.store)?;
        records.push(record);
    }
    let commit = runner.repository()?.tip()?;
    let outside_git = runner.repository()?.outside_git()?;
    let setup = Setup::new(runner.settings.setup.clone());
    let fill = |record| JobCopy::make(checkout, run, record, &commit, &outside_git, setup.clone());
    let made = meanwhile(runner, pool, "making the jobs' worktrees", || in_parallel(records, fill));

    let mut copies = made.into_iter().collect::<Result<Vec<_>>>()?;
    for copy in &mut copies {
        copy.shared = pool.shared.len();
        copy.repository.take_list_from(runner.repository()?);
    }
    Ok(copies)
}

/// Sets up a new copy, and returns the first check that does worse there than `at_tip`.
fn try_copy(
    copy: &mut JobCopy,
    run: &Gate,
    assignment: &Assignment,
    at_tip: &[(Check, CheckResult)],
) -> Result<Option<CheckResult>> {
    if let Some(failure) = copy.keep_up_setup(run, assignment)? {
        return Err(setup::refusal(&failure));
    }
    let gate = copy.gate(run, assignment);
    for (check, at_tip) in at_tip {
        let result = gate.run_alone(check, &format!("-job-{}", assignment.job))?;
        if result.is_worse_than(&at_tip.score()) {
            return Ok(Some(result));
        }
    }
    Ok(None)
}

fn in_parallel<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
