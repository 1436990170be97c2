//! What stands under a task, as the person left it.

use serde::{Deserialize, Serialize};

use crate::plan::Task;
use crate::text::Digest;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// Its sub-bullets, or its fields in a data format. What has a pin of its own is left out.
    pub lines: Vec<String>,
    /// Of the lines as they were last seen.
    seen: Digest,
}

impl Details {
    pub(super) fn of(task: &Task) -> Self {
        let mut lines = [&task.description[..], &task.notes[..]].concat();
        lines.extend(task.because.iter().map(|reason| because_line(reason)));
        let seen = if lines.is_empty() { Digest::default() } else { Digest::of_all(&lines) };
        Self { lines, seen }
    }

    /// With `is_persons`, a change since they were last seen is pinned.
    pub(super) fn follow(&mut self, task: &Task, is_persons: bool) {
        let now = Self::of(task);
        if is_persons && now.seen != self.seen {
            self.lines = now.lines;
        }
        self.seen = now.seen;
    }

    /// The agent's `because`. One that the person has left under the open task is a part of the task.
    pub fn answer_in(&self, task: &Task) -> Option<String> {
        let mut reasons = task.because.clone();
        reasons.retain(|reason| !self.lines.contains(&because_line(reason)));
        if reasons.is_empty() { None } else { Some(reasons.join("; ")) }
    }
}

fn because_line(reason: &str) -> String {
    format!("because: {reason}")
}
