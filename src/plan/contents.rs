//! What a plan holds.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use super::format::Format;
use super::task::{Mark, Task};
use super::warning::Warning;

/// What `init` writes where there is no plan.
pub const STARTER: &str = include_str!("starter.md");

const STARTER_BLANK: &str = "(Replace this line with what should be true when the work is done.)";

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// How its tasks are written: YAML, if they are all in a Markdown file's front matter.
    pub format: Format,
    pub tasks: Vec<Task>,
    /// The tasks whose marker is not known. They are neither waited for nor counted.
    pub unknown: Vec<Task>,
    pub dependencies: Dependencies,
    /// Of entries that are marked as deleted. Other tasks may still name them.
    pub(super) deleted_ids: Vec<String>,
    /// The tasks outside the section that the config names.
    pub elsewhere: Vec<Task>,
    /// Commands from `verify:` lines outside tasks and from the front matter.
    pub checks: Vec<String>,
    pub iterations: Option<IterationLimit>,
    /// From its front matter or its first top-level heading, if that says what the work is.
    pub title: Option<String>,
    /// The start of the text outside tasks.
    pub goal: String,
    pub warnings: Vec<Warning>,
    /// The line number and text of each unfinished box that an unclosed fence or comment hides.
    pub swallowed: Vec<(usize, String)>,
}

impl Plan {
    /// Adds back those `earlier` tasks that were ticked and moved out of the section,
    /// for example to a "Done" heading.
    pub fn follow<'a>(&mut self, earlier: impl Iterator<Item = Followed<'a>>) {
        let in_section: HashSet<_> = self.tasks.iter().map(|task| task.text.clone()).collect();
        for Followed { text, was_sent_back } in earlier {
            if text.is_empty() || in_section.contains(text) {
                continue;
            }
            let moved = self.elsewhere.iter().position(|task| {
                (task.mark == Mark::Claimed || was_sent_back) && is_same_but_for_a_note(&task.text, text)
            });
            if let Some(index) = moved {
                self.tasks.push(self.elsewhere.swap_remove(index));
            }
        }
    }

    /// The tasks, and after them those with an unknown marker.
    pub fn with_unknown(&self) -> Cow<'_, [Task]> {
        if self.unknown.is_empty() {
            return Cow::Borrowed(&self.tasks);
        }
        Cow::Owned([&self.tasks[..], &self.unknown].concat())
    }

    /// The lines that may be unfinished tasks and are not among `tasks`.
    pub fn lines_not_counted(&self) -> Vec<String> {
        let swallowed = self.swallowed.iter().map(|(_, line)| line.clone());
        swallowed.chain(self.unknown.iter().map(Task::as_written)).collect()
    }

    /// Takes tasks out. Their subtasks go to the nearest task above them that stays.
    pub(super) fn take_tasks(&mut self, is_taken: impl Fn(&Task) -> bool) -> Vec<Task> {
        if !self.tasks.iter().any(&is_taken) {
            return Vec::new();
        }
        let mut taken = Vec::new();
        // For each task so far, the new index of the parent that its subtasks get.
        let mut parents: Vec<Option<usize>> = Vec::new();
        for mut task in std::mem::take(&mut self.tasks) {
            let parent = task.parent.take().and_then(|old| parents[old]);
            if is_taken(&task) {
                parents.push(parent);
                taken.push(task);
            } else {
                parents.push(Some(self.tasks.len()));
                self.tasks.push(Task { parent, ..task });
            }
        }
        taken
    }

    /// The indexes of a task and of all its subtasks.
    pub fn family(&self, index: usize) -> Range<usize> {
        let is_inside = |task: &&Task| task.parent.is_some_and(|parent| parent >= index);
        index..index + 1 + self.tasks[index + 1..].iter().take_while(is_inside).count()
    }

    /// Whether this is the starter plan with nothing filled in.
    pub fn is_unfilled(&self) -> bool {
        self.tasks.is_empty() && self.unknown.is_empty() && self.checks.is_empty() && self.has_starters_goal()
    }

    pub fn has_starters_goal(&self) -> bool {
        self.goal.contains(STARTER_BLANK)
    }
}

/// A task that may have left the section.
#[derive(Clone, Copy)]
pub struct Followed<'a> {
    pub text: &'a str,
    /// Then the gate may have unticked it where it is now.
    pub was_sent_back: bool,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dependencies {
    #[default]
    Undeclared,
    Declared,
    /// With an unknown name or a cycle, nothing shows which tasks are independent.
    Faulty,
}
