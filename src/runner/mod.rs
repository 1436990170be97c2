//! The outer loop: a fresh agent for each iteration, and the gate between them.

mod checkpoint;
pub mod draft;
mod event;
mod iteration;
mod notify;
mod prompt;
mod rest;
pub mod rollback;
mod steer;

use anyhow::{Result, bail};

pub use event::{Event, Progress, Summary};

use crate::agent::{Agent, Role};
use crate::config::Run;
use crate::gate::{Drive, Gate, Snapshot};
use crate::store::Loop;
use crate::sys::signals;
use crate::verdict::{Counts, Outcome, Verdict};
use checkpoint::Repository;

/// The exit code after Ctrl-C or TERM.
const INTERRUPTED: u8 = 130;

pub struct Options {
    /// From the flags; the config's `[run]` fills in the rest.
    pub run: Run,
    pub step: bool,
    pub dry_run: bool,
}

struct Runner<'a> {
    gate: &'a Gate,
    drive: Drive<'a>,
    repository: Option<Repository>,
    agent: Agent,
    run: Run,
    step: bool,
    emit: &'a mut dyn FnMut(Event),
    /// The loop as last saved, and its tasks as last seen.
    current: Loop,
    counts: Counts,
    /// What went wrong in the last few iterations, for the next prompt.
    setbacks: Vec<String>,
}

/// Drives the loop to an ending and returns the exit code.
pub fn run(gate: &Gate, options: Options, emit: &mut dyn FnMut(Event)) -> Result<u8> {
    if options.dry_run {
        let preview = gate.preview_run()?;
        let (_, agent) = settle(&preview, options.run)?;
        emit(Event::started(&preview, &agent));
        let text =
            prompt::work(gate.prompt_text(&preview.current)?, &preview.work.plan, &preview.reason(), "", &[]);
        emit(Event::Prompt { text });
        return Ok(0);
    }
    signals::catch();
    let drive = gate.drive()?;
    let mut repository = Repository::open(&gate.root);
    if let (Ok(repository), Ok(saved)) = (&repository, drive.current()) {
        repository.return_to(&saved, &gate.root)?.into_iter().for_each(|text| emit(Event::Note { text }));
    }
    let preview = gate.preview_run()?;
    let (run, agent) = settle(&preview, options.run)?;
    if let Ok(repository) = &mut repository {
        repository.admit(&preview, &gate.root, run.allow_dirty).inspect_err(|refusal| {
            // The refusal is printed whether or not this reaches anyone.
            run.notify.iter().for_each(|line| {
                _ = notify::send(line, &gate.root, &preview.current, "error", &format!("error: {refusal:#}"))
            });
        })?;
    }
    let snapshot = drive.begin(!options.step)?;
    emit(Event::started(&snapshot, &agent));
    let repository = repository.inspect_err(|why| emit(Event::Note { text: format!("{why:#}") })).ok();
    let (counts, current) = (snapshot.work.counts(), snapshot.current);
    let mut runner = Runner {
        gate,
        drive,
        repository,
        agent,
        run,
        step: options.step,
        emit,
        current,
        counts,
        setbacks: Vec::new(),
    };
    let before = (runner.current.number, runner.current.last.as_ref().map(|last| last.outcome));
    let verdict = runner.steer();
    Ok(runner.finish(verdict, before))
}

/// The options and the agent. They come from the pinned config, which the agent cannot change.
fn settle(preview: &Snapshot, flags: Run) -> Result<(Run, Agent)> {
    let run = flags.over(preview.current.pins.config.pinned.run.clone());
    let agent = Agent::new(run.agent, run.agent_command.as_deref(), run.model.as_deref(), &run.args);
    let limits = preview.current.limits();
    for (limit, is_set, reported) in [
        ("tokens", limits.tokens.is_some(), agent.reports_tokens()),
        ("cost", limits.cost.is_some(), agent.reports_cost()),
    ] {
        if is_set && !reported {
            bail!(
                "there is a {limit} limit, but `{agent}` does not report its {limit}\nhint: take that limit out, and limit the iterations or the time"
            );
        }
    }
    Ok((run, agent))
}

fn worker(current: &Loop) -> Role {
    Role::Worker { dollars_left: current.limits().cost.map(|cost| (cost - current.tally.cost).max(0.0001)) }
}

impl Runner<'_> {
    fn send(&mut self, event: Event) {
        (self.emit)(event);
    }

    fn note(&mut self, text: impl Into<String>) {
        self.send(Event::Note { text: text.into() });
    }

    fn progress(&self) -> Progress {
        Progress::of(&self.current, self.counts)
    }

    /// `before` is the loop's number and last outcome when this run began.
    fn finish(mut self, verdict: Result<Verdict>, before: (u32, Option<Outcome>)) -> u8 {
        let interrupted = signals::interrupted() && verdict.is_err();
        let verdict = match verdict {
            Ok(verdict) => verdict,
            Err(_) if interrupted => {
                let (open, total) = (self.counts.open, self.counts.total());
                Verdict::plain(
                    Outcome::Continue,
                    format!(
                        "{open} of {total} tasks were open at the last look. The same command carries on."
                    ),
                )
            }
            Err(error) => Verdict::plain(Outcome::Error, format!("{error:#}")),
        };
        if self.current.turn.is_some()
            && let Err(error) = self.checkpoint(if interrupted { "interrupted" } else { "work so far" })
        {
            self.note(format!("{error:#}"));
        }
        match self.drive.end(verdict.outcome == Outcome::Complete) {
            Ok(notices) => notices.into_iter().for_each(|notice| self.note(notice)),
            Err(error) => self.note(format!("{error:#}")),
        }
        let exit_code = if interrupted { INTERRUPTED } else { verdict.outcome.exit_code() };
        let branch = self.repository.as_ref().and_then(|repository| repository.branch.clone());
        let mut summary = Summary::new(&verdict, exit_code, self.progress(), branch.as_ref());
        if self.repository.as_ref().is_some_and(|repository| repository.is_behind) {
            summary.next = vec!["The last checkpoint failed, so the work is in the tree and not on the branch: see `git status`.".into()];
        }
        // Cron would tell of the same ending at every beat.
        if !self.step || before != (self.current.number, Some(verdict.outcome)) {
            self.notify(&summary.outcome, &summary.text());
        }
        self.send(Event::Finished(summary));
        exit_code
    }
}
