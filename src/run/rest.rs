//! Waiting: for the clock, for a limit to lift, or for the person.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::call::POLL;
use super::checkpoint::checkpoint;
use super::ending::RunEnding;
use super::event::Event;
use super::orders::{Rest, StayUp};
use super::runner::{Runner, ensure_not_interrupted};
use super::state;
use super::summary::ending_text;
use crate::gate::{Verdict, clock};
use crate::project::config::Flags;
use crate::state::Phase;
use crate::sys::awake;
use crate::text::{Digest, time_between};

const NAP: Duration = Duration::from_millis(50);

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

pub fn rest(runner: &mut Runner, why: &Rest, length: Duration) -> Result<()> {
    let reason = reason_for(why);
    if let Rest::UsageLimit(_) = why {
        runner.notify("waiting", &reason);
    }
    runner.end_turn()?;
    runner.send(Event::Waiting { reason: &reason, until: Timestamp::now().checked_add(length).ok() });
    sleep(runner, &reason, Some(length))?;
    Ok(())
}

pub fn await_resume(runner: &mut Runner) -> Result<()> {
    let reason = "paused; `ralph-gate resume` goes on";
    checkpoint(runner, "paused")?;
    runner.end_turn()?;
    // A `resume` may have come in already.
    if runner.state.phase == Phase::Paused {
        runner.notify("waiting", reason);
        runner.send(Event::Waiting { reason, until: None });
        awake::release();
        sleep(runner, reason, None)?;
    }
    Ok(())
}

/// Waits until there may be work again, or breaks if the loop's time runs out first.
pub fn stay_up(runner: &mut Runner, stay: &StayUp, verdict: &Verdict) -> Result<ControlFlow<()>> {
    runner.end_turn()?;
    runner.change(state::stay_up)?;
    let before = glance(runner)?;
    let reason = announce_stay(runner, stay, verdict);
    let until = stay.until.as_ref().map(|until| until.time);
    runner.send(Event::Waiting { reason: &reason, until });
    // An `until` task waits for the clock, and anything else for the person.
    if until.is_none() {
        awake::release();
    }
    loop {
        let length = until.map_or(stay.every, |time| time_between(Timestamp::now(), time).min(stay.every));
        let has_news = match sleep(runner, &reason, Some(length))? {
            Waking::Limit if until.is_none() => return Ok(ControlFlow::Break(())),
            Waking::Limit | Waking::Control => true,
            Waking::Time => {
                let is_due = until.is_some_and(|time| time <= Timestamp::now());
                stay.has_work_each_beat
                    || is_due
                    || runner.has_new_edits()
                    || glance(runner).ok() != Some(before)
            }
        };
        if has_news {
            return Ok(ControlFlow::Continue(()));
        }
    }
}

/// Notifies the person, and returns the reason for the wait.
fn announce_stay(runner: &mut Runner, stay: &StayUp, verdict: &Verdict) -> String {
    let Some(until) = &stay.until else {
        let outcome = verdict.outcome().to_string();
        runner
            .notify(&outcome, &format!("{outcome}: {}", ending_text(verdict, runner.closing_words.as_ref())));
        let plan = runner.state.pins.plan.file.as_deref().unwrap_or("the plan");
        return if runner.counts.open > 0 {
            format!("watching {plan} for an answer")
        } else {
            format!("nothing is open; watching {plan} for new tasks")
        };
    };
    let reason = RunEnding::OnlyUntilTasksLeft { local_time: until.local_time.clone() }.verdict().reason();
    runner.notify("waiting", &format!("waiting: {reason}"));
    reason
}

/// A digest of the plan and the tree, to tell cheaply if anything is new.
fn glance(runner: &Runner) -> Result<Digest> {
    let status = runner.gate.status_with(&Flags::default())?;
    Ok(status.digests.tree.and(status.plan_digest))
}

fn sleep(runner: &mut Runner, reason: &str, length: Option<Duration>) -> Result<Waking> {
    let started = Instant::now();
    let started_at = Timestamp::now();
    let mut polled = started;
    let mut revision = None;
    loop {
        // The monotonic clock stands still while a laptop sleeps; the wall clock may jump back.
        let slept = started.elapsed().max(time_between(started_at, Timestamp::now()));
        let left = length.map(|length| length.saturating_sub(slept));
        ensure_not_interrupted()?;
        if runner.state.phase == Phase::Active && runner.state.time_left(&clock()) == Some(Duration::ZERO) {
            return Ok(Waking::Limit);
        }
        if left == Some(Duration::ZERO) {
            return Ok(Waking::Time);
        }
        if polled.elapsed() >= POLL {
            polled = Instant::now();
            let earlier = revision.replace(runner.gate.store.revision());
            if earlier != revision && runner.was_controlled()? {
                return Ok(Waking::Control);
            }
            let seconds_left = left.map(|left| left.as_secs() + 1);
            runner.send(Event::Activity { progress: runner.progress(), action: reason, seconds_left });
        }
        std::thread::sleep(left.map_or(NAP, |left| left.min(NAP)));
    }
}
