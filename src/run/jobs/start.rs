//! Giving the free jobs their tasks.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::copy::top_of;
use super::queue::Tip;
use super::record::UnsavedWork;
use super::task_end::one_task;
use super::{AtWork, Returned, document_of, outside};
use crate::agents::Role;
use crate::checks::Halt;
use crate::gate::{Gate, NOTES, clock, spent};
use crate::plan::{PlanFile, order};
use crate::project::config::Flags;
use crate::project::folders::is_in_tools_folder;
use crate::project::{Root, workcopy};
use crate::run::agent_run::Job;
use crate::run::assignment::Assignment;
use crate::run::call::{Brief, Call, Live};
use crate::run::prompt::{self, Conflict};
use crate::run::repository::TaskBranches;
use crate::run::{Runner, prompt_file, setup};
use crate::sys::{files, signals};
use crate::text::{Digest, one_line};

impl Runner<'_> {
    pub(super) fn hand_out(&mut self) -> Result<()> {
        let tip = self.crew.tip()?;
        // A heartbeat may have ended them for a limit that has been renewed since.
        if !self.crew.is_busy() {
            self.crew.must_end.store(false, Ordering::Relaxed);
        }
        while self.crew.at_work.len() < self.run.jobs()
            && !self.crew.must_end.load(Ordering::Relaxed)
            && spent(&self.current.limits(), &self.current.used(&clock())).is_none()
            && let Some(index) = self.crew.queue.next(&tip)
        {
            if signals::interrupted() {
                return Err(Halt::Cancelled.into());
            }
            if self.crew.at_work.len() == self.crew.copies.len() {
                self.add_copies(&tip)?;
            }
            self.start_task(&tip, index)?;
        }
        Ok(())
    }

    /// How many jobs the open tasks could keep busy.
    pub(super) fn useful_jobs(&self, tip: &Tip) -> usize {
        let most = if order::allows_side_by_side(&tip.plan) { tip.work.counts().open } else { 1 };
        most.min(self.run.jobs()).max(self.crew.at_work.len() + 1)
    }

    fn start_task(&mut self, tip: &Tip, index: usize) -> Result<()> {
        let run = self.gate;
        let task = &tip.work.tasks[index];
        let id = tip.ids[index];
        let job = self.free_job()?;
        self.assignment = Assignment::new(job, Some(task));
        let branch = TaskBranches::of(self.current.began).name(&task.text, id);
        let base = self.run_repository()?.tip()?;
        let earlier = self.run_repository()?.tip_of(&branch);
        let conflict = self.put_copy_on(&base, &branch, earlier.as_deref())?;

        let plan = self.crew.seen.as_ref().map(|(_, plan)| plan.clone()).context("there is no plan")?;
        let notes = run.root.read_plan(NOTES)?.unwrap_or_default();
        let copy = &mut self.crew.copies[job - 1];
        write_plan(&copy.root, &plan.name, document_of(&plan)?.raw(), &notes)?;
        let root = self.assignment.given_to(&copy.root);
        if let Some(failure) = copy.keep_up_setup(run, &self.assignment)? {
            self.note(format!("job {job}: {}", setup::failure_text(&failure)));
        }

        let started = Timestamp::now();
        let copy = &mut self.crew.copies[job - 1];
        copy.repository.before_task(&base)?;
        let subject = format!("ralph-task: {}", one_line(&task.text, 55));
        let work = UnsavedWork {
            subject,
            base,
            notes_bytes: notes.len(),
            not_its_own: plan_paths(run, &plan)?,
            started,
        };
        copy.record.work = Some(work.clone());
        copy.record.save(&run.store)?;

        let words = one_task(&tip.work, task, self.crew.queue.last_refusal(id));
        let prompt =
            prompt::task(prompt_file(run, &self.current)?, &plan.name, &words, earlier.is_some(), conflict);
        let dollars = self.share_of_dollars(tip);
        let role = Role::Worker { dollars_left: dollars };
        let call = self.call(Brief { job: Job::Task, role, root, prompt })?;
        self.crew.queue.start(tip, index, earlier.is_some());
        let live = self.spawn(call, work, plan.name.clone())?;
        let assignment = self.assignment.clone();
        self.crew.at_work.push(AtWork {
            assignment,
            id,
            task: task.clone(),
            plan,
            index,
            notes,
            dollars,
            started,
            live,
        });
        Ok(())
    }

    fn free_job(&self) -> Result<usize> {
        let is_free = |job: &usize| self.crew.at_work.iter().all(|other| other.assignment.job != *job);
        (1..=self.crew.copies.len()).find(is_free).context("a bug in ralph-gate: no job is free")
    }

    /// Gives the job's copy the files of `base`, and as much of the `earlier` work as fits on them.
    fn put_copy_on(&mut self, base: &str, branch: &str, earlier: Option<&str>) -> Result<Option<Conflict>> {
        let copy = &mut self.crew.copies[self.assignment.job - 1];
        if let Some(of_run) = &self.repository {
            copy.repository.take_list_from(of_run);
        }
        copy.repository.remove_new_files()?;
        copy.catch_up(self.gate, &self.crew.shared)?;
        copy.record.branch = branch.to_owned();
        outside::take_out(&mut copy.record, self.gate)?;
        let top = &copy.record.top;
        copy.repository.add_made(copy.record.own_files.iter().filter(|path| !is_in_tools_folder(top, path)));
        let conflicts = copy.repository.put_on(base, earlier)?;
        let Some(earlier) = earlier else { return Ok(None) };
        if conflicts.is_empty() {
            return Ok(None);
        }
        let branch = TaskBranches::before_conflict(branch);
        copy.repository.set_branch(&branch, earlier)?;
        Ok(Some(Conflict { branch, diff: copy.repository.changes_in(earlier, &conflicts) }))
    }

    /// The agents together may spend no more than the loop has left.
    fn share_of_dollars(&self, tip: &Tip) -> Option<f64> {
        let promised: f64 = self.crew.at_work.iter().filter_map(|other| other.dollars).sum();
        let left = self.current.limits().cost? - self.current.tally.cost - promised;
        let free_jobs = self.useful_jobs(tip) - self.crew.at_work.len();
        Some((left / free_jobs as f64).max(0.0001))
    }

    /// Runs the agent and saves its `work`, so that neither holds up a landing.
    fn spawn(&self, call: Call, work: UnsavedWork, plan: String) -> Result<Arc<Mutex<Live>>> {
        let job = self.assignment.job;
        let mut copy = self.crew.copies[job - 1].clone();
        let gate = copy.gate(self.gate, &self.assignment);
        let run_top = top_of(self.gate)?.to_owned();
        let live = Arc::new(Mutex::new(Live::default()));
        let shown = live.clone();
        let must_end = self.crew.must_end.clone();
        let sender = self.crew.sender.clone();
        std::thread::spawn(move || {
            let before = progress_of(&gate);
            let run = call.run(|now| {
                if let Ok(mut shown) = shown.lock() {
                    *shown = now;
                }
                if must_end.load(Ordering::Relaxed) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            let at = Timestamp::now();
            let after = progress_of(&gate);
            let left = copy.collect(&work, &plan, &run_top);
            let _ = sender.send(Returned { job, copy, left, run, at, before, after });
        });
        Ok(live)
    }
}

fn progress_of(gate: &Gate) -> Digest {
    gate.status_with(&Flags::default()).map(|status| status.digests.progress).unwrap_or_default()
}

/// The files that hold the plan and the notes, from the top of the worktree.
pub(super) fn plan_paths(run: &Gate, plan: &PlanFile) -> Result<Vec<PathBuf>> {
    let top = top_of(run)?;
    let paths = [&plan.name, NOTES].map(|name| run.root.path.join(name));
    let real = paths.into_iter().map(|path| files::real_path(&path).unwrap_or(path));
    Ok(real.filter_map(|path| Some(path.strip_prefix(top).ok()?.to_owned())).collect())
}

/// Writes the notes, and then the plan, where they differ.
pub(super) fn write_plan(root: &Root, name: &str, plan: &[u8], notes: &[u8]) -> Result<()> {
    for (name, bytes) in [(NOTES, notes), (name, plan)] {
        if root.read_plan(name).ok().flatten().unwrap_or_default() != bytes {
            workcopy::write_inside(root, name, bytes)?;
        }
    }
    Ok(())
}
