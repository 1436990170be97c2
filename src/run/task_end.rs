//! What came of one job's try at its task.

use std::fmt;

use crate::gate::{Work, check_line, failures, joined, tidy, your_task};
use crate::pins::TaskView;
use crate::text::{one_line, some_of};

const FAILURE_CHARS: usize = 4000;

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TaskEnd {
    Landed,
    /// The agent has claimed nothing.
    Unfinished,
    Blocked,
    /// With the tip of the branch, in these files.
    Conflict(Vec<String>),
    /// The agent has left them in these files.
    ConflictMarkers(Vec<String>),
    /// The work on the tip of the branch, with only the failures that hold it back.
    Failed(Box<Work>),
    /// Something was wrong with the job's worktree.
    Error(String),
    /// The run ended first.
    Interrupted,
}

impl TaskEnd {
    pub fn has_landed(&self) -> bool {
        matches!(self, Self::Landed)
    }

    /// Whether a claim was turned down.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Conflict(_) | Self::ConflictMarkers(_) | Self::Failed(_))
    }
}

impl fmt::Display for TaskEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Landed => write!(f, "landed"),
            Self::Unfinished => write!(f, "is not done yet"),
            Self::Blocked => write!(f, "is blocked"),
            Self::Interrupted => write!(f, "was cut short"),
            Self::Error(why) => write!(f, "did not land: {}", one_line(why, 400)),
            Self::Conflict(files) => write!(f, "did not land: a conflict in {}", some_of(files)),
            Self::ConflictMarkers(files) => write!(f, "did not land: conflict markers in {}", some_of(files)),
            Self::Failed(work) => match work.failed().next() {
                Some(check) => write!(f, "did not land: {}", check_line(work, check)),
                None => write!(f, "did not land: stop_time ran out before the checks were through"),
            },
        }
    }
}

/// What a job's agent is told of its `task`, and of the `last` claim of it that was turned down.
pub fn one_task(work: &Work, task: &TaskView, last: Option<&TaskEnd>) -> String {
    let mut lines = vec![your_task(work, task)];
    match last {
        Some(TaskEnd::Failed(merged)) => {
            lines.push(
                "Your last try did not land. With the other tasks' work merged in, as it now is here:".into(),
            );
            lines.push(failures(merged, FAILURE_CHARS));
        }
        Some(end) => lines.push(format!("Your last try {end}.")),
        None => {}
    }
    tidy(&joined(lines))
}
