//! What the judge is asked, and what its rulings mean.

use super::Scales;
use crate::machine::{Case, Judgement, Question, Ruling, WhatToRun};
use crate::plan::Mark;
use crate::verdict::pins::{Claim, Refusal};
use crate::verdict::{CheckResult, CheckStatus, Doubt, FindingKind, Note, Proof};

const MOST_TITLES: usize = 100;
const MOST_REWRITES: usize = 10;

impl Scales<'_> {
    /// The ticked tasks that no check settles. Their ticks stay untested until the judge has ruled.
    pub(super) fn leave_to_judge(&mut self, ticked: &[usize]) -> Vec<usize> {
        let mut undecided = Vec::new();
        for &index in ticked {
            let pin = &self.current.pins.plan.tasks[index];
            let claim = self.found.claims.get(&index);
            let is_open_to_doubt =
                claim == Some(&Claim::Taken) || (claim != Some(&Claim::Refuted) && !pin.done_when.is_empty());
            if !pin.is_verified() && is_open_to_doubt {
                self.found.claims.remove(&index);
                undecided.push(index);
            }
        }
        undecided
    }

    /// Asks about each of `tasks`, and then about the goal if nothing else is left.
    pub(super) fn consult_judge(&mut self, tasks: &[usize]) -> Result<(), WhatToRun> {
        for (nth, &index) in tasks.iter().enumerate() {
            let Some(judgement) = self.evidence.judgements.get(&self.task_case(index).question) else {
                return Err(self.to_ask(tasks[nth..].iter().map(|&index| self.task_case(index)).collect()));
            };
            self.found.refusals.insert(index, refusal_in(judgement));
            let claim = match &judgement.ruling {
                Ruling::Agreed => Claim::Verified,
                Ruling::Refused(why) => {
                    let task = Some(self.files.plan.tasks[index].line);
                    self.found.results.push(CheckResult { task, ..CheckResult::refusal("judge", why) });
                    Claim::Refuted
                }
                Ruling::NoAnswer(why) => {
                    self.found.doubts.push(Doubt::JudgeGaveNoAnswer { why: why.clone() });
                    return Ok(());
                }
            };
            self.found.claims.insert(index, claim);
        }
        if self.no_task_is_open() && !self.files.has_blocked_box() { self.consult_on_goal() } else { Ok(()) }
    }

    fn consult_on_goal(&mut self) -> Result<(), WhatToRun> {
        let case = self.goal_case();
        let Some(judgement) = self.evidence.judgements.get(&case.question) else {
            return Err(self.to_ask(vec![case]));
        };
        self.found.goal_refusal = Some(refusal_in(judgement));
        match &judgement.ruling {
            Ruling::Agreed => self.found.results.push(CheckResult::bare("judge", CheckStatus::Passed)),
            Ruling::Refused(why) => self.found.results.push(CheckResult::refusal("judge", why)),
            Ruling::NoAnswer(why) => self.found.doubts.push(Doubt::JudgeGaveNoAnswer { why: why.clone() }),
        }
        Ok(())
    }

    /// Asks about each test that was rewritten to expect something else.
    pub(super) fn consult_on_rewrites(&mut self, proof: &Proof) -> Result<(), WhatToRun> {
        for finding in
            proof.findings.iter().filter(|finding| finding.kind == FindingKind::Rewritten).take(MOST_REWRITES)
        {
            let change = Note::Original(finding.clone()).in_full();
            let question = Question::Rewrite { change, tasks: self.ticked_titles() };
            match self.evidence.judgements.get(&question).map(|judgement| &judgement.ruling) {
                // Running the original tests never costs a `limit`, and the note stands.
                None if self.evidence.out_of_time => break,
                None => return Err(self.to_ask(vec![Case { question, earlier_refusal: None }])),
                Some(Ruling::Agreed) => {}
                Some(Ruling::Refused(why)) => {
                    self.found
                        .doubts
                        .push(Doubt::JudgeRefusedRewrite { test: finding.subject.clone(), why: why.clone() });
                }
                Some(Ruling::NoAnswer(why)) => {
                    self.found.doubts.push(Doubt::JudgeGaveNoAnswer { why: why.clone() });
                    break;
                }
            }
        }
        Ok(())
    }

    fn to_ask(&self, cases: Vec<Case>) -> WhatToRun {
        WhatToRun::Judge { cases, results: self.found.results.clone() }
    }

    fn task_case(&self, index: usize) -> Case {
        let pin = &self.current.pins.plan.tasks[index];
        Case {
            question: Question::Task {
                text: pin.text.clone(),
                done_when: pin.done_when.clone(),
                log: pin.log.clone(),
            },
            earlier_refusal: pin.refusal.clone(),
        }
    }

    fn goal_case(&self) -> Case {
        Case {
            question: Question::Goal { tasks: self.ticked_titles() },
            earlier_refusal: self.current.pins.goal_refusal.clone(),
        }
    }

    fn ticked_titles(&self) -> Vec<String> {
        let tasks = self.current.pins.plan.tasks.iter().zip(&self.files.plan.tasks);
        let ticked = tasks.filter(|(_, task)| task.mark == Mark::Claimed).map(|(pin, _)| pin.text.clone());
        ticked.take(MOST_TITLES).collect()
    }
}

fn refusal_in(judgement: &Judgement) -> Option<Refusal> {
    let Ruling::Refused(reason) = &judgement.ruling else { return None };
    Some(Refusal { evidence: judgement.evidence, reason: reason.clone() })
}
