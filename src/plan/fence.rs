//! Fences inside fences of the same length. To Markdown, the inner one's end ends the outer
//! one, and every later fence then pairs up the wrong way round.

use super::line::{self, PlanLine};
use crate::text::span_of;

/// The lines of inner fences.
#[derive(Default)]
pub struct Nested<'t> {
    /// The marks that are to be read as text, so that the outer fence ends where its author meant.
    pub marks: Vec<&'t str>,
    /// The number of the first inner line of each outer fence.
    pub line_numbers: Vec<usize>,
}

struct Fence<'t> {
    /// The backticks or tildes.
    mark: &'t str,
    language: &'t str,
    indent: usize,
}

impl<'t> Fence<'t> {
    fn of(line: &PlanLine<'t>) -> Option<Self> {
        let sign = line.content.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
        let (mark, rest) =
            line.content.split_at(line.content.len() - line.content.trim_start_matches(sign).len());
        if mark.len() < 3 || rest.contains('`') {
            return None;
        }
        Some(Self { mark, language: rest.trim(), indent: line.indent })
    }

    fn would_be_ended_by(&self, other: &Self) -> bool {
        other.mark.starts_with(self.mark) && other.indent < self.indent + 4
    }

    fn holds_markdown(&self) -> bool {
        ["markdown", "md", "mdx"].iter().any(|name| self.language.eq_ignore_ascii_case(name))
    }
}

struct Outer<'t> {
    fence: Fence<'t>,
    open_inside: usize,
    inner_marks: Vec<&'t str>,
}

/// A fence that was never ended looks the same at first. So an inner fence counts only if
/// the outer one then ends, and either holds Markdown or leaves all later fences paired.
pub fn find_nested(text: &str) -> Nested<'_> {
    let mut nested = Nested::default();
    if !text.contains("```") && !text.contains("~~~") {
        return nested;
    }
    let mut marks_in_code = Vec::new();
    let mut outer: Option<Outer> = None;
    for (source, number) in line::split(text).zip(1..) {
        let line = PlanLine::new(source);
        let Some(fence) = Fence::of(&line) else { continue };
        let Some(open) = &mut outer else {
            outer = Some(Outer { fence, open_inside: 0, inner_marks: Vec::new() });
            continue;
        };
        if line.is_list_item || !open.fence.would_be_ended_by(&fence) {
            continue;
        }
        if !fence.language.is_empty() {
            if open.inner_marks.is_empty() {
                nested.line_numbers.push(number);
            }
            open.open_inside += 1;
            open.inner_marks.push(fence.mark);
        } else if open.open_inside > 0 {
            open.open_inside -= 1;
            open.inner_marks.push(fence.mark);
        } else if open.fence.holds_markdown() && is_all_of(text, open.fence.mark, fence.mark) {
            // The whole plan was pasted from a chat, with the fence around it.
            return Nested { marks: vec![open.fence.mark, fence.mark], line_numbers: Vec::new() };
        } else {
            let marks = if open.fence.holds_markdown() { &mut nested.marks } else { &mut marks_in_code };
            marks.append(&mut open.inner_marks);
            outer = None;
        }
    }
    match outer {
        None => nested.marks.append(&mut marks_in_code),
        // Its end was forgotten, and the next fence's end must not serve for it.
        Some(open) if open.open_inside == 0 && !open.inner_marks.is_empty() => {
            nested.marks.push(open.fence.mark)
        }
        Some(_) => {}
    }
    nested
}

/// Whether `text` begins with its slice `first` and ends with its slice `last`.
fn is_all_of(text: &str, first: &str, last: &str) -> bool {
    span_of(text, text.trim()) == (span_of(text, first).start..span_of(text, last).end)
}
