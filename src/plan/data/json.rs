//! JSON and JSON Lines as nodes. serde_json's raw values are slices of the text, which gives their places.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use serde_json::value::RawValue;

use super::node::{DataNode, Value, check_depth};
use crate::text::span_of;

pub fn parse(text: &str) -> Result<DataNode> {
    node(text, serde_json::from_str(text).map_err(invalid)?, 0)
}

/// A list of the values on the lines.
pub fn parse_lines(text: &str) -> Result<DataNode> {
    let mut items = Vec::new();
    for raw in serde_json::Deserializer::from_str(text).into_iter() {
        items.push(node(text, raw.map_err(invalid)?, 1)?);
    }
    Ok(DataNode { start: 0, value: Value::List(items.into()) })
}

fn invalid(error: serde_json::Error) -> anyhow::Error {
    anyhow!("not valid JSON: {error}\nhint: correct it there")
}

fn node(text: &str, raw: &RawValue, depth: usize) -> Result<DataNode> {
    check_depth(depth)?;
    let source = raw.get();
    let span = span_of(text, source);
    let value = if source.starts_with('[') {
        let raw_items: Vec<&RawValue> = serde_json::from_str(source)?;
        Value::List(raw_items.into_iter().map(|item| node(text, item, depth + 1)).collect::<Result<_>>()?)
    } else if source.starts_with('{') {
        let raw_fields: BTreeMap<String, &RawValue> =
            serde_json::from_str(source).context("a key is not valid text")?;
        let mut fields = Vec::with_capacity(raw_fields.len());
        for (key, field) in raw_fields {
            fields.push((key.into(), node(text, field, depth + 1)?));
        }
        fields.sort_by_key(|(_, field)| field.start);
        Value::Map(fields.into())
    } else if source.starts_with('"') {
        // Half of a surrogate pair is valid JSON, but no text.
        let string: String = serde_json::from_str(source).unwrap_or_default();
        Value::Scalar { text: string.into(), end: Some(span.end) }
    } else if source == "null" {
        Value::Null
    } else {
        Value::Scalar { text: source.into(), end: Some(span.end) }
    };
    Ok(DataNode { start: span.start, value })
}
