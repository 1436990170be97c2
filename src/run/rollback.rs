//! Going back to an iteration's checkpoint without losing what came after.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::plan_copies::{self, PlanCopies};
use super::repository::{Omission, Repository, TaskBranches, kept_stem};
use super::summary::ClosedWorktree;
use super::worktree::RunWorktree;
use super::{own_task, state};
use crate::gate::Gate;
use crate::state::{Checkpoint, PlanCopy};
use crate::sys::files;
use crate::text::quoted;

pub struct RolledBack {
    pub branch: String,
    pub iteration: u32,
    pub commit: String,
    /// The branch that has the later work.
    pub kept: String,
    pub plan: Option<PlanOutsideGit>,
    /// The repositories inside this one, which are as they were.
    pub repositories: Vec<String>,
    pub omissions: Vec<Omission>,
    pub news: Vec<String>,
    pub worktree: ClosedWorktree,
}

/// What became of a plan that the checkpoints do not hold.
pub enum PlanOutsideGit {
    Restored { name: String, later_version: Option<PathBuf> },
    NoCopy { name: String },
}

pub fn rollback(gate: &Gate, iteration: u32) -> Result<RolledBack> {
    if gate.record_beside().is_some_and(|record| record.live_top().is_some() || gate.ran_beside_last()) {
        return roll_back_beside(gate, iteration);
    }
    let checkpoint = checkpoint_of(gate, iteration)?;
    let _lock = gate.lock_for_run()?;
    go_back(gate, iteration, checkpoint)
}

/// Rolls back the branch of `run --worktree`, in a worktree made for the purpose.
fn roll_back_beside(checkout: &Gate, iteration: u32) -> Result<RolledBack> {
    let mut worktree = RunWorktree::lock(checkout)?;
    let here = checkout.beside_at(checkout.root.top().unwrap_or(&checkout.root.path))?;
    let checkpoint = checkpoint_of(&here, iteration)?;
    let (state, _) = here.store.load()?;
    let branch = state.latest_branch().context("the run has made no branch")?.name;
    if worktree.origin() == branch {
        let _lock = checkout.lock_for_run()?;
        return go_back(&here, iteration, checkpoint);
    }
    let rolled_back = worktree.open(Some(&branch)).and_then(|gate| go_back(&gate, iteration, checkpoint));
    let closed = worktree.close();
    Ok(RolledBack { worktree: closed, ..rolled_back? })
}

fn go_back(gate: &Gate, iteration: u32, checkpoint: Checkpoint) -> Result<RolledBack> {
    let Checkpoint { commit, plan: copy, .. } = checkpoint;
    let mut repository = Repository::open(gate)?;
    let here = repository.current_branch();
    let (state, _) = gate.store.load()?;
    if let Some(branch) = state.branch.as_ref().filter(|branch| branch.name != here) {
        let name = &branch.name;
        bail!("the checkpoints are on {name}, and this is {here}\nhint: `git switch {}` first", quoted(name));
    }
    repository.branch = state.latest_branch().filter(|branch| branch.name == here);
    let began = state.clone().into_latest().began;
    let plan_name = match &copy {
        Some(copy) => Some(copy.name.clone()),
        None => state.into_latest().pins.plan.file,
    };

    let stem = format!("{}-after-{iteration}", kept_stem(&here));
    let kept = repository.go_back(&commit, &format!("iteration {iteration}"), &stem)?;
    let mut plan = None;
    if let Some(name) = plan_name {
        let path = gate.root.file(&name);
        if !repository.has_file(&commit, &files::real_path(&path).unwrap_or(path)) {
            plan = restore_plan(gate, name, copy)?;
        }
    }
    // The next run would take them up, with work from after that iteration.
    let of_tasks = repository.keep_task_branches(&TaskBranches::of(began), &stem)?;
    own_task::forget(&gate.store)?;
    state::note_rollback(gate, iteration)?;

    let mut repositories = repository.unheld_repositories();
    repositories.extend(repository.moved_submodules());
    repositories.sort();
    repositories.dedup();
    let omissions = repository.take_omissions();
    let mut news = repository.take_news();
    news.extend(
        of_tasks.iter().map(|branch| format!("a task's work that had not landed is kept on {branch}")),
    );
    Ok(RolledBack {
        branch: here,
        iteration,
        commit,
        kept,
        plan,
        repositories,
        omissions,
        news,
        worktree: ClosedWorktree::default(),
    })
}

/// Left as it is, the plan would have ticks for work that is gone.
fn restore_plan(gate: &Gate, name: String, copy: Option<PlanCopy>) -> Result<Option<PlanOutsideGit>> {
    let Some(earlier) = copy.and_then(|copy| PlanCopies::at_checkpoints(&gate.store).read(copy.digest))
    else {
        return Ok(Some(PlanOutsideGit::NoCopy { name }));
    };
    let mut later_version = None;
    if let Some(later) = gate.root.read_plan(&name)? {
        if later == earlier {
            return Ok(None);
        }
        later_version = Some(plan_copies::keep(&gate.store, &name, &later)?);
    }
    let path = gate.root.file(&name);
    if let Some(folder) = path.parent() {
        fs_err::create_dir_all(folder)?;
    }
    files::replace(&path, &earlier)?;
    Ok(Some(PlanOutsideGit::Restored { name, later_version }))
}

fn checkpoint_of(gate: &Gate, iteration: u32) -> Result<Checkpoint> {
    let checkpoints = gate.store.checkpoints()?;
    let (Some(&(first, _)), Some(&(last, _))) = (checkpoints.first(), checkpoints.last()) else {
        bail!("there is no checkpoint to go back to\nhint: `ralph-gate run` makes them, in a git repository");
    };
    // Later entries of the same number are what happened between iterations.
    match checkpoints.into_iter().find(|(number, _)| *number == iteration) {
        Some((_, checkpoint)) => Ok(checkpoint),
        None => bail!(
            "there is no checkpoint of iteration {iteration}\nhint: choose from {first} to {last}; `ralph-gate log` lists them"
        ),
    }
}
