//! The order of a plan's tasks: what each waits for, and which may start now.

mod names;
mod ready;
#[cfg(test)]
mod tests;

use super::contents::{Dependencies, Plan};
use super::task::Task;
use crate::text::one_line;
use names::Directory;

pub use ready::{Readiness, TaskProgress, allows_side_by_side, turns};

/// Finds the tasks that each task waits for. The result has no cycle.
pub fn resolve(plan: &mut Plan) {
    if plan.tasks.iter().all(|task| task.declared.after.is_none()) {
        return;
    }
    let mut faults = Vec::new();
    let mut directory = Directory::new(plan);
    let mut resolved = Vec::new();
    for (index, task) in plan.tasks.iter().enumerate() {
        let (mut after, unknown) = directory.look_up(index);
        // A task and its own parts are done together.
        after.tasks.retain(|&other| {
            !is_part_of(&plan.tasks, other, index) && !is_part_of(&plan.tasks, index, other)
        });
        if let Some(name) = unknown.first() {
            let message = format!("this task waits for \"{}\", which names no one task", one_line(name, 60));
            faults.push((task.line, message));
        }
        resolved.push(after);
    }
    for (task, after) in plan.tasks.iter_mut().zip(resolved) {
        task.after = after;
    }
    for index in break_cycles(&mut plan.tasks) {
        let message = "this task's dependencies lead into a cycle".into();
        faults.push((plan.tasks[index].line, message));
    }

    plan.dependencies = if faults.is_empty() { Dependencies::Declared } else { Dependencies::Faulty };
    for (line, message) in faults {
        plan.warn(line, &format!("{message}, so the file's order holds"));
    }
}

fn is_part_of(tasks: &[Task], part: usize, whole: usize) -> bool {
    std::iter::successors(tasks[part].parent, |&outer| tasks[outer].parent).any(|outer| outer == whole)
}

/// Where there is a cycle, lets the tasks that it holds up wait only for earlier ones.
/// Returns those that waited for a later one, or for themselves.
fn break_cycles(tasks: &mut [Task]) -> Vec<usize> {
    let mut is_stuck = vec![true; tasks.len()];
    for index in sorted(tasks) {
        is_stuck[index] = false;
    }
    let mut changed = Vec::new();
    for (index, task) in tasks.iter_mut().enumerate() {
        let before = task.after.tasks.len();
        task.after.tasks.retain(|&other| other < index || !is_stuck[other]);
        if task.after.tasks.len() < before {
            changed.push(index);
        }
    }
    changed
}

/// The indexes of the tasks, each after its parent and all that it waits for. Those that a cycle holds up are left out.
fn sorted(tasks: &[Task]) -> Vec<usize> {
    let mut followers = vec![Vec::new(); tasks.len()];
    let mut unmet = vec![0; tasks.len()];
    for (index, task) in tasks.iter().enumerate() {
        for &first in task.after.tasks.iter().chain(&task.parent) {
            followers[first].push(index);
            unmet[index] += 1;
        }
    }
    let mut free: Vec<usize> = (0..tasks.len()).filter(|&index| unmet[index] == 0).collect();
    let mut sorted = Vec::new();
    while let Some(index) = free.pop() {
        sorted.push(index);
        for &follower in &followers[index] {
            unmet[follower] -= 1;
            if unmet[follower] == 0 {
                free.push(follower);
            }
        }
    }
    sorted
}
