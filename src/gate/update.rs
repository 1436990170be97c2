//! One change to a loop: load it, work on it, and save it unless someone else has done so first.

use std::cell::Cell;
use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail};

use super::observe::{Files, Observer};
use super::verdict::Notice;
use super::{Gate, clock};
use crate::agents::transcript;
use crate::checks::{CheckResult, Halt};
use crate::judge::{DefaultJudge, Judge, JudgeLog};
use crate::originals::Proof;
use crate::pins::{ChangedBy, Succession, TickStage};
use crate::project::config::JudgeSetting;
use crate::state::{Caller, JournalEntry, LoadedFile, LockKind, Loop};
use crate::sys::{AwakeInstant, Lock, signals};
use crate::text::Clock;

/// How often an update begins again because someone else has changed the loop.
const ATTEMPTS: usize = 8;
/// How long a stop waits for another before it looks at the loop again.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Update<'a> {
    pub gate: &'a Gate,
    /// What is done to it is dropped, unless it is saved.
    pub state: Loop,
    /// Set again after each step that takes time.
    pub clock: Clock,
    pub default_judge: DefaultJudge,
    /// For the person.
    pub notices: Vec<Notice>,
    /// What has run so far, so that nothing runs twice.
    pub evidence: Evidence,
    /// An earlier attempt was cancelled.
    pub is_retry: bool,
    /// When the first attempt began.
    pub started: AwakeInstant,
    source: Cell<LoadedFile>,
    /// The lock that stops take turns by. It is kept from one attempt to the next.
    queue: &'a mut Option<Lock>,
}

/// All that one update has run.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// By command.
    pub checks: HashMap<String, CheckResult>,
    pub judge: JudgeLog,
    /// It has been looked into whether the checks changed the files, which happens once.
    pub has_final_files: bool,
    pub proof: Option<Proof>,
    /// By command.
    pub failing_on_old_code: HashMap<String, Vec<String>>,
}

impl Evidence {
    /// Whether anything has run that could have written files.
    pub fn has_run(&self) -> bool {
        !self.checks.is_empty() || self.judge.calls > 0 || self.has_final_files
    }
}

/// Another stop was being checked, so the loop has to be loaded again.
#[derive(Debug, strum::Display)]
enum OtherStop {
    Waited,
}

impl std::error::Error for OtherStop {}

impl Gate {
    /// Loads the loop and calls `body`. Calls it again, on the new state, if a control or a prompt has saved first.
    pub fn update<T>(&self, mut body: impl FnMut(Update) -> Result<T>) -> Result<T> {
        let started = AwakeInstant::now();
        let mut queue = None;
        let mut attempts = 1;
        loop {
            let (saved, source) = self.store.load()?;
            let update = Update {
                gate: self,
                state: self.pinned.clone().unwrap_or(saved),
                clock: clock(),
                default_judge: self.default_judge.clone(),
                notices: Vec::new(),
                evidence: Evidence::default(),
                is_retry: attempts > 1,
                started,
                source: Cell::new(source),
                queue: &mut queue,
            };
            match body(update) {
                Err(error) if error.is::<OtherStop>() => {}
                Err(error) if is_cancelled(&error) && !signals::interrupted() && attempts < ATTEMPTS => {
                    attempts += 1;
                }
                result => return result,
            }
        }
    }
}

impl Update<'_> {
    /// Stops are checked one at a time. Controls and prompts do not wait for them.
    pub fn wait_for_other_stops(&mut self) -> Result<()> {
        if self.queue.is_some() {
            return Ok(());
        }
        // Where no lock can be made nothing can be saved, and the verdict says so.
        let Ok(lock) = self.gate.store.lock(LockKind::Evaluation, PATIENCE) else { return Ok(()) };
        *self.queue = lock;
        if self.queue.is_none() && self.started.elapsed() >= self.state.limits().stop_time.0 {
            bail!("another stop is still being checked\nhint: see `ralph-gate status`");
        }
        if self.queue.is_none() || self.is_outdated() {
            return Err(OtherStop::Waited.into());
        }
        Ok(())
    }

    /// Reads the project, and brings the pins and the start of the work up to date with it.
    pub fn observe(&mut self, changed_by: &ChangedBy) -> Result<Files> {
        let is_first_sight = !self.state.pins.are_taken;
        let files = self.look(changed_by)?;
        if *changed_by == ChangedBy::Person || is_first_sight {
            self.note_start_of_work(&files);
        } else if self.state.has_begun() {
            self.state.memory.ticks.is_under_way = true;
        }
        Ok(files)
    }

    fn note_start_of_work(&mut self, files: &Files) {
        let Loop { memory, pins, turn, .. } = &mut self.state;
        // A stop that is the first that we hear of its turn, and finds nothing open, leaves no tick to come.
        let is_over = turn.is_some() && !files.has_open_box();
        // The agent may have ticked during a pause, or beside another session's turn.
        let has_new_tick = pins.plan.tasks.iter().any(|pin| pin.tick.stage == TickStage::New);
        if memory.ticks.is_under_way || has_new_tick || files.nothing_to_judge.is_some() || is_over {
            return;
        }
        memory.ticks.take_baseline(&files.work_files(&self.gate.root, &memory.checks));
        pins.judge_base.clone_from(&memory.ticks.baseline_commit);
    }

    /// The same for a command that saves nothing, and so needs no start.
    pub(super) fn look(&mut self, changed_by: &ChangedBy) -> Result<Files> {
        let (files, pins) = self.observer().observe(changed_by)?;
        self.state.pins = pins;
        self.clock = clock();
        if files.succession == Succession::Replaced {
            self.state.begin_anew(&self.clock);
            return self.look(&ChangedBy::Person);
        }
        Ok(files)
    }

    /// Notes where the turn stands, so that what comes later can be told from what has been seen.
    pub(super) fn note_observation(&mut self, caller: &Caller) {
        self.state.workplace = self.gate.workplace();
        if let Some(turn) = &mut self.state.turn {
            turn.transcript_bytes = caller.transcript.as_deref().map_or(0, transcript::size);
        }
    }

    pub(super) fn observer(&self) -> Observer<'_> {
        Observer {
            root: &self.gate.root,
            store: &self.gate.store,
            state: &self.state,
            clock: &self.clock,
            default_judge: &self.default_judge,
        }
    }

    pub fn judge(&self) -> Option<Judge> {
        Judge::choose(self.state.judge_setting(), &self.default_judge)
    }

    /// Notes which client judges the loop, for `status` and for a stop that comes from elsewhere.
    pub fn note_default_judge(&mut self) {
        let judge = self.judge().filter(|judge| judge.is_default);
        let is_fed_by_hand = judge.is_none()
            && *self.state.judge_setting() == JudgeSetting::Default
            && matches!(self.default_judge, DefaultJudge::CallerOfHook(_));
        if is_fed_by_hand {
            return;
        }
        self.state.memory.ticks.default_judge = judge.and_then(|judge| judge.agent.name());
    }

    /// Whether someone else has saved the loop since it was loaded.
    pub(super) fn is_outdated(&self) -> bool {
        self.gate.store.revision() != self.source.get().revision
    }

    /// Saves the loop, and adds `entry` to the journal. The error is a cancellation if the loop is outdated.
    pub fn save(&self, entry: Option<&JournalEntry>) -> Result<()> {
        let store = &self.gate.store;
        let _lock = store.lock_state()?;
        if self.is_outdated() {
            return Err(Halt::Cancelled.into());
        }
        self.source.set(store.save(&self.state, self.source.get())?);
        if let Some(entry) = entry {
            // The history is a convenience; the loop goes on without it.
            let _ = store.record(entry);
        }
        Ok(())
    }
}

pub(super) fn is_cancelled(error: &anyhow::Error) -> bool {
    error.downcast_ref() == Some(&Halt::Cancelled)
}
