//! A worktree beside the project, in which a whole run leaves the person's checkout alone.

mod bring;
mod checkout;
pub(super) mod edits;
mod keep;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use super::jobs::{self, files_of_branch};
use super::repository::{Repository, TaskBranches};
use super::summary::ClosedWorktree;
use crate::gate::Gate;
use crate::plan::PlanFile;
use crate::project::{Root, workcopy};
use crate::state::{LockKind, Store, WorktreeRecord};
use crate::sys::{Lock, Worktree};
use crate::text::{some_of, unused_name};

/// The right to make, use and remove the worktree of one checkout.
pub struct RunWorktree<'a> {
    checkout: &'a Gate,
    /// The checkout's.
    repository: Repository,
    store: Store,
    record: WorktreeRecord,
    /// The checkout's HEAD when the run began, and the files that differed from it.
    at_start: Option<(String, BTreeMap<String, Option<Timestamp>>)>,
    side_work: Vec<String>,
    left_jobs: Vec<String>,
    _lock: Lock,
}

impl<'a> RunWorktree<'a> {
    pub fn lock(checkout: &'a Gate) -> Result<Self> {
        let worktree = checkout.root.worktree.as_ref();
        let worktree = worktree
            .context("--worktree needs a git repository\nhint: `git init` and commit, or leave it out")?;
        let store = Store::beside_worktree(worktree);
        let lock = store.lock(LockKind::Run, Duration::ZERO)?;
        let lock = lock.context(
            "another `ralph-gate run --worktree` is at work for this checkout\nhint: end that one first",
        )?;
        let mut record = store.beside_record();
        if record.root != checkout.root.path {
            if let Some(top) = record.live_top() {
                bail!(
                    "{} has the unfinished work of a run in {}\nhint: carry on there, or `ralph-gate clear` there",
                    top.display(),
                    record.root.display()
                );
            }
            record = WorktreeRecord {
                root: checkout.root.path.clone(),
                top: record.top,
                ..WorktreeRecord::default()
            };
        }
        Ok(Self {
            checkout,
            repository: Repository::open(checkout)?,
            store,
            record,
            at_start: None,
            side_work: Vec::new(),
            left_jobs: Vec::new(),
            _lock: lock,
        })
    }

    /// Makes the worktree, unless a killed run has left it. Returns its gate, and what the person should know.
    pub fn open_for_run(&mut self) -> Result<(Gate, Vec<String>)> {
        let mut notes = Vec::new();
        self.at_start =
            self.repository.head().map(|head| (head.clone(), self.repository.changes_since(&head)));
        let branch = self.branch_to_go_on_with()?;
        let was_there = self.record.live_top().is_some();
        let mut gate = self.open(branch.as_deref())?;
        notes.extend(jobs::remove_copies(&gate)?);
        notes.push(format!("the work is done in {}", gate.root.path.display()));
        // A path into the checkout would have the gate write there.
        gate.flags.plan = gate.flags.plan.map(|plan| PlanFile::name_of(&self.checkout.root, &plan));
        self.save()?;
        if was_there || branch.is_some() {
            let home = gate.store.load()?.0.latest_branch().and_then(|branch| branch.origin);
            // What is refused is tried again, and told, before the first verdict.
            notes.extend(edits::take_up(self.checkout, &gate, home.as_deref())?.unwrap_or_default().taken);
        } else {
            notes.extend(
                self.repository.note_on_what_stays_behind(&self.checkout.root, &self.record.brought)?,
            );
        }
        notes.extend(gate.root.top().and_then(note_on_links));
        Ok((gate, notes))
    }

    /// That of an unfinished loop, or of one that has finished the plan that the checkout still has, edits aside.
    fn branch_to_go_on_with(&self) -> Result<Option<String>> {
        let Some((branch, _)) = self.checkout.unmerged_branch_beside() else { return Ok(None) };
        let (state, _) = self.checkout.beside_at(self.checkout_top())?.store.load()?;
        let is_cleared = state.end_of_previous() == Some(crate::state::End::Cleared);
        let is_at_home = state.latest_branch().and_then(|branch| branch.origin) == Some(self.origin());
        let has_same_plan = bring::is_as_brought(self.checkout, &self.record)
            || (is_at_home && bring::has_same_tasks(self.checkout, &self.record, &state.pins.plan));
        let goes_on = state.has_begun() || (!is_cleared && has_same_plan);
        Ok(if goes_on { Some(branch) } else { None })
    }

    /// The worktree on `branch`, or else at the checkout's HEAD with its plan and config.
    pub fn open(&mut self, branch: Option<&str>) -> Result<Gate> {
        if self.record.live_top().is_none() {
            self.make(branch)?;
        }
        let top = self.record.top.clone().context("a bug in ralph-gate: the worktree has no place")?;
        if let Some(kept) = self.record.kept.clone() {
            if kept.exists() {
                keep::move_into(&kept, &top, Path::new(""))?;
            }
            self.record.kept = None;
            self.save()?;
        }
        let mut gate = self.checkout.beside_at(&top)?;
        gate.root.variables = workcopy::variables_for(&self.checkout.root, &gate.root)?;
        Ok(gate)
    }

    fn make(&mut self, branch: Option<&str>) -> Result<()> {
        self.remove()?;
        let top = unused_beside(self.checkout_top(), "run")?;
        self.record.top = Some(top.clone());
        self.save()?;
        let made = self.fill(&top, branch);
        if made.is_err() {
            self.remove()?;
        }
        made
    }

    fn fill(&mut self, top: &Path, branch: Option<&str>) -> Result<()> {
        ensure!(
            self.repository.head().is_some(),
            "--worktree needs a commit to begin at\nhint: commit the project first"
        );
        let checkout = self.checkout_top();
        workcopy::make_folder_like(checkout, top)?;
        workcopy::history::borrow(checkout, top)?;
        self.store.serve(&Worktree::at(top).context("git made no repository")?)?;
        let own = Repository::open(&self.checkout.at(Root::at(top)))?;
        match branch {
            Some(branch) => own.fill_on_branch(branch)?,
            None => own.fill_from("HEAD")?,
        }
        workcopy::bring_along(checkout, top, &self.repository.to_bring_along()?)?;
        own.reset_submodules()?;
        fs_err::create_dir_all(self.checkout.root.place_under(top))?;
        if branch.is_none() {
            // An earlier run's files stay where its ending said that they are.
            self.record.kept = None;
            bring::plan_and_config(self.checkout, top, &self.store, &mut self.record)?;
        } else {
            bring::ignored_plan_and_config(self.checkout, top, &self.record, &self.repository)?;
        }
        self.record.is_whole = true;
        self.save()
    }

    /// Removes the worktree, if all its work is on a branch or has been moved out.
    pub fn close(&mut self) -> ClosedWorktree {
        let Some(top) = self.record.live_top().cloned() else { return ClosedWorktree::default() };
        // The run has kept this up to date.
        self.record.brought = self.store.beside_record().brought;
        let left =
            self.empty(&top).and_then(|()| self.remove()).err().map(|error| (top, format!("{error:#}")));
        let mut closed = ClosedWorktree {
            was_used: true,
            kept: self.record.kept.clone(),
            left,
            changed_in_checkout: self.changed_in_checkout(),
            side_work: std::mem::take(&mut self.side_work),
            left_jobs: std::mem::take(&mut self.left_jobs),
            ..ClosedWorktree::default()
        };
        if let Some(store) = Store::beside(&self.checkout.root)
            && let Ok((state, _)) = store.load()
        {
            if let Some(branch) = state.latest_branch() {
                closed.in_the_way = self.in_the_way_of(&branch);
                closed.outdated = self.outdated_by(&branch);
                closed.lost_by_merging = self.repository.lost_by_merging(&branch.name).unwrap_or_default();
            }
            let branches = TaskBranches::of(state.into_latest().began);
            closed.unlanded = self.repository.unlanded(&branches);
            let folder = files_of_branch(&store, &branches.folder);
            if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
                closed.tasks_files = Some(folder);
            }
        }
        closed
    }

    fn empty(&mut self, top: &Path) -> Result<()> {
        let gate = self.checkout.beside_at(top)?;
        self.left_jobs = jobs::remove_copies(&gate)?;
        let (state, _) = gate.store.load()?;
        let mut own = Vec::new();
        let mut repository = Repository::open(&gate)?;
        repository.commit_the_rest(state.latest_branch())?;
        self.side_work = repository.keep_side_work()?;
        for path in repository.left_over()? {
            keep::find_own(top, self.checkout_top(), &path, &mut own)?;
        }
        if own.is_empty() {
            return Ok(());
        }
        let kept = match self.record.kept.clone() {
            Some(begun) => begun,
            None => unused_beside(self.checkout_top(), "kept")?,
        };
        self.record.kept = Some(kept.clone());
        self.save()?;
        workcopy::make_folder_like(self.checkout_top(), &kept)?;
        for path in own.iter().filter(|path| top.join(path).symlink_metadata().is_ok()) {
            keep::move_into(top, &kept, path)?;
        }
        Ok(())
    }

    fn remove(&mut self) -> Result<()> {
        let Some(top) = self.record.top.clone() else { return Ok(()) };
        // Without its link to git it cannot be told what is saved, so it is left for the person.
        let has_lost_link = self.record.is_whole && top.exists() && Worktree::at(&top).is_none();
        ensure!(
            !has_lost_link,
            "{} is no longer a git worktree\nhint: take what you need from it, and remove it",
            top.display()
        );
        self.record.is_whole = false;
        self.save()?;
        if top.exists() {
            fs_err::remove_dir_all(&top)?;
        }
        self.repository.forget_worktree(&top);
        self.record.top = None;
        self.save()
    }

    /// The branch that the checkout is on.
    pub fn origin(&self) -> String {
        self.repository.current_branch()
    }

    fn checkout_top(&self) -> &'a Path {
        self.checkout.root.top().unwrap_or(&self.checkout.root.path)
    }

    fn save(&self) -> Result<()> {
        self.store.save_beside_record(&self.record)
    }
}

fn note_on_links(top: &Path) -> Option<String> {
    let links = workcopy::links_leading_out(top);
    let names: Vec<_> =
        links.iter().map(|(link, target)| format!("{} -> {}", link.display(), target.display())).collect();
    if names.is_empty() {
        return None;
    }
    Some(format!(
        "what an agent or a check writes through these links lands outside the copy: {}",
        some_of(&names)
    ))
}

/// After `clear`, removes the worktree that a killed run has left. A live run does that itself.
pub fn tidy(checkout: &Gate) -> ClosedWorktree {
    if checkout.record_beside().is_none_or(|record| record.live_top().is_none()) {
        return ClosedWorktree::default();
    }
    RunWorktree::lock(checkout).map(|mut worktree| worktree.close()).unwrap_or_default()
}

/// `NAME.ralph-gate-PURPOSE`, with a number if that is taken.
pub(super) fn unused_beside(top: &Path, purpose: &str) -> Result<PathBuf> {
    let stem = format!("{}.ralph-gate-{purpose}", top.file_name().unwrap_or_default().to_string_lossy());
    let folder = workcopy::folder_beside(top)?;
    Ok(folder.join(unused_name(&stem, |name| folder.join(name).symlink_metadata().is_ok())))
}
