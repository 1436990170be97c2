//! Putting a question to the judge: a first look, and a second where that is not enough.

use std::collections::HashMap;
use std::time::Duration;

use super::call::{NoRuling, Spending};
use super::choice::Judge;
use super::prompt::{self, Look};
use super::question::{Case, FirstLook, Question};
use super::ruling::Ruling;
use crate::checks::{Bounds, Halt};
use crate::sys::AwakeInstant;
use crate::text::Digest;

/// Each has the judge's reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Granted(String),
    /// At the first look, so the agent is sent back.
    Refused(String),
    /// At the second look, so it is a doubt.
    NotGranted(String),
}

/// What the judge has been asked in one update of the loop.
#[derive(Clone, Debug, Default)]
pub struct JudgeLog {
    /// By a digest of the prompt, so that nothing is asked twice.
    rulings: HashMap<Digest, Vec<Option<Ruling>>>,
    pub calls: usize,
    longest_call: Duration,
    /// What has yet to be counted against the limits.
    pub spent: Spending,
    /// Once this is set no more is asked, since that would only use up the time.
    pub trouble: Option<NoRuling>,
}

pub struct Hearing<'a> {
    pub judge: &'a Judge,
    pub bounds: Bounds<'a>,
    pub local_time: String,
    /// What the loop may still spend.
    pub allowance: Spending,
    pub log: &'a mut JudgeLog,
}

impl Hearing<'_> {
    /// A judgement for each case. Where there is none, the log has the trouble.
    pub fn ask(&mut self, question: &Question) -> Result<Vec<Option<Judgement>>, Halt> {
        let mut judgements = vec![None; question.cases.len()];
        let (mut second, first): (Vec<_>, Vec<_>) =
            (0..question.cases.len()).partition(|&index| self.skips_first_look(&question.cases[index]));

        for (&index, ruling) in first.iter().zip(self.look(question, &first, Look::First)?) {
            match ruling {
                Some(Ruling::Done(why)) => judgements[index] = Some(Judgement::Granted(why)),
                Some(Ruling::Missing(why)) if question.cases[index].first_look == FirstLook::MayRefuse => {
                    judgements[index] = Some(Judgement::Refused(why));
                }
                Some(Ruling::Missing(_) | Ruling::Unsure(_)) => second.push(index),
                None => {}
            }
        }

        second.sort_unstable();
        for (&index, ruling) in second.iter().zip(self.look(question, &second, Look::Second)?) {
            judgements[index] = ruling.map(|ruling| match ruling {
                Ruling::Done(why) => Judgement::Granted(why),
                Ruling::Missing(why) => Judgement::NotGranted(why),
                Ruling::Unsure(why) => Judgement::NotGranted(format!("it is unsure: {why}")),
            });
        }
        Ok(judgements)
    }

    fn skips_first_look(&self, case: &Case) -> bool {
        // Then a second look would see no more than the first.
        let has_one_way_to_look = self.judge.is_command() || self.judge.tools;
        match case.first_look {
            FirstLook::MayRefuse => false,
            FirstLook::MayOnlyGrant => has_one_way_to_look,
            FirstLook::IsSkipped => true,
        }
    }

    /// The rulings on the cases with these `indexes`. The list is empty if there can be no call.
    fn look(
        &mut self,
        question: &Question,
        indexes: &[usize],
        look: Look,
    ) -> Result<Vec<Option<Ruling>>, Halt> {
        if indexes.is_empty() {
            return Ok(Vec::new());
        }
        let cases: Vec<_> = indexes.iter().map(|&index| &question.cases[index]).collect();
        let key = Digest::of(prompt::write(question, &cases, look, ""));
        if let Some(rulings) = self.log.rulings.get(&key) {
            return Ok(rulings.clone());
        }
        let limit = self.time_for_a_call();
        self.log.trouble = self.log.trouble.take().or(self.obstacle(limit));
        if self.log.trouble.is_some() {
            return Ok(Vec::new());
        }

        let prompt = prompt::write(question, &cases, look, &self.local_time);
        let tools = self.judge.tools || look == Look::Second;
        let started = AwakeInstant::now();
        let result = self.judge.call(&prompt, cases.len(), tools, limit, &self.bounds)?;

        self.log.calls += 1;
        self.log.longest_call = self.log.longest_call.max(started.elapsed());
        self.log.spent.tokens = self.log.spent.tokens.saturating_add(result.spent.tokens);
        self.log.spent.cost += result.spent.cost;
        self.log.trouble = result.trouble;
        self.log.rulings.insert(key, result.rulings.clone());
        Ok(result.rulings)
    }

    /// Only a hook has to answer within `stop_time`, and it needs some of that to say what is left.
    fn time_for_a_call(&self) -> Duration {
        if self.bounds.is_hook {
            self.judge.timeout.min(self.bounds.time_left().mul_f32(0.9))
        } else {
            self.judge.timeout
        }
    }

    fn obstacle(&self, limit: Duration) -> Option<NoRuling> {
        let spent = self.log.spent;
        if spent.tokens >= self.allowance.tokens || spent.cost >= self.allowance.cost {
            Some(NoRuling::LimitIsSpent)
        } else if limit < self.judge.timeout && limit <= self.log.longest_call {
            Some(NoRuling::OutOfTime)
        } else {
            None
        }
    }
}
