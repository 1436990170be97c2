//! The outer loop: a fresh agent for each iteration, and the gate between them.
//! It has no rule of its own about being done.

mod aftermath;
mod agent_run;
mod archive;
mod assignment;
mod call;
mod checkpoint;
pub mod draft;
mod ending;
mod event;
mod iteration;
mod jobs;
mod meter;
mod notify;
mod orders;
mod plan_copies;
mod preview;
mod prompt;
mod repository;
mod rest;
pub mod rollback;
mod setup;
mod state;
mod steer;
mod trust;
pub mod worktree;

use anyhow::Result;

use crate::agents::{Agent, Role};
use crate::gate::{ClosingWords, Evidence, Gate, Notice, Verdict, reader};
use crate::pins::Counts;
use crate::plan::{STARTER, prompt_text};
use crate::project::config::Run;
use crate::state::{Loop, Outcome};
use crate::sys::signals;
use crate::text::Clock;
use ending::RunEnding;
use jobs::Crew;
use preview::{agent_for, dry_run, preview, with_config};
use repository::Repository;
use setup::Setup;
use worktree::{Closed, RunWorktree};

pub use aftermath::after_killed_run;
pub use assignment::Assignment;
pub use event::{Event, JobAtWork, Progress, Summary, Terms};
pub use jobs::TaskEnd;
pub use repository::{Omission, Why};

pub struct Options {
    /// From the flags; the config's `[run]` fills in the rest.
    pub run: Run,
    pub goal: Option<String>,
    pub step: bool,
    pub dry_run: bool,
}

struct Runner<'a> {
    gate: &'a Gate,
    /// The person's, if `gate` is of the run's own worktree.
    checkout: Option<&'a Gate>,
    repository: Option<Repository>,
    setup: Setup,
    crew: Crew,
    /// What the commands that run now, and the events, are about.
    assignment: Assignment,
    /// All that the last verdict rests on.
    evidence: Evidence,
    agent: Agent,
    run: Run,
    is_step: bool,
    emit: &'a mut dyn FnMut(Event),
    /// The loop as last saved, and its tasks as last seen.
    current: Loop,
    counts: Counts,
    /// What went wrong in the last few iterations, for the next prompt.
    setbacks: Vec<String>,
    closing_words: Option<ClosingWords>,
    /// What the ending repeats.
    news: Vec<String>,
    /// Why the last checkpoint failed, if it did.
    checkpoint_fault: Option<String>,
}

/// Drives the loop to an ending and returns the exit code.
pub fn run(gate: &Gate, options: Options, emit: &mut dyn FnMut(Event)) -> Result<u8> {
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
        run_here(gate, None, options, emit)?
    };
    emit(Event::Finished(&summary));
    Ok(summary.exit_code())
}

fn run_in_worktree(checkout: &Gate, options: Options, emit: &mut dyn FnMut(Event)) -> Result<Summary> {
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
    options: Options,
    emit: &mut dyn FnMut(Event),
) -> Result<Summary> {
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
    let preview = preview(gate, options.goal.as_deref())?;
    let mut run = with_config(options.run, &preview);
    // The branch is all that stays of such a worktree.
    run.branch.0 |= checkout.is_some();
    let agent = agent_for(&run, &preview)?;
    if let Ok(repository) = &mut repository
        && let Err(refusal) = repository.admit(&preview.current, &gate.root, run.allow_dirty)
    {
        if let Some(line) = &run.notify {
            // The refusal is printed whether or not this reaches anyone.
            let _ = notify::send(line, &gate.root, &preview.current, "error", &format!("error: {refusal:#}"));
        }
        return Err(refusal);
    }

    let assignment = Assignment::alone(preview.work.next_task());
    let mut setup = Setup::new(checkout.and(run.setup.clone()));
    if let (Ok(repository), Some(checkout)) = (&mut repository, checkout) {
        trust::ensure_checks_stay_inside(checkout, &preview.current)?;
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
        crew: Crew::new(),
        assignment,
        evidence: Evidence::default(),
        agent,
        run,
        is_step: options.step,
        emit,
        counts: snapshot.work.counts(),
        current: snapshot.current,
        setbacks: Vec::new(),
        closing_words: None,
        news: Vec::new(),
        checkpoint_fault: None,
    };
    Ok(runner.drive())
}

fn worker(current: &Loop) -> Role {
    Role::Worker { dollars_left: current.limits().cost.map(|cost| (cost - current.tally.cost).max(0.0001)) }
}

/// The goal and the file that an agent is given, as it is now.
fn prompt_file(gate: &Gate, current: &Loop) -> Result<Option<String>> {
    let pins = &current.pins;
    let named = current.flags.plan.as_deref().or(pins.config.pinned.plan.as_deref());
    let named = if pins.plan.moved_from.is_some() { named.and(pins.plan.file.as_deref()) } else { named };
    let file = prompt_text(&gate.root, named, pins.plan.file.as_deref())?;
    let Some(goal) = &current.goal else { return Ok(file) };
    let file = file.filter(|text| text != STARTER).unwrap_or_default();
    Ok(Some(format!("# Goal\n\n{goal}\n\n{file}").trim_end().to_owned()))
}

impl Runner<'_> {
    fn drive(mut self) -> Summary {
        let first_number = self.current.number;
        let earlier_outcome = self.current.last.as_ref().map(|last| last.outcome);
        let verdict = match self.steer() {
            Ok(verdict) => verdict,
            Err(_) if signals::interrupted() => RunEnding::Interrupted(self.counts).verdict(),
            Err(error) => Verdict::fault(&error),
        };
        let summary = self.finish(verdict);
        // Cron would tell of the same ending at every beat.
        let is_repeat =
            self.current.number == first_number && earlier_outcome == Some(summary.verdict.outcome());
        if !(self.is_step && is_repeat) {
            self.notify(&summary.outcome_name(), &summary.notification());
        }
        summary
    }

    /// Saves what the last agent left, and lets go of the loop.
    fn finish(&mut self, verdict: Verdict) -> Summary {
        if let Err(error) = self.dismiss_crew() {
            self.note(format!("{error:#}"));
        }
        if let Err(error) = self.look_after_agent() {
            self.note(format!("{error:#}"));
        }
        let is_interrupted = verdict.is_interruption();
        if self.current.turn.is_some()
            && let Err(error) = self.checkpoint(if is_interrupted { "interrupted" } else { "work so far" })
        {
            self.note(format!("{error:#}"));
        }
        if let Err(error) = self.let_go(verdict.outcome()) {
            self.note(format!("{error:#}"));
        }
        let repository = self.repository.as_ref();
        Summary {
            verdict,
            closing_words: self.closing_words.clone(),
            plan: self.current.pins.plan.file.clone(),
            progress: self.progress(),
            branch: repository.and_then(|repository| repository.branch.clone()),
            unheld_repositories: repository
                .filter(|repository| repository.branch.is_some())
                .map(Repository::unheld_repositories)
                .unwrap_or_default(),
            unheld_files: repository
                .filter(|repository| repository.branch.is_some())
                .and_then(|repository| repository.not_held().ok())
                .unwrap_or_default()
                .names,
            news: self.news.clone(),
            last_checkpoint_failed: self.checkpoint_fault.is_some(),
            worktree: Closed::default(),
        }
    }

    fn let_go(&mut self, outcome: Outcome) -> Result<()> {
        self.end_turn()?;
        let mut notices = Vec::new();
        self.change(|current, clock| notices = state::let_go(current, outcome, clock))?;
        self.pass_on(&notices);
        Ok(())
    }

    fn end_turn(&mut self) -> Result<()> {
        self.current = state::end_turn(self.gate)?.into_latest();
        Ok(())
    }

    fn change(&mut self, body: impl FnMut(&mut Loop, &Clock)) -> Result<()> {
        self.current = state::change(self.gate, body)?.into_latest();
        Ok(())
    }

    fn pass_on(&mut self, notices: &[Notice]) {
        for notice in notices {
            let text = notice.text(&reader());
            if let Notice::TaskBlocked { .. } = notice {
                self.notify("blocked", &format!("blocked: {text}"));
            }
            self.note(text);
        }
    }

    fn send(&mut self, event: Event) {
        if event.is_of_an_iteration() {
            (self.emit)(Event::Of(&self.assignment, &event));
        } else {
            (self.emit)(event);
        }
    }

    fn note(&mut self, text: impl Into<String>) {
        self.send(Event::Note { text: text.into() });
    }

    fn progress(&self) -> Progress {
        Progress::of(&self.current, self.counts)
    }
}
