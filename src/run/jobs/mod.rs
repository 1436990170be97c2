//! `run --jobs`: several agents, each on one task in a copy of its own.
//!
//! The agents run on other threads. This one hands out the tasks and lands the work, one at a time.
//! A step that takes long gets a thread too, but only so that the agents are shown while it is waited for.

mod copy;
mod hire;
mod land;
mod landing;
mod outside;
mod pool;
mod queue;
mod record;
mod side_by_side;
mod start;
mod tried;
mod watch;

use crate::plan::Plan;
use crate::plan::{Dependencies, order};
use crate::project::config::RunSettings;

pub use copy::remove_copies;
pub use pool::JobPool;
pub use record::{UnsavedWork, files_of_branch};
pub use side_by_side::{ask_with_jobs, dismiss, work_side_by_side};

/// For the first lines of a run that has several jobs and can use only one.
pub(super) fn note_on_order(run: &RunSettings, is_step: bool, plan: &Plan) -> Option<String> {
    if run.jobs() == 1 {
        None
    } else if is_step {
        Some("--step runs one agent, so the other jobs are not used".into())
    } else if order::allows_side_by_side(plan) || plan.tasks.len() < 2 {
        None
    } else if plan.dependencies == Dependencies::Faulty {
        Some(
            "the tasks run in order, since their dependencies have a fault; `ralph-gate status` names it"
                .into(),
        )
    } else {
        Some(
            "the plan does not say which tasks are independent, so they run in order. \
             Mark neighbours with [P], or give tasks an `after:` line, such as `after: none` or `after: T1, T2`"
                .into(),
        )
    }
}
