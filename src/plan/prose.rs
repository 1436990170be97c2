//! The parts of a line that are outside its code spans and comments.

use std::ops::Range;

pub struct Prose {
    /// The code spans and comments, in order.
    hidden: Vec<Range<usize>>,
    /// Where one begins that does not end in this line.
    pub left_open: Option<usize>,
}

impl Prose {
    pub fn of(line: &str) -> Self {
        let mut prose = Self { hidden: Vec::new(), left_open: None };
        let mut from = 0;
        while let Some(found) = line[from..].find(['`', '<']) {
            let start = from + found;
            let rest = &line[start..];
            let length = if rest.starts_with('`') {
                span_length(rest)
            } else if rest.starts_with("<!--") {
                rest.find("-->").map(|at| at + "-->".len())
            } else {
                from = start + 1;
                continue;
            };
            if length.is_none() {
                prose.left_open = Some(start);
            }
            from = length.map_or(line.len(), |length| start + length);
            prose.hidden.push(start..from);
        }
        prose
    }

    pub fn contains(&self, offset: usize) -> bool {
        let index = self.hidden.partition_point(|range| range.end <= offset);
        self.hidden.get(index).is_none_or(|range| !range.contains(&offset))
    }
}

/// Of the code span that `text` begins with, if it ends in `text`.
fn span_length(text: &str) -> Option<usize> {
    let mut runs = text.split(|c| c != '`').filter(|run| !run.is_empty());
    let opener = runs.next()?;
    let closer = runs.find(|run| *run == opener)?;
    Some(crate::text::span_of(text, closer).end)
}
