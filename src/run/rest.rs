//! Waiting: for the clock, for a limit to lift, or for the person.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::ending::RunEnding;
use super::event::{Event, ending_text};
use super::orders::{Rest, StayUp};
use super::{Runner, state};
use crate::checks::Halt;
use crate::gate::{Verdict, clock};
use crate::project::config::Flags;
use crate::state::{BegunBy, Phase};
use crate::sys::signals;
use crate::text::{Digest, time_between};

const NAP: Duration = Duration::from_millis(50);
pub(super) const POLL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Waking {
    Time,
    /// The time limit or the deadline.
    Limit,
    /// Someone paused, resumed or cleared the loop.
    Control,
}

pub(super) fn reason_for(rest: &Rest) -> String {
    match rest {
        Rest::UntilNextBeat => "resting until the next beat".to_owned(),
        Rest::Retry { nth, cause } => format!("retry {nth} after: {cause}"),
        Rest::UsageLimit(limit) => limit.to_string(),
    }
}

impl Runner<'_> {
    pub(super) fn rest(&mut self, why: &Rest, length: Duration) -> Result<()> {
        let reason = reason_for(why);
        if let Rest::UsageLimit(_) = why {
            self.notify("waiting", &reason);
        }
        self.end_turn()?;
        self.send(Event::Waiting { reason: &reason, until: Timestamp::now().checked_add(length).ok() });
        self.sleep(&reason, Some(length))?;
        Ok(())
    }

    pub(super) fn await_resume(&mut self) -> Result<()> {
        let reason = "paused; `ralph-gate resume` goes on";
        self.checkpoint("paused")?;
        self.end_turn()?;
        // A `resume` may have come in already.
        if self.current.phase == Phase::Paused {
            self.notify("waiting", reason);
            self.send(Event::Waiting { reason, until: None });
            self.sleep(reason, None)?;
        }
        Ok(())
    }

    /// Waits until there may be work again, or breaks if the loop's time runs out first.
    pub(super) fn stay_up(&mut self, stay: &StayUp, verdict: &Verdict) -> Result<ControlFlow<()>> {
        self.end_turn()?;
        self.change(state::stay_up)?;
        let before = self.glance()?;
        let reason = self.announce_stay(stay, verdict);
        let until = stay.until.as_ref().map(|until| until.time);
        self.send(Event::Waiting { reason: &reason, until });
        loop {
            let length =
                until.map_or(stay.every, |time| time_between(Timestamp::now(), time).min(stay.every));
            let has_news = match self.sleep(&reason, Some(length))? {
                Waking::Limit if until.is_none() => return Ok(ControlFlow::Break(())),
                Waking::Limit | Waking::Control => true,
                Waking::Time => {
                    let is_due = until.is_some_and(|time| time <= Timestamp::now());
                    stay.has_work_each_beat || is_due || self.glance().ok() != Some(before)
                }
            };
            if has_news {
                return Ok(ControlFlow::Continue(()));
            }
        }
    }

    /// Notifies the person, and returns the reason for the wait.
    fn announce_stay(&mut self, stay: &StayUp, verdict: &Verdict) -> String {
        let Some(until) = &stay.until else {
            let outcome = verdict.outcome().to_string();
            self.notify(
                &outcome,
                &format!("{outcome}: {}", ending_text(verdict, self.closing_words.as_ref())),
            );
            let plan = match (self.checkout, &self.current.pins.plan.file) {
                (Some(_), Some(name)) => self.gate.root.file(name).display().to_string(),
                _ => "the plan".into(),
            };
            return if self.counts.open > 0 {
                format!("watching {plan} for an answer")
            } else {
                format!("nothing is open; watching {plan} for new tasks")
            };
        };
        let reason =
            RunEnding::OnlyUntilTasksLeft { local_time: until.local_time.clone() }.verdict().reason();
        self.notify("waiting", &format!("waiting: {reason}"));
        reason
    }

    /// A digest of the plan and the tree, to tell cheaply if anything is new.
    fn glance(&self) -> Result<Digest> {
        let status = self.gate.status_with(&Flags::default())?;
        Ok(status.digests.tree.and(status.plan_digest))
    }

    fn sleep(&mut self, reason: &str, length: Option<Duration>) -> Result<Waking> {
        let started = Instant::now();
        let started_at = Timestamp::now();
        let mut polled = started;
        let mut revision = None;
        loop {
            // The monotonic clock stands still while a laptop sleeps; the wall clock may jump back.
            let slept = started.elapsed().max(time_between(started_at, Timestamp::now()));
            let left = length.map(|length| length.saturating_sub(slept));
            if signals::interrupted() {
                return Err(Halt::Cancelled.into());
            }
            if self.current.phase == Phase::Active && self.current.time_left(&clock()) == Some(Duration::ZERO)
            {
                return Ok(Waking::Limit);
            }
            if left == Some(Duration::ZERO) {
                return Ok(Waking::Time);
            }
            if polled.elapsed() >= POLL {
                polled = Instant::now();
                let earlier = revision.replace(self.gate.store.revision());
                if earlier != revision && self.was_controlled()? {
                    return Ok(Waking::Control);
                }
                let seconds_left = left.map(|left| left.as_secs() + 1);
                self.send(Event::Activity { progress: self.progress(), action: reason, seconds_left });
            }
            std::thread::sleep(left.map_or(NAP, |left| left.min(NAP)));
        }
    }

    pub(super) fn was_controlled(&self) -> Result<bool> {
        let (saved, _) = self.gate.store.load()?;
        Ok(saved.begun_by != BegunBy::Run || saved.phase != self.current.phase)
    }
}
