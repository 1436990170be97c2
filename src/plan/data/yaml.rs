//! YAML as nodes, from the parser's events, which have the places that write-back needs.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, anyhow};
use granit_parser::{Event, Parser, ScalarStyle};

use super::node::{DataNode, Value, check_depth};

/// An alias is followed only to a scalar this short, so that a small file cannot grow large.
const LONGEST_ALIASED: usize = 100;

/// A list or a map whose end has not come yet. A map's keys and values take turns in `nodes`.
struct Unfinished {
    start: usize,
    nodes: Vec<DataNode>,
}

/// The YAML in that `range` of `text`. Several documents are a list.
pub fn parse(text: &str, range: Range<usize>) -> Result<DataNode> {
    let mut documents = Vec::new();
    let mut unfinished: Vec<Unfinished> = Vec::new();
    let mut anchors: HashMap<usize, Box<str>> = HashMap::new();
    for parsed in Parser::new_from_str(&text[range.clone()]) {
        let (event, span) = parsed.map_err(|error| {
            let line = text[..range.start].matches('\n').count() + error.marker().line();
            anyhow!("not valid YAML in line {line}: {}\nhint: correct it there", error.info())
        })?;
        let within = span.byte_range().unwrap_or_default();
        let mut start = range.start + within.start;
        let value = match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                check_depth(unfinished.len())?;
                unfinished.push(Unfinished { start, nodes: Vec::new() });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(finished) = unfinished.pop() else { continue };
                start = finished.start;
                if matches!(event, Event::MappingEnd { .. }) {
                    map(finished.nodes)
                } else {
                    Value::List(finished.nodes.into())
                }
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. }
                if matches!(&*value, "~" | "null") =>
            {
                Value::Null
            }
            Event::Scalar { value, anchor_id, tag, .. } => {
                if anchor_id != 0 && value.len() <= LONGEST_ALIASED {
                    anchors.insert(anchor_id, value.as_ref().into());
                }
                let end = range.start + within.end;
                let is_written_simply = text.get(start..end).is_some_and(|source| is_simply(source, &value));
                let stands_alone = is_written_simply && anchor_id == 0 && tag.is_none();
                Value::Scalar { text: value.into(), end: if stands_alone { Some(end) } else { None } }
            }
            Event::Alias { anchor_id, .. } => {
                Value::Scalar { text: anchors.get(&anchor_id).cloned().unwrap_or_default(), end: None }
            }
            _ => continue,
        };
        let siblings = unfinished.last_mut().map_or(&mut documents, |outer| &mut outer.nodes);
        siblings.push(DataNode { start, value });
    }
    if documents.len() == 1 {
        return Ok(documents.remove(0));
    }
    Ok(DataNode { start: range.start, value: Value::List(documents.into()) })
}

fn map(keys_and_values: Vec<DataNode>) -> Value {
    let mut fields = Vec::with_capacity(keys_and_values.len() / 2);
    let mut nodes = keys_and_values.into_iter();
    while let Some(key) = nodes.next()
        && let Some(value) = nodes.next()
    {
        fields.push((key.text().unwrap_or_default().into(), value));
    }
    Value::Map(fields.into())
}

/// Whether `source` is just `value`, with or without quotes.
fn is_simply(source: &str, value: &str) -> bool {
    !source.contains('\n') && source.trim_matches(['"', '\'']) == value
}
