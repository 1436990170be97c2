//! What shows the state of a Markdown task: its box, its stamp, and signs that it is optional.

use super::line::is_space;
use super::prose::Prose;
use super::task::Mark;
use super::wording::has_only_labels;
use crate::text::span_of;

pub const STAMP: &str = "✅ verified";
/// For encodings that have no ✅.
pub const PLAIN_STAMP: &str = "(verified)";

/// How far the closing bracket is looked for, in characters.
const LONGEST_MARKER: usize = 40;
/// An invisible character that often follows ✔ to draw it as an emoji.
const EMOJI_SELECTOR: char = '\u{fe0f}';

/// Brackets at the start of some text.
pub struct Brackets<'t> {
    pub inside: &'t str,
    pub after: &'t str,
}

impl<'t> Brackets<'t> {
    /// The brackets may be emphasized, escaped or full-width. Those of a link do not count.
    pub fn at_start_of(text: &'t str) -> Option<Self> {
        let text = text.trim_start_matches(['*', '_', '~']);
        let text = text.strip_prefix('\\').unwrap_or(text);
        let text = text.strip_prefix(['[', '［', '【'])?;
        let (at, closer) =
            text.char_indices().take(LONGEST_MARKER).find(|(_, c)| matches!(c, ']' | '］' | '】'))?;
        let brackets =
            Self { inside: text[..at].trim_end_matches('\\'), after: &text[at + closer.len_utf8()..] };
        if brackets.is_link() { None } else { Some(brackets) }
    }

    /// `[x](page.md)` and `[x]: https://…` are links, but `[ ](optional)` is a box with a note.
    fn is_link(&self) -> bool {
        if self.after.starts_with(": http") {
            return true;
        }
        let Some(rest) = self.after.strip_prefix('(') else { return false };
        let Some((target, _)) = rest.split_once(')') else { return false };
        let is_address = target.contains(['/', '.', '#']) && !target.contains('`');
        let has_label = !self.inside.trim().is_empty();
        let is_one_ascii_word = target.chars().all(|c| c.is_ascii_graphic());
        is_address || (has_label && is_one_ascii_word)
    }

    pub fn mark(&self) -> Option<Mark> {
        let word = self.inside.trim_matches(|c| is_space(c) || c == EMOJI_SELECTOR).to_lowercase();
        match word.as_str() {
            "" | "-" | "~" | "/" | ">" | "todo" | "pending" | "wip" | "doing" => Some(Mark::Open),
            "in_progress" | "in progress" | "in-progress" => Some(Mark::Open),
            "x" | "ｘ" | "✓" | "✔" | "√" | "✅" | "done" | "completed" | "complete" => {
                Some(Mark::Claimed)
            }
            "!" | "！" | "blocked" => Some(Mark::Blocked),
            _ => None,
        }
    }
}

/// Brackets with a marker in them.
pub struct Checkbox<'t> {
    pub brackets: Brackets<'t>,
    pub mark: Mark,
}

impl<'t> Checkbox<'t> {
    pub fn at_start_of(text: &'t str) -> Option<Self> {
        let brackets = Brackets::at_start_of(text)?;
        let mark = brackets.mark()?;
        Some(Self { brackets, mark })
    }

    /// Whether it is written `[ ]*`, which makes an open task optional.
    pub fn is_starred(&self) -> bool {
        let Some(rest) = self.brackets.after.strip_prefix('*') else { return false };
        rest.is_empty() || rest.starts_with(is_space)
    }

    /// What follows the box, without the star of `[ ]*` or the closing stars of `**[ ]**`.
    pub fn text_after(&self) -> &'t str {
        let after = self.brackets.after;
        if self.is_starred() {
            return &after[1..];
        }
        after.strip_prefix("** ").unwrap_or(after)
    }
}

/// The stamp in a task's `text`, with the space before it. Without a stamp, the empty slice
/// where one would go: at the end, or before a code span or comment that the line leaves open.
pub fn stamp_in(text: &str) -> &str {
    let prose = Prose::of(text);
    // A stamp at the very end counts after a stray backtick too.
    let is_last = |at: usize, stamp: &str| at + stamp.len() == text.len();
    for stamp in [STAMP, PLAIN_STAMP] {
        // `contains` is much the faster, and most tasks have no stamp.
        if text.contains(stamp)
            && let Some((at, _)) =
                text.rmatch_indices(stamp).find(|(at, _)| prose.contains(*at) || is_last(*at, stamp))
        {
            let start = if text[..at].ends_with(' ') { at - 1 } else { at };
            return &text[start..at + stamp.len()];
        }
    }
    let Some(opener) = prose.left_open else { return &text[text.len()..] };
    let space = text[..opener].rmatch_indices(' ').find(|(at, _)| prose.contains(*at));
    let at = space.map_or(0, |(at, _)| at);
    &text[at..at]
}

/// Whether all of `text` is `~~struck through~~`.
pub fn is_struck(text: &str) -> bool {
    let Some(rest) = text.strip_prefix("~~") else { return false };
    let Some(inside) = rest.strip_suffix("~~") else { return false };
    !inside.contains("~~")
}

/// Whether a task's text has a note such as "(optional)" at its start or at the end of a
/// sentence. In "Add a (manual) override" it is about the override.
pub fn has_optional_note(text: &str) -> bool {
    // Beside this, it is about a field or an argument.
    if text.contains("(required)") {
        return false;
    }
    let outside_backticks = text.split('`').step_by(2);
    for after_opener in outside_backticks.flat_map(|part| part.split(['(', '（']).skip(1)) {
        let Some((note, _)) = after_opener.split_once([')', '）']) else { continue };
        if !["optional", "manual", "可选"].iter().any(|word| note.trim().eq_ignore_ascii_case(word)) {
            continue;
        }
        let place = span_of(text, note);
        let before = text[..place.start].trim_end_matches(['(', '（']);
        let after = text[place.end..].trim_start_matches([')', '）']).trim_start();
        let goes_on = after.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '`' | ',' | '"'));
        if !goes_on || has_only_labels(before) {
            return true;
        }
    }
    false
}
