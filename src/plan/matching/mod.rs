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
