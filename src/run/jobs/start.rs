//! Giving the free jobs their tasks.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::copy::write_plan;
use super::hire::{add_copies, replace_copy};
use super::outside;
use super::pool::{AtWork, FinishedJob, JobPool, document_of};
use super::queue::Tip;
use super::record::UnsavedWork;
use crate::agents::AgentRole;
use crate::gate::{Gate, NOTES, clock, spent};
use crate::project::config::Flags;
use crate::project::folders::is_in_tools_folder;
use crate::run::agent_run::CallKind;
use crate::run::assignment::Assignment;
use crate::run::call::{AgentCall, Brief, LiveProgress};
use crate::run::prompt::{self, prompt_file};
use crate::run::repository::{EarlierWork, TaskBranches};
use crate::run::runner::{Runner, ensure_not_interrupted};
use crate::run::setup;
use crate::run::task_end::one_task;
use crate::text::Digest;

pub fn hand_out(runner: &mut Runner, pool: &mut JobPool) -> Result<()> {
    let tip = pool.tip()?;
    // A heartbeat may have ended them for a limit that has been renewed since.
    if !pool.is_busy() {
        pool.must_end.store(false, Ordering::Relaxed);
    }
    while pool.at_work.len() < runner.settings.jobs()
        && !pool.must_end.load(Ordering::Relaxed)
        && spent(&runner.state.limits(), &runner.state.used(&clock())).is_none()
        && let Some(index) = pool.queue.next(&tip)
    {
        ensure_not_interrupted()?;
        if pool.at_work.len() == pool.copies.len() {
            add_copies(runner, pool, &tip)?;
        }
        start_task(runner, pool, &tip, index)?;
    }
    Ok(())
}

fn start_task(runner: &mut Runner, pool: &mut JobPool, tip: &Tip, index: usize) -> Result<()> {
    let run = runner.gate;
    let task = &tip.work.tasks[index];
    let id = tip.ids[index];
    let job = pool.free_job()?;
    runner.assignment = Assignment::new(job, Some(task));
    let branch = TaskBranches::of(runner.state.began).name(&task.text, id);
    let base = runner.repository()?.tip()?;
    let earlier = match put_copy_on(runner, pool, &base, &branch) {
        Ok(earlier) => earlier,
        // Its last task may have spoilt it.
        Err(_) => {
            replace_copy(runner, pool, job)?;
            put_copy_on(runner, pool, &base, &branch)?
        }
    };

    let plan = pool.seen.as_ref().map(|(_, plan)| plan.clone()).context("there is no plan")?;
    let notes = run.root.read_plan(NOTES)?.unwrap_or_default();
    let copy = &mut pool.copies[job - 1];
    write_plan(&copy.root, &plan.name, document_of(&plan)?.raw(), &notes)?;
    let root = runner.assignment.given_to(&copy.root);
    if let Some(failure) = copy.keep_up_setup(run, &runner.assignment)? {
        runner.note(format!("job {job}: {}", setup::failure_text(&failure)));
    }

    let started = Timestamp::now();
    let copy = &mut pool.copies[job - 1];
    copy.repository.before_task(&base)?;
    let work = UnsavedWork {
        subject: TaskBranches::subject(&task.text),
        base,
        notes_bytes: notes.len(),
        not_its_own: run.root.paths_from_top(&[&plan.name, NOTES])?,
        started,
    };
    copy.record.work = Some(work.clone());
    copy.record.save(&run.store)?;

    let words = one_task(&tip.work, task, pool.queue.last_refusal(id));
    let prompt = prompt::task(prompt_file(run, &runner.state)?, &plan.name, &words, &earlier);
    let dollars = share_of_dollars(runner, pool, tip);
    let role = AgentRole::Worker { dollars_left: dollars };
    let call = runner.start_agent(Brief { kind: CallKind::Task, role, root, prompt })?;
    pool.queue.start(tip, index, earlier != EarlierWork::None);
    let live = spawn(runner, pool, call, work, plan.name.clone())?;
    let assignment = runner.assignment.clone();
    pool.at_work.push(AtWork {
        assignment,
        id,
        task: task.clone(),
        done: tip.work.done_among(tip.plan.family(index)),
        plan,
        index,
        notes,
        dollars,
        started,
        live,
    });
    Ok(())
}

/// Gives the job's copy the files of `base`, and as much of the work on `branch` as fits on them.
fn put_copy_on(runner: &mut Runner, pool: &mut JobPool, base: &str, branch: &str) -> Result<EarlierWork> {
    let copy = &mut pool.copies[runner.assignment.job - 1];
    ensure!(copy.record.work.is_none(), "the last work in {} is unsaved", copy.record.top.display());
    if let Some(of_run) = &runner.repository {
        copy.repository.take_list_from(of_run);
    }
    copy.repository.remove_new_files()?;
    copy.catch_up(runner.gate, &pool.shared)?;
    copy.record.branch = branch.to_owned();
    outside::take_out(&mut copy.record, runner.gate)?;
    let top = &copy.record.top;
    copy.repository.add_made(copy.record.own_files.iter().filter(|path| !is_in_tools_folder(top, path)));
    copy.repository.put_on(base)?;
    copy.repository.add_earlier_work(branch)
}

/// The agents together may spend no more than the loop has left.
fn share_of_dollars(runner: &Runner, pool: &JobPool, tip: &Tip) -> Option<f64> {
    let promised: f64 = pool.at_work.iter().filter_map(|other| other.dollars).sum();
    let left = runner.state.limits().cost? - runner.state.tally.cost - promised;
    let free_jobs = pool.useful_jobs(tip, runner.settings.jobs()) - pool.at_work.len();
    Some((left / free_jobs as f64).max(0.0001))
}

/// Runs the agent and saves its `work`, so that neither holds up a landing.
fn spawn(
    runner: &Runner,
    pool: &JobPool,
    call: AgentCall,
    work: UnsavedWork,
    plan: String,
) -> Result<Arc<Mutex<LiveProgress>>> {
    let job = runner.assignment.job;
    let mut copy = pool.copies[job - 1].clone();
    let gate = copy.gate(runner.gate, &runner.assignment);
    let run_top = runner.gate.root.git_top()?.to_owned();
    let live = Arc::new(Mutex::new(LiveProgress::default()));
    let shown = live.clone();
    let must_end = pool.must_end.clone();
    let sender = pool.sender.clone();
    std::thread::spawn(move || {
        let before = progress_of(&gate);
        let run = call.run(|now| {
            if let Ok(mut shown) = shown.lock() {
                *shown = now;
            }
            if must_end.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let at = Timestamp::now();
        let after = progress_of(&gate);
        let left = copy.collect(&work, &plan, &run_top);
        let _ = sender.send(FinishedJob { job, copy, left, run, at, before, after });
    });
    Ok(live)
}

fn progress_of(gate: &Gate) -> Digest {
    gate.status_with(&Flags::default()).map(|status| status.digests.progress).unwrap_or_default()
}
