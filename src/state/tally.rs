//! Counting against the limits, and renewing them.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::project::config::Limits;
use crate::text::{Clock, time_between};

/// What counts against the limits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub since: Timestamp,
    pub iterations: u32,
    /// Added up step by step, so that a clock that jumps back takes nothing away.
    pub time: Duration,
    /// When `time` was last brought up to date; `None` while it stands still.
    pub ticked: Option<Timestamp>,
    pub tokens: u64,
    pub cost: f64,
    pub uncounted: Uncounted,
    pub blind_iterations: u32,
    /// What the agent that is at work has yet to report. After a kill it never will.
    pub awaited: Uncounted,
    /// The part of the time, the tokens and the cost that has been put down to tasks.
    pub assigned: Spent,
}

/// What the work on a task has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub time: Duration,
    pub tokens: u64,
    pub cost: f64,
    pub uncounted: Uncounted,
}

impl Spent {
    pub fn add(&mut self, more: Self) {
        self.time = self.time.saturating_add(more.time);
        self.tokens = self.tokens.saturating_add(more.tokens);
        self.cost += more.cost;
        self.uncounted.tokens |= more.uncounted.tokens;
        self.uncounted.cost |= more.uncounted.cost;
    }
}

/// What has been spent since the count began.
#[derive(Clone, Copy, Debug, Default)]
pub struct Used {
    pub iterations: u32,
    pub time: Duration,
    pub deadline_passed: bool,
    pub tokens: u64,
    pub cost: f64,
    pub uncounted: Uncounted,
    /// Iterations whose spending a limit could not be held against.
    pub blind_iterations: u32,
}

/// The figures that leave something out, so that the truth is "at least" what they say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Uncounted {
    pub tokens: bool,
    pub cost: bool,
}

impl Uncounted {
    pub fn any(self) -> bool {
        self.tokens || self.cost
    }
}

impl Tally {
    pub fn used(&self, limits: &Limits, clock: &Clock) -> Used {
        Used {
            iterations: self.iterations,
            time: self.time_used(clock),
            deadline_passed: self.deadline(limits, clock).is_some_and(|deadline| clock.now >= deadline),
            tokens: self.tokens,
            cost: self.cost,
            uncounted: self.uncounted,
            blind_iterations: self.blind_iterations,
        }
    }

    fn time_used(&self, clock: &Clock) -> Duration {
        match self.ticked {
            Some(ticked) => self.time.saturating_add(time_between(ticked, clock.now)),
            None => self.time,
        }
    }

    fn deadline(&self, limits: &Limits, clock: &Clock) -> Option<Timestamp> {
        limits.deadline.map(|deadline| deadline.after(self.since, &clock.zone()))
    }

    /// Until the time limit or the deadline, if there is one.
    pub fn time_left(&self, limits: &Limits, clock: &Clock) -> Option<Duration> {
        let by_limit = limits.time.map(|time| time.0.saturating_sub(self.time_used(clock)));
        let by_deadline = self.deadline(limits, clock).map(|time| time_between(clock.now, time));
        by_limit.into_iter().chain(by_deadline).min()
    }

    pub fn spend(&mut self, tokens: u64, cost: f64) {
        self.tokens = self.tokens.saturating_add(tokens);
        self.cost += cost;
    }

    /// Notes an iteration that spent more than is known.
    pub fn spend_uncounted(&mut self, uncounted: Uncounted, limits: &Limits) {
        self.uncounted.tokens |= uncounted.tokens;
        self.uncounted.cost |= uncounted.cost;
        if (uncounted.tokens && limits.tokens.is_some()) || (uncounted.cost && limits.cost.is_some()) {
            self.blind_iterations += 1;
        }
    }

    /// What has been spent since this was last called.
    pub fn take_unassigned(&mut self, clock: &Clock) -> Spent {
        let Self { tokens, cost, uncounted, .. } = *self;
        let now = Spent { time: self.time_used(clock), tokens, cost, uncounted };
        let before = std::mem::replace(&mut self.assigned, now);
        Spent {
            time: now.time.saturating_sub(before.time),
            tokens: tokens.saturating_sub(before.tokens),
            cost: (cost - before.cost).max(0.0),
            uncounted,
        }
    }

    pub fn stop_the_clock(&mut self, clock: &Clock) {
        self.time = self.time_used(clock);
        self.ticked = None;
    }

    /// Starts the time limit and the deadline again if they have run out.
    pub fn renew_time(&mut self, limits: &Limits, clock: &Clock) {
        let used = self.used(limits, clock);
        if limits.time.is_some_and(|time| used.time >= time.0) {
            self.time = Duration::ZERO;
            self.assigned.time = Duration::ZERO;
            if self.ticked.is_some() {
                self.ticked = Some(clock.now);
            }
        }
        if used.deadline_passed {
            self.since = clock.now;
        }
    }

    /// Starts each limit that has run out again.
    pub fn renew(&mut self, limits: &Limits, clock: &Clock) {
        self.renew_time(limits, clock);
        if self.iterations >= limits.iterations {
            self.iterations = 0;
        }
        if limits.tokens.is_some_and(|tokens| self.tokens >= tokens) {
            self.tokens = 0;
            self.assigned.tokens = 0;
            self.uncounted.tokens = false;
        }
        if limits.cost.is_some_and(|cost| self.cost >= cost) {
            self.cost = 0.0;
            self.assigned.cost = 0.0;
            self.uncounted.cost = false;
        }
        self.blind_iterations = 0;
    }
}
