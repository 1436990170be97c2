//! Keeping an eye on the agents, and showing what they do.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, channel};

use jiff::Timestamp;

use super::pool::JobPool;
use crate::run::call::POLL;
use crate::run::event::{Event, JobAtWork};
use crate::run::runner::Runner;
use crate::text::time_between;

/// Does `work`, which may take long, and goes on showing the agents and holding them to the limits.
pub fn meanwhile<T: Send>(
    runner: &mut Runner,
    pool: &mut JobPool,
    action: &str,
    work: impl FnOnce() -> T + Send,
) -> T {
    show(runner, pool, action);
    let (is_running, has_ended) = channel::<()>();
    std::thread::scope(|scope| {
        let thread = scope.spawn(move || {
            let _is_running = is_running;
            work()
        });
        while has_ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            show(runner, pool, action);
        }
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// `action` is what this thread does for its assignment, if anything.
pub fn show(runner: &mut Runner, pool: &mut JobPool, action: &str) {
    let mut progress = runner.progress();
    let mut at_work = Vec::new();
    for job in &pool.at_work {
        let live = job.live.lock().map(|live| live.clone()).unwrap_or_default();
        progress = progress.with(&live);
        let seconds = time_between(job.started, Timestamp::now()).as_secs();
        at_work.push(JobAtWork {
            assignment: job.assignment.clone(),
            seconds: Some(seconds),
            action: live.action,
        });
    }
    if !action.is_empty() && at_work.iter().all(|job| job.assignment.job != runner.assignment.job) {
        at_work.push(JobAtWork {
            assignment: runner.assignment.clone(),
            seconds: None,
            action: action.into(),
        });
    }
    at_work.sort_by_key(|job| job.assignment.job);
    runner.send(Event::Jobs { progress, at_work: &at_work });
    if pool.is_busy() && runner.must_end_agents(progress.tokens) {
        pool.must_end.store(true, Ordering::Relaxed);
    }
}
