//! Finding the tasks of an earlier version of a plan in the present one.
//!
//! Throughout, `old` is an index into the earlier tasks and `new` one into the present tasks.

mod copies;
mod matches;
mod regrouped;
mod reworded;
#[cfg(test)]
mod tests;

use super::task::Task;
use matches::Matching;
use reworded::Unmatched;

pub use matches::{EarlierTask, TaskFate};

/// What became of each earlier task.
pub fn fates(earlier: &[EarlierTask], tasks: &[Task]) -> Vec<TaskFate> {
    let mut matching =
        Matching { fates: vec![TaskFate::Lost; earlier.len()], taken: vec![false; tasks.len()] };
    matching.keep_unchanged(earlier, tasks);
    if matching.fates.contains(&TaskFate::Lost) {
        let unmatched = Unmatched::new(&matching, earlier, tasks);
        unmatched.keep_reworded(&mut matching);
        regrouped::merge_folded(&unmatched, &mut matching);
        regrouped::merge_split(&unmatched, &mut matching);
        copies::merge(&mut matching, earlier, tasks);
        matching.merge_parents_into_children(earlier);
    }
    matching.fates
}

/// For each of the `earlier` tasks, its index among the `later` ones, if it is still one task there.
pub fn places(earlier: &[Task], later: &[Task]) -> Vec<Option<usize>> {
    let earlier: Vec<_> = earlier.iter().map(EarlierTask::of).collect();
    let place = |fate| if let TaskFate::Kept(index) = fate { Some(index) } else { None };
    fates(&earlier, later).into_iter().map(place).collect()
}
