//! What a stop that is not judged leaves undone.

use super::verdict::{Work, WorkLeft};
use crate::state::Loop;

/// `None` if there is nothing to tell.
pub(super) fn work_left(state: &Loop, work: &Work) -> Option<WorkLeft> {
    let counts = work.counts();
    let left = WorkLeft {
        plan: if work.has_plan_file { Some(work.plan.clone()) } else { None },
        open: counts.open,
        blocked: counts.blocked,
        total: counts.total(),
        failing: failing_checks(state),
        doubts: work.doubts.len(),
    };
    let is_any = left.open + left.blocked + left.failing.len() + left.doubts > 0;
    if is_any || state.is_started() { Some(left) } else { None }
}

/// The same as it was last seen, for a session that must not hold up the loop's owner.
pub(super) fn work_left_when_last_seen(state: &Loop) -> Option<WorkLeft> {
    let plan = &state.pins.plan;
    let counted = || {
        plan.tasks.iter().filter(|pin| pin.is_present() && !pin.when_open.is_some_and(|open| open.optional))
    };
    let left = WorkLeft {
        plan: plan.file.clone(),
        open: counted().filter(|pin| !pin.is_finished()).count(),
        blocked: 0,
        total: counted().count(),
        failing: failing_checks(state),
        doubts: 0,
    };
    if left.open + left.failing.len() > 0 || state.is_started() || state.is_in_plan_turn() {
        Some(left)
    } else {
        None
    }
}

fn failing_checks(state: &Loop) -> Vec<String> {
    let failing = state.check_results.iter().filter(|record| !record.status.passed());
    failing.map(|record| record.name.clone()).collect()
}
