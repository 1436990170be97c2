//! What the steps of a run share: its loop, its reports and its account of the agents.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::agent_run::{AgentRun, CallKind};
use super::assignment::Assignment;
use super::call::{AgentCall, Brief};
use super::event::Event;
use super::progress::Progress;
use super::repository::Repository;
use super::setup::Setup;
use super::ticked::Ticked;
use super::worktree::edits;
use super::{notify, state};
use crate::agents::Agent;
use crate::checks::{CheckResult, CheckStatus, Halt};
use crate::gate::{ClosingWords, Evidence, Gate, Notice, clock, reader};
use crate::pins::Counts;
use crate::project::config::{Check, RunSettings, When};
use crate::state::{BegunBy, End, JournalEvent, Loop, StateCondition, Uncounted};
use crate::sys::signals;
use crate::text::{Clock, Digest, one_line};

const ITERATION_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const MOST_SETBACKS: usize = 6;

/// What one `run` knows and has at hand.
pub struct Runner<'a> {
    pub gate: &'a Gate,
    /// The person's, if `gate` is of the run's own worktree.
    pub checkout: Option<&'a Gate>,
    pub repository: Option<Repository>,
    pub setup: Setup,
    /// What the commands that run now, and the events, are about.
    pub assignment: Assignment,
    /// All that the last verdict rests on.
    pub evidence: Evidence,
    pub agent: Agent,
    pub settings: RunSettings,
    pub is_step: bool,
    pub emit: &'a mut dyn FnMut(Event),
    /// The loop as last saved, and its tasks as last seen.
    pub state: Loop,
    pub counts: Counts,
    pub plan_title: Option<String>,
    pub ticked: Ticked,
    /// Since the last verdict.
    pub has_taken_work_off: bool,
    /// What went wrong in the last few iterations, for the next prompt.
    pub setbacks: Vec<String>,
    pub closing_words: Option<ClosingWords>,
    /// What the ending repeats.
    pub news: Vec<String>,
    /// Why the last checkpoint failed, if it did.
    pub checkpoint_fault: Option<String>,
    /// Of the checkout's plan and config, when their edits were last taken up.
    pub checkout_as_seen: Option<Digest>,
}

impl Runner<'_> {
    pub fn send(&mut self, event: Event) {
        if event.is_of_an_iteration() {
            (self.emit)(Event::Of(&self.assignment, &event));
        } else {
            (self.emit)(event);
        }
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.send(Event::Note { text: text.into() });
    }

    /// Now, and in the ending.
    pub fn announce_twice(&mut self, text: String) {
        self.note(text.clone());
        if !self.news.contains(&text) {
            self.news.push(text);
        }
    }

    pub fn setback(&mut self, what: &str) {
        self.setbacks.push(format!("iteration {}: {}", self.state.number, one_line(what, 240)));
        self.setbacks.drain(..self.setbacks.len().saturating_sub(MOST_SETBACKS));
    }

    pub fn pass_on(&mut self, notices: &[Notice]) {
        for notice in notices {
            let text = notice.text(&reader());
            if notice.needs_the_person() {
                self.notify("blocked", &format!("blocked: {text}"));
            }
            self.note(text);
        }
    }

    pub fn notify(&mut self, outcome: &str, summary: &str) {
        let Some(line) = &self.settings.notify else { return };
        if let Err(error) = notify::send(line, &self.gate.root, &self.state, outcome, summary) {
            self.note(format!("the notify command failed: {error}"));
        }
    }

    pub fn progress(&self) -> Progress {
        Progress::of(&self.state, self.counts)
    }

    pub fn change(&mut self, body: impl FnMut(&mut Loop, &Clock)) -> Result<()> {
        self.state = state::change(self.gate, body)?.into_latest();
        Ok(())
    }

    pub fn end_turn(&mut self) -> Result<()> {
        self.state = state::end_turn(self.gate)?.into_latest();
        Ok(())
    }

    /// The history is a convenience; the loop goes on without it.
    pub fn journal(&self, what: JournalEvent) {
        let store = &self.gate.store;
        let _ = store.lock_state().and_then(|_lock| store.record(&self.state.entry(what, Timestamp::now())));
    }

    pub fn was_controlled(&self) -> Result<bool> {
        let (saved, _) = self.gate.store.load()?;
        Ok(saved.begun_by != BegunBy::Run || saved.phase != self.state.phase)
    }

    /// Whether the person has edited the checkout's plan or config, and the run could take that up now.
    pub fn has_new_edits(&self) -> bool {
        self.checkout.map(edits::glance) != self.checkout_as_seen && !self.state.pins.plan.is_broken
    }

    /// Counts an agent as started.
    pub fn start_agent(&mut self, brief: Brief) -> Result<AgentCall> {
        let awaited = Uncounted { tokens: self.agent.reports_tokens(), cost: self.agent.reports_cost() };
        self.change(|state, _| state::agent_starts(state, brief.kind, awaited))?;
        let log = self.gate.store.log_path(&match brief.kind {
            CallKind::Task => format!("job-{}-{}", self.assignment.job, clock().now.as_millisecond()),
            CallKind::Work | CallKind::Review => format!("iteration-{}", self.state.number),
        });
        self.send(Event::Iteration {
            progress: self.progress(),
            is_review: brief.kind == CallKind::Review,
            log: log.as_ref().map(|path| path.display().to_string()),
        });
        let timeout = self.settings.iteration_timeout.map_or(ITERATION_TIMEOUT, |timeout| timeout.0);
        let limit = self.state.time_left(&clock()).map_or(timeout, |left| left.min(timeout));
        Ok(AgentCall { brief, agent: self.agent.clone(), limit, log })
    }

    /// Whether running agents must end now: the loop is cleared, or it has used these `tokens` and has no more.
    pub fn must_end_agents(&self, tokens: u64) -> bool {
        self.state.limits().tokens.is_some_and(|most| tokens >= most)
            || self.gate.store.load().is_ok_and(|(saved, _)| saved.end_of_previous() == Some(End::Cleared))
    }

    /// Counts an agent as ended, and what it has spent.
    pub fn account_for(&mut self, run: &AgentRun, others_work: bool) -> Result<()> {
        if run.failure.is_none() {
            self.closing_words = run.closing_words(&crate::sys::secrets());
        }
        let (_, source) = self.gate.store.load()?;
        if source.condition != StateCondition::Whole {
            state::restore(self.gate, &self.state)?;
        }
        self.change(|state, _| state::agent_ended(state, run, others_work))?;
        if let Some(remark) = &run.remark {
            self.note(format!("iteration {}: {remark}", self.state.number));
            self.setback(remark);
        }
        Ok(())
    }

    /// The project's checks that run at every verdict, each with its last result.
    pub fn checks_at_tip(&self) -> Vec<(Check, CheckResult)> {
        let mut checks = Vec::new();
        for check in self.state.checks().into_iter().filter(|check| check.when == When::Always) {
            let reused = || CheckResult::of(&check, CheckStatus::Reused, &crate::sys::secrets());
            let result = self.evidence.checks.get(&check.run).cloned().unwrap_or_else(reused);
            checks.push((check, result));
        }
        checks
    }

    pub fn repository(&mut self) -> Result<&mut Repository> {
        self.repository.as_mut().context("a bug in ralph-gate: the run has no repository")
    }
}

pub fn ensure_not_interrupted() -> Result<()> {
    if signals::interrupted() { Err(Halt::Cancelled.into()) } else { Ok(()) }
}
