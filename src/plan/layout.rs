//! What pulldown-cmark says of a plan: where its code, comments, tables and headings are.

use std::ops::Range;

use anyhow::{Result, bail};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use crate::text::{one_line, span_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// A closed fence or comment.
    Hidden,
    /// A fence or comment that nothing closes.
    Unclosed,
    Indented,
    Table,
}

pub struct Heading<'t> {
    pub start: usize,
    level: usize,
    pub title: &'t str,
}

pub struct Layout<'t> {
    regions: Vec<(Range<usize>, Region)>,
    pub headings: Vec<Heading<'t>>,
}

/// The part of a plan that counts.
pub struct Scope {
    pub section: Range<usize>,
    /// The text that introduces the section: the preamble and that of the headings above it.
    pub introductions: Vec<Range<usize>>,
}

impl<'t> Layout<'t> {
    /// `body` is where the text after the front matter begins.
    pub fn new(text: &'t str, body: usize) -> Self {
        let source = parser_input(text);
        let mut layout = Self { regions: Vec::new(), headings: Vec::new() };
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            let Some(written) = text.get(range.clone()) else { continue };
            let region = match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => Region::Indented,
                Event::Start(Tag::CodeBlock(_)) if is_closed_fence(written) => Region::Hidden,
                Event::Start(Tag::CodeBlock(_)) => Region::Unclosed,
                Event::Start(Tag::Table(_)) => Region::Table,
                Event::InlineHtml(html) if html.starts_with("<!--") => Region::Hidden,
                Event::Start(Tag::HtmlBlock) if is_closed_html(written) => Region::Hidden,
                Event::Start(Tag::HtmlBlock) => Region::Unclosed,
                Event::Start(Tag::Heading { level, .. }) if range.start >= body => {
                    let title = lines(written).next().unwrap_or_default();
                    let title = title.trim_matches(|c: char| c == '#' || c.is_whitespace());
                    layout.headings.push(Heading { start: range.start, level: level as usize, title });
                    continue;
                }
                _ => continue,
            };
            if layout.regions.last().is_none_or(|(last, _)| last.end <= range.start) {
                layout.regions.push((range, region));
            }
        }
        layout
    }

    pub fn region_at(&self, offset: usize) -> Option<Region> {
        let index = self.regions.partition_point(|(range, _)| range.end <= offset);
        let (range, region) = self.regions.get(index)?;
        range.contains(&offset).then_some(*region)
    }

    pub fn scope(&self, section: Option<&str>) -> Result<Scope> {
        let Some(wanted) = section else {
            return Ok(Scope { section: 0..usize::MAX, introductions: Vec::new() });
        };
        let index = self.find(wanted)?;
        let start_of = |heading: Option<&Heading>| heading.map_or(usize::MAX, |heading| heading.start);
        let mut level = self.headings[index].level;
        let end = start_of(self.headings[index + 1..].iter().find(|next| next.level <= level));
        let mut introductions = Vec::new();
        introductions.push(0..start_of(self.headings.first()));
        for (above, heading) in self.headings[..index].iter().enumerate().rev() {
            if heading.level < level {
                level = heading.level;
                introductions.push(heading.start..start_of(self.headings.get(above + 1)));
            }
        }
        Ok(Scope { section: self.headings[index].start..end, introductions })
    }

    fn find(&self, wanted: &str) -> Result<usize> {
        let letters = |title: &str| title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let titles = || self.headings.iter().map(|heading| heading.title);
        let exact = titles().position(|title| title == wanted);
        if let Some(index) = exact.or_else(|| titles().position(|title| letters(title) == letters(wanted))) {
            return Ok(index);
        }
        let listed: Vec<_> = titles().take(30).map(|title| format!("\"{}\"", one_line(title, 60))).collect();
        if listed.is_empty() {
            bail!("there is no heading \"{wanted}\", nor any other\nhint: take `section` out of the config");
        }
        bail!("there is no heading \"{wanted}\"\nhint: set `section` to one of {}", listed.join(", "))
    }
}

/// Lines that end in LF, CRLF or a lone CR, without their ends.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

/// `text` with the same offsets, as pulldown-cmark reads it best: a lone CR is a
/// line end, and a tag is plain text, so that Markdown straight after it counts.
fn parser_input(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for line in lines(text) {
        let end = span_of(text, line).end;
        if bytes.get(end) == Some(&b'\r') && bytes.get(end + 1) != Some(&b'\n') {
            bytes[end] = b'\n';
        }
        let rest = super::marker::Line::new(line).rest;
        if rest.starts_with('<') && !rest.starts_with("<!--") && !is_pre(rest) {
            bytes[span_of(text, rest).start] = b'x';
        }
    }
    String::from_utf8(bytes).expect("only ASCII bytes were swapped")
}

fn is_pre(html: &str) -> bool {
    html.starts_with("<pre>") || html.starts_with("<pre ")
}

fn is_closed_html(block: &str) -> bool {
    block.contains(if is_pre(block.trim_start()) { "</pre>" } else { "-->" })
}

fn is_closed_fence(block: &str) -> bool {
    let block = block.trim();
    let Some(sign) = block.chars().next() else { return false };
    let opener = block.len() - block.trim_start_matches(sign).len();
    let last = lines(block).skip(1).last().unwrap_or_default();
    let closer = last.trim_start_matches([' ', '\t', '>']);
    closer.len() >= opener && closer.chars().all(|c| c == sign)
}
