//! The job and the task that an agent, `setup` and the checks are told of.

use crate::pins::TaskView;
use crate::project::Root;
use crate::text::{head, plain};

#[derive(Clone, Debug)]
pub struct Assignment {
    /// From 1.
    pub job: usize,
    /// `None` where no task is open.
    pub task: Option<String>,
}

impl Assignment {
    pub(super) fn new(job: usize, task: Option<&TaskView>) -> Self {
        // A variable can hold no NUL, and only so much.
        Self { job, task: task.map(|task| plain(head(&task.text, 4000))) }
    }

    pub(super) fn alone(task: Option<&TaskView>) -> Self {
        Self::new(1, task)
    }

    pub(super) fn given_to(&self, root: &Root) -> Root {
        let mut root = root.clone();
        root.variables.push(("RALPH_GATE_JOB".into(), self.job.to_string().into()));
        root.variables.push(("RALPH_GATE_TASK".into(), self.task.clone().unwrap_or_default().into()));
        root
    }
}
