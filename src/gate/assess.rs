//! Putting the work to the test: project checks, tasks' own checks, then the judge.

use std::collections::HashMap;

use super::NOTES;
use super::look::Look;
use crate::config::{Check, Judge, When};
use crate::evidence::judge::{self, Case, Ruling};
use crate::evidence::{Bounds, Halt, check, diff, protect};
use crate::plan::{Edit, Mark};
use crate::store::Loop;
use crate::text::{Digest, local_time};
use crate::verdict::pins::Refusal;
use crate::verdict::{CheckResult, CheckStatus, Doubt, Work};

/// What one stop has learnt, so that nothing runs twice even if the plan is read again.
pub struct Assessor<'a> {
    bounds: &'a Bounds<'a>,
    /// Runs every check, reusing nothing and waiting for nothing.
    thorough: bool,
    ran: HashMap<String, CheckResult>,
    rulings: HashMap<Digest, Ruling>,
}

/// One pass over one reading of the plan.
#[derive(Default)]
struct Pass {
    results: Vec<CheckResult>,
    by_command: HashMap<String, usize>,
    /// For each claim that was looked at: agreed to, refuted, or with nothing to test it.
    claims: HashMap<usize, Option<bool>>,
    doubts: Vec<Doubt>,
}

impl Pass {
    fn all_pass(&self) -> bool {
        self.results.iter().all(|result| result.status.passed())
    }
}

impl<'a> Assessor<'a> {
    pub fn new(bounds: &'a Bounds<'a>, thorough: bool) -> Self {
        Self { bounds, thorough, ran: HashMap::new(), rulings: HashMap::new() }
    }

    /// Whether anything has run that could have written files.
    pub fn has_run(&self) -> bool {
        !self.ran.is_empty() || !self.rulings.is_empty()
    }

    /// Whether `command` passed just now; `None` if it did not run.
    pub fn passed(&self, command: &str) -> Option<bool> {
        self.ran.get(command).map(|result| result.status.passed())
    }

    /// How the work stands, and the edits that say so in the plan.
    pub fn assess(&mut self, current: &mut Loop, look: &Look) -> Result<(Work, Vec<Edit>), Halt> {
        let mut pass = Pass::default();
        let out_of_time = match self.gather(&mut pass, current, look) {
            Err(Halt::Cancelled) => return Err(Halt::Cancelled),
            gathered => gathered.is_err(),
        };
        if out_of_time {
            pass.claims.clear();
            pass.results.iter_mut().for_each(|result| result.task = None);
        }
        let mut edits = Vec::new();
        for (index, agreed) in pass.claims {
            let pin = &mut current.pins.plan.tasks[index];
            pin.settle(&look.file.plan.tasks[index], agreed);
            edits.extend((agreed == Some(false)).then_some(Edit::Untick(index)));
        }
        let verified = current
            .pins
            .plan
            .tasks
            .iter()
            .enumerate()
            .filter(|(_, pin)| pin.is_present() && pin.is_verified());
        edits.extend(verified.map(|(index, _)| Edit::Stamp(index)));
        let mut work = Work { checks: pass.results, out_of_time, ..look.work(current) };
        work.doubts.extend(pass.doubts);
        Ok((work, edits))
    }

    fn gather(&mut self, pass: &mut Pass, current: &mut Loop, look: &Look) -> Result<(), Halt> {
        let (checks, pins) = (current.checks(), &current.pins.plan.tasks);
        let tasks = &look.file.plan.tasks;
        let claims: Vec<_> = (0..tasks.len())
            .filter(|&at| tasks[at].mark == Mark::Claimed && !pins[at].waits(&look.clock))
            .collect();
        let none_open = |pass: &Pass| {
            let waits = tasks
                .iter()
                .zip(pins)
                .any(|(task, pin)| task.mark == Mark::Claimed && pin.waits(&look.clock));
            !look.has_open_box() && !waits && pass.claims.values().all(|agreed| *agreed != Some(false))
        };

        pass.results.extend(protect::result(&current.pins));
        for check in
            checks.iter().filter(|check| check.when == When::Always || self.thorough).collect::<Vec<_>>()
        {
            self.check(pass, check, self.can_reuse(check, current, look))?;
        }
        let mut project_passes = pass.all_pass();
        for &index in
            claims.iter().filter(|&&index| self.thorough || !pins[index].is_verified()).collect::<Vec<_>>()
        {
            self.claim(pass, index, current, look)?;
        }
        if none_open(pass) {
            for check in checks.iter().filter(|check| check.when == When::Done) {
                self.check(pass, check, self.can_reuse(check, current, look))?;
            }
            // `complete` rests on nothing from an earlier stop.
            if pass.all_pass() {
                checks.iter().try_for_each(|check| self.check(pass, check, false).map(drop))?;
                claims.iter().try_for_each(|&index| self.claim(pass, index, current, look))?;
            }
            project_passes =
                pass.results.iter().all(|result| result.status.passed() || result.task.is_some());
        }

        let Some(judge) = current.pins.config.pinned.judge.clone() else { return Ok(()) };
        let is_last = none_open(pass) && tasks.iter().all(|task| task.mark != Mark::Blocked);
        let needs_ruling = |&index: &usize| {
            let pin = &pins[index];
            !pin.is_verified()
                && (pin.checks.is_empty() || !pin.done_when.is_empty())
                && pass.claims.get(&index) != Some(&Some(false))
        };
        let undecided: Vec<_> = claims.iter().copied().filter(needs_ruling).collect();
        undecided.iter().for_each(|index| _ = pass.claims.remove(index));
        if project_passes {
            self.consult(&judge, pass, &undecided, is_last, current, look)?;
        }
        Ok(())
    }

    fn can_reuse(&self, check: &Check, current: &Loop, look: &Look) -> bool {
        let earlier = current.memory.passes.get(&check.run).filter(|_| check.cache.0 && !self.thorough);
        earlier.is_some_and(|earlier| Some(*earlier) == inputs_digest(check, self.bounds, look))
    }

    /// Adds the result of `check` to the pass, and returns its place there.
    fn check(&mut self, pass: &mut Pass, check: &Check, reuse: bool) -> Result<usize, Halt> {
        let result = match self.ran.get(&check.run) {
            Some(result) => result.clone(),
            None if reuse => check::result(check, CheckStatus::Reused),
            None => {
                self.ran.entry(check.run.clone()).insert_entry(check::run(check, self.bounds)?).get().clone()
            }
        };
        let at = *pass.by_command.entry(check.run.clone()).or_insert(pass.results.len());
        match pass.results.get_mut(at) {
            Some(earlier) => *earlier = CheckResult { task: earlier.task, ..result },
            None => pass.results.push(result),
        }
        Ok(at)
    }

    fn claim(&mut self, pass: &mut Pass, index: usize, current: &Loop, look: &Look) -> Result<(), Halt> {
        let pin = &current.pins.plan.tasks[index];
        let mut agreed = pin.is_verified().then_some(true);
        for command in &pin.checks {
            let configured = current.pins.config.pinned.checks.iter().find(|check| check.run == *command);
            let at = self.check(pass, configured.unwrap_or(&Check::plain(command)), false)?;
            let result = &mut pass.results[at];
            agreed = Some(result.status.passed());
            if agreed == Some(false) {
                result.task.get_or_insert(look.file.plan.tasks[index].line);
                break;
            }
        }
        pass.claims.insert(index, agreed);
        Ok(())
    }

    fn consult(
        &mut self,
        judge: &Judge,
        pass: &mut Pass,
        tasks: &[usize],
        is_last: bool,
        current: &mut Loop,
        look: &Look,
    ) -> Result<(), Halt> {
        if tasks.is_empty() && !is_last {
            return Ok(());
        }
        let root = self.bounds.root;
        let own_words: Vec<_> = look.file.documents().map(|(name, _)| name).chain([NOTES]).collect();
        let diff = diff::since(current.pins.commit.as_deref(), root, &look.tree, &own_words);
        let checks: String =
            pass.results.iter().map(|result| format!("{}: {}\n", result.name, result.status)).collect();
        let goal = [current.goal.as_deref().unwrap_or_default(), &current.pins.plan.goal].join("\n");
        let (time, tree) = (local_time(look.clock.now, &look.clock.zone()), look.quiet_digest(current));
        let mut ask = |question, subject: (&str, &str), log: &str, standing: &mut Option<Refusal>| {
            let evidence = tree.and(Digest::of(log));
            if let Some(refusal) = standing.as_ref().filter(|refusal| refusal.evidence == evidence) {
                return Ok(Ruling::Refused(refusal.reason.clone()));
            }
            let exhibits = vec![
                ("The goal", goal.as_str()),
                subject,
                ("The end of the task's log", log),
                ("The local time", &time),
                ("Check results", &checks),
                ("Changes", if diff.is_empty() { "(none)" } else { &diff }),
            ];
            let key = Digest::of_all([question, subject.1, log]);
            let ruling = match self.rulings.get(&key) {
                Some(ruling) => ruling.clone(),
                None => judge::ask(judge, &Case { question, exhibits }, self.bounds)?,
            };
            self.rulings.insert(key, ruling.clone());
            *standing = if let Ruling::Refused(reason) = &ruling {
                Some(Refusal { evidence, reason: reason.clone() })
            } else {
                None
            };
            Ok(ruling)
        };
        let mut note = |ruling, task: Option<usize>| {
            let agreed = match ruling {
                Ruling::Agreed => true,
                Ruling::Refused(reason) => {
                    let line = task.map(|index| look.file.plan.tasks[index].line);
                    pass.results.push(CheckResult::finding("judge", line, Some(&reason)));
                    false
                }
                Ruling::NoAnswer(why) => {
                    pass.doubts.push(Doubt::new(format!("the judge gave no answer: {why}")));
                    return None;
                }
            };
            pass.claims.extend(task.map(|index| (index, Some(agreed))));
            pass.results
                .extend((agreed && task.is_none()).then(|| CheckResult::finding("judge", None, None)));
            Some(agreed)
        };

        let mut all_agreed = true;
        for &index in tasks {
            let pin = &mut current.pins.plan.tasks[index];
            let conditions = pin.done_when.iter().map(|condition| format!("\ndone when: {condition}"));
            let text: String = [pin.text.clone()].into_iter().chain(conditions).collect();
            let log = pin.log.as_ref().map(|log| judge::log_tail(root, log)).unwrap_or_default();
            // A judge that gave no answer once would only use up the time.
            let Some(agreed) = note(
                ask("Is this one task done?", ("The task", &text), &log, &mut pin.refusal)?,
                Some(index),
            ) else {
                return Ok(());
            };
            all_agreed &= agreed;
        }
        if is_last && all_agreed {
            let titles = current
                .pins
                .plan
                .tasks
                .iter()
                .zip(&look.file.plan.tasks)
                .filter(|(_, task)| task.mark == Mark::Claimed);
            let titles: String = titles.take(100).map(|(pin, _)| format!("{}\n", pin.text)).collect();
            note(
                ask(
                    "Is the goal reached, as a whole?",
                    ("Its tasks", &titles),
                    "",
                    &mut current.pins.goal_refusal,
                )?,
                None,
            );
        }
        Ok(())
    }
}

/// A digest of what `check` reads, if all of that could be seen.
pub fn inputs_digest(check: &Check, bounds: &Bounds, look: &Look) -> Option<Digest> {
    if check.inputs.is_empty() {
        return look.tree.gap.is_none().then_some(look.digest);
    }
    let inputs = look.tree.matching(bounds.root, &check.inputs, false);
    let digest = inputs.digest(|_| true).and(Digest::of_all(check.inputs.patterns()));
    (look.tree.gap.is_none() && inputs.gap.is_none()).then_some(digest)
}
