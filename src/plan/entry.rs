//! A task's entry, which is all that is written for it, and moving that from one version of a plan to another.

use std::ops::Range;

use anyhow::Result;
use serde::de::IgnoredAny;

use super::document::Document;
use super::format::Format;
use super::line::PlanLine;
use super::task::{Editable, Mark, Task};
use crate::text::Splice;

/// A version of the plan, and the index of the task in it.
#[derive(Clone, Copy)]
pub struct PlanVersion<'a> {
    pub document: &'a Document,
    pub task: usize,
}

impl<'a> PlanVersion<'a> {
    /// The text of its entry, and of its twin's if it has one.
    pub fn entry_texts(self) -> Option<Vec<&'a str>> {
        self.entries()?.into_iter().map(|entry| self.document.text().get(entry)).collect()
    }

    fn entries(self) -> Option<Vec<Range<usize>>> {
        self.document.plan.tasks[self.task].editables().map(|editable| self.entry(editable)).collect()
    }

    /// Where the task is written, with all that belongs to it.
    fn entry(self, editable: &Editable) -> Option<Range<usize>> {
        let text = self.document.text();
        let start = editable.entry.unwrap_or(editable.marker.start);
        if !matches!(self.document.plan.format, Format::Json | Format::JsonLines) {
            return Some(indented_block(text, start));
        }
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        Some(start..start + values.byte_offset())
    }
}

/// The line that `offset` is in, and those after it that are indented further, without the last line end.
fn indented_block(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let mut first_indent = None;
    let mut end = start;
    for source in super::line::split(&text[start..]) {
        let line = PlanLine::new(source);
        if line.content.is_empty() && !line.is_list_item {
            continue;
        }
        if first_indent.is_some_and(|first| line.indent <= first) {
            break;
        }
        first_indent.get_or_insert(line.indent);
        end = crate::text::span_of(text, source).end;
    }
    start..end
}

/// Our plan with their whole entry, if it then reads as it should.
pub fn with_entry_of(ours: PlanVersion, theirs: PlanVersion) -> Option<Document> {
    let mut splices = Vec::new();
    for (range, their_text) in ours.entries()?.into_iter().zip(theirs.entry_texts()?) {
        let with = indented_like(ours.document.text().get(range.clone())?, their_text);
        splices.push(Splice { range, with });
    }
    let merged = ours.document.with_bytes(ours.document.spliced(splices).ok()?).ok()?;
    let has_same_place =
        merged.plan.tasks.get(ours.task)?.parent == ours.document.plan.tasks[ours.task].parent;
    let marks = |version: PlanVersion| -> Vec<Mark> {
        let plan = &version.document.plan;
        plan.tasks[plan.family(version.task)].iter().map(|task| task.mark).collect()
    };
    let is_right = has_same_place
        && marks(PlanVersion { document: &merged, task: ours.task }) == marks(theirs)
        && outside(&merged, &merged.plan.family(ours.task))
            == outside(ours.document, &ours.document.plan.family(ours.task));
    if is_right { Some(merged) } else { None }
}

/// What the tasks outside `family` say.
pub fn outside<'d>(document: &'d Document, family: &Range<usize>) -> Vec<(&'d str, Mark, &'d [String])> {
    let tasks = document.plan.tasks.iter().enumerate().filter(|(index, _)| !family.contains(index));
    tasks.map(|(_, task)| (task.text.as_str(), task.mark, &task.checks[..])).collect()
}

/// `entry` with each line moved as far as its first one must be to begin where `model` does.
fn indented_like(model: &str, entry: &str) -> String {
    let indent_of = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
    let wanted = &model[..indent_of(model)];
    let own = &entry[..indent_of(entry)];
    let moved = |line: &str| match line.strip_prefix(own) {
        Some(rest) if !line.trim().is_empty() => format!("{wanted}{rest}"),
        _ => line.to_owned(),
    };
    entry.split_inclusive('\n').map(moved).collect()
}

/// `pairs` has the indexes of the same task in `ours` and in `theirs`.
pub fn with_marks_of(
    ours: &Document,
    theirs: &Document,
    pairs: impl Iterator<Item = (usize, usize)>,
) -> Result<Document> {
    let mut splices = Vec::new();
    for (our_index, their_index) in pairs {
        let our_task = &ours.plan.tasks[our_index];
        let their_task = &theirs.plan.tasks[their_index];
        let is_new_mark =
            our_task.mark == Mark::Open && matches!(their_task.mark, Mark::Claimed | Mark::Blocked);
        for (our, their) in our_task.editables().zip(their_task.editables()) {
            let marker = &theirs.text()[their.marker.clone()];
            if is_new_mark && our.open_marker.is_some() && !marker.is_empty() {
                splices.push(Splice { range: our.marker.clone(), with: marker.to_owned() });
            }
        }
    }
    ours.with_bytes(ours.spliced(splices)?)
}

/// Whether they are written alike in all that bears on being done.
pub fn is_same(one: &Task, other: &Task) -> bool {
    asks_the_same(one, other) && one.mark == other.mark && one.checks == other.checks
}

/// Their checks may differ, since those are run whatever an agent has read.
pub fn asks_the_same(one: &Task, other: &Task) -> bool {
    one.text == other.text
        && one.notes == other.notes
        && one.done_when == other.done_when
        && one.description == other.description
}
