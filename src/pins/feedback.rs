//! What the person says of a task that the agent has ticked. They reject it by unticking it and writing why beneath it.

use serde::{Deserialize, Serialize};

use super::Author;
use crate::plan::Task;
use crate::text::{Digest, is_default};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Feedback {
    /// Of the task's text and of each line beneath it, as last seen.
    seen: Vec<Digest>,
    /// What the person has added since the tick. They may do that before they untick it, or after.
    #[serde(skip_serializing_if = "is_default")]
    added: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) was_unticked: bool,
}

impl Feedback {
    /// For a task that has just been ticked.
    pub(super) fn none_yet(task: &Task) -> Self {
        Self { seen: digests(task), ..Self::default() }
    }

    /// `pinned_text` is the task's text before this change.
    pub(super) fn follow(&mut self, task: &Task, pinned_text: &str, author: Author) {
        let now = digests(task);
        if author == Author::Person && now != self.seen {
            let was_there = |line: &str| self.seen.contains(&Digest::of(line));
            self.added.retain(|line| now.contains(&Digest::of(line)) || !was_there(line));
            // In Markdown, a plain line right beneath a task goes on with its text.
            if let Some(more) = task.text.strip_prefix(pinned_text)
                && !was_there(&task.text)
            {
                self.added.push(more.trim().to_owned());
            }
            self.added.extend(lines_beneath(task).filter(|line| !was_there(line)).cloned());
        }
        self.seen = now;
    }

    /// `None` unless they have both unticked it and said why.
    pub(super) fn why_rejected(&self) -> Option<String> {
        if self.was_unticked && !self.added.is_empty() { Some(self.added.join(" ")) } else { None }
    }
}

fn digests(task: &Task) -> Vec<Digest> {
    std::iter::once(&task.text).chain(lines_beneath(task)).map(Digest::of).collect()
}

fn lines_beneath(task: &Task) -> impl Iterator<Item = &String> {
    // A data format has no box, and among its notes is its status, such as `pending`.
    let is_status = |note: &String| task.lead.is_empty() && note.is_ascii() && !note.contains(' ');
    let notes = task.notes.iter().filter(move |note| !is_status(note));
    task.description.iter().chain(notes).chain(&task.because).chain(&task.prose_beneath)
}
