//! One pass over the work: the project's checks, the ticks' own, the judge, and then the original tests.

use std::collections::HashSet;

use super::results::PassResults;
use crate::checks::{Bounds, CheckResult, CheckStatus, Halt, execute};
use crate::doubts;
use crate::gate::clock;
use crate::gate::observe::{Files, NOTES};
use crate::gate::update::{Evidence, Update, is_cancelled};
use crate::judge::{self, JudgeInput, Judgement, Question, Ruling, diff};
use crate::originals::{self, Proof, ProofOutcome};
use crate::pins::{Claim, Pins, Refusal};
use crate::plan::Mark;
use crate::project::config::{Check, When};
use crate::project::tree::{File, FileSource, Tree};
use crate::state::Loop;
use crate::text::Digest;

const MOST_REWRITES: usize = 10;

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

    fn is_landing(self) -> bool {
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
    update: &'a Update<'a>,
    pins: &'a Pins,
    files: &'a Files,
    purpose: Purpose<'a>,
    bounds: &'a Bounds<'a>,
    evidence: &'a mut Evidence,
    found: PassResults,
    /// Made when it is first needed.
    judge_input: Option<JudgeInput<'a>>,
    /// Something has run since the plan was last seen to be unchanged.
    has_run: bool,
}

impl<'a> Pass<'a> {
    pub fn new(
        update: &'a Update,
        files: &'a Files,
        purpose: Purpose<'a>,
        bounds: &'a Bounds,
        evidence: &'a mut Evidence,
    ) -> Self {
        let pins = &update.state.pins;
        let found = PassResults::default();
        Self { update, pins, files, purpose, bounds, evidence, found, judge_input: None, has_run: false }
    }

    /// Returns what was found, and whether that is all.
    pub fn run(mut self) -> (PassResults, Result<(), CutShort>) {
        let mut ending = self.in_order();
        if ending == Ok(()) || ending == Err(CutShort::OutOfTime) {
            ending = self.ensure_same_plan().and(ending);
        }
        (self.found, ending)
    }

    fn in_order(&mut self) -> Result<(), CutShort> {
        let checks = self.update.state.checks();
        let ticked = self.ticked_tasks();

        let mut project_passes = self.check_as_always(&checks, &ticked)?;
        if self.no_task_is_open() {
            project_passes = self.check_finished_work(&checks, &ticked)?;
        }
        if self.has_judge() {
            let undecided = self.leave_to_judge(&ticked);
            if project_passes {
                self.ask_judge(&undecided)?;
            }
        }
        if self.purpose.is_landing() {
            Ok(())
        } else if self.found.results.all_pass() {
            self.try_originals(&checks)
        } else {
            self.try_old_code(&checks)
        }
    }

    /// The checks of every stop, and those of the new ticks. Says whether the project's own pass.
    fn check_as_always(&mut self, checks: &[Check], ticked: &[usize]) -> Result<bool, CutShort> {
        self.found.results.list.extend(self.pins.protect_failure());
        self.found.results.list.extend(self.files.conflict_failure());
        let has_sound_files = self.found.results.all_pass();

        let is_verify = self.purpose == Purpose::Verify;
        let due: Vec<_> = checks.iter().filter(|check| check.when == When::Always || is_verify).collect();
        for check in &due {
            self.reuse_or_run(check)?;
        }
        for &index in ticked {
            if is_verify || self.purpose.is_landing() || !self.pins.plan.tasks[index].is_verified() {
                self.test_tick(index)?;
            }
        }
        self.ensure_same_plan()?;
        let mut of_project = due.iter().filter_map(|check| self.evidence.checks.get(&check.run));
        Ok(has_sound_files && of_project.all(|result| result.status.passed()))
    }

    /// The checks that wait for the last task, and then all again. Says whether the project's own pass.
    fn check_finished_work(&mut self, checks: &[Check], ticked: &[usize]) -> Result<bool, CutShort> {
        for check in checks.iter().filter(|check| check.when == When::Done) {
            self.reuse_or_run(check)?;
        }
        self.ensure_same_plan()?;

        // `complete` rests on nothing from an earlier stop.
        if self.found.results.all_pass() && self.purpose != Purpose::OtherWork {
            for check in checks {
                self.run_check(check)?;
            }
        }
        if self.found.results.all_pass() {
            for &index in ticked {
                self.test_tick(index)?;
            }
        }
        self.ensure_same_plan()?;
        self.ensure_final_files()?;
        Ok(self.found.results.list.iter().all(|result| result.status.passed() || result.task.is_some()))
    }

    fn reuse_or_run(&mut self, check: &Check) -> Result<(), CutShort> {
        let inputs = self.files.check_inputs.get(&check.run);
        let is_reusable =
            self.purpose != Purpose::Verify && self.update.state.memory.checks.can_reuse(check, inputs);
        if is_reusable && !self.evidence.checks.contains_key(&check.run) {
            let reused = CheckResult::of(check, CheckStatus::Reused, &self.files.secrets);
            self.found.results.set(&check.run, reused);
        } else {
            self.run_check(check)?;
        }
        Ok(())
    }

    /// A command runs once, however many tasks and passes ask for it.
    fn run_check(&mut self, check: &Check) -> Result<&mut CheckResult, CutShort> {
        if !self.evidence.checks.contains_key(&check.run) {
            self.before_running()?;
            self.evidence.checks.insert(check.run.clone(), execute::run(check, "", self.bounds)?);
        }
        Ok(self.found.results.set(&check.run, self.evidence.checks[&check.run].clone()))
    }

    fn test_tick(&mut self, index: usize) -> Result<(), CutShort> {
        let pin = &self.pins.plan.tasks[index];
        let line = self.files.plan().tasks[index].line;
        let stays_verified = pin.is_verified() && (pin.checks.is_empty() || self.has_judge());
        let mut claim = if stays_verified { Claim::Verified } else { Claim::Taken };
        for command in &pin.checks {
            let result = self.run_check(&self.pins.check_of(command))?;
            result.fail_if_no_test_matched();
            if !result.status.passed() {
                result.task.get_or_insert(line);
                claim = Claim::Refuted;
                break;
            }
            if !result.ran_no_test() {
                claim = Claim::Verified;
            }
        }
        self.found.ticks.claims.insert(index, claim);
        Ok(())
    }

    /// The ticked tasks that no check settles. Their ticks stay untested until the judge has ruled.
    fn leave_to_judge(&mut self, ticked: &[usize]) -> Vec<usize> {
        let claims = &mut self.found.ticks.claims;
        let mut undecided = Vec::new();
        for &index in ticked {
            let pin = &self.pins.plan.tasks[index];
            let claim = claims.get(&index);
            let is_open_to_doubt =
                claim == Some(&Claim::Taken) || (claim != Some(&Claim::Refuted) && !pin.done_when.is_empty());
            if !pin.is_verified() && is_open_to_doubt {
                claims.remove(&index);
                undecided.push(index);
            }
        }
        undecided
    }

    /// Asks about each of `tasks`, and then about the goal if nothing else is left.
    /// The questions end at the first that gets no answer, since more would only use up the time.
    fn ask_judge(&mut self, tasks: &[usize]) -> Result<(), CutShort> {
        let shown = self.found.results.list.clone();
        for &index in tasks {
            let pin = &self.pins.plan.tasks[index];
            let judgement = self.judge(Question::on_task(pin), pin.refusal.as_ref(), &shown)?;
            self.found.ticks.judgements.insert(index, judgement.clone());
            let claim = match judgement.ruling {
                Ruling::Agreed => Claim::Verified,
                Ruling::Refused(why) => {
                    let task = Some(self.files.plan().tasks[index].line);
                    self.found.results.list.push(CheckResult { task, ..CheckResult::refusal("judge", &why) });
                    Claim::Refuted
                }
                Ruling::NoAnswer(why) => {
                    self.found.doubts.push(judge::no_answer(&why));
                    return Ok(());
                }
            };
            self.found.ticks.claims.insert(index, claim);
        }
        self.ensure_same_plan()?;
        if !self.is_all_done() {
            return Ok(());
        }

        let question = Question::on_goal(self.pins, self.files.plan());
        let judgement = self.judge(question, self.pins.goal_refusal.as_ref(), &shown)?;
        self.found.ticks.on_goal = Some(judgement.clone());
        match judgement.ruling {
            Ruling::Agreed => self.found.results.list.push(CheckResult::bare("judge", CheckStatus::Passed)),
            Ruling::Refused(why) => self.found.results.list.push(CheckResult::refusal("judge", &why)),
            Ruling::NoAnswer(why) => self.found.doubts.push(judge::no_answer(&why)),
        }
        self.ensure_same_plan()
    }

    /// Asks about each test that was rewritten to expect something else.
    fn ask_judge_about_rewrites(&mut self, proof: &Proof) -> Result<(), CutShort> {
        let shown = self.found.results.list.clone();
        let rewrites = proof.entries.iter().filter(|entry| entry.outcome == ProofOutcome::Rewritten);
        for entry in rewrites.take(MOST_REWRITES) {
            let change = entry.finding().in_full();
            let judgement =
                match self.judge(Question::on_rewrite(change, self.pins, self.files.plan()), None, &shown) {
                    // Running the original tests never costs a `limit`, and the note stands.
                    Err(CutShort::OutOfTime) => break,
                    judgement => judgement?,
                };
            match judgement.ruling {
                Ruling::Agreed => {}
                Ruling::Refused(why) => {
                    self.found.doubts.push(judge::refused_rewrite(&entry.subject, &why));
                }
                Ruling::NoAnswer(why) => {
                    self.found.doubts.push(judge::no_answer(&why));
                    break;
                }
            }
        }
        Ok(())
    }

    fn judge(
        &mut self,
        question: Question,
        earlier_refusal: Option<&Refusal>,
        results: &[CheckResult],
    ) -> Result<Judgement, CutShort> {
        if let Some(judgement) = self.evidence.judgements.get(&question) {
            return Ok(judgement.clone());
        }
        self.before_running()?;
        let input = self.judge_input.get_or_insert_with(|| judge_input(self.update, self.files, self.bounds));
        let judgement = input.judge(&question, earlier_refusal, results)?;
        self.evidence.judgements.insert(question, judgement.clone());
        Ok(judgement)
    }

    /// For work that would be `complete`, and for other work that would be doubted.
    fn try_originals(&mut self, checks: &[Check]) -> Result<(), CutShort> {
        let is_doubted =
            self.purpose == Purpose::OtherWork && self.files.doubts.iter().any(doubts::calls_for_originals);
        if !self.files.changes.needs_proof || !(self.is_all_done() || is_doubted) {
            return Ok(());
        }
        let remembered = self.files.proof(&self.update.state).filter(|proof| proof.was_run());
        if self.evidence.proof.is_none() && remembered.is_none() {
            self.evidence.proof = self.run_originals(checks)?;
        }
        match self.evidence.proof.as_ref().or(remembered).cloned() {
            Some(proof) if self.has_judge() => self.ask_judge_about_rewrites(&proof),
            _ => Ok(()),
        }
    }

    /// `None` if there is no check to run them with, or one fails as it is.
    fn run_originals(&mut self, checks: &[Check]) -> Result<Option<Proof>, CutShort> {
        // The copy's results are held against these, so a pass that was reused is not enough.
        for check in checks {
            if self.found.results.has(&check.run) {
                self.run_check(check)?;
            }
        }
        self.ensure_same_plan()?;
        if self.no_task_is_open() {
            self.ensure_final_files()?;
        }
        let passed: Vec<_> =
            self.found.results.commands().into_iter().map(|command| self.pins.check_of(command)).collect();
        if passed.is_empty() || !self.found.results.all_pass() {
            return Ok(None);
        }
        self.before_running()?;
        let Files { changes, doubts, .. } = self.files;
        Ok(Some(originals::prove(&passed, &self.evidence.checks, self.pins, changes, doubts, self.bounds)?))
    }

    /// Once in a loop, when failing tests are all that is left: did they fail before the work?
    fn try_old_code(&mut self, checks: &[Check]) -> Result<(), CutShort> {
        let state = &self.update.state;
        let changes = &self.files.changes;
        let is_about_plan = matches!(self.purpose, Purpose::Stop | Purpose::Iteration);
        let can_tell = self.pins.config.pinned.original_tests.0 && state.has_files_before_work();
        if !is_about_plan || !can_tell || changes.is_untouched || !self.no_task_is_open() {
            return Ok(());
        }
        let is_unexplained = |check: &&Check| {
            let history = state.memory.checks.history.get(&check.run);
            let is_new = |function: &String| changes.added_tests.iter().any(|test| test.name == *function);
            let result = self.evidence.checks.get(&check.run);
            result.is_some_and(|result| result.failing_tests().any(|test| !is_new(&test.function)))
                && history.is_none_or(|history| history.before_work.is_none())
                && !self.evidence.failing_on_old_code.contains_key(&check.run)
        };
        let unexplained: Vec<_> = checks.iter().filter(is_unexplained).cloned().collect();
        if unexplained.is_empty() {
            return Ok(());
        }
        self.before_running()?;
        let failing =
            originals::failing_on_old_code(&unexplained, &self.evidence.checks, changes, self.bounds)?;
        self.evidence.failing_on_old_code.extend(failing);
        Ok(())
    }

    /// Other sessions and controls must find a stop's loop while its checks run.
    fn before_running(&mut self) -> Result<(), CutShort> {
        self.has_run = true;
        if !self.purpose.is_of_a_stop() || self.evidence.has_run() {
            return Ok(());
        }
        match self.update.save(None) {
            Err(error) if is_cancelled(&error) => Err(CutShort::Cancelled),
            // Any other failure comes up again when the verdict is saved.
            _ => Ok(()),
        }
    }

    fn ensure_same_plan(&mut self) -> Result<(), CutShort> {
        if self.has_run && !self.files.plan_file.is_current(self.bounds.root) {
            return Err(CutShort::PlanChanged);
        }
        self.has_run = false;
        Ok(())
    }

    /// One check may have changed the files that another has passed on.
    fn ensure_final_files(&mut self) -> Result<(), CutShort> {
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

    fn has_judge(&self) -> bool {
        self.pins.config.pinned.judge.is_some() && self.purpose != Purpose::OtherWork
    }

    /// The indexes of the tasks whose ticks can be tested now.
    fn ticked_tasks(&self) -> Vec<usize> {
        let mut ticked = Vec::new();
        for (index, task) in self.files.plan().tasks.iter().enumerate() {
            if task.mark == Mark::Claimed && !self.pins.plan.tasks[index].waits(&self.update.clock) {
                ticked.push(index);
            }
        }
        if let Purpose::Landing(done_before) = self.purpose {
            let ids = self.pins.plan.ids();
            ticked.retain(|&index| !done_before.contains(&ids[index]));
        }
        ticked
    }

    fn no_task_is_open(&self) -> bool {
        let mut tasks = self.files.plan().tasks.iter().zip(self.pins.plan.tasks.iter());
        let one_waits = tasks.any(|(task, pin)| task.mark == Mark::Claimed && pin.waits(&self.update.clock));
        let one_is_refuted = self.found.ticks.claims.values().any(|claim| *claim == Claim::Refuted);
        !self.purpose.is_landing() && !self.files.has_open_box() && !one_waits && !one_is_refuted
    }

    fn is_all_done(&self) -> bool {
        self.no_task_is_open() && !self.files.has_blocked_box()
    }
}

fn judge_input<'a>(update: &Update, files: &Files, bounds: &'a Bounds<'a>) -> JudgeInput<'a> {
    let Loop { pins, goal, .. } = &update.state;
    // What the agent says of its own work is no evidence.
    let mut own_words: Vec<_> = files.plan_file.documents().map(|(name, _)| name).collect();
    own_words.push(NOTES);
    let clock = clock();
    JudgeInput {
        settings: pins.config.pinned.judge.clone().unwrap_or_default(),
        goal: format!("{}\n{}", goal.as_deref().unwrap_or_default(), pins.plan.goal),
        local_time: clock.local(clock.now),
        changes: diff::since(pins.judge_base.as_deref(), bounds.root, &files.tree, &own_words),
        tree: files.digests.tree_less_outputs,
        bounds,
    }
}
