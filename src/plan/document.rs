//! A plan file's bytes together with what they say.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::contents::Plan;
use super::format::Format;
use super::task::Task;
use super::warning::Warning;
use super::{data, limits, markdown, marker, order};
use crate::text::{Decoded, Splice};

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
    format: Format,
    section: Option<String>,
}

impl Document {
    pub fn read(raw: Vec<u8>, format: Format, section: Option<&str>) -> Result<Self> {
        let decoded = Decoded::new(&raw);
        let text = &decoded.text;
        let zero_bytes = text.bytes().filter(|&byte| byte == 0).count();
        if zero_bytes > text.len() / 8 {
            bail!("this is not a text file\nhint: save the plan as UTF-8");
        }
        limits::check_signs(text)?;
        let mut plan = read_text(text, format, section)?;
        order::resolve(&mut plan);
        if let Some(caveat) = decoded.caveat() {
            let message = format!("{caveat}; save it as UTF-8");
            plan.warnings.insert(0, Warning { line: 1, other_lines: Vec::new(), message });
        }
        Ok(Self { plan: Arc::new(plan), raw, decoded, format, section: section.map(str::to_owned) })
    }

    /// Reads another version of the same file.
    pub fn with_bytes(&self, raw: Vec<u8>) -> Result<Self> {
        Self::read(raw, self.format, self.section.as_deref())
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
        self.spliced(splices).map(Some)
    }

    pub(super) fn spliced(&self, mut splices: Vec<Splice>) -> Result<Vec<u8>> {
        splices.sort_by_key(|splice| splice.range.start);
        match self.decoded.splice(&self.raw, &splices) {
            Some(bytes) => Ok(bytes),
            None => bail!("the edit would damage text in this encoding\nhint: save the plan as UTF-8"),
        }
    }

    /// A task that `edits` would reopen, but that has to stay as it is written.
    pub fn cannot_reopen(&self, edits: &[Edit]) -> Option<&Task> {
        edits.iter().find_map(|edit| match *edit {
            Edit::Untick(index) => Some(&self.plan.tasks[index])
                .filter(|task| task.ticks().any(|tick| tick.open_marker.is_none())),
            Edit::Stamp(_) => None,
        })
    }

    fn stamp(&self, index: usize, splices: &mut Vec<Splice>) {
        let Some(range) = self.plan.tasks[index].ticks().find_map(|tick| tick.stamp.as_ref()) else { return };
        let is_stamped = !range.is_empty();
        if is_stamped {
            return;
        }
        let stamp = if self.decoded.is_unicode() { marker::STAMP } else { marker::PLAIN_STAMP };
        splices.push(Splice { range: range.clone(), with: format!(" {stamp}") });
    }

    fn untick(&self, index: usize, splices: &mut Vec<Splice>) {
        for tick in self.plan.tasks[index].ticks() {
            let Some(open_marker) = tick.open_marker else { continue };
            splices.push(Splice { range: tick.marker.clone(), with: open_marker.into() });
            if let Some(range) = &tick.stamp {
                splices.push(Splice { range: range.clone(), with: String::new() });
            }
        }
    }
}

fn read_text(text: &str, format: Format, section: Option<&str>) -> Result<Plan> {
    let as_data = match format {
        Format::Markdown => return markdown::read(text, section),
        Format::Json => return data::read(text, format, section),
        Format::JsonLines | Format::Yaml => data::read(text, format, section),
        Format::OtherData => Ok(Plan { format, ..Plan::default() }),
    };
    if as_data.as_ref().is_ok_and(|plan| !plan.tasks.is_empty()) {
        return as_data;
    }
    // Such a file may have its boxes in a block of text.
    match markdown::read(text, section) {
        Ok(plan) if !plan.tasks.is_empty() => Ok(plan),
        _ => as_data,
    }
}
