//! Telling when a loop is going round in circles.

use super::work::Work;
use crate::pins::TaskState;
use crate::text::Digest;

/// The open tasks and the content of the `tree`. Where the work is to make a check pass,
/// that check's output stands in for the tree: the same error after five rewrites is no progress.
pub fn situation(work: &Work, tree: Digest) -> Digest {
    let open = Digest::of_all(work.in_state(TaskState::Open).map(|task| &task.text));
    let stuck_on_checks = work.counts().open == 0 || work.failed().any(|check| check.task.is_some());
    match work.failed().filter_map(|check| check.output).reduce(Digest::and) {
        Some(output) if stuck_on_checks => open.and(output),
        _ => open.and(tree),
    }
}
