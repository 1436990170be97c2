//! Task Master's tags: several lists in one file, as `{"master": {"tasks": […]}, "other": {"tasks": […]}}`.

use anyhow::{Result, bail};

use super::node::DataNode;
use crate::text::one_line;

const DEFAULT_TAG: &str = "master";

/// The part of `root` that has the plan.
pub fn select<'n>(root: &'n DataNode, section: Option<&str>) -> Result<&'n DataNode> {
    let wanted = section.unwrap_or(DEFAULT_TAG);
    if let Some(tagged) = root.get(wanted).filter(|tagged| tagged.has("tasks")) {
        return Ok(tagged);
    }
    let tags = names(root);
    // Before it had tags, Task Master kept the one list at the top.
    if section.is_none() || (wanted == DEFAULT_TAG && tags.is_empty()) {
        return Ok(root);
    }
    if tags.is_empty() {
        bail!("this plan has no headings and no tags\nhint: take `section` out of the config");
    }
    bail!("there is no tag \"{wanted}\"\nhint: set `section` to one of {}", tags.join(", "))
}

/// The first tags, each in quotes.
pub fn names(root: &DataNode) -> Vec<String> {
    let tagged = root.fields().iter().filter(|(_, value)| value.has("tasks"));
    tagged.take(30).map(|(name, _)| format!("\"{}\"", one_line(name, 60))).collect()
}
