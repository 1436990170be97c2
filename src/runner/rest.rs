//! Waiting: for the clock, for a limit to lift, or for the person.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::{Event, Runner};
use crate::evidence::Halt;
use crate::gate::clock;
use crate::store::Phase;
use crate::sys::signals;
use crate::text::time_between;
use crate::verdict::{Outcome, Verdict, spent};

const NAP: Duration = Duration::from_millis(50);
pub(super) const POLL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Waking {
    Time,
    /// The time limit or the deadline.
    Limit,
    /// Someone paused, resumed or cleared the loop.
    Control,
}

impl Runner<'_> {
    /// Until the time limit or the deadline, if there is one.
    pub(super) fn time_left(&self) -> Option<Duration> {
        let clock = clock();
        let by_limit =
            self.current.limits().time.map(|time| time.0.saturating_sub(self.current.used(&clock).time));
        let by_deadline = self.current.deadline(&clock).map(|time| time_between(clock.now, time));
        by_limit.into_iter().chain(by_deadline).min()
    }

    pub(super) fn is_spent(&self) -> bool {
        spent(&self.current.limits(), &self.current.used(&clock())).is_some()
    }

    /// Ends the turn and waits, so that what changes meanwhile is the person's edit.
    pub(super) fn rest(&mut self, why: &str, length: Option<Duration>) -> Result<Waking> {
        self.drive.end_turn()?;
        self.current = self.drive.current()?;
        self.send(Event::Waiting {
            reason: why.into(),
            until: length.and_then(|length| Timestamp::now().checked_add(length).ok()),
        });
        self.sleep(why, length)
    }

    pub(super) fn sleep(&mut self, why: &str, length: Option<Duration>) -> Result<Waking> {
        let (started, wall, phase) = (Instant::now(), Timestamp::now(), self.current.phase);
        let (mut polled, mut revision) = (started, None);
        loop {
            // The monotonic clock stands still while a laptop sleeps; the wall clock may jump back.
            let slept = started.elapsed().max(time_between(wall, Timestamp::now()));
            let left = length.map(|length| length.saturating_sub(slept));
            if signals::interrupted() {
                return Err(Halt::Cancelled.into());
            } else if phase == Phase::Active && self.time_left() == Some(Duration::ZERO) {
                return Ok(Waking::Limit);
            } else if left == Some(Duration::ZERO) {
                return Ok(Waking::Time);
            }
            if polled.elapsed() >= POLL {
                polled = Instant::now();
                let now = Some(self.gate.store.revision());
                if std::mem::replace(&mut revision, now) != now && self.drive.current()?.phase != phase {
                    return Ok(Waking::Control);
                }
                let seconds_left = left.map(|left| left.as_secs() + 1);
                self.send(Event::Activity { progress: self.progress(), action: why.into(), seconds_left });
            }
            std::thread::sleep(left.map_or(NAP, |left| left.min(NAP)));
        }
    }

    /// Obeys the control that took the loop out of our hands. Returns the ending, if it is one.
    pub(super) fn heed_control(&mut self) -> Result<Option<Verdict>> {
        self.current = self.drive.current()?;
        let reason = match self.current.phase {
            Phase::Active | Phase::Resting => return Ok(None),
            // Nobody may be there to resume a loop that the agent paused.
            Phase::Paused if self.current.memory.notices.is_empty() && !self.step => {
                self.checkpoint("paused")?;
                let why = "paused; `ralph-gate resume` goes on";
                self.notify("waiting", why);
                self.drive.end_turn()?;
                self.send(Event::Waiting { reason: why.into(), until: None });
                return self.sleep(why, None).map(|_| None);
            }
            Phase::Paused => "The loop is paused. `ralph-gate resume` and then `ralph-gate run` carry on.",
            Phase::Dismissed => "The agent let itself out of the loop. `ralph-gate run` carries on.",
            Phase::Complete | Phase::Cleared => "The loop was cleared.",
        };
        Ok(Some(Verdict::plain(Outcome::Inactive, reason)))
    }
}
