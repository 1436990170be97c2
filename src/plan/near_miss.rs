//! Lines that are not tasks, but may have been meant as tasks.

use super::code_span::outside_code;
use super::line::{PlanLine, is_space};
use super::marker::Brackets;
use crate::text::one_line;

const ADVICE: &str = "so it is not a task; write `- [ ]` or `- [x]`";

/// The warning for a line that is not a task, if it looks like one.
pub fn warning(line: &PlanLine) -> Option<String> {
    let text = PlanLine::new(line.content.trim_start_matches('#')).content;
    if let Some(brackets) = Brackets::at_start_of(text) {
        if brackets.mark().is_some() {
            return Some(format!("this box is not in a list, {ADVICE}"));
        }
        if looks_like_a_marker(brackets.inside) {
            return Some(format!("`[{}]` is not a known marker, {ADVICE}", one_line(brackets.inside, 20)));
        }
    }
    if text.starts_with(['☐', '☑', '☒', '□', '⬜', '🔲']) || text.contains("type=\"checkbox\"") {
        return Some(format!("this box is not made of brackets, {ADVICE}"));
    }
    if has_misplaced_box(text) {
        return Some(format!("this box is not at the start of a list item, {ADVICE}"));
    }
    None
}

fn looks_like_a_marker(inside_brackets: &str) -> bool {
    const STATES: [&str; 9] =
        ["xx", "..", "...", "open", "skip", "skipped", "deferred", "cancelled", "failed"];

    let word = inside_brackets.trim_matches(is_space).to_lowercase();
    // `[1]` is a footnote.
    let is_one_sign = word.chars().count() == 1 && !word.starts_with(char::is_numeric);
    is_one_sign || STATES.contains(&word.as_str())
}

fn has_misplaced_box(text: &str) -> bool {
    // A line with both boxes is an instruction, such as "Change [ ] to [x] when done".
    if !text.contains("[ ]") || text.contains("[x]") {
        return false;
    }
    outside_code(text).any(|(at, _)| text[at..].starts_with("[ ]"))
}
