//! A loop, and the steps that it goes through. No I/O.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::journal::{JournalEntry, JournalEvent, LastVerdict};
use super::ledger::Ledger;
use super::memory::Memory;
use super::outcome::Outcome;
use super::owner::{Caller, Owner, RUN};
use super::tally::{Tally, Used};
use super::turn::{LeftAlone, Topic, Turn, TurnStart};
use crate::checks::CheckRecord;
use crate::pins::{Incident, LimitOrigin, Pins};
use crate::project::config::{Activation, Check, Flags, JudgeSetting, Limits};
use crate::text::Clock;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Loop {
    #[serde(rename = "kind")]
    pub begun_by: BegunBy,
    /// Also its name in the journal.
    pub began: Timestamp,
    pub phase: Phase,
    /// From `start GOAL` or `run GOAL`.
    pub goal: Option<String>,
    pub flags: Flags,
    pub owner: Option<Owner>,
    /// The owner's turn; `None` between turns.
    pub turn: Option<Turn>,
    /// The number of the latest iteration. Unlike the tally, nothing renews it.
    pub number: u32,
    pub tally: Tally,
    pub pins: Pins,
    pub memory: Memory,
    #[serde(default)]
    pub ledger: Ledger,
    pub last: Option<LastVerdict>,
    /// Each check's latest result.
    #[serde(default, rename = "checks")]
    pub check_results: Vec<CheckRecord>,
    #[serde(default)]
    pub plan_work: PlanWork,
    pub branch: Option<Branch>,
    /// The worktree that the owner has moved the work to, if it has.
    pub workplace: Option<PathBuf>,
    /// The loop before this one, until this one begins.
    pub previous: Option<Box<Ended>>,
}

impl Loop {
    /// What stands in for a loop whose state cannot be read.
    pub fn lost() -> Self {
        let mut state = Self::default();
        state.pins.note(Incident::StateLost);
        state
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
    pub fn latest_branch(&self) -> Option<Branch> {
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

    pub fn judge_setting(&self) -> &JudgeSetting {
        self.pins.judge_setting(&self.flags)
    }

    /// Whether a client is on record as its judge, whoever has called us now.
    pub fn has_default_judge(&self) -> bool {
        *self.judge_setting() == JudgeSetting::Default && self.memory.ticks.default_judge.is_some()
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
        self.memory.notices.announced = None;
    }

    /// Ends the loop. A turn that is open goes on.
    pub fn end(&mut self, how: End, clock: &Clock) {
        self.tally.stop_the_clock(clock);
        let next = self.successor();
        let mut was = std::mem::replace(self, next);
        // The new loop has what is still of use in these, and they are as large as the project.
        was.pins.plan.tasks = Default::default();
        was.pins.protected = Default::default();
        was.pins.tests = Default::default();
        was.ledger = Default::default();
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
        pins.plan.tasks_mut().retain(|pin| pin.is_finished());
        for pin in pins.plan.tasks_mut() {
            pin.tick.close();
        }
        Self {
            owner: self.owner.clone(),
            turn: self.turn.clone(),
            pins,
            memory: self.memory.for_next_loop(),
            ledger: self.ledger.for_next_loop(&self.memory.ticks.works),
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

    pub fn is_owned_by(&self, caller: &Caller) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.session == caller.session)
    }

    /// Whether the loop is `run`'s, which holds it until it ends or is killed.
    pub fn is_owned_by_run(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.session == RUN)
    }

    /// Only the person can know that an owner is gone whose process is unknown.
    pub fn free(&mut self) {
        if let Some(owner) = &mut self.owner {
            owner.is_freed = owner.pid.is_none();
        }
    }

    pub fn hand_to(&mut self, caller: &Caller) {
        if !self.is_owned_by(caller) {
            self.memory.stops.forget_last_stop();
            self.memory.ticks.default_judge = None;
        }
        let Caller { session, pid, transcript } = caller.clone();
        self.owner = Some(Owner { session, pid, transcript, bound: None, is_freed: false });
    }

    pub fn topic(&self) -> Option<Topic> {
        self.turn.as_ref().map(|turn| turn.topic)
    }

    /// A turn that asks for a finished plan is one too, although it has begun no loop.
    pub fn is_in_plan_turn(&self) -> bool {
        match self.topic() {
            Some(Topic::OtherWork(turn)) => {
                turn.asks_for_plan
                    && self.phase == Phase::Active
                    && self.end_of_previous() == Some(End::Complete)
            }
            topic => topic.is_some_and(Topic::is_plan),
        }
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
        self.memory.stops.forget_last_stop();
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
            self.memory.stops.situations.clear();
            self.pins.plan.forget_tries();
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
            self.tally.stop_the_clock(clock);
        }
    }

    pub fn used(&self, clock: &Clock) -> Used {
        self.tally.used(&self.limits(), clock)
    }

    /// Until the time limit or the deadline, if there is one.
    pub fn time_left(&self, clock: &Clock) -> Option<Duration> {
        self.tally.time_left(&self.limits(), clock)
    }

    pub fn count_afresh(&mut self, since: Timestamp) {
        self.tally = Tally { since, ..Tally::default() };
        if self.phase == Phase::Active {
            self.tally.ticked = Some(since);
        }
    }

    /// Changes the phase. Time counts only while the loop is active.
    pub fn enter(&mut self, phase: Phase, clock: &Clock) {
        self.tally.stop_the_clock(clock);
        self.phase = phase;
        if phase == Phase::Active {
            self.tally.ticked = Some(clock.now);
        }
    }

    /// Starts each limit that has run out again, and forgets a stall.
    pub fn renew(&mut self, clock: &Clock) {
        self.tally.renew(&self.limits(), clock);
        self.memory.stops.forget_stall();
        self.pins.plan.renew_tries();
    }

    /// How the loop has ended, if that was before its work was done.
    pub fn early_ending(&self) -> Option<Outcome> {
        self.last.as_ref().map(|last| last.outcome).filter(|outcome| outcome.is_early_ending())
    }

    /// Whether the pinned files are those that the work began with.
    pub fn has_files_before_work(&self) -> bool {
        let saw_the_start = self.is_started() || self.turn.as_ref().is_some_and(|turn| turn.start.was_seen());
        saw_the_start && !self.pins.tests.includes_work
    }

    pub fn entry(&self, what: JournalEvent, now: Timestamp) -> JournalEntry {
        JournalEntry { began: self.began, at: now, iteration: self.number, what }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BegunBy {
    /// There is no loop yet, or the last one has ended.
    #[default]
    #[serde(rename = "not_begun")]
    Nobody,
    /// A project's own hook. Each turn counts its limits afresh.
    #[serde(rename = "auto")]
    Hook,
    #[serde(rename = "started")]
    Start,
    Run,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Active,
    Paused,
    /// A loop of `start` or `run` after `stalled`, `blocked` or `limit`.
    Resting,
}

/// How the last turn about the plan left it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanWork {
    /// There has been none, or it finished the plan.
    #[default]
    Idle,
    Unfinished,
    CutShort,
    Blocked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ended {
    pub how: End,
    pub was: Loop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Complete,
    Cleared,
}

/// Where `run` keeps its checkpoints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    /// The branch that it grew from, unless it is that branch.
    pub origin: Option<String>,
    /// The commit before the first checkpoint.
    pub base: Option<String>,
}
