//! Which checks to run and what they prove: project checks, tasks' own checks, the judge, then the original tests.
//!
//! The weighing begins again whenever evidence comes in, and goes as far as that reaches.

mod judge;
mod originals;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Evidence, Loop, Next, Observation, WhatToRun};
use crate::config::{Check, When};
use crate::plan::{Edit, Mark};
use crate::text::Digest;
use crate::verdict::pins::{Claim, Refusal};
use crate::verdict::{Caveat, CheckResult, CheckStatus, Clock, Doubt, Proof, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depth<'a> {
    Usual,
    /// Every check runs: none is reused, and none waits for the last task.
    Thorough,
    /// Only to see if anything is broken: no judge is asked, and no tick is settled.
    OtherWork,
    /// For a job's work on the branch's tip: every tick but those of these tasks is tested,
    /// and what waits for the last task is left to the verdict on the whole.
    Landing(&'a HashSet<Digest>),
}

/// How the work stands, and the edits that say so in the plan.
#[derive(Debug)]
pub struct Findings {
    pub work: Work,
    pub edits: Vec<Edit>,
}

impl Findings {
    pub(super) fn untested(current: &Loop, files: &Observation, clock: &Clock) -> Self {
        Self { work: files.work(current, clock), edits: Vec::new() }
    }
}

/// Asks for more evidence, or for the findings to be written back.
pub(super) fn next(current: &mut Loop, files: &Observation, evidence: &Evidence, clock: &Clock) -> Next {
    match weigh(current, files, evidence, Depth::Usual, clock) {
        Ok(findings) => Next::WriteBack(Box::new(findings)),
        Err(missing) => Next::Assess(missing),
    }
}

/// The findings, which are then noted in the pins; or what has to run first.
pub(super) fn weigh(
    current: &mut Loop,
    files: &Observation,
    evidence: &Evidence,
    depth: Depth,
    clock: &Clock,
) -> Result<Findings, WhatToRun> {
    let mut scales =
        Scales { current, files, evidence, depth, clock, found: Found::default(), missing: Vec::new() };
    let weighed = scales.weigh_all();
    let mut found = scales.found;
    let out_of_time = match weighed {
        Ok(()) => false,
        Err(_) if evidence.out_of_time => true,
        Err(missing) => return Err(missing),
    };
    if out_of_time || depth == Depth::OtherWork {
        found.claims.clear();
        for result in &mut found.results {
            result.task = None;
        }
    }
    if let Some(proof) = &evidence.proof {
        current.memory.proof = Some(Proof { files: files.proof_key, ..proof.clone() });
    }
    let edits = if depth == Depth::OtherWork { Vec::new() } else { settle(current, files, &found) };
    let mut work = Work { checks: found.results, out_of_time, ..files.work(current, clock) };
    work.doubts.extend(found.doubts);
    Ok(Findings { work, edits })
}

/// Notes in the pins how each tick fared, and returns the edits that say so in the plan.
fn settle(current: &mut Loop, files: &Observation, found: &Found) -> Vec<Edit> {
    let pins = &mut current.pins;
    for (&index, refusal) in &found.refusals {
        pins.plan.tasks_mut()[index].refusal.clone_from(refusal);
    }
    if let Some(refusal) = &found.goal_refusal {
        pins.goal_refusal.clone_from(refusal);
    }
    let mut edits = Vec::new();
    for (&index, &claim) in &found.claims {
        pins.plan.tasks_mut()[index].settle(&files.plan.tasks[index], claim);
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

#[derive(Default)]
struct Found {
    results: Vec<CheckResult>,
    /// For each command, its place in `results`.
    places: HashMap<String, usize>,
    /// How each tick that was looked at fared, by its task's index.
    claims: BTreeMap<usize, Claim>,
    /// For each task that the judge was asked about, its refusal if it refused.
    refusals: BTreeMap<usize, Option<Refusal>>,
    /// The same for the goal.
    goal_refusal: Option<Option<Refusal>>,
    doubts: Vec<Doubt>,
}

struct Scales<'a> {
    current: &'a Loop,
    files: &'a Observation,
    evidence: &'a Evidence,
    depth: Depth<'a>,
    clock: &'a Clock,
    found: Found,
    /// The checks of this round that have yet to run.
    missing: Vec<Vec<Check>>,
}

impl Scales<'_> {
    fn weigh_all(&mut self) -> Result<(), WhatToRun> {
        let checks = self.current.checks();
        let ticked = self.ticked_tasks();

        self.found.results.extend(self.current.pins.protect_failure());
        self.found.results.extend(self.files.conflict_failure());
        for check in &checks {
            if check.when == When::Always || self.depth == Depth::Thorough {
                self.reuse_or_run(check);
            }
        }
        let mut project_passes = self.all_pass();
        for &index in &ticked {
            if self.depth == Depth::Thorough
                || self.is_landing()
                || !self.current.pins.plan.tasks[index].is_verified()
            {
                self.test_claim(index);
            }
        }
        self.end_round()?;

        if self.no_task_is_open() {
            for check in checks.iter().filter(|check| check.when == When::Done) {
                self.reuse_or_run(check);
            }
            self.end_round()?;
            // `complete` rests on nothing from an earlier stop.
            if self.all_pass() {
                if self.depth != Depth::OtherWork {
                    for check in &checks {
                        self.run(check);
                    }
                }
                for &index in &ticked {
                    self.test_claim(index);
                }
                self.end_round()?;
                if self.all_pass() && self.evidence.checks.len() > 1 && !self.evidence.has_final_files {
                    return Err(WhatToRun::FinalFiles);
                }
            }
            project_passes =
                self.found.results.iter().all(|result| result.status.passed() || result.task.is_some());
        }

        if self.has_judge() {
            let undecided = self.leave_to_judge(&ticked);
            if project_passes {
                self.consult_judge(&undecided)?;
            }
        }
        if self.is_landing() {
            return Ok(());
        }
        if self.all_pass() { self.try_originals(&checks) } else { self.try_old_code(&checks) }
    }

    fn is_landing(&self) -> bool {
        matches!(self.depth, Depth::Landing(_))
    }

    fn has_judge(&self) -> bool {
        self.current.pins.config.pinned.judge.is_some() && self.depth != Depth::OtherWork
    }

    /// The indexes of the tasks whose ticks can be tested now.
    fn ticked_tasks(&self) -> Vec<usize> {
        let mut ticked = Vec::new();
        for (index, task) in self.files.plan.tasks.iter().enumerate() {
            if task.mark == Mark::Claimed && !self.current.pins.plan.tasks[index].waits(self.clock) {
                ticked.push(index);
            }
        }
        if let Depth::Landing(done_before) = self.depth {
            let ids = self.current.pins.plan.ids();
            ticked.retain(|&index| !done_before.contains(&ids[index]));
        }
        ticked
    }

    fn no_task_is_open(&self) -> bool {
        let mut tasks = self.files.plan.tasks.iter().zip(self.current.pins.plan.tasks.iter());
        let one_waits = tasks.any(|(task, pin)| task.mark == Mark::Claimed && pin.waits(self.clock));
        let one_is_refuted = self.found.claims.values().any(|claim| *claim == Claim::Refuted);
        !self.is_landing() && !self.files.has_open_box() && !one_waits && !one_is_refuted
    }

    fn all_pass(&self) -> bool {
        self.found.results.iter().all(|result| result.status.passed())
    }

    fn end_round(&mut self) -> Result<(), WhatToRun> {
        if self.missing.is_empty() {
            Ok(())
        } else {
            Err(WhatToRun::Checks(std::mem::take(&mut self.missing)))
        }
    }

    fn reuse_or_run(&mut self, check: &Check) {
        let passed_with = self.current.memory.passes.get(&check.run);
        let is_reusable = check.cache.0
            && self.depth != Depth::Thorough
            && passed_with.is_some()
            && passed_with == self.files.check_inputs.get(&check.run);
        if is_reusable && !self.evidence.checks.contains_key(&check.run) {
            self.add(check, CheckResult::of(check, CheckStatus::Reused, &self.files.secrets));
        } else {
            self.run(check);
        }
    }

    fn run(&mut self, check: &Check) {
        match self.evidence.checks.get(&check.run) {
            Some(result) => {
                self.add(check, result.clone());
            }
            None => self.missing.push(vec![check.clone()]),
        }
    }

    /// Adds a check's result, or replaces its earlier one.
    fn add(&mut self, check: &Check, result: CheckResult) -> &mut CheckResult {
        let results = &mut self.found.results;
        let place = *self.found.places.entry(check.run.clone()).or_insert(results.len());
        match results.get_mut(place) {
            Some(earlier) => *earlier = CheckResult { task: earlier.task, ..result },
            None => results.push(result),
        }
        &mut results[place]
    }

    fn test_claim(&mut self, index: usize) {
        let pin = &self.current.pins.plan.tasks[index];
        let checks: Vec<_> = pin.checks.iter().map(|command| self.check_of(command)).collect();
        let mut claim = if pin.is_verified() && (checks.is_empty() || self.has_judge()) {
            Claim::Verified
        } else {
            Claim::Taken
        };
        for (nth, check) in checks.iter().enumerate() {
            let Some(result) = self.evidence.checks.get(&check.run) else {
                self.missing.push(checks[nth..].to_vec());
                return;
            };
            let line = self.files.plan.tasks[index].line;
            let result = self.add(check, result.clone());
            // pytest exits with 5 then, and others with 0.
            let is_plain = matches!(result.status, CheckStatus::Passed | CheckStatus::Failed { code: 5 });
            if is_plain && result.caveat == Some(Caveat::FilterMatchedNothing) {
                result.status = CheckStatus::NoTestMatched;
            }
            if !result.ran_no_test() {
                claim = Claim::Verified;
            }
            if !result.status.passed() {
                result.task.get_or_insert(line);
                claim = Claim::Refuted;
                break;
            }
        }
        self.found.claims.insert(index, claim);
    }

    /// A task's command has the name and the timeout that the config gives the same command.
    fn check_of(&self, command: &str) -> Check {
        let configured = self.current.pins.config.pinned.checks.iter().find(|check| check.run == command);
        configured.cloned().unwrap_or_else(|| Check::plain(command))
    }
}
