//! Counting against the limits, and renewing them.

use std::time::Duration;

use jiff::Timestamp;

use super::state::Tally;
use super::{Loop, Phase};
use crate::text::time_between;
use crate::verdict::{Clock, Uncounted, Used};

impl Loop {
    pub fn used(&self, clock: &Clock) -> Used {
        Used {
            iterations: self.tally.iterations,
            time: self.time_used(clock),
            deadline_passed: self.deadline(clock).is_some_and(|deadline| clock.now >= deadline),
            tokens: self.tally.tokens,
            cost: self.tally.cost,
            uncounted: self.tally.uncounted,
            blind_iterations: self.tally.blind_iterations,
        }
    }

    fn time_used(&self, clock: &Clock) -> Duration {
        match self.tally.ticked {
            Some(ticked) => self.tally.time.saturating_add(time_between(ticked, clock.now)),
            None => self.tally.time,
        }
    }

    fn deadline(&self, clock: &Clock) -> Option<Timestamp> {
        self.limits().deadline.map(|deadline| deadline.after(self.tally.since, &clock.zone()))
    }

    /// Until the time limit or the deadline, if there is one.
    pub fn time_left(&self, clock: &Clock) -> Option<Duration> {
        let by_limit = self.limits().time.map(|time| time.0.saturating_sub(self.time_used(clock)));
        let by_deadline = self.deadline(clock).map(|time| time_between(clock.now, time));
        by_limit.into_iter().chain(by_deadline).min()
    }

    /// Messages older than this are not the loop's. A hook's own loop counts from each prompt.
    pub fn counts_tokens_since(&self) -> Option<Timestamp> {
        if self.is_started() { Some(self.began) } else { None }
    }

    pub fn count_afresh(&mut self, since: Timestamp) {
        self.tally = Tally { since, ..Tally::default() };
        if self.phase == Phase::Active {
            self.tally.ticked = Some(since);
        }
    }

    pub fn spend(&mut self, tokens: u64, cost: f64) {
        self.tally.tokens = self.tally.tokens.saturating_add(tokens);
        self.tally.cost += cost;
    }

    /// Notes an iteration that spent more than is known.
    pub fn spend_uncounted(&mut self, uncounted: Uncounted) {
        self.tally.uncounted.tokens |= uncounted.tokens;
        self.tally.uncounted.cost |= uncounted.cost;
        let limits = self.limits();
        if (uncounted.tokens && limits.tokens.is_some()) || (uncounted.cost && limits.cost.is_some()) {
            self.tally.blind_iterations += 1;
        }
    }

    /// Changes the phase. Time counts only while the loop is active.
    pub fn enter(&mut self, phase: Phase, clock: &Clock) {
        self.stop_the_clock(clock);
        self.phase = phase;
        if phase == Phase::Active {
            self.tally.ticked = Some(clock.now);
        }
    }

    pub fn stop_the_clock(&mut self, clock: &Clock) {
        self.tally.time = self.time_used(clock);
        self.tally.ticked = None;
    }

    /// Starts the time limit and the deadline again if they have run out.
    pub fn renew_time(&mut self, clock: &Clock) {
        let used = self.used(clock);
        if self.limits().time.is_some_and(|time| used.time >= time.0) {
            self.tally.time = Duration::ZERO;
            if self.tally.ticked.is_some() {
                self.tally.ticked = Some(clock.now);
            }
        }
        if used.deadline_passed {
            self.tally.since = clock.now;
        }
    }

    /// Starts each limit that has run out again, and forgets a stall.
    pub fn renew(&mut self, clock: &Clock) {
        self.renew_time(clock);
        let limits = self.limits();
        if self.tally.iterations >= limits.iterations {
            self.tally.iterations = 0;
        }
        if limits.tokens.is_some_and(|tokens| self.tally.tokens >= tokens) {
            self.tally.tokens = 0;
            self.tally.uncounted.tokens = false;
        }
        if limits.cost.is_some_and(|cost| self.tally.cost >= cost) {
            self.tally.cost = 0.0;
            self.tally.uncounted.cost = false;
        }
        self.tally.blind_iterations = 0;
        self.memory.situations.clear();
        if let Some(block) = &mut self.memory.last_block {
            block.idle_tries = 0;
        }
    }
}
