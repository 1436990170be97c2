//! Finding every object in a JSON text, at any depth.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, value::RawValue};

use crate::text::span_of;

const DEEPEST: usize = 32;

pub struct Object<'t> {
    /// Its offset in the text.
    pub start: usize,
    /// Values stay slices of the text, which tells write-back where they are.
    pub fields: BTreeMap<String, &'t RawValue>,
    /// The list that it is an item of, if any, identified by that list's offset in the text.
    pub list: Option<usize>,
}

/// The objects in `text`, in the order in which they begin.
pub fn find_all(text: &str) -> Result<Vec<Object<'_>>> {
    let root: &RawValue = serde_json::from_str(text)
        .map_err(|error| anyhow!("not valid JSON: {error}\nhint: correct it there"))?;
    let mut finder = Finder { text, objects: Vec::new() };
    finder.visit(root, None, 0)?;
    finder.objects.sort_by_key(|object| object.start);
    Ok(finder.objects)
}

struct Finder<'t> {
    text: &'t str,
    objects: Vec<Object<'t>>,
}

impl<'t> Finder<'t> {
    fn visit(&mut self, value: &'t RawValue, list: Option<usize>, depth: usize) -> Result<()> {
        if depth > DEEPEST {
            bail!("the JSON is nested more than {DEEPEST} deep\nhint: keep the tasks in a flat list");
        }
        let source = value.get();
        let start = span_of(self.text, source).start;
        if source.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(source)?;
            for item in items {
                self.visit(item, Some(start), depth + 1)?;
            }
        } else if source.starts_with('{') {
            let fields: BTreeMap<String, &RawValue> =
                serde_json::from_str(source).context("a key is not valid text")?;
            for field in fields.values() {
                self.visit(field, None, depth + 1)?;
            }
            self.objects.push(Object { start, fields, list });
        }
        Ok(())
    }
}

impl Object<'_> {
    pub fn has(&self, key: &str) -> bool {
        self.fields.contains_key(key)
    }

    /// The value of `key` as text: one item for a string, number or boolean, and several for a list.
    pub fn texts(&self, key: &str) -> Vec<String> {
        let Some(value) = self.fields.get(key) else { return Vec::new() };
        let items = match serde_json::from_str(value.get()) {
            Ok(Value::Array(items)) => items,
            Ok(single) => vec![single],
            Err(_) => Vec::new(),
        };
        items.into_iter().filter_map(as_text).collect()
    }

    /// The first text that any of `keys` has.
    pub fn first_text(&self, keys: &[&str]) -> Option<String> {
        keys.iter().flat_map(|key| self.texts(key)).next()
    }

    pub fn all_texts(&self, keys: &[&str]) -> Vec<String> {
        keys.iter().flat_map(|key| self.texts(key)).collect()
    }
}

fn as_text(value: Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
