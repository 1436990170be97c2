//! A plan file's bytes together with what they say.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::{Plan, Warning, json, markdown, marker};
use crate::text::{Decoded, Splice};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Markdown,
    Json,
}

impl Format {
    pub fn of(file_name: &str) -> Self {
        if file_name.to_ascii_lowercase().ends_with(".json") { Self::Json } else { Self::Markdown }
    }
}

/// A change to the task with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Stamp(usize),
    Untick(usize),
}

#[derive(Clone, Debug)]
pub struct Document {
    pub plan: Arc<Plan>,
    raw: Vec<u8>,
    decoded: Decoded,
}

impl Document {
    pub fn read(raw: Vec<u8>, format: Format, section: Option<&str>) -> Result<Self> {
        let decoded = Decoded::new(&raw);
        let text = &decoded.text;
        let zero_bytes = text.bytes().filter(|&byte| byte == 0).count();
        if zero_bytes > text.len() / 8 {
            bail!("this is not a text file\nhint: save the plan as UTF-8");
        }
        if format == Format::Json && section.is_some() {
            bail!("a JSON plan has no headings\nhint: take `section` out of the config");
        }
        let mut plan = match format {
            Format::Markdown => markdown::read(text, section)?,
            Format::Json => json::read(text)?,
        };
        if let Some(caveat) = decoded.caveat() {
            plan.warnings.insert(0, Warning { line: 1, message: format!("{caveat}; save it as UTF-8") });
        }
        Ok(Self { plan: Arc::new(plan), raw, decoded })
    }

    pub fn raw(&self) -> &[u8] {
        &self.raw
    }

    pub fn text(&self) -> &str {
        &self.decoded.text
    }

    /// The file's bytes after `edits`, or `None` if they change nothing.
    pub fn edited(&self, edits: &[Edit]) -> Result<Option<Vec<u8>>> {
        let mut splices = Vec::new();
        for &edit in edits {
            match edit {
                Edit::Stamp(index) => self.stamp(index, &mut splices),
                Edit::Untick(index) => self.untick(index, &mut splices),
            }
        }
        if splices.is_empty() {
            return Ok(None);
        }
        splices.sort_by_key(|splice| splice.range.start);
        match self.decoded.splice(&self.raw, &splices) {
            Some(bytes) => Ok(Some(bytes)),
            None => bail!("the edit would damage text in this encoding\nhint: save the plan as UTF-8"),
        }
    }

    fn stamp(&self, index: usize, splices: &mut Vec<Splice>) {
        let Some(range) = &self.plan.tasks[index].editable.stamp else { return };
        let is_stamped = !range.is_empty();
        if is_stamped {
            return;
        }
        let stamp = if self.decoded.is_unicode() { marker::STAMP } else { marker::PLAIN_STAMP };
        splices.push(Splice { range: range.clone(), with: format!(" {stamp}") });
    }

    fn untick(&self, index: usize, splices: &mut Vec<Splice>) {
        let editable = &self.plan.tasks[index].editable;
        splices.push(Splice { range: editable.marker.clone(), with: editable.open_marker.into() });
        if let Some(range) = &editable.stamp {
            splices.push(Splice { range: range.clone(), with: String::new() });
        }
    }
}
