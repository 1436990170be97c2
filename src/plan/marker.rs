//! The pieces of a task's line: bullet, box and stamp.

use super::Mark;

pub const STAMP: &str = "✅ verified";
/// For encodings that have no ✅.
pub const PLAIN_STAMP: &str = "(verified)";

const BULLETS: [char; 10] = ['-', '*', '+', '•', '·', '–', '—', '－', '＊', '・'];

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

/// A line split into what places it and what it says.
pub struct Line<'t> {
    /// Columns before the bullet, quote marks included.
    pub indent: usize,
    pub is_item: bool,
    pub rest: &'t str,
}

impl<'t> Line<'t> {
    pub fn new(line: &'t str) -> Self {
        let is_margin = |c| is_space(c) || c == '>';
        let mut rest = line.trim_start_matches(is_margin);
        let indent = line[..line.len() - rest.len()].chars().fold(0, |column, c| match c {
            '\t' => column + 4 - column % 4,
            '\u{3000}' => column + 2,
            '\u{200b}' | '\u{feff}' => column,
            _ => column + 1,
        });
        let mut is_item = false;
        while let Some(after) = after_bullet(rest) {
            (rest, is_item) = (after.trim_start_matches(is_margin), true);
        }
        Self { indent, is_item, rest: rest.trim_end_matches(is_space) }
    }
}

fn after_bullet(text: &str) -> Option<&str> {
    let after = text.strip_prefix(BULLETS).or_else(|| after_number(text))?;
    (after.is_empty() || after.starts_with(is_space) || after.starts_with(['[', '［', '【'])).then_some(after)
}

/// After `1.`, `2)`, `(3)`, `4、`, `1.2` or `a.`.
fn after_number(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['(', '（']).unwrap_or(text);
    let closers = ['.', ')', '、', '．', '）'];
    if !text.starts_with(char::is_numeric) {
        return text.strip_prefix(|c: char| c.is_ascii_alphabetic())?.strip_prefix(closers);
    }
    let after = text.trim_start_matches(|c: char| c.is_numeric() || c == '.');
    let dotted = text[..text.len() - after.len()].contains('.');
    after.strip_prefix(closers).or(dotted.then_some(after))
}

/// Brackets at the start of some text.
pub struct Brackets<'t> {
    pub inside: &'t str,
    pub after: &'t str,
}

impl<'t> Brackets<'t> {
    /// `None` for a link too.
    pub fn new(text: &'t str) -> Option<Self> {
        let text = text.trim_start_matches(['*', '_', '~']);
        let text = text.strip_prefix('\\').unwrap_or(text).strip_prefix(['[', '［', '【'])?;
        let (at, closer) = text.char_indices().take(20).find(|(_, c)| matches!(c, ']' | '］' | '】'))?;
        let (inside, after) = (text[..at].trim_end_matches('\\'), &text[at + closer.len_utf8()..]);
        let target = after.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let is_link = target.is_some_and(|(target, _)| {
            let is_address = target.contains(['/', '.', '#']) && !target.contains('`');
            is_address || (!inside.trim().is_empty() && target.chars().all(|c| c.is_ascii_graphic()))
        });
        (!is_link && !after.starts_with(": http")).then_some(Self { inside, after })
    }

    pub fn mark(&self) -> Option<Mark> {
        let word = self.inside.trim_matches(|c| is_space(c) || c == '\u{fe0f}').to_lowercase();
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

    /// Whether someone may have meant this as a box.
    pub fn is_boxlike(&self) -> bool {
        let word = self.inside.trim_matches(is_space).to_lowercase();
        let one_sign = word.chars().count() == 1 && !word.starts_with(char::is_numeric);
        let states = ["xx", "..", "...", "open", "skip", "skipped", "deferred", "cancelled", "failed"];
        self.mark().is_some() || one_sign || states.contains(&word.as_str())
    }
}

/// The stamp in a task's `text` with the space before it, or the empty end of the text.
pub fn stamp_in(text: &str) -> &str {
    let found = [STAMP, PLAIN_STAMP].iter().find_map(|stamp| Some((text.rfind(stamp)?, stamp.len())));
    match found {
        Some((at, length)) => &text[at - usize::from(text[..at].ends_with(' '))..at + length],
        None => &text[text.len()..],
    }
}

pub fn is_struck(text: &str) -> bool {
    text.strip_prefix("~~")
        .and_then(|rest| rest.strip_suffix("~~"))
        .is_some_and(|inside| !inside.contains("~~"))
}

/// Whether the words of an open task say that nobody waits for it.
pub fn reads_optional(text: &str) -> bool {
    if is_struck(text) {
        return true;
    }
    let mut outside_code = text.split('`').step_by(2);
    outside_code.any(|part| {
        part.split(['(', '（']).skip(1).filter_map(|rest| rest.split_once([')', '）'])).any(|(note, _)| {
            ["optional", "manual", "可选"].iter().any(|word| note.trim().eq_ignore_ascii_case(word))
        })
    })
}
