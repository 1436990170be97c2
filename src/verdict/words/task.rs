//! The words for one task of several that are worked on side by side.

use std::fmt;

use super::block::{details, way_out};
use super::failures::failures;
use super::parts::{check_line, joined, place};
use super::{MOST_CHARS, tidy};
use crate::text::some_of;
use crate::verdict::{TaskEnd, TaskView, Work};

/// What a job's agent is told of its `task`, and of the `last` claim of it that was turned down.
pub fn one_task(work: &Work, task: &TaskView, last: Option<&TaskEnd>) -> String {
    let mut lines = vec![format!("Your task: {}", place(work, task, 1000))];
    lines.extend(details(work, task));
    lines.push(way_out(work));
    match last {
        Some(TaskEnd::Failed(merged)) => {
            lines.push(
                "Your last try did not land. With the other tasks' work merged in, as it now is here:".into(),
            );
            lines.push(failures(merged, MOST_CHARS / 2));
        }
        Some(end) => lines.push(format!("Your last try {end}.")),
        None => {}
    }
    tidy(&joined(lines))
}

impl fmt::Display for TaskEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Landed => write!(f, "landed"),
            Self::Unfinished => write!(f, "is not done yet"),
            Self::Blocked => write!(f, "is blocked"),
            Self::Interrupted => write!(f, "was cut short"),
            Self::Conflict(files) => write!(f, "did not land: a conflict in {}", some_of(files)),
            Self::ConflictMarkers(files) => write!(f, "did not land: conflict markers in {}", some_of(files)),
            Self::Failed(work) => match work.failed().next() {
                Some(check) => write!(f, "did not land: {}", check_line(work, check)),
                None => write!(f, "did not land: stop_time ran out before the checks were through"),
            },
        }
    }
}
