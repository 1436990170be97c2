//! JSON plans: objects with `passes` or, where none has that, `status`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, value::RawValue};

use super::attribute::Attribute;
use super::{Mark, Plan, Site, Task, Warning};
use crate::text::{head, span_of};

const DEEPEST: usize = 32;

/// Values stay as slices of the source, which gives write-back their place.
struct Object<'t> {
    source: &'t str,
    fields: BTreeMap<String, &'t RawValue>,
    in_list: bool,
    /// Which of the keys that make a task its neighbours in the list have.
    beside: Vec<&'static str>,
}

pub fn read(text: &str) -> Result<Plan> {
    if text.trim().is_empty() {
        return Ok(Plan::default());
    }
    let mut objects = Vec::new();
    let root: &RawValue = serde_json::from_str(text)
        .map_err(|error| anyhow!("not valid JSON: {error}\nhint: correct it there"))?;
    collect(root, false, 0, &mut objects)?;
    objects.sort_by_key(|object| span_of(text, object.source).start);

    let top = objects.first().filter(|object| !object.in_list);
    let goal = top.and_then(|top| top.first_of(&["goal", "description", "project"]));
    let mut plan = Plan { goal: head(&goal.unwrap_or_default(), 8000).into(), ..Plan::default() };

    let key =
        if objects.iter().any(|object| object.fields.contains_key("passes")) { "passes" } else { "status" };
    let strays =
        objects.iter().filter(|object| !object.fields.contains_key(key) && object.beside.contains(&key));
    plan.warnings.extend(strays.take(20).map(|object| Warning {
        line: 1 + text[..span_of(text, object.source).start].matches('\n').count(),
        message: format!("this entry has no `{key}`, so it is not a task"),
    }));
    objects.retain(|object| object.fields.contains_key(key));
    // Beside a list of tasks, a lone `status` is that of the project or the document.
    if key == "status" && objects.iter().any(|object| object.in_list) {
        objects.retain(|object| object.in_list);
    }
    let (mut line, mut counted) = (1, 0);
    for object in &objects {
        let start = span_of(text, object.source).start;
        line += text[counted..start].matches('\n').count();
        counted = start;
        let mut task = object.task(key, text, line);
        for (name, value) in &object.fields {
            let value = Some(words(value).join("; ")).filter(|value| value != "false").unwrap_or_default();
            if let Some(Err(message)) = Attribute::named(name, &value).map(|found| found.apply(&mut task)) {
                plan.warnings.push(Warning { line, message: message.into() });
            }
        }
        plan.tasks.push(task);
    }
    Ok(plan)
}

fn collect<'t>(value: &'t RawValue, in_list: bool, depth: usize, into: &mut Vec<Object<'t>>) -> Result<()> {
    if depth > DEEPEST {
        bail!("the JSON is nested more than {DEEPEST} deep\nhint: keep the tasks in a flat list");
    }
    let source = value.get();
    if source.starts_with('[') {
        let mut items = Vec::new();
        for item in serde_json::from_str::<Vec<&RawValue>>(source)? {
            collect(item, true, depth + 1, into)?;
            items.extend(item.get().starts_with('{').then(|| into.len() - 1));
        }
        let has = |key: &&str| items.iter().any(|&item| into[item].fields.contains_key(*key));
        let beside: Vec<_> = ["passes", "status"].into_iter().filter(has).collect();
        items.iter().for_each(|&item| into[item].beside.clone_from(&beside));
    } else if source.starts_with('{') {
        let fields: BTreeMap<String, &RawValue> =
            serde_json::from_str(source).context("a key is not valid text")?;
        for field in fields.values() {
            collect(field, false, depth + 1, into)?;
        }
        into.push(Object { source, fields, in_list, beside: Vec::new() });
    }
    Ok(())
}

impl Object<'_> {
    fn first_of(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| words(self.fields.get(*key)?).into_iter().next())
    }

    fn all_of(&self, keys: &[&str]) -> Vec<String> {
        keys.iter().filter_map(|key| self.fields.get(*key)).flat_map(|value| words(value)).collect()
    }

    fn task(&self, key: &str, text: &str, line: usize) -> Task {
        let title = self.first_of(&["title", "name", "task", "description", "content", "text"]);
        let parts: Vec<_> = [self.first_of(&["id"]), title].into_iter().flatten().collect();
        let state = |key| self.first_of(&[key]).unwrap_or_default().to_lowercase();
        let mark = match state(key).as_str() {
            "true" | "done" | "completed" | "complete" | "passed" | "passing" | "pass" => Mark::Claimed,
            _ if state("status") == "blocked" || !["", "false"].contains(&state("blocked").as_str()) => {
                Mark::Blocked
            }
            "skipped" | "deferred" | "cancelled" | "canceled" => Mark::Optional,
            _ => Mark::Open,
        };
        let put_off =
            ["skipped", "deferred"].into_iter().filter(|key| !["", "false"].contains(&state(key).as_str()));
        Task {
            line,
            text: if parts.is_empty() { "(untitled)".into() } else { parts.join(" ") },
            mark,
            notes: self
                .all_of(&["notes", "note", "status"])
                .into_iter()
                .chain(put_off.map(str::to_owned))
                .collect(),
            done_when: self.all_of(&["acceptanceCriteria", "acceptance_criteria", "steps"]),
            site: Site {
                marker: span_of(text, self.fields[key].get()),
                open: if key == "passes" { "false" } else { "\"pending\"" },
                stamp: None,
            },
            ..Task::default()
        }
    }
}

/// A scalar or a list of scalars, as text.
fn words(value: &RawValue) -> Vec<String> {
    let scalar = |value: Value| match value {
        Value::String(text) => Some(text).filter(|text| !text.trim().is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    match serde_json::from_str(value.get()) {
        Ok(Value::Array(items)) => items.into_iter().filter_map(scalar).collect(),
        Ok(value) => scalar(value).into_iter().collect(),
        Err(_) => Vec::new(),
    }
}
