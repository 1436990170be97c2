//! One entry of a list in a data format, as a task.

use super::node::DataNode;
use crate::plan::attribute::{Attribute, AttributeKey};
use crate::plan::contents::Plan;
use crate::plan::task::{Editable, Mark, Task};

const CLAIMED: [&str; 9] =
    ["true", "yes", "done", "completed", "complete", "closed", "passed", "passing", "pass"];
const OPTIONAL: [&str; 4] = ["skipped", "deferred", "cancelled", "canceled"];

/// The key that says whether a task is done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StateKey {
    Passes,
    Status,
    Completed,
}

impl StateKey {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passes => "passes",
            Self::Status => "status",
            Self::Completed => "completed",
        }
    }

    pub fn is_in(self, entry: &DataNode) -> bool {
        match self {
            Self::Passes | Self::Status => entry.has(self.name()),
            // It is as often a count or a date.
            Self::Completed => matches!(&*lowercase(entry, self.name()), "true" | "false" | "yes" | "no"),
        }
    }
}

/// What beads leaves of a deleted issue.
pub fn is_tombstone(entry: &DataNode) -> bool {
    lowercase(entry, "status") == "tombstone"
}

/// `text` is the whole file. `plan` gets the warnings.
pub fn read(text: &str, entry: &DataNode, key: StateKey, line: usize, plan: &mut Plan) -> Task {
    let mut task = Task {
        line,
        text: title(entry),
        mark: mark(entry, key),
        notes: notes(entry),
        prose_beneath: entry.all_texts(&["reason", "rejected", "why", "feedback", "comment"]),
        done_when: entry.all_texts(&["acceptanceCriteria", "acceptance_criteria", "steps"]),
        editable: editable(text, entry, key),
        ..Task::default()
    };
    task.description = entry.all_texts(&["description", "details", "testStrategy", "design"]);
    task.description.retain(|text| !task.text.ends_with(text));
    task.declared.id = entry.first_text(&["id"]).map(str::to_owned);
    task.declared.group = entry.first_text(&["parallel_group"]).and_then(|group| group.parse().ok());
    for (name, value) in entry.fields() {
        let mut joined = value.texts().join("; ");
        // `"blocked": false` means that there is no reason, not that the reason is "false".
        if joined == "false" {
            joined.clear();
        }
        let Some(attribute) = Attribute::named(name, &joined) else { continue };
        if attribute.key == AttributeKey::After {
            task.declared.after.get_or_insert_default().extend(waited_for(value));
        } else if let Err(message) = attribute.apply(&mut task) {
            plan.warn(line, message);
        }
    }
    task
}

fn title(entry: &DataNode) -> String {
    let id = entry.first_text(&["id"]);
    let title = entry.first_text(&["title", "name", "task", "description", "content", "text"]);
    match (id, title) {
        (Some(id), Some(title)) => format!("{id} {title}"),
        (Some(only), None) | (None, Some(only)) => only.into(),
        (None, None) => "(untitled)".into(),
    }
}

fn mark(entry: &DataNode, key: StateKey) -> Mark {
    let state = lowercase(entry, key.name());
    if CLAIMED.contains(&state.as_str()) {
        Mark::Claimed
    } else if lowercase(entry, "status") == "blocked" || is_set(entry, "blocked") {
        Mark::Blocked
    } else if OPTIONAL.contains(&state.as_str()) {
        Mark::Optional
    } else {
        Mark::Open
    }
}

fn notes(entry: &DataNode) -> Vec<String> {
    let mut notes = entry.all_texts(&["notes", "note", "status", "close_reason"]);
    // As a note, `"skipped": true` is noticed like any other wording that puts a task off.
    for key in ["skipped", "deferred"] {
        if is_set(entry, key) {
            notes.push(key.to_owned());
        }
    }
    notes
}

/// beads writes each dependency as an object, and only those of the type `blocks` are waited for.
fn waited_for(dependencies: &DataNode) -> Vec<String> {
    let mut names: Vec<_> = dependencies.texts().into_iter().map(str::to_owned).collect();
    for link in dependencies.items() {
        if link.first_text(&["type", "dependency_type"]).is_none_or(|kind| kind == "blocks") {
            names.extend(link.first_text(&["depends_on_id", "id"]).map(str::to_owned));
        }
    }
    names
}

fn editable(text: &str, entry: &DataNode, key: StateKey) -> Editable {
    let untouchable =
        Editable { entry: Some(entry.start), marker: entry.start..entry.start, ..Editable::default() };
    let Some(marker) = entry.get(key.name()).and_then(DataNode::replaceable) else { return untouchable };
    // beads refuses to import an open issue that has a closing time.
    if entry.first_text(&["closed_at"]).is_some() {
        return untouchable;
    }
    let open_marker = match (key, text[marker.clone()].chars().next(), &*lowercase(entry, key.name())) {
        (StateKey::Passes | StateKey::Completed, ..) | (_, _, "true") => "false",
        (_, Some('"'), "closed") => "\"open\"",
        (_, Some('"'), _) => "\"pending\"",
        (_, Some('\''), "closed") => "'open'",
        (_, Some('\''), _) => "'pending'",
        (_, _, "closed") => "open",
        _ => "pending",
    };
    Editable { marker, open_marker: Some(open_marker), ..untouchable }
}

fn lowercase(entry: &DataNode, key: &str) -> String {
    entry.first_text(&[key]).unwrap_or_default().trim().to_lowercase()
}

/// Whether `key` has a value other than `false`.
fn is_set(entry: &DataNode, key: &str) -> bool {
    let value = lowercase(entry, key);
    !value.is_empty() && value != "false"
}
