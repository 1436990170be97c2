//! Running what the work needs, and noting in the pins how each tick has fared.

mod binding;
mod checking;
mod judging;
mod new_tests;
mod pass;
mod proving;
mod results;
mod weighing;

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::clock;
use super::observe::Files;
use super::update::{Evidence, Update};
use super::verdict::Work;
use crate::checks::{Bounds, Halt};
use crate::gate::verdict::Notice;
use crate::judge::JudgeLog;
use crate::originals::Proof;
use crate::pins::{Claim, Pins};
use crate::plan::{Edit, Plan};
use crate::state::Loop;
use pass::{CutShort, Pass};
use results::{PassResults, TickResults};

pub use pass::Purpose;

/// How often a running check looks whether someone has changed the loop.
const POLL: Duration = Duration::from_millis(150);
const MOST_PLAN_READS: usize = 4;

/// How the work stands, and the edits that say so in the plan.
pub struct Evaluation {
    pub work: Work,
    pub edits: Vec<Edit>,
}

impl Update<'_> {
    /// Runs the checks, the judge and the original tests, as far as the work calls for them.
    /// If the plan changes meanwhile, `files` is read again.
    pub fn evaluate(&mut self, files: &mut Files, purpose: Purpose) -> Result<Evaluation> {
        let mut plan_reads = 1;
        let mut new_work = None;
        self.evidence.judge = JudgeLog::default();
        loop {
            if files.broken_plan.is_some() {
                let work = Work { checks: files.failures(), ..files.work(&self.state, &self.clock) };
                return Ok(Evaluation { work, edits: Vec::new() });
            }
            if purpose.weighs_ticks() {
                new_work = self.bind_ticks(files, new_work)?;
            }
            let mut evidence = std::mem::take(&mut self.evidence);
            let (found, ending) = self.make_pass(files, purpose, &mut evidence);
            self.evidence = evidence;
            self.clock = clock();
            match ending {
                Ok(()) => return Ok(self.take_in(found, files, purpose, false)),
                Err(CutShort::OutOfTime) => return Ok(self.take_in(found, files, purpose, true)),
                Err(CutShort::Cancelled) => return Err(Halt::Cancelled.into()),
                Err(CutShort::ChecksChangedTheWork) => self.evidence.checks.clear(),
                Err(CutShort::PlanChanged) if plan_reads == MOST_PLAN_READS => bail!(
                    "{} keeps changing while it is being checked\nhint: stop what is writing to it",
                    files.plan_file.name
                ),
                Err(CutShort::PlanChanged) => {
                    plan_reads += 1;
                    (*files, self.state.pins) = self.observer().observe_plan_again(files)?;
                }
            }
        }
    }

    /// For files that prove nothing, since a subagent is still writing them.
    pub fn leave_untested(&self, files: &Files) -> Evaluation {
        Evaluation { work: files.work(&self.state, &self.clock), edits: Vec::new() }
    }

    fn make_pass(
        &self,
        files: &Files,
        purpose: Purpose,
        evidence: &mut Evidence,
    ) -> (PassResults, Result<(), CutShort>) {
        let polled = Cell::new(Instant::now());
        let is_cancelled = || {
            // `verify` saves nothing, so a change of the loop is no concern of its.
            if purpose == Purpose::Verify || polled.get().elapsed() < POLL {
                return false;
            }
            polled.set(Instant::now());
            self.is_outdated()
        };
        let bounds = Bounds {
            root: &self.gate.root,
            log_path: &|name| self.gate.store.log_path(name),
            started: self.started,
            stop_time: self.state.limits().stop_time.0,
            is_hook: purpose.is_of_a_stop(),
            is_final: purpose == Purpose::Verify,
            is_cancelled: &is_cancelled,
        };
        checking::run(Pass::new(self, files, purpose, bounds, evidence))
    }

    fn take_in(
        &mut self,
        mut found: PassResults,
        files: &Files,
        purpose: Purpose,
        out_of_time: bool,
    ) -> Evaluation {
        let mut checks = found.results.list;
        // Then no tick is settled, either way.
        if out_of_time || purpose == Purpose::OtherWork {
            found.ticks = TickResults::default();
            for result in &mut checks {
                result.task = None;
            }
        }
        let sent_back = found.ticks.refusals.keys().map(|&index| files.plan().tasks[index].line).collect();
        let mut edits = Vec::new();
        if purpose != Purpose::OtherWork {
            edits = settle(&mut self.state.pins, files.plan(), found.ticks);
        }

        let Loop { pins, memory, .. } = &mut self.state;
        pins.goal_refusal = found.goal_refusal.or(pins.goal_refusal.take());
        if let Some(proof) = &self.evidence.proof {
            memory.proof = Some(Proof { files: files.changes.proof_key, ..proof.clone() });
        }
        memory.ticks.copy_fault = found.copy_fault.or(memory.ticks.copy_fault.take());
        if let Some(why) = found.judge_fault
            && memory.ticks.judge_fault.replace(why.clone()).is_none()
            && files.has_open_box()
        {
            self.notices.push(Notice::JudgeCannotStart { why });
        }
        self.count_judges_spending(purpose);

        let mut work = Work {
            checks,
            sent_back,
            judge_pause: found.judge_pause,
            lack_of_judge: found.lack_of_judge,
            out_of_time,
            ..files.work(&self.state, &self.clock)
        };
        work.doubts.extend(found.doubts);
        Evaluation { work, edits }
    }

    fn count_judges_spending(&mut self, purpose: Purpose) {
        let spent = std::mem::take(&mut self.evidence.judge.spent);
        self.state.tally.spend(spent.tokens, spent.cost);
        // No host tells a hook what its agent has cost.
        self.state.tally.uncounted.cost |= purpose == Purpose::Stop && spent.cost > 0.0;
    }
}

/// Notes in the pins how each tick fared, and returns the edits that say so in the plan.
fn settle(pins: &mut Pins, plan: &Plan, ticks: TickResults) -> Vec<Edit> {
    for (index, tick) in ticks.records {
        pins.plan.tasks_mut()[index].tick = tick;
    }
    for (index, refusal) in ticks.refusals {
        pins.plan.tasks_mut()[index].refusal = Some(refusal);
    }

    let mut edits = Vec::new();
    for (index, claim) in ticks.claims {
        pins.plan.tasks_mut()[index].settle(&plan.tasks[index], claim);
        if claim == Claim::Refuted {
            edits.push(Edit::Untick(index));
        }
    }
    for (index, pin) in pins.plan.tasks.iter().enumerate() {
        if pin.is_present() && pin.is_verified() {
            edits.push(Edit::Stamp(index));
        }
    }
    if pins.config.pinned.write_back.0 { edits } else { Vec::new() }
}
