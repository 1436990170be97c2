//! Whose turn it is.

use std::ops::Range;
use std::sync::Arc;

use super::sorted;
use crate::plan::contents::{Dependencies, Plan};
use crate::plan::task::{Priority, Task};

/// The group of the tasks marked `[P]`.
const MARKED_P: u32 = u32::MAX;

/// How far a task is, by the gate's record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskProgress {
    Open,
    /// Open, and not done before a time that lies ahead.
    Timed,
    /// Open, with a round of tries left for when the rest is done.
    SetAside,
    /// Open, with no round left.
    GivenUp,
    Blocked,
    /// Done or optional: nothing waits for it.
    Settled,
}

/// Where an open task stands. They sort as they are to be taken up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    /// It may start now, side by side with the others that may.
    Ready(Priority),
    /// It waits for no task, but others come first.
    Later(Priority),
    /// It comes when no other task can be worked on.
    SetAside,
    /// Its time lies ahead.
    Timed,
    GivenUp,
    /// It waits for an open task.
    Waits,
    /// It waits for the blocked task with this index.
    BlockedBy(usize),
    #[default]
    NotOpen,
}

impl Readiness {
    /// Whether an agent could be given it now.
    pub fn is_due(self) -> bool {
        matches!(self, Self::Ready(_) | Self::Later(_))
    }

    pub fn is_aside(self) -> bool {
        matches!(self, Self::SetAside | Self::GivenUp)
    }
}

/// The turn of each task of `plan`, given the `progress` of each.
pub fn turns(plan: &Plan, progress: &[TaskProgress]) -> Vec<Readiness> {
    let turns = turns_as_they_stand(plan, progress);
    if turns.iter().min() != Some(&Readiness::SetAside) {
        return turns;
    }
    let taken_up = |&progress| if progress == TaskProgress::SetAside { TaskProgress::Open } else { progress };
    turns_as_they_stand(plan, &progress.iter().map(taken_up).collect::<Vec<_>>())
}

fn turns_as_they_stand(plan: &Plan, progress: &[TaskProgress]) -> Vec<Readiness> {
    let tasks = &plan.tasks[..];
    let priorities = priorities(plan);
    let mut turns = Vec::new();
    for (index, wait) in waits(plan, progress).into_iter().enumerate() {
        turns.push(match (progress[index], wait) {
            (TaskProgress::Blocked | TaskProgress::Settled, _) => Readiness::NotOpen,
            (_, Some(wait)) => wait,
            (TaskProgress::Timed, None) => Readiness::Timed,
            (TaskProgress::SetAside, None) => Readiness::SetAside,
            (TaskProgress::GivenUp, None) => Readiness::GivenUp,
            (TaskProgress::Open, None) => Readiness::Later(priorities[index]),
        });
    }
    set_families_aside(plan, &mut turns);

    let is_free = |index: &usize| matches!(turns[*index], Readiness::Later(_));
    let Some(first) = (0..tasks.len()).find(is_free) else { return turns };
    let same_heading = under_one_heading(tasks, first);
    let free: Vec<usize> = same_heading.clone().filter(is_free).collect();
    let next = free.iter().copied().min_by_key(|&index| priorities[index]).unwrap_or(first);
    let ready = match plan.dependencies {
        Dependencies::Declared => free,
        Dependencies::Undeclared => {
            neighbours(tasks, next, same_heading).into_iter().filter(is_free).collect()
        }
        Dependencies::Faulty => vec![next],
    };
    for index in ready {
        turns[index] = Readiness::Ready(priorities[index]);
    }
    turns
}

/// A task takes its subtasks aside with it, and the task that it is a part of waits for it.
fn set_families_aside(plan: &Plan, turns: &mut [Readiness]) {
    for index in 0..turns.len() {
        let turn = turns[index];
        if !turn.is_aside() {
            continue;
        }
        for part in plan.family(index) {
            if matches!(turns[part], Readiness::Later(_)) {
                turns[part] = turn;
            }
        }
        for whole in std::iter::successors(plan.tasks[index].parent, |&outer| plan.tasks[outer].parent) {
            if matches!(turns[whole], Readiness::Later(_)) {
                turns[whole] = Readiness::Waits;
            }
        }
    }
}

/// Whether the plan says anything by which two tasks could be ready at once.
pub fn allows_side_by_side(plan: &Plan) -> bool {
    match plan.dependencies {
        Dependencies::Declared => true,
        Dependencies::Undeclared => plan.tasks.iter().any(|task| group(task).is_some()),
        Dependencies::Faulty => false,
    }
}

/// A subtask has its parent's priority, so that the two stay together.
fn priorities(plan: &Plan) -> Vec<Priority> {
    let mut priorities: Vec<Priority> = Vec::new();
    for task in &plan.tasks {
        priorities.push(match task.parent {
            _ if plan.dependencies == Dependencies::Faulty => Priority::Normal,
            Some(parent) => priorities[parent],
            None => task.declared.priority,
        });
    }
    priorities
}

/// For each task, `Waits` or `BlockedBy` if it or its parent waits for another.
fn waits(plan: &Plan, progress: &[TaskProgress]) -> Vec<Option<Readiness>> {
    let mut waits = vec![None; plan.tasks.len()];
    if plan.dependencies == Dependencies::Undeclared {
        return waits;
    }
    for index in sorted(&plan.tasks) {
        let task = &plan.tasks[index];
        let mut wait = task.parent.and_then(|parent| waits[parent]);
        for &other in &task.after.tasks {
            wait = wait.max(match progress[other] {
                TaskProgress::Settled => None,
                TaskProgress::Blocked => Some(Readiness::BlockedBy(other)),
                TaskProgress::Open | TaskProgress::Timed | TaskProgress::SetAside | TaskProgress::GivenUp => {
                    waits[other].max(Some(Readiness::Waits))
                }
            });
        }
        waits[index] = wait;
    }
    waits
}

/// From `first` to the last task under its heading. In a data format there are no headings.
fn under_one_heading(tasks: &[Task], first: usize) -> Range<usize> {
    let heading = &tasks[first].heading;
    let is_under_it =
        |task: &&Task| Arc::ptr_eq(&task.heading, heading) || (task.heading.is_empty() && heading.is_empty());
    first..first + tasks[first..].iter().take_while(is_under_it).count()
}

/// `next`, and its siblings `within` reach that form an unbroken row of one group with it.
fn neighbours(tasks: &[Task], next: usize, within: Range<usize>) -> Vec<usize> {
    let mut row = vec![next];
    let Some(wanted) = group(&tasks[next]) else { return row };
    let is_sibling = |index: &usize| tasks[*index].parent == tasks[next].parent;
    let is_in_group = |index: &usize| group(&tasks[*index]) == Some(wanted);
    row.extend((within.start..next).rev().filter(is_sibling).take_while(is_in_group));
    row.extend((next + 1..within.end).filter(is_sibling).take_while(is_in_group));
    row
}

fn group(task: &Task) -> Option<u32> {
    let mut outside_backticks = task.text.split('`').step_by(2);
    if outside_backticks.any(|part| part.contains("[P]")) {
        return Some(MARKED_P);
    }
    task.declared.group.filter(|&group| group != 0)
}
