//! Making untrusted text safe and short enough to show.

/// `text` without escape codes or control characters. Where carriage returns
/// overwrite a line, as a progress bar does, only its last version is kept.
pub fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    // Line by line, because an unterminated escape would eat all the rest.
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            out.push('\n');
        }
        let last_version = line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or_default();
        for piece in anstream::adapter::strip_str(last_version) {
            out.extend(piece.chars().filter(|&c| is_visible(c)));
        }
    }
    out
}

fn is_visible(c: char) -> bool {
    let changes_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c == '\t' || !(c.is_control() || changes_direction)
}

/// At most `max` characters, with an ellipsis where it was cut.
pub fn clip(text: &str, max: usize) -> String {
    if text.chars().nth(max).is_none() {
        return text.to_owned();
    }
    let mut clipped: String = text.chars().take(max.saturating_sub(1)).collect();
    clipped.push('…');
    clipped
}

/// Plain, on one line and at most `max` characters.
pub fn one_line(text: &str, max: usize) -> String {
    // The text may be huge. Eight bytes a character leave room for what cleaning removes.
    let start = plain(head(text, max * 8));
    let words: Vec<_> = start.split_whitespace().collect();
    clip(&words.join(" "), max)
}

/// Whether `text` has this file name. `SYSTEM_PROMPT.md` is not `PROMPT.md`.
/// Only ASCII joins on, since not every script has spaces.
pub fn has_name(text: &str, name: &str) -> bool {
    let joins_on = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(joins_on) && !text[at + name.len()..].starts_with(joins_on))
}

/// One word of a shell command.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or(word.into()).into_owned()
}

/// A Windows program's `path` as a command in both shells. PowerShell takes a word that
/// begins with a quote for a string, so only the folders that need it are quoted.
#[cfg(any(windows, test))]
pub fn for_bash_and_powershell(path: &str) -> String {
    let quote = |part: &str| {
        if part.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c)) {
            return part.to_owned();
        }
        let pieces: Vec<_> = part
            .split('\'')
            .map(|piece| if piece.is_empty() { String::new() } else { format!("'{piece}'") })
            .collect();
        pieces.join("\"'\"")
    };
    path.split(['\\', '/']).map(quote).collect::<Vec<_>>().join("/")
}

/// "a, b, c and 12 more", on one line.
pub fn some_of(items: &[String]) -> String {
    const MOST: usize = 10;
    let shown: Vec<_> = items.iter().take(MOST).map(|item| one_line(item, 200)).collect();
    if items.len() > MOST {
        format!("{} and {} more", shown.join(", "), items.len() - MOST)
    } else {
        shown.join(", ")
    }
}

/// The first `bytes` bytes, or a few less to end on a character.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The last `bytes` bytes, or a few less to begin on a character.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// A Markdown fence around `data` that nothing in it can close.
pub fn fence(data: &str) -> String {
    let most_backticks = data.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let bar = "`".repeat(most_backticks.max(2) + 1);
    format!("{bar}text\n{}\n{bar}", data.trim_end_matches('\n'))
}

/// "1 task", "2 tasks".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// `stem`, or `stem-2` and so on if that is taken.
pub fn unused_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = stem.to_owned();
    let mut nth = 1;
    while is_taken(&name) {
        nth += 1;
        name = format!("{stem}-{nth}");
    }
    name
}

/// `figure`, with "at least" before it if it leaves something out.
pub fn at_least(is_partial: bool, figure: String) -> String {
    if is_partial { format!("at least {figure}") } else { figure }
}

/// "1,234,567".
pub fn thousands(number: u64) -> String {
    if number < 1000 {
        return number.to_string();
    }
    format!("{},{:03}", thousands(number / 1000), number % 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_one_word_that_begins_with_no_quote() {
        let word = for_bash_and_powershell(r"C:\Users\Jo O'Neil\$a (1)\ralph-gate.exe");
        assert_eq!(word, r#"C:/Users/'Jo O'"'"'Neil'/'$a (1)'/ralph-gate.exe"#);
        assert_eq!(shlex::split(&word).unwrap(), ["C:/Users/Jo O'Neil/$a (1)/ralph-gate.exe"]);
    }

    #[test]
    fn an_unterminated_escape_costs_one_line() {
        assert_eq!(plain("\x1b[31ma\x1b[0m\x07\n\x1b]0;title\nb"), "a\n\nb");
    }

    #[test]
    fn a_redrawn_line_keeps_its_last_drawing() {
        assert_eq!(plain("10%\r100%\r\nnext\u{9b}"), "100%\nnext");
    }

    #[test]
    fn data_cannot_close_its_fence() {
        assert_eq!(fence("a\n````\nb"), "`````text\na\n````\nb\n`````");
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(clip("登录接口", 3), "登录…");
        assert_eq!(head("登录", 4), "登");
        assert_eq!(tail("登录", 4), "录");
    }

    #[test]
    fn large_numbers_get_commas() {
        assert_eq!(thousands(5_000_040), "5,000,040");
    }
}
