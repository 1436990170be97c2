//! The blocks of a source file, told by brackets and indentation. That serves every language alike.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use super::paths::Language;
use super::patterns;
use crate::text::{group, pattern};

pub(super) struct Outline {
    /// The source with its comments blanked. Offsets are the same in all three.
    pub code: String,
    /// The same with the insides of its strings blanked too, line ends included.
    pub bare: String,
    /// Those that are not blank.
    pub lines: Vec<SourceLine>,
    assignments: OnceCell<HashMap<String, Vec<Assignment>>>,
}

pub(super) struct Assignment {
    pub line: usize,
    pub value_start: usize,
}

pub(super) struct SourceLine {
    pub range: Range<usize>,
    indent: usize,
    /// How many brackets are open at its start.
    pub depth: usize,
    /// The line that opens the block around it.
    pub parent: Option<usize>,
}

impl Outline {
    pub fn of(source: &str, language: Language) -> Self {
        let mut code = source.as_bytes().to_vec();
        let mut bare = code.clone();
        for found in patterns::comment_or_string(language).captures_iter(source.as_bytes()) {
            if let Some(comment) = found.name("comment") {
                for at in comment.range().filter(|&at| source.as_bytes()[at] != b'\n') {
                    code[at] = b' ';
                    bare[at] = b' ';
                }
            } else if let Some(string) = found.name("regex").or(found.get(0)) {
                bare[string.range()].fill(b' ');
                bare[string.start()] = b'"';
                bare[string.end() - 1] = b'"';
            }
        }
        // Only whole characters were blanked, so nothing is lost here.
        let bare = String::from_utf8_lossy(&bare).into_owned();
        Self {
            code: String::from_utf8_lossy(&code).into_owned(),
            lines: lines_of(&bare),
            bare,
            assignments: OnceCell::new(),
        }
    }

    pub fn text(&self, line: usize) -> &str {
        self.bare[self.lines[line].range.clone()].trim()
    }

    /// By the variable's name, in the order of their lines.
    pub fn assignments(&self) -> &HashMap<String, Vec<Assignment>> {
        let assignment = pattern!(r"^\s*(?:export )?(?:const |let |var )?(?:\w+, )*(\w+)(?:: *\w+)? *:?=\s+");
        self.assignments.get_or_init(|| {
            let mut all: HashMap<_, Vec<_>> = HashMap::new();
            for (line, SourceLine { range, .. }) in self.lines.iter().enumerate() {
                let Some(found) = assignment.captures(&self.bare.as_bytes()[range.start..]) else { continue };
                let name = group(&found, 1).unwrap_or_default().to_owned();
                all.entry(name)
                    .or_default()
                    .push(Assignment { line, value_start: range.start + found[0].len() });
            }
            all
        })
    }

    /// The line that has the byte at `offset`, or else the next.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.range.end <= offset).min(self.lines.len().saturating_sub(1))
    }

    pub fn bytes(&self, lines: &Range<usize>) -> Range<usize> {
        self.lines[lines.start].range.start..self.lines[lines.end - 1].range.end
    }

    /// The lines around `line`, from the inside out.
    pub fn parents(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.lines[line].parent, |&parent| self.lines[parent].parent)
    }

    /// One past the last line of the statement or block that `line` begins.
    pub fn end_of(&self, line: usize) -> usize {
        let first = &self.lines[line];
        let belongs = |next: usize| self.lines[next].is_inside(first) || self.text(next) == "{";
        (line + 1..self.lines.len()).find(|&next| !belongs(next)).unwrap_or(self.lines.len())
    }

    /// The item that `line` begins or annotates, with all its annotations.
    pub fn item_at(&self, line: usize) -> Range<usize> {
        let mut start = line;
        while let Some(above) = self.statement_above(start).filter(|&above| self.is_annotation(above)) {
            start = above;
        }
        let mut own = line;
        while self.is_annotation(own) && self.statement_end(own) < self.lines.len() {
            own = self.statement_end(own);
        }
        start..self.end_of(own)
    }

    /// Whether the statement is nothing but an attribute or a decorator.
    pub fn is_annotation(&self, line: usize) -> bool {
        let text = self.text(line);
        let is_marked = text.starts_with(['@', '[']) || text.starts_with("#[");
        let has_item = self.text(self.statement_end(line) - 1).ends_with(['}', ';', ':']);
        is_marked && !has_item && !text.starts_with("@test ")
    }

    pub fn statement_end(&self, line: usize) -> usize {
        let depth = self.lines[line].depth;
        (line + 1..self.lines.len()).find(|&next| self.lines[next].depth <= depth).unwrap_or(self.lines.len())
    }

    fn statement_above(&self, line: usize) -> Option<usize> {
        (0..line).rev().find(|&above| self.lines[above].depth <= self.lines[line].depth)
    }
}

impl SourceLine {
    fn is_inside(&self, outer: &Self) -> bool {
        self.depth > outer.depth || (self.depth == outer.depth && self.indent > outer.indent)
    }
}

fn lines_of(bare: &str) -> Vec<SourceLine> {
    let mut lines: Vec<SourceLine> = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for text in bare.split_inclusive('\n') {
        let range = start..start + text.len();
        start = range.end;
        if text.trim().is_empty() {
            continue;
        }
        let mut line =
            SourceLine { range, indent: text.len() - text.trim_start().len(), depth, parent: None };
        let mut candidates = std::iter::successors(lines.len().checked_sub(1), |&above| lines[above].parent);
        line.parent = candidates.find(|&above| line.is_inside(&lines[above]));
        lines.push(line);
        depth += text.matches(['(', '[', '{']).count();
        depth = depth.saturating_sub(text.matches([')', ']', '}']).count());
    }
    lines
}
