//! The one place that prints, and the pieces that the views share.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthChar;

use crate::pins::Counts;
use crate::state::{Outcome, Uncounted};
use crate::text::{at_least, plain, thousands};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
pub const NONE: Style = Style::new();

/// Prints a line whose styles go where colour is not wanted. A closed pipe is no fault.
pub fn say(text: &str) {
    let _ = writeln!(anstream::stdout(), "{text}");
}

/// Prints as it is, for programs.
pub fn emit(text: &str) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
}

pub fn complain(text: &str) {
    let _ = writeln!(anstream::stderr(), "{} {}", paint(BAD.bold(), "error:"), plain(text));
}

/// For a command whose stdout is piped on.
pub fn warn(text: &str) {
    let _ = writeln!(anstream::stderr(), "{} {}", paint(WARN, "warning:"), plain(text));
}

/// Prints `lines` in place of the `earlier` number of them, and stays on the last. None may wrap.
pub fn overwrite(earlier: usize, lines: &[String]) {
    let up = if earlier > 1 { format!("\x1b[{}A", earlier - 1) } else { String::new() };
    let clear = if earlier > 1 { "\x1b[J" } else { "\x1b[K" };
    emit(&format!("\r{up}{clear}"));
    let mut stdout = anstream::stdout();
    let _ = write!(stdout, "{}", lines.join("\n")).and_then(|()| stdout.flush());
}

/// Prints `text` in place of what is on the terminal, and says if anyone is still reading.
pub fn redraw(text: &str) -> bool {
    if io::stdout().is_terminal() {
        emit("\x1b[H\x1b[2J");
    }
    writeln!(anstream::stdout(), "{text}").is_ok()
}

pub struct Size {
    pub columns: usize,
    pub rows: usize,
}

/// Without a terminal or `COLUMNS` there is no limit.
pub fn size() -> Size {
    let mut size = match terminal_size::terminal_size_of(io::stdout()) {
        Some((width, height)) => Size { columns: width.0.into(), rows: height.0.into() },
        None => Size { columns: usize::MAX, rows: usize::MAX },
    };
    if let Some(columns) = crate::sys::variable("COLUMNS").and_then(|columns| columns.parse().ok()) {
        size.columns = columns;
    }
    size
}

/// `text` in a style of ours, with no escape codes of its own.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// One line of styled parts, cut to `width` columns.
pub fn row(width: usize, parts: &[(Style, &str)]) -> String {
    let parts: Vec<_> =
        parts.iter().map(|(style, text)| (*style, plain(text).replace(['\n', '\t'], " "))).collect();
    let fits = parts.iter().flat_map(|(_, text)| text.chars()).map(columns_of).sum::<usize>() <= width;
    // One column is kept for the ellipsis.
    let mut room = if fits { width } else { width.saturating_sub(1) };
    let mut line = String::new();
    for (style, text) in parts {
        for (at, c) in text.char_indices() {
            if columns_of(c) > room {
                return line + &paint(style, &text[..at]) + "…";
            }
            room -= columns_of(c);
        }
        line += &paint(style, &text);
    }
    line
}

fn columns_of(c: char) -> usize {
    c.width().unwrap_or(0)
}

/// `text` over as many lines as it takes, the first after `lead` and the others indented alike.
pub fn wrapped(width: usize, lead: (Style, &str), text: &str) -> Vec<String> {
    let indent = " ".repeat(lead.1.chars().count());
    let text = plain(text);
    let mut lines = Vec::new();
    for part in textwrap::wrap(&text, width.saturating_sub(indent.len()).max(2)) {
        let lead = if lines.is_empty() { lead } else { (NONE, indent.as_str()) };
        lines.push(row(width, &[lead, (NONE, &part)]));
    }
    lines
}

/// Nothing, if there are no lines.
pub fn section(title: &str, lines: Vec<String>, width: usize) -> Vec<String> {
    if lines.is_empty() {
        return lines;
    }
    [vec![String::new(), row(width, &[(BOLD, title)])], lines].concat()
}

/// The filled and the empty part of a bar of tasks.
pub fn bar(counts: Counts, cells: usize) -> (String, String) {
    let filled = (counts.done() * cells).checked_div(counts.total()).unwrap_or(0);
    ("█".repeat(filled), "░".repeat(cells - filled))
}

pub fn style_of(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Complete => GOOD.bold(),
        Outcome::Continue | Outcome::Waiting | Outcome::Inactive => BOLD,
        Outcome::Review | Outcome::Blocked => WARN.bold(),
        Outcome::Stalled | Outcome::Limit | Outcome::Error => BAD.bold(),
    }
}

/// " · 1,200 tokens · $0.40", or as much of that as is known.
pub fn spending(tokens: u64, cost: f64, uncounted: Uncounted) -> String {
    let mut text = String::new();
    if tokens > 0 || uncounted.tokens {
        text += &format!(" · {} tokens", at_least(uncounted.tokens, thousands(tokens)));
    }
    if cost > 0.0 || uncounted.cost {
        text += &format!(" · {}", at_least(uncounted.cost, format!("${cost:.2}")));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_cut_by_columns_and_passes_on_no_escape() {
        assert_eq!(row(8, &[(NONE, "> "), (NONE, "实现\x1b[2J登录接口")]), "> 实现…");
        assert_eq!(row(6, &[(NONE, "> "), (NONE, "实现")]), "> 实现");
    }
}
