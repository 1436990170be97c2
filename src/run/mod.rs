//! The outer loop: a fresh agent for each iteration, and the gate between them.
//! It has no rule of its own about being done.

mod aftermath;
mod agent_run;
mod archive;
mod ask;
mod assignment;
mod call;
mod checkpoint;
pub mod draft;
mod ending;
mod event;
mod iteration;
mod jobs;
mod message;
mod meter;
mod notify;
mod options;
mod orders;
mod own_task;
mod plan_copies;
mod preview;
mod progress;
mod prompt;
mod repository;
mod rest;
pub mod rollback;
mod runner;
mod setup;
mod state;
mod steer;
mod summary;
mod task_end;
mod ticked;
mod trust;
pub mod worktree;

use anyhow::Result;

use crate::agents::remove_left_placeholders;
use crate::gate::{Evidence, Gate};
use crate::sys::signals;
use preview::{agent_for, dry_run, preview, with_config, with_default_judge};
use repository::Repository;
use runner::Runner;
use setup::Setup;
use ticked::Ticked;
use worktree::RunWorktree;

pub use aftermath::after_killed_run;
pub use assignment::Assignment;
pub use event::{Event, JobAtWork, Terms};
pub use options::RunOptions;
pub use progress::Progress;
pub use repository::{Omission, WhyLeftOut};
pub use summary::{InTheWay, Outdated, Summary};
pub use task_end::TaskEnd;

/// Has the secrets in the files that git ignores masked in all that this process prints, as in a run.
pub fn hide_projects_secrets(gate: &Gate) {
    // Without git nothing is ignored.
    if let Ok(mut repository) = Repository::open(gate) {
        let _ = repository.learn_secrets_once();
    }
}

/// Drives the loop to an ending and returns the exit code.
pub fn run(gate: &Gate, options: RunOptions, emit: &mut dyn FnMut(Event)) -> Result<u8> {
    if let Some(text) = gate.root.note_on_config_above() {
        emit(Event::Note { text });
    }
    if options.dry_run {
        dry_run(gate, options, emit)?;
        return Ok(0);
    }
    signals::catch();
    let wants_worktree =
        options.run.needs_worktree() || gate.root.config().is_ok_and(|config| config.run.needs_worktree());
    let summary = if wants_worktree {
        run_in_worktree(gate, options, emit)?
    } else {
        let _lock = gate.lock_for_run()?;
        gate.take_over_run_beside()?;
        run_here(gate, None, options, emit)?
    };
    emit(Event::Finished(&summary));
    Ok(summary.exit_code())
}

fn run_in_worktree(checkout: &Gate, options: RunOptions, emit: &mut dyn FnMut(Event)) -> Result<Summary> {
    let mut worktree = RunWorktree::lock(checkout)?;
    let ran = worktree.open_for_run().and_then(|(gate, notes)| {
        for text in notes {
            emit(Event::Note { text });
        }
        run_here(&gate, Some(checkout), options, emit)
    });
    let closed = worktree.close();
    match ran {
        Ok(summary) => Ok(Summary { worktree: closed, ..summary }),
        Err(error) => {
            for text in closed.notes() {
                emit(Event::Note { text });
            }
            Err(error)
        }
    }
}

/// There is a `checkout` if `gate` is of the run's own worktree.
fn run_here(
    gate: &Gate,
    checkout: Option<&Gate>,
    options: RunOptions,
    emit: &mut dyn FnMut(Event),
) -> Result<Summary> {
    remove_left_placeholders(gate.store.folder());
    let mut repository = Repository::open(gate);
    if let (Ok(repository), Some(checkout)) = (&mut repository, checkout) {
        repository.checkout_branch = Some(Repository::open(checkout)?.current_branch());
    }
    if let Ok(repository) = &mut repository
        && let Ok((saved, _)) = gate.store.load()
        && let Some(text) = repository.return_to(&saved, &gate.root)?
    {
        emit(Event::Note { text });
    }
    let gate = &with_default_judge(gate, &options.run);
    let preview = preview(gate, options.goal.as_deref())?;
    let mut run = with_config(options.run, &preview);
    // The branch is all that stays of such a worktree.
    run.branch.0 |= checkout.is_some();
    let agent = agent_for(gate, &run, &preview)?;
    if let Ok(repository) = &mut repository
        && let Err(refusal) = repository.admit(&preview.state, &gate.root, run.allow_dirty)
    {
        if let Some(line) = &run.notify {
            // The refusal is printed whether or not this reaches anyone.
            let _ = notify::send(line, &gate.root, &preview.state, "error", &format!("error: {refusal:#}"));
        }
        return Err(refusal);
    }

    let assignment = Assignment::alone(preview.work.next_task());
    let mut setup = Setup::new(checkout.and(run.setup.clone()));
    if let (Ok(repository), Some(checkout)) = (&mut repository, checkout) {
        trust::ensure_checks_stay_inside(checkout, &preview.state)?;
        if let Some(failure) = setup.keep_up(&gate.at(assignment.given_to(&gate.root)), repository, "")? {
            return Err(setup::refusal(&failure));
        }
    }

    let snapshot = state::take_up(gate, options.goal.as_deref(), !options.step)?;
    let on_order = jobs::note_on_order(&run, options.step, &snapshot.plan_file.plan);
    emit(Event::Started(Terms::of(&snapshot, &agent)));
    if let Err(why) = &repository {
        emit(Event::Note { text: format!("{why:#}") });
    }
    if let Some(text) = on_order {
        emit(Event::Note { text });
    }
    let runner = Runner {
        gate,
        checkout,
        repository: repository.ok(),
        setup,
        assignment,
        evidence: Evidence::default(),
        agent,
        settings: run,
        is_step: options.step,
        emit,
        counts: snapshot.work.counts(),
        plan_title: snapshot.plan_file.plan.title.clone(),
        ticked: Ticked::at_start(&snapshot.state, &snapshot.work),
        state: snapshot.state,
        setbacks: Vec::new(),
        has_taken_work_off: false,
        closing_words: None,
        news: Vec::new(),
        checkpoint_fault: None,
        checkout_as_seen: None,
    };
    Ok(steer::drive(runner))
}
