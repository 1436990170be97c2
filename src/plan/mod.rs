//! Plans: bytes in, tasks and warnings out, and edits of markers. No I/O.

mod attribute;
mod code_span;
mod data;
mod deferral;
mod diary;
mod document;
mod fence;
mod file;
mod file_names;
mod front_matter;
mod iteration_limit;
mod layout;
mod legend;
mod limits;
mod line;
mod markdown;
mod marker;
pub mod matching;
mod near_miss;
pub mod order;
mod prose;
mod section;
mod table;
mod take_over;
#[cfg(test)]
mod tests;
mod wording;
mod words;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::text::Moment;
use order::{After, Declared, Dependencies};

pub use deferral::sounds_deferred;
pub use diary::{Assignment, is_diary, merged_diary};
pub use document::{Document, Edit, Format};
pub use file::{PlanFile, Wanted, prompt_text, task_files_named_in, task_files_near};
pub use marker::is_struck;
pub use take_over::TakenOver;
pub use words::mostly_remains;

/// What `init` writes where there is no plan.
pub const STARTER: &str = include_str!("starter.md");
const STARTER_BLANK: &str = "(Replace this line with what should be true when the work is done.)";

/// Roughly how much of a plan's prose is kept as its goal.
const GOAL_BYTES: usize = 8000;
const MOST_WARNINGS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// How its tasks are written: YAML, if they are all in a Markdown file's front matter.
    pub format: Format,
    pub tasks: Vec<Task>,
    pub dependencies: Dependencies,
    /// Of entries that are marked as deleted. Other tasks may still name them.
    deleted_ids: Vec<String>,
    /// Ticked tasks outside the section that the config names.
    pub ticked_elsewhere: Vec<Task>,
    /// Commands from `verify:` lines outside tasks and from the front matter.
    pub checks: Vec<String>,
    pub iterations: Option<IterationLimit>,
    /// The start of the text outside tasks.
    pub goal: String,
    pub warnings: Vec<Warning>,
    /// The line number and text of each unfinished box that an unclosed fence or comment hides.
    pub swallowed: Vec<(usize, String)>,
}

impl Plan {
    /// Adds back those `earlier` tasks that were ticked and moved out of the section,
    /// for example to a "Done" heading.
    pub fn follow<'a>(&mut self, earlier: impl Iterator<Item = &'a str>) {
        let in_section: HashSet<_> = self.tasks.iter().map(|task| task.text.clone()).collect();
        for text in earlier {
            if text.is_empty() || in_section.contains(text) {
                continue;
            }
            let moved =
                self.ticked_elsewhere.iter().position(|task| is_same_but_for_a_note(&task.text, text));
            if let Some(index) = moved {
                let mut task = self.ticked_elsewhere.swap_remove(index);
                task.parent = None;
                self.tasks.push(task);
            }
        }
    }

    /// The indexes of a task and of all its subtasks.
    pub fn family(&self, index: usize) -> Range<usize> {
        let is_inside = |task: &&Task| task.parent.is_some_and(|parent| parent >= index);
        index..index + 1 + self.tasks[index + 1..].iter().take_while(is_inside).count()
    }

    /// Whether this is the starter plan with nothing filled in.
    pub fn is_unfilled(&self) -> bool {
        self.tasks.is_empty() && self.checks.is_empty() && self.goal.contains(STARTER_BLANK)
    }
}

/// Whether `text` is `original`, perhaps followed by a note such as "(done)". This is
/// strict so that a similar task, finished long ago, is not taken for the moved one.
fn is_same_but_for_a_note(text: &str, original: &str) -> bool {
    let Some(added) = text.strip_prefix(original) else { return false };
    !added.trim_start().starts_with(char::is_alphanumeric)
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
    pub checks: Vec<String>,
    pub done_when: Vec<String>,
    pub log: Option<String>,
    pub until: Option<Moment>,
    pub created: Option<Moment>,
    pub blocked: Option<String>,
    pub after: After,
    declared: Declared,
    editable: Editable,
}

impl Task {
    /// What a blocked task gives as its reason.
    pub fn why_blocked(&self) -> Option<&str> {
        self.blocked.as_deref().or(self.notes.first().map(String::as_str))
    }
}

/// The only parts of the text that write-back may touch.
#[derive(Clone, Debug, Default)]
struct Editable {
    /// Where its entry begins, in a data format. In Markdown there is none.
    entry: Option<usize>,
    /// What is between the brackets, or the value in a data format.
    marker: Range<usize>,
    /// What the marker becomes when the task is reopened; `None` if changing it is not safe.
    open_marker: Option<&'static str>,
    /// The stamp, or the empty range where it would go. Data formats have none.
    stamp: Option<Range<usize>>,
}
