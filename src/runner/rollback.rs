//! Going back to an iteration's checkpoint without losing what came after.

use anyhow::{Context, Result, bail};

use super::checkpoint::Repository;
use crate::gate::Gate;
use crate::store::journal::Event;
use crate::store::{Kind, Phase};

pub fn rollback(gate: &Gate, iteration: u32) -> Result<String> {
    let checkpoints: Vec<_> =
        (gate.store.latest_with(|entry| matches!(entry.event, Event::Checkpoint { .. }))?.into_iter())
            .filter_map(|entry| {
                if let Event::Checkpoint { commit, subject } = entry.event {
                    Some((entry.iteration, commit, subject))
                } else {
                    None
                }
            })
            .collect();
    let (Some((first, ..)), Some((last, ..))) = (checkpoints.first(), checkpoints.last()) else {
        bail!("there is no checkpoint to go back to\nhint: `ralph-gate run` makes them, in a git repository");
    };
    // Later entries of the same number are what happened between iterations.
    let (_, commit, _) = (checkpoints.iter().find(|(number, ..)| *number == iteration))
        .with_context(|| format!("there is no checkpoint of iteration {iteration}\nhint: choose from {first} to {last}; `ralph-gate log` lists them"))?;

    let drive = gate.drive()?;
    let mut repository = Repository::open(&gate.root)?;
    let here = repository.current_branch()?;
    if let Some(branch) = drive.current()?.branch.filter(|branch| branch.name != here) {
        bail!("the checkpoints are on {0}, and this is {here}\nhint: `git switch {0}` first", branch.name);
    }
    repository.commit("ralph-rollback: the tree before the rollback")?;
    if let [path, ..] = &repository.in_the_way_of(commit)?[..] {
        bail!(
            "iteration {iteration} has another {path}, and git ignores yours, so it would be lost\nhint: move it away first"
        );
    }
    let kept =
        repository.unused(&format!("ralph-kept/{}-after-{iteration}", here.trim_start_matches("ralph/")));
    repository.git(&["branch", &kept])?;
    repository.git(&["reset", "--quiet", "--keep", commit])?;
    drive.update(
        Some(Event::Control { command: format!("rollback {iteration}"), by_agent: false }),
        |current| {
            // A turn that a kill left open would make the rollback the agent's doing.
            current.turn.take_if(|_| !gate.root.is_active());
            current.memory.situations.clear();
            // The loop is unfinished again, and goes on with its flags and its numbering.
            if current.kind == Kind::Run && current.phase == Phase::Complete {
                current.phase = Phase::Resting;
            }
            current.last = None;
        },
    )?;
    Ok(format!(
        "{here} is back at iteration {iteration} ({}).\nThe later work is kept on the branch {kept}",
        &commit[..commit.len().min(8)]
    ))
}
