//! Asking the gate, and carrying out its order.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::Runner;
use super::agent_run::{AgentRun, Job};
use super::ending::{ReviewTrouble, RunEnding};
use super::event::Event;
use super::jobs::Tip;
use super::orders::{Order, Steering};
use super::setup::failure_text;
use super::state::{self, Asked, Judged};
use crate::checks::Halt;
use crate::gate::{Evidence, Facts, Gate, History, Jobs, Verdict, Work, quote_agent};
use crate::pins::TaskState;
use crate::state::Outcome;
use crate::sys::signals;
use crate::text::one_line;

const RETRIES: u32 = 5;

/// An agent's run that the gate has yet to judge.
struct Unjudged {
    run: AgentRun,
    /// The verdict that asked for it.
    before: Verdict,
}

/// The gate's. There is no verdict if a control has taken the loop out of our hands.
pub(super) struct Answer {
    pub verdict: Option<Verdict>,
    pub order: Order,
}

impl Runner<'_> {
    pub(super) fn steer(&mut self) -> Result<Verdict> {
        let mut unjudged: Option<Unjudged> = None;
        let mut from_jobs: Option<Answer> = None;
        loop {
            if signals::interrupted() {
                return Err(Halt::Cancelled.into());
            }
            let answer = match from_jobs.take() {
                Some(answer) => answer,
                None => self.ask_and_record(&mut unjudged)?,
            };
            let Answer { verdict, order } = self.confirm(answer)?;
            match (order, verdict) {
                (Order::EndWith(ending), _) => return Ok(ending.verdict()),
                (Order::Rest(why, length), _) => self.rest(&why, length)?,
                (Order::AwaitResume, _) => self.await_resume()?,
                (Order::End, Some(verdict)) => return Ok(verdict),
                (Order::Start(Job::Work), Some(verdict)) if self.has_work_for_jobs() => {
                    from_jobs = Some(self.work_side_by_side(&verdict)?);
                }
                (Order::Start(job), Some(verdict)) => {
                    let run = self.iterate(job, &verdict)?;
                    unjudged = Some(Unjudged { run, before: verdict });
                }
                (Order::StayUp(stay), Some(verdict)) => {
                    if self.stay_up(&stay, &verdict)?.is_break() {
                        return Ok(verdict);
                    }
                    self.crew.forget_tries();
                }
                (_, None) => bail!("a bug in ralph-gate: this order needs a verdict"),
            }
        }
    }

    fn ask_and_record(&mut self, unjudged: &mut Option<Unjudged>) -> Result<Answer> {
        let after = unjudged.as_ref().map(|unjudged| unjudged.run.clone());
        let answer = self.ask(after, Jobs::Idle, None)?;
        if let Some(facts) = answer.verdict.as_ref().and_then(Verdict::facts) {
            self.record(unjudged.take(), facts)?;
        }
        Ok(answer)
    }

    /// The checkpoint comes after the verdict, and `complete` is about the branch.
    fn confirm(&mut self, answer: Answer) -> Result<Answer> {
        let is_done = answer.verdict.as_ref().is_some_and(|verdict| verdict.outcome() == Outcome::Complete);
        if !is_done {
            return Ok(answer);
        }
        let is_told = matches!(
            answer.order,
            Order::EndWith(RunEnding::ReviewUnsettled { trouble: ReviewTrouble::NotCommitted(_), .. })
        );
        if is_told == self.checkpoint_fault.is_some() { Ok(answer) } else { self.ask(None, Jobs::Idle, None) }
    }

    /// `known` is what has been found out about the same files already.
    pub(super) fn ask(
        &mut self,
        after: Option<AgentRun>,
        jobs: Jobs,
        known: Option<Evidence>,
    ) -> Result<Answer> {
        let gate = self.gate.at(self.assignment.given_to(&self.gate.root));
        self.look_after_agent()?;
        self.keep_up_setup(&gate)?;
        let steering = Steering {
            agent: self.agent.to_string(),
            is_step: self.is_step,
            every: self.run.every.map(|every| every.0),
            reviews: self.run.review,
            retries: self.run.retries.unwrap_or(RETRIES),
            jobs,
            off_branch: self.off_branch()?,
            checkpoint_fault: self.checkpoint_fault.clone(),
        };
        let Asked { judged, order, state, notices } = self.meanwhile("checking the work", || {
            state::ask(&gate, &steering, after.as_ref(), known.as_ref())
        })?;
        self.current = state.into_latest();
        let verdict = judged.map(|judged| self.take_in(judged));
        self.pass_on(&notices);
        Ok(Answer { verdict, order })
    }

    fn take_in(&mut self, Judged { verdict, plan_file, evidence }: Judged) -> Verdict {
        self.evidence = evidence;
        if let Some(Facts { work, .. }) = verdict.facts() {
            self.counts = work.counts();
            if self.has_jobs() {
                let tip = Tip {
                    work: work.clone(),
                    plan: plan_file.plan.clone(),
                    ids: self.current.pins.plan.ids(),
                };
                self.crew.see(tip, plan_file);
            }
        }
        self.send(Event::Verdict { progress: self.progress(), verdict: &verdict });
        verdict
    }

    /// If it fails, so will the checks that need it, and an agent is sent to mend those.
    fn keep_up_setup(&mut self, gate: &Gate) -> Result<()> {
        let Some(repository) = &mut self.repository else { return Ok(()) };
        if let Some(failure) = self.setup.keep_up(gate, repository, "")? {
            self.note(failure_text(&failure));
            self.setback(&failure_text(&failure));
        }
        Ok(())
    }

    /// Checkpoints what the agent and the gate have written, and notes what went wrong.
    fn record(&mut self, judged: Option<Unjudged>, facts: &Facts) -> Result<()> {
        let Some(Unjudged { run, before }) = judged else {
            return self.checkpoint("work between iterations");
        };
        match before.facts() {
            Some(before) if run.job == Job::Work => self.checkpoint(&subject(&before.work, &facts.work))?,
            _ => self.checkpoint("review")?,
        }
        if !run.was_a_try() {
            return Ok(());
        }
        for check in facts.work.failed().take(3) {
            let gist = one_line(&check.excerpt.within(120), 120);
            self.setback(&format!("`{}` {}: {gist}", one_line(&check.name, 60), check.status));
        }
        if facts.history != History::Changed {
            self.setback("no file and no task changed");
            if self.current.goal.is_some()
                && facts.work.counts().open == 0
                && facts.work.failed().next().is_none()
            {
                let words =
                    self.closing_words.as_ref().map(|words| format!("\n{}", quote_agent(&words.to_string())));
                self.note(format!(
                    "the agent changed nothing, and the checks passed before it began{}",
                    words.unwrap_or_default()
                ));
            }
        }
        Ok(())
    }
}

/// What a checkpoint's subject says of the work between two verdicts.
fn subject(before: &Work, after: &Work) -> String {
    let still_open: HashSet<_> = after.in_state(TaskState::Open).map(|task| &task.text).collect();
    if let Some(done) = before.in_state(TaskState::Open).find(|task| !still_open.contains(&task.text)) {
        return one_line(&done.text, 55);
    }
    match before.next_task() {
        Some(next) => format!("work on {}", one_line(&next.text, 47)),
        None => "work on the checks".into(),
    }
}
