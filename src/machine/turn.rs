//! How turns begin, come to be about the plan, and end.

use super::state::Turn;
use super::{BegunBy, LeftAlone, Loop, Phase, PlanWork, Topic, TurnStart};
use crate::verdict::Clock;

impl TurnStart {
    pub fn was_seen(self) -> bool {
        matches!(self, Self::Prompt | Self::WakeUp)
    }
}

impl Topic {
    /// Whether every stop is judged.
    pub fn is_plan(self) -> bool {
        matches!(self, Self::Plan | Self::TakenUp)
    }
}

impl Loop {
    pub fn topic(&self) -> Option<Topic> {
        self.turn.as_ref().map(|turn| turn.topic)
    }

    pub fn is_in_plan_turn(&self) -> bool {
        self.topic().is_some_and(Topic::is_plan)
    }

    pub fn set_topic(&mut self, topic: Topic) {
        if let Some(turn) = &mut self.turn {
            turn.topic = topic;
        }
    }

    pub fn undo_dismissal(&mut self) {
        if self.topic() == Some(Topic::LeftAlone(LeftAlone::Dismissed)) {
            self.set_topic(Topic::TakenUp);
        }
    }

    pub fn begin_turn(&mut self, start: TurnStart, topic: Topic, clock: &Clock) {
        if self.is_in_plan_turn() {
            self.plan_work = PlanWork::CutShort;
        }
        self.end_turn(clock);
        self.forget_last_stop();
        self.turn = Some(Turn { began: clock.now, start, topic, ..Turn::default() });
    }

    /// From here on every stop of the turn is judged. Only this begins a hook's loop, or counts it afresh.
    pub fn turn_to_plan(&mut self, topic: Topic, clock: &Clock) {
        let Some(turn) = &mut self.turn else { return };
        turn.topic = topic;
        let began = turn.began;
        // An agent must not be able to renew its limits by having itself woken.
        let is_persons_turn = matches!(turn.start, TurnStart::Prompt | TurnStart::FirstStop);
        self.begin(BegunBy::Hook, clock);
        self.plan_work = PlanWork::Unfinished;
        if !self.is_started() && is_persons_turn {
            self.count_afresh(began);
            self.memory.situations.clear();
        } else if self.phase == Phase::Active {
            self.enter(Phase::Active, clock);
        }
        if self.phase == Phase::Resting && topic == Topic::Plan {
            self.resume(clock);
        }
    }

    pub fn resume(&mut self, clock: &Clock) {
        self.enter(Phase::Active, clock);
        self.renew(clock);
        self.undo_dismissal();
    }

    pub fn end_turn(&mut self, clock: &Clock) {
        self.turn = None;
        if !self.is_started() {
            self.stop_the_clock(clock);
        }
    }

    pub fn forget_last_stop(&mut self) {
        self.memory.last_block = None;
        self.memory.was_woken = false;
        self.memory.background.clear();
    }
}
