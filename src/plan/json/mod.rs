//! JSON plans. The tasks are the objects with `passes` or, where none has that, those with `status`.

mod object;

use std::collections::HashSet;

use anyhow::Result;

use super::attribute::Attribute;
use super::{Editable, GOAL_BYTES, Mark, Plan, Task, Warning};
use crate::text::{head, span_of};
use object::Object;

const MOST_MISSING_KEY_WARNINGS: usize = 20;

/// The key that says whether a task is done.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StateKey {
    Passes,
    Status,
}

impl StateKey {
    fn used_by(objects: &[Object]) -> Self {
        if objects.iter().any(|object| object.has("passes")) { Self::Passes } else { Self::Status }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Passes => "passes",
            Self::Status => "status",
        }
    }

    /// Its JSON value in an open task.
    fn open_value(self) -> &'static str {
        match self {
            Self::Passes => "false",
            Self::Status => "\"pending\"",
        }
    }
}

pub fn read(text: &str) -> Result<Plan> {
    if text.trim().is_empty() {
        return Ok(Plan::default());
    }
    let objects = object::find_all(text)?;
    let key = StateKey::used_by(&objects);
    let mut plan =
        Plan { goal: goal(&objects), warnings: missing_key_warnings(text, &objects, key), ..Plan::default() };

    // Counting on from the previous task keeps this linear in the size of the file.
    let mut line = 1;
    let mut counted_to = 0;
    for object in task_objects(&objects, key) {
        line += text[counted_to..object.start].matches('\n').count();
        counted_to = object.start;
        let mut task = read_task(text, object, key, line);
        apply_attributes(object, &mut task, &mut plan.warnings);
        plan.tasks.push(task);
    }
    Ok(plan)
}

fn goal(objects: &[Object]) -> String {
    let Some(outermost) = objects.first() else { return String::new() };
    if outermost.list.is_some() {
        return String::new();
    }
    let goal = outermost.first_text(&["goal", "description", "project"]).unwrap_or_default();
    head(&goal, GOAL_BYTES).into()
}

/// Warns of entries that lack `key` in a list where others have it.
fn missing_key_warnings(text: &str, objects: &[Object], key: StateKey) -> Vec<Warning> {
    let key = key.name();
    let task_lists: HashSet<usize> =
        objects.iter().filter(|object| object.has(key)).filter_map(|object| object.list).collect();
    let mut warnings = Vec::new();
    for object in objects {
        if object.has(key) || !object.list.is_some_and(|list| task_lists.contains(&list)) {
            continue;
        }
        warnings.push(Warning {
            line: 1 + text[..object.start].matches('\n').count(),
            message: format!("this entry has no `{key}`, so it is not a task"),
        });
        if warnings.len() == MOST_MISSING_KEY_WARNINGS {
            break;
        }
    }
    warnings
}

fn task_objects<'a, 't>(objects: &'a [Object<'t>], key: StateKey) -> Vec<&'a Object<'t>> {
    let mut tasks: Vec<_> = objects.iter().filter(|object| object.has(key.name())).collect();
    // Where there is a list of tasks, a `status` outside it describes the project or the document.
    if key == StateKey::Status && tasks.iter().any(|object| object.list.is_some()) {
        tasks.retain(|object| object.list.is_some());
    }
    tasks
}

fn read_task(text: &str, object: &Object, key: StateKey, line: usize) -> Task {
    let state_value = object.fields[key.name()].get();
    Task {
        line,
        text: task_text(object),
        mark: mark(object, key),
        notes: notes(object),
        done_when: object.all_texts(&["acceptanceCriteria", "acceptance_criteria", "steps"]),
        editable: Editable { marker: span_of(text, state_value), open_marker: key.open_value(), stamp: None },
        ..Task::default()
    }
}

fn task_text(object: &Object) -> String {
    let id = object.first_text(&["id"]);
    let title = object.first_text(&["title", "name", "task", "description", "content", "text"]);
    match (id, title) {
        (Some(id), Some(title)) => format!("{id} {title}"),
        (Some(only), None) | (None, Some(only)) => only,
        (None, None) => "(untitled)".into(),
    }
}

fn mark(object: &Object, key: StateKey) -> Mark {
    const CLAIMED: [&str; 7] = ["true", "done", "completed", "complete", "passed", "passing", "pass"];
    const OPTIONAL: [&str; 4] = ["skipped", "deferred", "cancelled", "canceled"];

    let state = lowercase_value(object, key.name());
    if CLAIMED.contains(&state.as_str()) {
        Mark::Claimed
    } else if lowercase_value(object, "status") == "blocked" || is_set(object, "blocked") {
        Mark::Blocked
    } else if OPTIONAL.contains(&state.as_str()) {
        Mark::Optional
    } else {
        Mark::Open
    }
}

fn notes(object: &Object) -> Vec<String> {
    let mut notes = object.all_texts(&["notes", "note", "status"]);
    // As a note, `"skipped": true` is noticed like any other wording that puts a task off.
    for key in ["skipped", "deferred"] {
        if is_set(object, key) {
            notes.push(key.to_owned());
        }
    }
    notes
}

fn apply_attributes(object: &Object, task: &mut Task, warnings: &mut Vec<Warning>) {
    for name in object.fields.keys() {
        let mut value = object.texts(name).join("; ");
        // `"blocked": false` means that there is no reason, not that the reason is "false".
        if value == "false" {
            value.clear();
        }
        let Some(attribute) = Attribute::named(name, &value) else { continue };
        if let Err(message) = attribute.apply(task) {
            warnings.push(Warning { line: task.line, message: message.into() });
        }
    }
}

fn lowercase_value(object: &Object, key: &str) -> String {
    object.first_text(&[key]).unwrap_or_default().to_lowercase()
}

/// Whether `key` has a value other than `false`.
fn is_set(object: &Object, key: &str) -> bool {
    let value = lowercase_value(object, key);
    !value.is_empty() && value != "false"
}
