//! Carrying the task pins over to the plan as it is now.

use super::Author;
use super::follow::PlanChange;
use super::task::{Claim, TaskPin, has_condition};
use super::tick::{Tick, TickStage};
use crate::plan::matching::{self, TaskFate};
use crate::plan::{Mark, Task};

pub struct Carried {
    /// A pin for each task, then the lost pins that still matter.
    pub pins: Vec<TaskPin>,
    /// How many of the earlier pins live on.
    pub survivors: usize,
}

pub fn carry(earlier: &[TaskPin], tasks: &[Task], change: &PlanChange) -> Carried {
    let wordings: Vec<_> = earlier.iter().map(TaskPin::as_earlier).collect();
    let mut fates = matching::fates(&wordings, tasks);
    if change.author == Author::Person {
        keep_tasks_with_feedback(earlier, tasks, &mut fates);
    }
    let survivors = fates.iter().filter(|fate| **fate != TaskFate::Lost).count();

    let mut pins = vec![TaskPin::default(); tasks.len()];
    let mut is_new = vec![true; tasks.len()];
    let mut merged = Vec::new();
    let mut lost = Vec::new();
    let mut has_lost_finished_task = false;
    for (mut pin, fate) in earlier.iter().cloned().zip(fates) {
        if let TaskFate::Kept(index) = fate {
            pins[index] = pin;
            is_new[index] = false;
            continue;
        }
        let is_removed_by_person = change.author == Author::Person && pin.is_present();
        if is_removed_by_person {
            continue;
        }
        has_lost_finished_task |= pin.is_present() && pin.is_finished();
        if let TaskFate::Merged(heirs) = fate {
            merged.push((pin, heirs));
        } else if !pin.is_finished() || !pin.checks.is_empty() || pin.tick.has_findings() {
            pin.mark_as_gone();
            lost.push(pin);
        }
    }
    for (pin, task) in pins.iter_mut().zip(tasks) {
        pin.follow(task, change);
    }
    // A new ticked line that comes as finished ones go only sums those up.
    if has_lost_finished_task {
        for index in (0..pins.len()).filter(|&index| is_new[index]) {
            pins[index].tick = Tick::default();
        }
    }
    for (old, heirs) in merged {
        hand_down(&old, &heirs, &mut pins, tasks, &is_new);
    }
    release_what_was_split_off(&mut pins, tasks, &is_new);
    pins.extend(lost);
    Carried { pins, survivors }
}

/// What the person writes right beneath a finished task goes on with its text, and may outweigh it.
fn keep_tasks_with_feedback(earlier: &[TaskPin], tasks: &[Task], fates: &mut [TaskFate]) {
    for (place, pin) in earlier.iter().enumerate().filter(|(_, pin)| pin.feedback.is_some()) {
        if matches!(fates[place], TaskFate::Kept(_)) {
            continue;
        }
        let goes_on =
            |task: &Task| task.text.strip_prefix(&pin.text).is_some_and(|more| more.starts_with(' '));
        let is_it = |index: &usize| goes_on(&tasks[*index]) && !fates.contains(&TaskFate::Kept(*index));
        if let Some(index) = (0..tasks.len()).find(is_it) {
            fates[place] = TaskFate::Kept(index);
        }
    }
}

/// Keeps the checks and conditions of `old`, a task that lives on in `heirs`.
fn hand_down(old: &TaskPin, heirs: &[usize], pins: &mut [TaskPin], tasks: &[Task], is_new: &[bool]) {
    for &heir in heirs {
        let pin = &mut pins[heir];
        if is_new[heir] && old.when_open.is_some() {
            pin.when_open = old.when_open;
        }
        pin.until = pin.until.or(old.until);
        if is_new[heir] {
            hand_down_tick(old, pin, &tasks[heir]);
        } else if old.tick.has_findings() && !pin.tick.has_findings() && pin.is_finished() {
            pin.tick.clone_from(&old.tick);
        }
    }
    // What none of them states goes to the last one.
    let Some(&last) = heirs.last() else { return };
    for command in &old.checks {
        if !heirs.iter().any(|&heir| tasks[heir].checks.contains(command)) {
            pins[last].checks.push(command.clone());
        }
    }
    if old.is_finished() {
        return;
    }
    for condition in &old.done_when {
        if !heirs.iter().any(|&heir| has_condition(&tasks[heir], condition)) {
            pins[last].done_when.push(condition.clone());
        }
    }
}

/// `heir` is the pin of `task`, which is new. It is as far as the least finished of the tasks that it stands for.
fn hand_down_tick(old: &TaskPin, heir: &mut TaskPin, task: &Task) {
    heir.details.lines.extend(old.details.lines.iter().cloned());
    heir.tick.work.extend(&old.tick.work);
    if task.mark != Mark::Claimed {
        return;
    }
    if !old.is_finished() || old.tick.is_pending() {
        heir.tick.start_over(TickStage::New);
    } else if !heir.tick.is_pending() && !heir.tick.has_findings() {
        heir.tick = Tick { work: std::mem::take(&mut heir.tick.work), ..old.tick.clone() };
        heir.claim = Claim::Taken;
    }
}

/// When part of a task is split off, its check or condition may go with that part.
fn release_what_was_split_off(pins: &mut [TaskPin], tasks: &[Task], is_new: &[bool]) {
    let mut added = Vec::new();
    for (task, is_new) in tasks.iter().zip(is_new) {
        if *is_new && task.mark != Mark::Optional {
            added.push(task);
        }
    }
    for (pin, task) in pins.iter_mut().zip(tasks) {
        pin.checks.retain(|command| {
            task.checks.contains(command) || !added.iter().any(|new| new.checks.contains(command))
        });
        pin.done_when.retain(|condition| {
            has_condition(task, condition) || !added.iter().any(|new| new.done_when.contains(condition))
        });
    }
}
