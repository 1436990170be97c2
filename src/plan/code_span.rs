//! Markdown code spans within one line. A span ends at a run of as many backticks as began it.

use std::str::CharIndices;

/// The code in `text`, if all of `text` is one code span and it is not blank.
pub fn content(text: &str) -> Option<&str> {
    let after_opener = text.trim_start_matches('`');
    let opener = &text[..text.len() - after_opener.len()];
    if opener.is_empty() {
        return None;
    }
    let inside = after_opener.strip_suffix(opener)?;
    let closes_early = inside.split(|c| c != '`').any(|backticks| backticks == opener);
    let closer_is_too_long = inside.ends_with('`');
    let code = inside.trim();
    if closes_early || closer_is_too_long || code.is_empty() {
        return None;
    }
    Some(code)
}

/// Like `char_indices`, but without backticks and the code between them.
pub fn outside_code(text: &str) -> impl Iterator<Item = (usize, char)> {
    OutsideCode { chars: text.char_indices(), opener_length: 0 }
}

struct OutsideCode<'t> {
    chars: CharIndices<'t>,
    /// How many backticks began the current span. Zero outside a span.
    opener_length: usize,
}

impl Iterator for OutsideCode<'_> {
    type Item = (usize, char);

    fn next(&mut self) -> Option<Self::Item> {
        let mut backticks = 0;
        for (at, c) in &mut self.chars {
            if c == '`' {
                backticks += 1;
                continue;
            }
            if self.opener_length == 0 {
                self.opener_length = backticks;
            } else if backticks == self.opener_length {
                self.opener_length = 0;
            }
            if self.opener_length == 0 {
                return Some((at, c));
            }
            backticks = 0;
        }
        None
    }
}
