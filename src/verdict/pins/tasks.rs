//! Carrying the task pins over to the plan as it is now.

use super::task::states;
use super::{Author, Clock, TaskPin};
use crate::plan::matching::{self, Earlier, Fate};
use crate::plan::{Mark, Task};

/// A pin for each of `tasks`, then the lost pins that still matter; and how many pins lived on.
pub fn carry(
    pins: Vec<TaskPin>,
    tasks: &[Task],
    author: Author,
    clock: &Clock,
    accepts: &dyn Fn(&String) -> bool,
) -> (Vec<TaskPin>, usize) {
    let earlier: Vec<_> = pins.iter().map(|pin| Earlier { text: &pin.text, parent: pin.parent }).collect();
    let fates = matching::fates(&earlier, tasks);
    let survivors = fates.iter().filter(|fate| **fate != Fate::Lost).count();

    let mut carried = vec![TaskPin::default(); tasks.len()];
    let mut is_new = vec![true; tasks.len()];
    let (mut merged, mut lost) = (Vec::new(), Vec::new());
    for (mut pin, fate) in pins.into_iter().zip(fates) {
        match fate {
            Fate::Kept(index) => (carried[index], is_new[index]) = (pin, false),
            _ if author == Author::Person && pin.is_present() => {}
            Fate::Merged(heirs) => merged.push((pin, heirs)),
            Fate::Lost if pin.is_finished() && pin.checks.is_empty() => {}
            Fate::Lost => {
                pin.lose();
                lost.push(pin);
            }
        }
    }
    for (pin, task) in carried.iter_mut().zip(tasks) {
        pin.follow(task, author, clock, accepts);
    }
    for (old, heirs) in merged {
        heirs.iter().for_each(|&heir| carried[heir].inherit(&old, is_new[heir]));
        let Some(&last) = heirs.last() else { continue };
        let unplaced = |placed: &dyn Fn(&Task) -> bool| !heirs.iter().any(|&heir| placed(&tasks[heir]));
        let checks = old.checks.iter().filter(|command| unplaced(&|task| task.checks.contains(command)));
        carried[last].checks.extend(checks.cloned());
        let conditions = old.done_when.iter().filter(|condition| unplaced(&|task| states(task, condition)));
        carried[last].done_when.extend(conditions.cloned());
    }

    // When part of a task is split off, its check or condition may go with that part.
    let offshoots = || tasks.iter().zip(&is_new).filter(|(task, new)| **new && task.mark != Mark::Optional);
    for (pin, task) in carried.iter_mut().zip(tasks) {
        pin.checks.retain(|command| {
            task.checks.contains(command) || !offshoots().any(|(new, _)| new.checks.contains(command))
        });
        pin.done_when.retain(|condition| {
            states(task, condition) || !offshoots().any(|(new, _)| new.done_when.contains(condition))
        });
    }
    carried.extend(lost);
    (carried, survivors)
}
