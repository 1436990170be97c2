//! Bringing a task's pin up to date with the task.

use super::Author;
use super::details::Details;
use super::feedback::Feedback;
use super::task::{Claim, PinnedUntil, TaskDigests, TaskPin, WhenOpen, deferrals, has_condition};
use super::tick::{Tick, TickStage};
use super::tries::Tries;
use crate::plan::{Mark, Task};
use crate::text::Clock;

/// The circumstances of a change to the plan.
pub struct PlanChange<'a> {
    pub author: Author,
    pub clock: &'a Clock,
    /// Commands that are not to be pinned.
    pub unapproved: &'a [String],
}

/// The parts of a pin that are to be taken from the task as it is now.
struct Renewal {
    words: bool,
    checks: bool,
    conditions: bool,
}

/// What has become of a task's box since it was last seen.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BoxChange {
    ReopenedByPerson,
    Open,
    NewlyTicked,
    StillTicked,
}

impl TaskPin {
    /// `task` is the one that the pin has been matched to, or is new for.
    pub(super) fn follow(&mut self, task: &Task, change: &PlanChange) {
        let now = TaskDigests::of(task);
        let is_new = self.is_new();
        let box_change = self.box_change(task, change.author);

        self.follow_feedback(task, box_change, change.author);
        self.follow_terms(task, now, change);
        if box_change == BoxChange::ReopenedByPerson {
            self.until = pin_until(task, change.clock);
        }
        self.follow_tick(box_change, change);

        let is_history = task.mark == Mark::Claimed && self.tick.stage == TickStage::NotRequested;
        if is_history {
            self.details = Details::default();
        } else if is_new || box_change == BoxChange::ReopenedByPerson {
            self.details = Details::of(task);
        } else {
            self.details.follow(task, change.author == Author::Person && box_change == BoxChange::Open);
        }
        if task.mark != Mark::Claimed || self.waits(change.clock) {
            self.note_unfinished(task);
        }
        self.line = task.line;
        self.parent = task.parent;
        self.heading = task.heading.clone();
        self.seen = Some(now);
    }

    fn box_change(&self, task: &Task, author: Author) -> BoxChange {
        let was_ticked = !self.is_new() && (self.is_finished() || self.tick.stage != TickStage::NotRequested);
        if task.mark == Mark::Claimed {
            if was_ticked { BoxChange::StillTicked } else { BoxChange::NewlyTicked }
        } else if was_ticked && author == Author::Person {
            BoxChange::ReopenedByPerson
        } else {
            BoxChange::Open
        }
    }

    fn follow_feedback(&mut self, task: &Task, box_change: BoxChange, author: Author) {
        match (&mut self.feedback, box_change, author) {
            (None, BoxChange::NewlyTicked, Author::Agent) => self.feedback = Some(Feedback::none_yet(task)),
            (None, ..) => {}
            // They are content with it after all.
            (Some(_), BoxChange::NewlyTicked, Author::Person) if self.claim != Claim::Refuted => {
                self.feedback = Some(Feedback::none_yet(task));
            }
            (Some(feedback), ..) => {
                feedback.follow(task, &self.text, author);
                feedback.was_unticked |= box_change == BoxChange::ReopenedByPerson;
            }
        }
    }

    /// Its words, checks and conditions.
    fn follow_terms(&mut self, task: &Task, now: TaskDigests, change: &PlanChange) {
        let renewal = self.renewal(now, change.author);
        // Its conditions were met. What now has its place, in other words, may be another task.
        let is_reworded = self.text != task.text && self.seen.is_some_and(|seen| seen.words != now.words);
        if is_reworded && self.is_finished() {
            self.done_when.retain(|condition| has_condition(task, condition));
        }
        let checks_before = self.checks.clone();
        let conditions_before = self.done_when.clone();

        if renewal.words || renewal.checks || renewal.conditions {
            self.tries = Tries::default();
        }
        if renewal.words {
            self.text.clone_from(&task.text);
            self.lead.clone_from(&task.lead);
            self.when_open = None;
        }
        if renewal.checks {
            self.checks.clear();
        }
        for command in &task.checks {
            if !change.unapproved.contains(command) && !self.checks.contains(command) {
                self.checks.push(command.clone());
            }
        }
        if renewal.conditions {
            // The judge is shown the log, so only a person may name one outside the root.
            self.log = task.log.clone().filter(|log| change.author == Author::Person || is_inside_root(log));
            self.done_when.clone_from(&task.done_when);
        }
        let keeps_until =
            task.created.is_none() && self.until.is_some_and(|until| Some(until.written) == task.until);
        if renewal.conditions && !keeps_until {
            self.until = pin_until(task, change.clock);
        }
        if self.checks != checks_before || self.done_when != conditions_before {
            self.claim = Claim::Untested;
            self.refusal = None;
            if self.tick.stage == TickStage::Weighed {
                self.tick.start_over(TickStage::AwaitsChecks);
            }
        }
    }

    fn follow_tick(&mut self, box_change: BoxChange, change: &PlanChange) {
        // Without write-back a refused box stays ticked, and that is no tick of the person's.
        let needs_evidence =
            change.author == Author::Agent || self.claim == Claim::Refuted || self.waits(change.clock);
        match box_change {
            BoxChange::StillTicked => {}
            BoxChange::Open => self.tick.start_over(TickStage::NotRequested),
            BoxChange::NewlyTicked if needs_evidence => self.tick.start_over(TickStage::New),
            // The person has granted it.
            BoxChange::NewlyTicked => {
                self.when_open = None;
                self.forget_tick();
            }
            BoxChange::ReopenedByPerson => self.forget_tick(),
        }
    }

    fn forget_tick(&mut self) {
        self.tick = Tick::default();
        self.refusal = None;
    }

    fn renewal(&self, now: TaskDigests, author: Author) -> Renewal {
        let everything = Renewal { words: true, checks: true, conditions: true };
        if self.is_new() {
            return everything;
        }
        if author == Author::Agent {
            return Renewal { words: false, checks: false, conditions: false };
        }
        match self.seen {
            Some(seen) if seen != TaskDigests::default() => Renewal {
                words: seen.words != now.words,
                checks: seen.checks != now.checks,
                conditions: seen.conditions != now.conditions,
            },
            // It was gone, or its pin was released.
            _ => everything,
        }
    }

    fn is_new(&self) -> bool {
        self.lead.is_empty() && self.text.is_empty()
    }

    fn note_unfinished(&mut self, task: &Task) {
        self.claim = Claim::Untested;
        let when_open = self.when_open.get_or_insert_with(|| WhenOpen {
            optional: task.mark == Mark::Optional,
            deferrals: deferrals(task),
            was_blocked: false,
        });
        when_open.was_blocked |= task.blocked.is_some();
    }
}

fn pin_until(task: &Task, clock: &Clock) -> Option<PinnedUntil> {
    let written = task.until?;
    let zone = clock.zone();
    let start = task.created.map_or(clock.now, |created| created.before(clock.now, &zone));
    Some(PinnedUntil { written, time: written.after(start, &zone) })
}

fn is_inside_root(path: &str) -> bool {
    !path.starts_with(['/', '\\']) && !path.contains("..") && !path.contains(':')
}
