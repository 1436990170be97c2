//! Where a plan's code, comments, tables and headings are, according to pulldown-cmark.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::line::{self, PlanLine};
use crate::text::span_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    /// A fence, comment or `<pre>` that is closed.
    Closed,
    /// A fence, comment or `<pre>` that nothing closes.
    Unclosed,
    IndentedCode,
    Table,
}

struct Region {
    range: Range<usize>,
    kind: RegionKind,
}

pub struct Heading<'t> {
    pub start: usize,
    pub level: usize,
    pub title: &'t str,
}

pub struct Layout<'t> {
    /// In order, and not overlapping.
    regions: Vec<Region>,
    pub headings: Vec<Heading<'t>>,
    /// Where each link begins, in order.
    links: Vec<usize>,
}

impl<'t> Layout<'t> {
    /// `inner_fences` are slices of `text` that end no fence.
    pub fn new(text: &'t str, front_matter_end: usize, inner_fences: &[&str]) -> Self {
        let input = parser_input(text, inner_fences);
        let mut layout = Self { regions: Vec::new(), headings: Vec::new(), links: Vec::new() };
        for (event, range) in Parser::new_ext(&input, Options::ENABLE_TABLES).into_offset_iter() {
            let Some(source) = text.get(range.clone()) else { continue };
            if let Event::Start(Tag::Heading { level, .. }) = event {
                // To the parser, the `---` that ends the front matter underlines a heading.
                if range.start >= front_matter_end {
                    let title = heading_title(source);
                    layout.headings.push(Heading { start: range.start, level: level as usize, title });
                }
            } else if let Event::Start(Tag::Link { .. }) = event {
                layout.links.push(range.start);
            } else if let Some(kind) = region_kind(&event, source) {
                layout.add_region(Region { range, kind });
            }
        }
        layout
    }

    fn add_region(&mut self, region: Region) {
        let is_nested = self.regions.last().is_some_and(|last| region.range.start < last.range.end);
        if !is_nested {
            self.regions.push(region);
        }
    }

    /// It may be `[text][name]` or `[name]`, where the plan defines that name.
    pub fn has_link_at(&self, offset: usize) -> bool {
        self.links.binary_search(&offset).is_ok()
    }

    pub fn region_at(&self, offset: usize) -> Option<RegionKind> {
        let index = self.regions.partition_point(|region| region.range.end <= offset);
        let region = self.regions.get(index)?;
        if region.range.contains(&offset) { Some(region.kind) } else { None }
    }
}

fn heading_title(source: &str) -> &str {
    let first_line = line::split(source).next().unwrap_or_default();
    first_line.trim_matches(|c: char| c == '#' || c.is_whitespace())
}

fn region_kind(event: &Event, source: &str) -> Option<RegionKind> {
    match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => Some(RegionKind::IndentedCode),
        Event::Start(Tag::CodeBlock(_)) if is_closed_fence(source) => Some(RegionKind::Closed),
        Event::Start(Tag::CodeBlock(_)) => Some(RegionKind::Unclosed),
        Event::Start(Tag::Table(_)) => Some(RegionKind::Table),
        Event::InlineHtml(html) if html.starts_with("<!--") => Some(RegionKind::Closed),
        Event::Start(Tag::HtmlBlock) if is_closed_html(source) => Some(RegionKind::Closed),
        Event::Start(Tag::HtmlBlock) => Some(RegionKind::Unclosed),
        _ => None,
    }
}

/// A copy of `text` for pulldown-cmark. Single bytes are swapped, so all offsets stay the same.
fn parser_input(text: &str, inner_fences: &[&str]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for mark in inner_fences {
        bytes[span_of(text, mark).start] = b'x';
    }
    for source in line::split(text) {
        // The parser does not take a lone CR for a line end everywhere.
        let end = span_of(text, source).end;
        if bytes.get(end) == Some(&b'\r') && bytes.get(end + 1) != Some(&b'\n') {
            bytes[end] = b'\n';
        }
        // A tag such as `<tasks>` would turn the Markdown under it into HTML, so it is made plain text.
        if !source.contains('<') {
            continue;
        }
        let content = PlanLine::new(source).content;
        if content.starts_with('<') && !content.starts_with("<!--") && !is_pre(content) {
            bytes[span_of(text, content).start] = b'x';
        }
    }
    String::from_utf8(bytes).expect("only ASCII bytes were swapped")
}

fn is_pre(html: &str) -> bool {
    html.starts_with("<pre>") || html.starts_with("<pre ")
}

fn is_closed_html(block: &str) -> bool {
    let closer = if is_pre(block.trim_start()) { "</pre>" } else { "-->" };
    block.contains(closer)
}

fn is_closed_fence(block: &str) -> bool {
    let block = block.trim();
    let Some(fence_char) = block.chars().next() else { return false };
    let opener_length = block.len() - block.trim_start_matches(fence_char).len();
    let last_line = line::split(block).skip(1).last().unwrap_or_default();
    let closer = last_line.trim_start_matches([' ', '\t', '>']);
    closer.len() >= opener_length && closer.chars().all(|c| c == fence_char)
}
