//! How loops, turns and counts begin and end.

use crate::store::{Baseline, Kind, Loop, Memory, Phase, Pins, Saved, Tally, Turn};
use crate::verdict::Doubt;
use crate::verdict::pins::{Author, Clock};

impl Loop {
    /// The saved loop if it is still going, or else a new one that has pinned nothing yet.
    pub(super) fn from_saved(saved: Saved, clock: &Clock) -> Self {
        match saved {
            Saved::Loop(current) if current.is_live() => *current,
            Saved::Loop(ended) => ended.successor(clock),
            Saved::Nothing => Self::default().successor(clock),
            Saved::Lost => {
                let mut current = Self::default().successor(clock);
                current.pins.incidents.push(Doubt::lost_state());
                current
            }
        }
    }

    /// A new loop that remembers what this one verified and how it ended.
    pub(super) fn successor(self, clock: &Clock) -> Self {
        let Memory { delivery, transcripts, notices, .. } = self.memory;
        let mut pins = self.pins.released();
        pins.plan.tolerated.clear();
        pins.plan.tasks.retain(|pin| pin.is_finished());
        let mut next = Self {
            began: clock.now,
            pins,
            memory: Memory { delivery, transcripts, notices, ..Memory::default() },
            last: self.last,
            branch: self.branch,
            ..Self::default()
        };
        next.count_afresh(clock);
        next
    }

    pub(super) fn is_pinned(&self) -> bool {
        self.pins.baseline.seen.is_some()
    }

    /// Whose work the changes since the last look are.
    pub(super) fn author(&self) -> Author {
        if self.turn.is_some() && self.is_pinned() { Author::Agent } else { Author::Person }
    }

    pub(super) fn begin_turn(&mut self, turn: Turn, clock: &Clock) {
        if self.phase == Phase::Dismissed {
            self.enter(Phase::Active, clock);
        }
        if self.kind == Kind::Auto {
            self.count_afresh(clock);
            self.memory.situations.clear();
        }
        (self.memory.last_block, self.memory.woken) = (None, false);
        self.memory.background.clear();
        self.turn = Some(turn);
    }

    pub(super) fn count_afresh(&mut self, clock: &Clock) {
        let ticked = (self.phase == Phase::Active).then_some(clock.now);
        self.tally = Tally { since: clock.now, ticked, ..Tally::default() };
    }

    /// Changes the phase. Time counts only while the loop is active.
    pub(super) fn enter(&mut self, phase: Phase, clock: &Clock) {
        self.tally.time = self.used(clock).time;
        self.tally.ticked = (phase == Phase::Active).then_some(clock.now);
        self.phase = phase;
    }

    /// Starts the time limit and the deadline again if they have run out.
    pub(super) fn renew_time(&mut self, clock: &Clock) {
        let used = self.used(clock);
        if self.limits().time.is_some_and(|time| used.time >= time.0) {
            (self.tally.time, self.tally.ticked) = (Default::default(), self.tally.ticked.map(|_| clock.now));
        }
        if used.deadline_passed {
            self.tally.since = clock.now;
        }
    }

    /// Starts each limit that has run out again, and forgets a stall.
    pub(super) fn renew(&mut self, clock: &Clock) {
        self.renew_time(clock);
        let (limits, tally) = (self.limits(), &mut self.tally);
        if tally.iterations >= limits.iterations {
            tally.iterations = 0;
        }
        if limits.tokens.is_some_and(|tokens| tally.tokens >= tokens) {
            tally.tokens = 0;
        }
        if limits.cost.is_some_and(|cost| tally.cost >= cost) {
            tally.cost = 0.0;
        }
        self.memory.situations.clear();
        self.memory.aside.clear();
        self.memory.last_block.iter_mut().for_each(|block| block.idle_tries = 0);
    }
}

impl Pins {
    /// Pins that hold the agent to nothing, until the next look takes the project as it is.
    pub(super) fn released(self) -> Self {
        let Baseline { listing, unsaved, taken_from, .. } = self.baseline;
        let baseline = Baseline { listing, unsaved, taken_from, ..Baseline::default() };
        Self { plan: self.plan.released(), baseline, ..Self::default() }
    }
}
