//! The part of a Markdown plan that `section` in the config selects.

use std::ops::Range;

use anyhow::{Result, bail};

use super::layout::Heading;
use crate::text::one_line;

const END_OF_TEXT: usize = usize::MAX;

pub struct Section {
    pub range: Range<usize>,
    /// The text before the first heading, and that directly under each heading that encloses the section.
    introductions: Vec<Range<usize>>,
}

impl Section {
    /// The section under the heading with this title. Without a title, the whole plan.
    pub fn find(headings: &[Heading], title: Option<&str>) -> Result<Self> {
        let Some(title) = title else {
            return Ok(Self { range: 0..END_OF_TEXT, introductions: Vec::new() });
        };
        let index = find_heading(headings, title)?;
        let heading = &headings[index];
        let next = headings[index + 1..].iter().find(|later| later.level <= heading.level);
        let end = next.map_or(END_OF_TEXT, |next| next.start);
        Ok(Self { range: heading.start..end, introductions: introductions(headings, index) })
    }

    pub fn is_introduced_at(&self, offset: usize) -> bool {
        self.introductions.iter().any(|range| range.contains(&offset))
    }
}

fn introductions(headings: &[Heading], section_index: usize) -> Vec<Range<usize>> {
    let preamble = 0..headings[0].start;
    let mut ranges = vec![preamble];
    let mut level = headings[section_index].level;
    for index in (0..section_index).rev() {
        let heading = &headings[index];
        if heading.level < level {
            level = heading.level;
            ranges.push(heading.start..headings[index + 1].start);
        }
    }
    ranges
}

fn find_heading(headings: &[Heading], wanted: &str) -> Result<usize> {
    if let Some(index) = headings.iter().position(|heading| heading.title == wanted) {
        return Ok(index);
    }
    let wanted_letters = letters_and_digits(wanted);
    if let Some(index) =
        headings.iter().position(|heading| letters_and_digits(heading.title) == wanted_letters)
    {
        return Ok(index);
    }
    if headings.is_empty() {
        bail!("there is no heading \"{wanted}\", nor any other\nhint: take `section` out of the config");
    }
    let titles: Vec<_> =
        headings.iter().take(30).map(|heading| format!("\"{}\"", one_line(heading.title, 60))).collect();
    bail!("there is no heading \"{wanted}\"\nhint: set `section` to one of {}", titles.join(", "))
}

fn letters_and_digits(title: &str) -> String {
    title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
