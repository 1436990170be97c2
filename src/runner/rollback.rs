//! Going back to an iteration's checkpoint without losing what came after.

use anyhow::{Result, bail};

use super::checkpoint::Repository;
use crate::gate::Gate;
use crate::machine::{Entry, Event, Happening, RunEvent};

pub fn rollback(gate: &Gate, iteration: u32) -> Result<String> {
    let commit = checkpoint_of(gate, iteration)?;
    let _lock = gate.lock_for_run()?;
    let mut repository = Repository::open(&gate.root)?;
    let here = repository.current_branch()?;
    let (current, _) = gate.store.load()?;
    if let Some(branch) = current.branch.filter(|branch| branch.name != here) {
        bail!("the checkpoints are on {0}, and this is {here}\nhint: `git switch {0}` first", branch.name);
    }
    repository.commit("ralph-rollback: the tree before the rollback")?;
    if let [path, ..] = &repository.in_the_way_of(&commit)?[..] {
        bail!(
            "iteration {iteration} has another {path}, and git ignores yours, so it would be lost\nhint: move it away first"
        );
    }
    let kept =
        repository.unused(&format!("ralph-kept/{}-after-{iteration}", here.trim_start_matches("ralph/")));
    repository.git(&["branch", &kept])?;
    repository.git(&["reset", "--quiet", "--keep", &commit])?;
    gate.handle(Event::Run(RunEvent::RolledBack { to: iteration }))?;
    Ok(format!(
        "{here} is back at iteration {iteration} ({commit:.8}).\nThe later work is kept on the branch {kept}"
    ))
}

fn checkpoint_of(gate: &Gate, iteration: u32) -> Result<String> {
    let is_checkpoint = |entry: &Entry| matches!(entry.what, Happening::Checkpoint { .. });
    let mut checkpoints = gate.store.latest_with(is_checkpoint)?;
    checkpoints.retain(is_checkpoint);
    let (Some(first), Some(last)) = (checkpoints.first(), checkpoints.last()) else {
        bail!("there is no checkpoint to go back to\nhint: `ralph-gate run` makes them, in a git repository");
    };
    // Later entries of the same number are what happened between iterations.
    match checkpoints.iter().find(|entry| entry.iteration == iteration) {
        Some(Entry { what: Happening::Checkpoint { commit, .. }, .. }) => Ok(commit.clone()),
        _ => bail!(
            "there is no checkpoint of iteration {iteration}\nhint: choose from {} to {}; `ralph-gate log` lists them",
            first.iteration,
            last.iteration
        ),
    }
}
