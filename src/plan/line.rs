//! A line of Markdown: its indent, its bullet and its content.

const BULLETS: [char; 10] = ['-', '*', '+', '•', '·', '–', '—', '－', '＊', '・'];
const ZERO_WIDTH_SPACE: char = '\u{200b}';
const BYTE_ORDER_MARK: char = '\u{feff}';
const FULL_WIDTH_SPACE: char = '\u{3000}';

/// Lines that end in LF, CRLF or a lone CR, without their ends.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || c == ZERO_WIDTH_SPACE || c == BYTE_ORDER_MARK
}

pub struct PlanLine<'t> {
    /// The whole line.
    pub source: &'t str,
    /// Columns before the bullet, quote marks included.
    pub indent: usize,
    pub is_list_item: bool,
    /// What follows the indent and the bullets.
    pub content: &'t str,
}

impl<'t> PlanLine<'t> {
    pub fn new(source: &'t str) -> Self {
        let mut content = source.trim_start_matches(is_margin);
        let margin = &source[..source.len() - content.len()];
        let mut is_list_item = false;
        while let Some(after) = strip_bullet(content) {
            content = after.trim_start_matches(is_margin);
            is_list_item = true;
        }
        Self { source, indent: columns(margin), is_list_item, content: content.trim_end_matches(is_space) }
    }
}

fn is_margin(c: char) -> bool {
    is_space(c) || c == '>'
}

fn columns(margin: &str) -> usize {
    let mut column = 0;
    for c in margin.chars() {
        column += match c {
            '\t' => 4 - column % 4,
            FULL_WIDTH_SPACE => 2,
            ZERO_WIDTH_SPACE | BYTE_ORDER_MARK => 0,
            _ => 1,
        };
    }
    column
}

/// What follows a bullet or a list number. A box may follow without a space, as in `-[ ]`.
fn strip_bullet(text: &str) -> Option<&str> {
    let after = text.strip_prefix(BULLETS).or_else(|| strip_list_number(text))?;
    if after.is_empty() || after.starts_with(is_space) || after.starts_with(['[', '［', '【']) {
        Some(after)
    } else {
        None
    }
}

/// What follows `1.`, `2)`, `(3)`, `4、`, `1.2` or `a.`.
fn strip_list_number(text: &str) -> Option<&str> {
    const CLOSERS: [char; 5] = ['.', ')', '、', '．', '）'];

    let text = text.strip_prefix(['(', '（']).unwrap_or(text);
    if !text.starts_with(char::is_numeric) {
        let after_letter = text.strip_prefix(|c: char| c.is_ascii_alphabetic())?;
        return after_letter.strip_prefix(CLOSERS);
    }
    let after_number = text.trim_start_matches(|c: char| c.is_numeric() || c == '.');
    if let Some(after_closer) = after_number.strip_prefix(CLOSERS) {
        return Some(after_closer);
    }
    let number = &text[..text.len() - after_number.len()];
    if number.contains('.') { Some(after_number) } else { None }
}
