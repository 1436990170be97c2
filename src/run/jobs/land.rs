//! Taking a task back from its job. The work lands if it is claimed and passes on the branch's tip.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::copy::{Merged, PlanAndNotes, write_plan};
use super::outside;
use super::pool::{AtWork, FinishedJob, JobPool, document_of};
use super::record::files_of_branch;
use super::tried::{as_try, failures_of};
use super::watch::meanwhile;
use crate::checks::{CheckResult, Halt};
use crate::gate::{Evidence, JobTry, NOTES, Work};
use crate::plan::{Mark, TakenOver, merged_diary};
use crate::project::workcopy;
use crate::run::agent_run::AgentRun;
use crate::run::event::Event;
use crate::run::repository::SavedWork;
use crate::run::runner::Runner;
use crate::run::task_end::TaskEnd;
use crate::state::{JournalEvent, TaskRun};
use crate::sys::signals;
use crate::text::{one_line, some_of};

/// What the gate is to be told, once a job is free again.
pub(super) struct TakenBack {
    pub run: AgentRun,
    /// `None` for an agent that could not work, and so has used no try.
    pub tried: Option<JobTry>,
    /// Of the files that the run's worktree now has.
    pub evidence: Evidence,
    /// As it is pinned.
    pub task: String,
    pub has_landed: bool,
    /// What the agents' own commits have said of the work that has landed.
    pub messages: Option<String>,
}

pub fn take_back(runner: &mut Runner, pool: &mut JobPool, returned: FinishedJob) -> Result<TakenBack> {
    let at_work = relieve(runner, pool, &returned)?;
    let written = &returned.left.written;
    let taken = take_over(runner, &at_work, written)?;
    if taken.has_dropped_changes {
        let job = returned.job;
        runner.note(format!("job {job} has changed tasks that are not its own; those changes are dropped"));
    }

    let mut evidence = runner.evidence.clone();
    let end = match &returned.left.saved {
        Ok(saved) => match try_to_land(runner, pool, &at_work, &taken, saved, &mut evidence) {
            Err(_) if signals::interrupted() => TaskEnd::Interrupted,
            tried => tried?,
        },
        Err(error) => TaskEnd::Error(format!("its work cannot be saved: {error:#}")),
    };
    let failures = failures_of(runner, pool, &at_work, &returned, &end);
    let record = &mut pool.copies[returned.job - 1].record;
    if end.has_landed() {
        runner.repository()?.delete_task_branch(&record.branch)?;
    } else if record.work.is_none() {
        outside::put_away(record, runner.gate)?;
    }
    let has_changed_plan = write_back(runner, &at_work, written, &end)?;
    let taken_over = runner.gate.root.paths_from_top(&[&at_work.plan.name, NOTES])?;
    runner.repository()?.add_made(&taken_over);
    announce(runner, &at_work, &returned, &end);
    if let TaskEnd::Interrupted = end {
        return Err(Halt::Cancelled.into());
    }

    let pins = &runner.state.pins.plan;
    let task = pins.index_of(at_work.id).map_or(&at_work.task.text, |index| &pins.tasks[index].text).clone();
    let has_changed = has_changed_plan || returned.before != returned.after;
    pool.queue.finish(at_work.id, &end);
    let tried = as_try(&at_work, &returned, &end, has_changed, failures);
    let messages = match returned.left.saved {
        Ok(saved) if end.has_landed() => Some(saved.messages),
        _ => None,
    };
    let mut run = returned.run;
    if has_changed {
        run.denied_tool = None;
    }
    Ok(TakenBack { run, tried, evidence, task, has_landed: end.has_landed(), messages })
}

/// Keeps the notes of an agent that the end of the run has cut short.
pub fn take_back_unfinished(runner: &mut Runner, pool: &mut JobPool, returned: &FinishedJob) -> Result<()> {
    let at_work = relieve(runner, pool, returned)?;
    announce(runner, &at_work, returned, &TaskEnd::Interrupted);
    write_back(runner, &at_work, &returned.left.written, &TaskEnd::Interrupted).map(drop)
}

fn relieve(runner: &mut Runner, pool: &mut JobPool, returned: &FinishedJob) -> Result<AtWork> {
    let place = pool.at_work.iter().position(|at_work| at_work.assignment.job == returned.job);
    let at_work = pool.at_work.remove(place.context("a bug in ralph-gate: the job has no task")?);
    runner.assignment = at_work.assignment.clone();
    let copy = &mut pool.copies[returned.job - 1];
    copy.clone_from(&returned.copy);
    let omissions = copy.repository.take_omissions();
    for text in copy.repository.take_news() {
        runner.announce_twice(format!("in job {}, {text}", returned.job));
    }
    runner.account_for(&returned.run, pool.is_busy())?;
    returned.copy.record.save(&runner.gate.store)?;
    if !omissions.is_empty() {
        runner.send(Event::LeftOut(&omissions));
    }
    Ok(at_work)
}

/// The real plan as it is now, with what the agent has made of its task.
fn take_over(runner: &Runner, at_work: &AtWork, written: &PlanAndNotes) -> Result<TakenOver> {
    let name = &at_work.plan.name;
    let given = document_of(&at_work.plan)?;
    let real = runner.gate.root.read_plan(name)?;
    let real = real.with_context(|| format!("{name} is gone\nhint: put it back, and run again"))?;
    given.with_bytes(real).context(name.clone())?.take_over(given, at_work.index, &written.plan)
}

/// Writes the real plan and notes, with the tick only if the work has landed. Says if the plan has changed.
fn write_back(runner: &Runner, at_work: &AtWork, written: &PlanAndNotes, end: &TaskEnd) -> Result<bool> {
    let root = &runner.gate.root;
    let taken = take_over(runner, at_work, written)?;
    let plan = if end.has_landed() { taken.plan } else { taken.unticked };
    let has_changed = root.read_plan(&at_work.plan.name)?.as_deref() != Some(plan.raw());
    let notes = merged_diary(&root.read_plan(NOTES)?.unwrap_or_default(), &at_work.notes, &written.notes);
    write_plan(root, &at_work.plan.name, plan.raw(), &notes)?;
    Ok(has_changed)
}

fn try_to_land(
    runner: &mut Runner,
    pool: &mut JobPool,
    at_work: &AtWork,
    taken: &TakenOver,
    saved: &SavedWork,
    evidence: &mut Evidence,
) -> Result<TaskEnd> {
    if let Some(error) = &taken.fault {
        let text = format!("{} could not be read, and has been put back: {error}", at_work.plan.name);
        return Ok(failed(CheckResult::fault("plan", &text)));
    }
    if !taken.has_claim() {
        return Ok(if taken.mark() == Some(Mark::Blocked) { TaskEnd::Blocked } else { TaskEnd::Unfinished });
    }
    if !saved.with_markers.is_empty() {
        return Ok(TaskEnd::ConflictMarkers(saved.with_markers.clone()));
    }

    let tip = runner.repository()?.tip()?;
    let copy = &mut pool.copies[at_work.assignment.job - 1];
    let clashes = outside::clashes(&copy.record, &pool.shared[copy.shared..]);
    let merged = copy.merge(runner.gate, &pool.shared, &tip, saved, &at_work.plan.name, taken.plan.raw());
    match merged {
        Ok(Merged::Staged(commit)) => land(runner, pool, at_work, &commit, &clashes, evidence),
        Ok(Merged::Conflict(files)) => Ok(TaskEnd::Conflict(files)),
        Err(error) => Ok(TaskEnd::Error(format!("{error:#}"))),
    }
}

/// Checks the `staged` work in the job's copy. If it passes, the run's worktree gets it, and `evidence` is of that.
fn land(
    runner: &mut Runner,
    pool: &mut JobPool,
    at_work: &AtWork,
    staged: &str,
    clashes: &[PathBuf],
    evidence: &mut Evidence,
) -> Result<TaskEnd> {
    let run = runner.gate;
    let job = at_work.assignment.job;
    let tip = runner.repository()?.tip()?;
    let landing = pool.queue.landing(&*pool.tip()?, at_work.id);
    let copy = &mut pool.copies[job - 1];
    let gate = copy.gate(run, &at_work.assignment);
    if let Some(failure) = copy.keep_up_setup(run, &at_work.assignment)? {
        return Ok(failed(failure));
    }
    let (end, found) =
        match meanwhile(runner, pool, "checking its work on the branch", || landing.try_work(&gate)) {
            Ok(tried) => tried,
            Err(error) if signals::interrupted() => return Err(error),
            // The work may have broken what the gate reads, such as the config.
            Err(error) => return Ok(failed(CheckResult::refusal("the gate", &format!("{error:#}")))),
        };
    if end.has_landed() {
        runner.change(|state, _| state.memory.ticks.landing = Some(at_work.id))?;
        land_files_outside_git(runner, pool, job, clashes)?;
        runner.repository()?.take_in(&tip, &pool.copies[job - 1].repository, staged)?;
        *evidence = found;
    }
    Ok(end)
}

/// They cannot be merged, so the earlier version of each of the `clashes` is kept.
fn land_files_outside_git(
    runner: &mut Runner,
    pool: &mut JobPool,
    job: usize,
    clashes: &[PathBuf],
) -> Result<()> {
    let run = runner.gate;
    let copy = &mut pool.copies[job - 1];
    let kept = files_of_branch(&run.store, &format!("{}-replaced", copy.record.branch));
    workcopy::copy_paths(run.root.git_top()?, &kept, clashes)?;
    pool.shared.extend(outside::pass_on(&mut copy.record, run)?);
    copy.shared = pool.shared.len();
    copy.record.save(&run.store)?;
    if !clashes.is_empty() {
        let names: Vec<_> = clashes.iter().map(|path| path.display().to_string()).collect();
        runner.note(format!(
            "two tasks have written {}, which git does not hold; the later version stands, and the earlier is in {}",
            some_of(&names),
            kept.display()
        ));
    }
    Ok(())
}

fn announce(runner: &mut Runner, at_work: &AtWork, returned: &FinishedJob, end: &TaskEnd) {
    runner.send(Event::TaskEnded { progress: runner.progress(), end });
    runner.journal(JournalEvent::Task(TaskRun {
        job: returned.job,
        task: one_line(&at_work.task.text, 200),
        started: at_work.started,
        agent_ended: returned.at,
        has_landed: end.has_landed(),
        result: end.to_string(),
    }));
}

fn failed(check: CheckResult) -> TaskEnd {
    TaskEnd::Failed(Box::new(Work { checks: vec![check], ..Work::default() }))
}
