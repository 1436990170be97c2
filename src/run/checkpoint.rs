//! The run's branch, and the checkpoint after each iteration.

use anyhow::Result;

use super::event::Event;
use super::message::Message;
use super::own_task;
use super::plan_copies::PlanCopies;
use super::repository::{Committed, Repository};
use super::runner::Runner;
use super::trust::note_failures_in_fresh_copy;
use crate::gate::Verdict;
use crate::state::{Checkpoint, JournalEvent, PlanCopy};

/// Makes the branch when the first agent is about to start, so that a run with nothing to do leaves none.
pub fn enter_branch(runner: &mut Runner, verdict: &Verdict) -> Result<()> {
    let title = title(runner, verdict);
    if runner.repository.as_ref().is_some_and(|repository| repository.branch.is_none()) {
        note_failures_in_fresh_copy(runner);
    }
    let Some(repository) = runner.repository.as_mut().filter(|repository| repository.branch.is_none()) else {
        return Ok(());
    };
    // A heartbeat may have been up for hours before its first task.
    if runner.settings.every.is_some() && !runner.settings.allow_dirty {
        repository.ensure_clean(&runner.state, &runner.gate.root)?;
    }
    let branch = repository.enter(runner.settings.branch.0, &title, runner.state.branch.as_ref())?;
    runner.note(format!("checkpoints go to {}", branch.name));
    runner.change(|state, _| state.branch = Some(branch.clone()))?;
    if runner.state.number == 0 {
        PlanCopies::at_checkpoints(&runner.gate.store).remove_all();
    }
    checkpoint(runner, "the plan and the tree before the first iteration")
}

/// What a branch is named after: the loop's goal, the plan's title, the first open task, or else the plan's goal.
fn title(runner: &Runner, verdict: &Verdict) -> String {
    let first_open = verdict.facts().and_then(|facts| facts.work.next_task());
    let goal = &runner.state.pins.plan.goal;
    let prose = goal.lines().find(|line| !line.starts_with('#')).unwrap_or(goal);
    let named =
        runner.state.goal.as_ref().or(runner.plan_title.as_ref()).or(first_open.map(|task| &task.text));
    crate::sys::secrets().mask(named.map_or(prose, String::as_str))
}

pub fn checkpoint(runner: &mut Runner, subject: &str) -> Result<()> {
    checkpoint_with(runner, Message::of(subject))
}

/// Commits the tree. A commit that fails is said and tried again next time; the work is still there.
/// The body begins with the tasks that have been ticked since the last one.
pub fn checkpoint_with(runner: &mut Runner, mut message: Message) -> Result<()> {
    let Some(repository) = runner.repository.as_mut().filter(|repository| repository.branch.is_some()) else {
        return Ok(());
    };
    if let Err(error) = repository.ensure_on_branch() {
        name_omissions(runner);
        return Err(error);
    }
    let iteration = runner.state.number;
    let kind = if iteration == 0 { "ralph-start".into() } else { format!("ralph-iter-{iteration}") };
    message.paragraphs.splice(0..0, runner.ticked.paragraphs());
    let text = message.text(&kind, &crate::sys::secrets());
    let subject = text.lines().next().unwrap_or_default().to_owned();
    let committed = repository.commit(&text);
    if committed.is_ok() {
        runner.ticked.after_checkpoint();
    }
    let handed_over = repository.hand_over();
    name_omissions(runner);
    runner.checkpoint_fault =
        committed.as_ref().err().or(handed_over.as_ref().err()).map(|error| format!("{error:#}"));
    if let Err(error) = handed_over {
        runner.note(format!("{error:#}"));
    }
    match committed {
        Ok(Committed::New(commit)) => {
            runner.send(Event::Checkpoint { iteration, commit: &commit });
            if iteration == 0 || runner.state.memory.ticks.awaits_checkpoint.is_some() {
                let folder = runner.gate.store.folder();
                runner.change(|state, _| state.memory.ticks.add_checkpoint(&commit, folder))?;
            }
            journal_checkpoint(runner, commit, subject);
        }
        Ok(Committed::NoChangeSince(commit)) => journal_checkpoint(runner, commit, String::new()),
        Ok(Committed::NothingYet) => {}
        Err(error) => runner.note(format!("no checkpoint, so the work is not committed: {error:#}")),
    }
    own_task::after_checkpoint(runner)
}

fn name_omissions(runner: &mut Runner) {
    let omissions = runner.repository.as_mut().map(Repository::take_omissions).unwrap_or_default();
    if !omissions.is_empty() {
        runner.send(Event::LeftOut(&omissions));
    }
}

fn journal_checkpoint(runner: &Runner, commit: String, subject: String) {
    runner.journal(JournalEvent::Checkpoint(Checkpoint { commit, subject, plan: copy_plan(runner) }));
}

fn copy_plan(runner: &Runner) -> Option<PlanCopy> {
    let name = runner.state.pins.plan.file.clone()?;
    let bytes = runner.gate.root.read_plan(&name).ok()??;
    Some(PlanCopy { name, digest: PlanCopies::at_checkpoints(&runner.gate.store).save(&bytes).ok()? })
}
