//! Plans: bytes in, tasks and warnings out, and edits of markers. No I/O.

mod attribute;
mod document;
mod front_matter;
mod json;
mod layout;
mod markdown;
mod marker;
pub mod matching;
mod prose;
#[cfg(test)]
mod tests;
mod words;

use std::{collections::HashSet, ops::Range, sync::Arc};

pub use document::{Document, Edit, Format};
pub use marker::is_struck;
pub use prose::{mentioned_files, sounds_deferred};
pub use words::mostly_remains;

use crate::text::Moment;

/// What `init` writes where there is no plan.
pub const STARTER: &str = include_str!("starter.md");
const STARTER_BLANK: &str = "(Replace this line with what should be true when the work is done.)";

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub tasks: Vec<Task>,
    /// Ticked tasks outside the section.
    ticked_elsewhere: Vec<Task>,
    /// Commands from `verify:` lines outside tasks and from the front matter.
    pub checks: Vec<String>,
    pub iterations: Option<IterationLimit>,
    /// The start of the text outside tasks.
    pub goal: String,
    pub warnings: Vec<Warning>,
    /// Unfinished boxes that an unclosed fence or comment swallows: line and text.
    pub swallowed: Vec<(usize, String)>,
}

impl Plan {
    /// Keeps sight of the `earlier` tasks that were ticked and moved out of the section, as to a "Done" heading.
    pub fn follow<'a>(&mut self, earlier: impl Iterator<Item = &'a str>) {
        if self.ticked_elsewhere.is_empty() {
            return;
        }
        let here: HashSet<_> = self.tasks.iter().map(|task| task.text.clone()).collect();
        for text in earlier.filter(|text| !text.is_empty() && !here.contains(*text)) {
            // An old task that is only alike must not stand in, so just a note may have been added.
            let is_it = |task: &Task| {
                task.text
                    .strip_prefix(text)
                    .is_some_and(|note| !note.trim_start().starts_with(char::is_alphanumeric))
            };
            if let Some(at) = self.ticked_elsewhere.iter().position(is_it) {
                self.tasks.push(Task { parent: None, ..self.ticked_elsewhere.swap_remove(at) });
            }
        }
    }

    /// Whether this is the starter plan with nothing filled in.
    pub fn is_unfilled(&self) -> bool {
        self.tasks.is_empty() && self.checks.is_empty() && self.goal.contains(STARTER_BLANK)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IterationLimit {
    pub value: u32,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub line: usize,
    pub message: String,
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

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub line: usize,
    /// As written, less the box, the stamp and the attributes.
    pub text: String,
    /// What stands before the text, such as `- [ ]`, for quoting the line.
    pub lead: String,
    pub mark: Mark,
    /// The index of the task that this one is nested in.
    pub parent: Option<usize>,
    pub heading: Arc<str>,
    /// The lines under the task that are neither tasks nor attributes.
    pub notes: Vec<String>,
    pub checks: Vec<String>,
    pub done_when: Vec<String>,
    pub log: Option<String>,
    pub until: Option<Moment>,
    pub created: Option<Moment>,
    pub blocked: Option<String>,
    site: Site,
}

/// The only parts of the text that write-back may touch.
#[derive(Clone, Debug, Default)]
struct Site {
    /// What is between the brackets, or the JSON value.
    marker: Range<usize>,
    /// What the marker becomes when the task is reopened.
    open: &'static str,
    /// The stamp, or the empty range where it would go. JSON has none.
    stamp: Option<Range<usize>>,
}
