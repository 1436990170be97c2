//! Lines that are not tasks, but may have been meant as tasks.

use super::code_span::outside_code;
use super::line::PlanLine;
use super::marker::Brackets;
use super::{legend, unknown_marker};
use crate::text::one_line;

const ADVICE: &str = "so it is not a task; write `- [ ]` or `- [x]`";

pub fn of_unknown_marker(marker: &str) -> String {
    format!("`[{}]` is not a known marker, {ADVICE}", one_line(marker, 40))
}

/// The warning for a line that is not a task, if it looks like one.
pub fn warning(line: &PlanLine) -> Option<String> {
    let text = PlanLine::new(line.content.trim_start_matches('#')).content;
    if let Some(brackets) = Brackets::at_start_of(text)
        && (!line.is_list_item || line.content.starts_with('#'))
        && (brackets.mark().is_some() || unknown_marker::names_a_state(&brackets))
        && !legend::is_definition(brackets.after.trim_start())
    {
        return Some(format!("this box is not in a list, {ADVICE}"));
    }
    if text.starts_with(['☐', '☑', '☒', '□', '⬜', '🔲']) || text.contains("type=\"checkbox\"") {
        return Some(format!("this box is not made of brackets, {ADVICE}"));
    }
    if has_misplaced_box(text) {
        return Some(format!("this box is not at the start of a list item, {ADVICE}"));
    }
    None
}

fn has_misplaced_box(text: &str) -> bool {
    // A line with both boxes is an instruction, such as "Change [ ] to [x] when done".
    if !text.contains("[ ]") || text.contains("[x]") {
        return false;
    }
    outside_code(text).any(|(at, _)| text[at..].starts_with("[ ]"))
}
