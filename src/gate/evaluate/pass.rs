//! One pass over the work: what it is for, what it has found so far, and what cuts it short.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::results::PassResults;
use crate::checks::{Bounds, CheckResult, Halt, execute};
use crate::gate::observe::Files;
use crate::gate::update::{Evidence, Update, is_cancelled};
use crate::judge::{Judge, NoRuling};
use crate::originals::TestCopy;
use crate::pins::{Claim, Pins};
use crate::plan::Mark;
use crate::project::config::Check;
use crate::project::tree::{File, FileSource, Tree};
use crate::text::Digest;

/// What an evaluation is for, which decides how much runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose<'a> {
    /// A stop in a turn about the plan.
    Stop,
    /// Any other stop, only to see if something is broken: no judge is asked, and no tick is settled.
    OtherWork,
    /// Before and after an iteration of `run`. The same runs as for a stop.
    Iteration,
    /// Every check runs: none is reused, and none waits for the last task.
    Verify,
    /// A job's work on the branch's tip. Every tick is tested but those of the tasks with these ids,
    /// and what waits for the last task is left to the verdict on the whole.
    Landing(&'a HashSet<Digest>),
}

impl Purpose<'_> {
    pub(super) fn is_of_a_stop(self) -> bool {
        matches!(self, Self::Stop | Self::OtherWork)
    }

    /// A job's ticks are weighed once its work has landed, as any others are.
    pub(super) fn weighs_ticks(self) -> bool {
        matches!(self, Self::Stop | Self::Iteration | Self::Verify)
    }

    pub(super) fn is_landing(self) -> bool {
        matches!(self, Self::Landing(_))
    }
}

/// Why a pass was cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CutShort {
    OutOfTime,
    Cancelled,
    PlanChanged,
    /// So their results are not of the final files.
    ChecksChangedTheWork,
}

impl From<Halt> for CutShort {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::OutOfTime => Self::OutOfTime,
            Halt::Cancelled => Self::Cancelled,
        }
    }
}

pub(super) struct Pass<'a> {
    pub update: &'a Update<'a>,
    pub pins: &'a Pins,
    pub files: &'a Files,
    pub purpose: Purpose<'a>,
    pub bounds: Bounds<'a>,
    pub evidence: &'a mut Evidence,
    pub found: PassResults,
    /// Looked up when it is first needed.
    judge: OnceCell<Option<Judge>>,
    /// Something has run since the plan was last seen to be unchanged.
    plan_may_have_changed: bool,
}

impl<'a> Pass<'a> {
    pub fn new(
        update: &'a Update,
        files: &'a Files,
        purpose: Purpose<'a>,
        bounds: Bounds<'a>,
        evidence: &'a mut Evidence,
    ) -> Self {
        let pins = &update.state.pins;
        let found = PassResults::default();
        let mut pass = Self {
            update,
            pins,
            files,
            purpose,
            bounds,
            evidence,
            found,
            judge: OnceCell::new(),
            plan_may_have_changed: false,
        };
        pass.bounds.is_final |= purpose.weighs_ticks() && pass.no_task_is_open();
        pass
    }

    /// A command runs once, however many tasks and passes ask for it.
    pub fn run_check(&mut self, check: &Check) -> Result<&mut CheckResult, CutShort> {
        if !self.evidence.checks.contains_key(&check.run) {
            self.save_before_running()?;
            self.evidence.checks.insert(check.run.clone(), execute::run(check, "", &self.bounds)?);
        }
        Ok(self.found.results.set(&check.run, self.evidence.checks[&check.run].clone()))
    }

    /// The copy of the project, for this `share` of the time that is left.
    pub fn copy(&self, share: f32) -> TestCopy<'a> {
        TestCopy::new(self.bounds, share, &self.update.gate.kept_copy)
    }

    /// Other sessions and controls must find a stop's loop while its checks run.
    pub fn save_before_running(&mut self) -> Result<(), CutShort> {
        self.plan_may_have_changed = true;
        if !self.purpose.is_of_a_stop() || self.evidence.has_run() {
            return Ok(());
        }
        match self.update.save(None) {
            Err(error) if is_cancelled(&error) => Err(CutShort::Cancelled),
            // Any other failure comes up again when the verdict is saved.
            _ => Ok(()),
        }
    }

    pub fn ensure_same_plan(&mut self) -> Result<(), CutShort> {
        if self.plan_may_have_changed && !self.files.plan_file.is_current(self.bounds.root) {
            return Err(CutShort::PlanChanged);
        }
        self.plan_may_have_changed = false;
        Ok(())
    }

    /// One check may have changed the files that another has passed on.
    pub fn ensure_final_files(&mut self) -> Result<(), CutShort> {
        if !self.found.results.all_pass() || self.evidence.checks.len() < 2 || self.evidence.has_final_files {
            return Ok(());
        }
        self.evidence.has_final_files = true;
        let now = Tree::scan(self.bounds.root, self.bounds.time_left());
        let outputs = &self.update.state.memory.checks.outputs;
        let is_output =
            |file: &File| file.source == FileSource::Untracked && outputs.contains_key(&file.path);
        let has_changed = |file: &File| now.get(&file.path).is_none_or(|now| now.id != file.id);
        let is_changed_work = |file: &File| has_changed(file) && self.files.is_work(file) && !is_output(file);
        if now.gap.is_none() && self.files.tree.files.iter().any(is_changed_work) {
            return Err(CutShort::ChecksChangedTheWork);
        }
        Ok(())
    }

    pub fn judge(&self) -> Option<Judge> {
        self.judge.get_or_init(|| self.update.judge()).clone()
    }

    /// Whether a ruling is owed. A stop that is fed by hand must not get a tick past the loop's judge.
    pub fn has_judge(&self) -> bool {
        let cannot_start = matches!(self.evidence.judge.trouble, Some(NoRuling::CannotStart(_)));
        match self.judge() {
            _ if !self.purpose.weighs_ticks() => false,
            Some(judge) => !(judge.is_default && cannot_start),
            None => self.purpose == Purpose::Stop && self.update.state.has_default_judge(),
        }
    }

    pub fn no_task_is_open(&self) -> bool {
        let mut tasks = self.files.plan().tasks.iter().zip(self.pins.plan.tasks.iter());
        let one_waits = tasks.any(|(task, pin)| task.mark == Mark::Claimed && pin.waits(&self.update.clock));
        let one_is_refuted = self.found.ticks.claims.values().any(|claim| *claim == Claim::Refuted);
        !self.purpose.is_landing() && !self.files.has_open_box() && !one_waits && !one_is_refuted
    }

    pub fn is_all_done(&self) -> bool {
        self.no_task_is_open() && !self.files.has_blocked_box()
    }
}
