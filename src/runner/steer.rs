//! Asking the gate, and carrying out its order.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::{Event, Runner};
use crate::evidence::Halt;
use crate::machine::{AgentRun, Job, Order, Reply, RunEvent, Steering};
use crate::sys::signals;
use crate::text::one_line;
use crate::verdict::{Facts, History, TaskState, Verdict, Work};

const RETRIES: u32 = 5;

/// An agent's run that the gate has yet to judge.
struct Unjudged {
    run: AgentRun,
    /// The verdict that asked for it.
    before: Verdict,
}

impl Runner<'_> {
    pub(super) fn steer(&mut self) -> Result<Verdict> {
        let mut unjudged: Option<Unjudged> = None;
        loop {
            if signals::interrupted() {
                return Err(Halt::Cancelled.into());
            }
            let (verdict, order) = self.ask(unjudged.as_ref())?;
            if let Some(facts) = verdict.as_ref().and_then(Verdict::facts) {
                self.record(unjudged.take(), facts)?;
            }
            match (order, verdict) {
                (Order::EndWith(ending), _) => return Ok(Verdict::RunEnded(ending)),
                (Order::Rest(why, length), _) => self.rest(&why, length)?,
                (Order::AwaitResume, _) => self.await_resume()?,
                (Order::End, Some(verdict)) => return Ok(verdict),
                (Order::Start(job), Some(verdict)) => {
                    let run = self.iterate(job, &verdict)?;
                    unjudged = Some(Unjudged { run, before: verdict });
                }
                (Order::StayUp(stay), Some(verdict)) => {
                    if self.stay_up(&stay, &verdict)?.is_break() {
                        return Ok(verdict);
                    }
                }
                (_, None) => bail!("a bug in ralph-gate: this order needs a verdict"),
            }
        }
    }

    fn ask(&mut self, unjudged: Option<&Unjudged>) -> Result<(Option<Verdict>, Order)> {
        self.send(Event::Activity {
            progress: self.progress(),
            action: "checking the work",
            seconds_left: None,
        });
        let steering = Steering {
            agent: self.agent.to_string(),
            is_step: self.is_step,
            every: self.run.every.map(|every| every.0),
            reviews: self.run.review,
            retries: self.run.retries.unwrap_or(RETRIES),
        };
        let after = unjudged.map(|unjudged| unjudged.run.clone());
        match self.tell(RunEvent::Ask { steering, after })? {
            Reply::Order(verdict, order) => Ok((verdict, order)),
            _ => bail!("a bug in ralph-gate: there is no order"),
        }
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
