//! How loops begin and end.

use super::state::{Ended, Memory};
use super::{BegunBy, End, Loop, Phase};
use crate::config::{Activation, Check, Flags, Limits};
use crate::verdict::pins::{Incident, LimitOrigin};
use crate::verdict::{Clock, Notice};

impl Loop {
    /// What stands in for a loop whose state cannot be read.
    pub fn lost() -> Self {
        let mut current = Self::default();
        current.pins.note(Incident::StateLost);
        current
    }

    pub fn has_begun(&self) -> bool {
        self.begun_by != BegunBy::Nobody
    }

    /// Whether the person asked for this loop, with `start` or `run`.
    pub fn is_started(&self) -> bool {
        matches!(self.begun_by, BegunBy::Start | BegunBy::Run)
    }

    /// Whether there is anything to hold the agent to. Other work is watched without a loop.
    pub fn is_watching(&self) -> bool {
        self.has_begun() || self.pins.are_taken
    }

    pub fn is_lost(&self) -> bool {
        !self.is_watching() && self.pins.incidents.contains(&Incident::StateLost)
    }

    pub fn awaits_start(&self) -> bool {
        !self.is_started() && self.pins.config.pinned.activation == Activation::Manual
    }

    /// How the loop before this one ended, if this one has not begun.
    pub fn end_of_previous(&self) -> Option<End> {
        self.previous.as_ref().map(|previous| previous.how)
    }

    /// This loop, or the one before it if this one has not begun.
    pub fn into_latest(self) -> Self {
        match self.previous {
            Some(previous) => previous.was,
            None => self,
        }
    }

    /// The branch of this loop, or else of the one before it.
    pub fn latest_branch(&self) -> Option<super::Branch> {
        self.branch.clone().or_else(|| self.previous.as_ref()?.was.branch.clone())
    }

    pub fn checks(&self) -> Vec<Check> {
        self.pins.checks(&self.flags)
    }

    pub fn check_commands(&self) -> Vec<String> {
        self.pins.check_commands(&self.flags)
    }

    pub fn commands(&self) -> Vec<String> {
        self.pins.commands(&self.flags)
    }

    pub fn limits(&self) -> Limits {
        self.pins.limits(&self.flags)
    }

    pub fn limit_origins(&self) -> Vec<LimitOrigin> {
        self.pins.limit_origins(&self.flags)
    }

    /// Begins the loop, unless it has begun.
    pub fn begin(&mut self, by: BegunBy, clock: &Clock) {
        if self.has_begun() {
            return;
        }
        self.begun_by = by;
        self.began = clock.now;
        self.previous = None;
        self.count_afresh(clock.now);
        // Each loop says which commands it runs.
        self.memory.announced = None;
    }

    /// Ends the loop. A turn that is open goes on.
    pub fn end(&mut self, how: End, clock: &Clock) {
        self.stop_the_clock(clock);
        let next = self.successor();
        let mut was = std::mem::replace(self, next);
        // The new loop has what is still of use in these, and they are as large as the project.
        was.pins.plan.tasks = Default::default();
        was.pins.protected = Default::default();
        was.pins.tests = Default::default();
        self.previous = if was.has_begun() { Some(Box::new(Ended { how, was })) } else { was.previous };
    }

    /// Another plan is another loop, driven as this one was.
    pub fn begin_anew(&mut self, clock: &Clock) {
        let next = self.successor();
        let old = std::mem::replace(self, next);
        self.flags = old.flags;
        self.previous = old.previous;
        if old.phase == Phase::Paused {
            self.phase = Phase::Paused;
        }
        self.check_results.clear();
        // A hook's loop begins with the first turn about the new plan.
        if matches!(old.begun_by, BegunBy::Start | BegunBy::Run) {
            self.begin(old.begun_by, clock);
        }
    }

    /// A loop that has not begun, and remembers what this one verified and how it ended.
    fn successor(&self) -> Self {
        let mut pins = self.pins.clone().released();
        pins.plan.tolerated.clear();
        pins.plan.tasks_mut().retain(|pin| pin.is_finished());
        let memory = Memory {
            delivery: self.memory.delivery.clone(),
            transcripts: self.memory.transcripts.clone(),
            agent_ran: self.memory.agent_ran.clone(),
            announced: self.memory.announced,
            background: self.memory.background.clone(),
            ..Memory::default()
        };
        Self {
            owner: self.owner.clone(),
            turn: self.turn.clone(),
            pins,
            memory,
            last: self.last.clone(),
            check_results: self.check_results.clone(),
            branch: self.branch.clone(),
            workplace: self.workplace.clone(),
            ..Self::default()
        }
    }

    /// A hook's flags are the loop's, but those of `start` or `run` come first.
    pub fn take_hook_flags(&mut self, flags: &Flags) {
        self.flags = if self.is_started() { self.flags.over(flags) } else { flags.over(&self.flags) };
    }

    /// Before a new turn, since the hook's command line may have changed.
    pub fn drop_hook_flags(&mut self) {
        if !self.is_started() {
            self.flags = Flags::default();
        }
    }

    /// What the person has yet to be told.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.memory.agent_ran.drain(..).map(Notice::AgentRan).collect()
    }
}
