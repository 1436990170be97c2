//! Putting right what an agent has done beside its work, before the gate looks at that.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::plan_copies::PlanCopies;
use super::repository::{Lost, Repository, spare_secrets};
use super::runner::Runner;
use super::state;
use crate::gate::Gate;
use crate::pins::OffBranch;
use crate::plan::{Edit, Mark, PlanFile, WantedPlan};
use crate::state::{Checkpoint, Store};
use crate::sys::files;
use crate::text::{one_line, some_of};

pub fn look_after_agent(runner: &mut Runner) -> Result<()> {
    let Some(repository) = &mut runner.repository else { return Ok(()) };
    let plan = runner.state.pins.plan.file.as_ref().map(|name| runner.gate.root.file(name));
    let lost = repository.after_agent(plan.as_deref());
    let branch = repository.branch.clone();
    for text in repository.take_news() {
        runner.announce_twice(text);
    }
    if let Some(branch) = branch.filter(|branch| runner.state.branch.as_ref() != Some(branch)) {
        runner
            .note(format!("the agent has made the branch {}, so the checkpoints go there now", branch.name));
        runner.change(|state, _| state::latest(state).branch = Some(branch.clone()))?;
    }
    if let (Some(lost), Some(plan)) = (lost?.filter(|lost| !lost.was_amended), plan) {
        let reopened = reopen_tasks(runner, &lost, &plan)?;
        runner.setback(&format!(
            "finished work was reset away, and is on {}. Never reset the branch",
            lost.kept
        ));
        if !reopened.is_empty() {
            runner.announce_twice(format!(
                "these tasks lost their work, and were reopened: {}",
                some_of(&reopened)
            ));
        }
    }
    Ok(())
}

/// Each with whether it is new.
pub fn off_branch(runner: &mut Runner) -> Result<Vec<(OffBranch, bool)>> {
    let Some(repository) = &mut runner.repository else { return Ok(Vec::new()) };
    let new = repository.take_newly_made();
    let doubted = repository.not_held()?.doubted;
    Ok(doubted.iter().map(|file| (file.clone(), new.contains(&file.path))).collect())
}

/// Unticks what was ticked in the `lost` commits, and returns those tasks. `path` is the plan's.
fn reopen_tasks(runner: &Runner, lost: &Lost, path: &Path) -> Result<Vec<String>> {
    let root = &runner.gate.root;
    let checkpoints = plans_at_checkpoints(runner)?;
    let (Some((_, first)), Some((_, last))) = (checkpoints.first(), checkpoints.last()) else {
        return Ok(Vec::new());
    };
    // It goes with the run's first commit, if the person had not committed it.
    if path.symlink_metadata().is_err() {
        fs_err::create_dir_all(path.with_file_name(""))?;
        files::replace(path, last)?;
    }
    let pins = &runner.state.pins;
    let wanted = WantedPlan {
        named: pins.plan.file.as_deref(),
        pinned: None,
        section: pins.config.pinned.section.as_deref(),
    };
    // The gate sends the agent back for that.
    let Ok(now) = PlanFile::load(root, wanted) else { return Ok(Vec::new()) };
    let Some(document) = now.document() else { return Ok(Vec::new()) };
    let ticked_in = |bytes: &[u8]| -> Result<HashSet<String>> {
        let plan = document.with_bytes(bytes.to_vec())?.plan;
        Ok(plan
            .tasks
            .iter()
            .filter(|task| task.mark == Mark::Claimed)
            .map(|task| task.text.clone())
            .collect())
    };

    let in_git = runner
        .repository
        .as_ref()
        .zip(lost.fork.as_ref())
        .and_then(|(repository, fork)| repository.file_in(fork, path));
    let in_journal =
        checkpoints.iter().rfind(|(commit, _)| Some(commit) == lost.fork.as_ref()).map(|(_, plan)| plan);
    let still_done = ticked_in(in_git.as_ref().or(in_journal).unwrap_or(first))?;
    let was_done = ticked_in(last)?;
    let mut edits = Vec::new();
    let mut reopened = Vec::new();
    for (index, task) in document.plan.tasks.iter().enumerate() {
        if was_done.contains(&task.text) && !still_done.contains(&task.text) {
            reopened.push(one_line(&task.text, 60));
            if task.mark == Mark::Claimed {
                edits.push(Edit::Untick(index));
            }
        }
    }
    now.write_back(root, &edits)?;
    Ok(reopened)
}

/// Each checkpoint's commit, with the plan as it was then.
fn plans_at_checkpoints(runner: &Runner) -> Result<Vec<(String, Vec<u8>)>> {
    let store = &runner.gate.store;
    let mut plans = Vec::new();
    for (_, Checkpoint { commit, plan, .. }) in store.checkpoints()? {
        if let Some(plan) = plan.and_then(|copy| PlanCopies::at_checkpoints(store).read(copy.digest)) {
            plans.push((commit, plan));
        }
    }
    Ok(plans)
}

/// For `clear`, after which no run would put right what the agent of a killed one has done. Returns what to tell.
pub fn after_killed_run(gate: &Gate) -> Vec<String> {
    if !spare_secrets(&Store::of_worktree(&gate.root)).exists() {
        return Vec::new();
    }
    // A live run does it itself.
    let (Ok(_lock), Ok(mut repository)) = (gate.lock_for_run(), Repository::open(gate)) else {
        return Vec::new();
    };
    let fault = repository.after_agent(None).err().map(|error| format!("{error:#}"));
    repository.take_news().into_iter().chain(fault).map(|text| format!("Note: {text}")).collect()
}
