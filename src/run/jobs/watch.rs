//! Keeping an eye on the agents, and showing what they do.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::Returned;
use crate::checks::Halt;
use crate::run::Runner;
use crate::run::event::{Event, JobAtWork};
use crate::run::rest::POLL;
use crate::sys::signals;
use crate::text::time_between;

impl Runner<'_> {
    /// `None` if the time `until` comes first, or someone pauses, resumes or clears the loop.
    pub(super) fn wait_for_an_agent(&mut self, until: Option<Instant>) -> Result<Option<Returned>> {
        let mut revision = None;
        loop {
            if signals::interrupted() {
                return Err(Halt::Cancelled.into());
            }
            self.show("");
            if let Ok(returned) = self.crew.receiver.recv_timeout(POLL) {
                if signals::interrupted() {
                    self.take_back_unfinished(&returned)?;
                    continue;
                }
                return Ok(Some(returned));
            }
            let earlier = revision.replace(self.gate.store.revision());
            if until.is_some_and(|until| until <= Instant::now())
                || (earlier != revision && self.was_controlled()?)
            {
                return Ok(None);
            }
        }
    }

    /// Does `work`, which may take long, and goes on showing the agents and holding them to the limits.
    pub(in crate::run) fn meanwhile<T: Send>(&mut self, action: &str, work: impl FnOnce() -> T + Send) -> T {
        self.show(action);
        if !self.has_jobs() {
            return work();
        }
        let (is_running, has_ended) = channel::<()>();
        std::thread::scope(|scope| {
            let thread = scope.spawn(move || {
                let _is_running = is_running;
                work()
            });
            while has_ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                self.show(action);
            }
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// `action` is what this thread does for its assignment, if anything.
    pub(super) fn show(&mut self, action: &str) {
        let mut progress = self.progress();
        if !self.has_jobs() {
            return self.send(Event::Activity { progress, action, seconds_left: None });
        }
        let mut at_work = Vec::new();
        for job in &self.crew.at_work {
            let live = job.live.lock().map(|live| live.clone()).unwrap_or_default();
            progress = progress.with(&live);
            let seconds = time_between(job.started, Timestamp::now()).as_secs();
            at_work.push(JobAtWork {
                assignment: job.assignment.clone(),
                seconds: Some(seconds),
                action: live.action,
            });
        }
        if !action.is_empty() && at_work.iter().all(|job| job.assignment.job != self.assignment.job) {
            at_work.push(JobAtWork {
                assignment: self.assignment.clone(),
                seconds: None,
                action: action.into(),
            });
        }
        at_work.sort_by_key(|job| job.assignment.job);
        self.send(Event::Jobs { progress, at_work: &at_work });
        if self.crew.is_busy() && self.must_end_agents(progress.tokens) {
            self.crew.must_end.store(true, Ordering::Relaxed);
        }
    }

    /// Ends the agents that are still at work, and counts what they have spent.
    pub(in crate::run) fn dismiss_crew(&mut self) -> Result<()> {
        self.crew.must_end.store(true, Ordering::Relaxed);
        let all: Vec<_> = self.crew.receiver.iter().take(self.crew.at_work.len()).collect();
        let mut outcome = Ok(());
        for returned in all {
            outcome = outcome.and(self.take_back_unfinished(&returned));
        }
        outcome
    }
}
