//! One task, as the plan has it.

use std::ops::Range;
use std::sync::Arc;

use crate::text::Moment;

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub line: usize,
    /// As written, without the box, the stamp and the attributes.
    pub text: String,
    /// What stands before the text, such as `- [ ]`, for quoting the line.
    pub lead: String,
    pub mark: Mark,
    /// The index of the task that this one is nested in.
    pub parent: Option<usize>,
    pub heading: Arc<str>,
    /// The lines under the task that are neither tasks nor attributes.
    pub notes: Vec<String>,
    /// The first lines between it and the next task or heading that are no part of it, such as prose that is not
    /// indented. In a data format, the fields that comment on it.
    pub prose_beneath: Vec<String>,
    pub checks: Vec<String>,
    pub done_when: Vec<String>,
    pub log: Option<String>,
    pub until: Option<Moment>,
    pub created: Option<Moment>,
    pub blocked: Option<String>,
    /// Why it is done, in answer to the gate.
    pub because: Vec<String>,
    /// In a data format, the fields that say more than its title.
    pub description: Vec<String>,
    pub after: After,
    pub(super) declared: Declared,
    pub(super) editable: Editable,
    /// Of a todo in the front matter, the box that repeats it.
    pub(super) twin: Option<Editable>,
}

impl Task {
    pub fn as_written(&self) -> String {
        format!("{} {}", self.lead, self.text)
    }

    /// Each place that shows its state.
    pub(super) fn editables(&self) -> impl Iterator<Item = &Editable> {
        std::iter::once(&self.editable).chain(&self.twin)
    }

    /// Those that write-back changes.
    pub(super) fn ticks(&self) -> impl Iterator<Item = &Editable> {
        self.editables().filter(|editable| !editable.is_behind)
    }

    /// What a blocked task gives as its reason.
    pub fn why_blocked(&self) -> Option<&str> {
        self.blocked.as_deref().or(self.notes.first().map(String::as_str))
    }
}

/// What a task's box says. Whether a claim is verified is the gate's record, not the plan's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Open,
    Claimed,
    Blocked,
    Optional,
}

/// The only parts of the text that write-back may touch.
#[derive(Clone, Debug, Default)]
pub(super) struct Editable {
    /// Where its entry begins, in a data format. In Markdown there is none.
    pub(super) entry: Option<usize>,
    /// What is between the brackets, or the value in a data format.
    pub(super) marker: Range<usize>,
    /// What the marker becomes when the task is reopened; `None` if changing it is not safe.
    pub(super) open_marker: Option<&'static str>,
    /// The stamp, or the empty range where it would go. Data formats have none.
    pub(super) stamp: Option<Range<usize>>,
    /// The task is ticked only in its other place.
    pub(super) is_behind: bool,
}

/// What a task says about its place in the order.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Where its text does not begin with it.
    pub id: Option<String>,
    /// The values of `after:` as written. An empty list says that it waits for nothing.
    pub after: Option<Vec<String>>,
    pub priority: Priority,
    /// Neighbours with the same number, other than 0, may run side by side.
    pub group: Option<u32>,
}

/// The lowest goes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Numbered(u32),
    #[default]
    Normal,
    Low,
}

impl Priority {
    /// `2`, `P2` or a word.
    pub fn parse(text: &str) -> Option<Self> {
        let word = text.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?.to_lowercase();
        match word.as_str() {
            "critical" | "urgent" | "highest" => Some(Self::Numbered(0)),
            "high" => Some(Self::Numbered(1)),
            "medium" | "normal" => Some(Self::Normal),
            "low" | "lowest" => Some(Self::Low),
            number => number.trim_start_matches('p').parse().ok().map(Self::Numbered),
        }
    }
}

/// What a task waits for.
#[derive(Clone, Debug, Default)]
pub struct After {
    /// Each id or title as it was written.
    pub names: Vec<String>,
    /// The indexes of the tasks that those name.
    pub tasks: Vec<usize>,
}
