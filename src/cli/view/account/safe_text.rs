//! Writing the project's text into Markdown that others read on GitHub.
//! It stays text, and says nothing of where things are on this machine.

use std::path::{Path, PathBuf};

use regex::bytes::Captures;

use crate::text::{clip, fence, group, one_line, pattern, plain};

/// It has no width, and keeps GitHub from seeing a mention, an issue or a link.
const BREAK: &str = "&NoBreak;";

pub struct SafeText {
    /// The project's folder, by each name that it has. Paths below it become relative.
    pub roots: Vec<PathBuf>,
}

impl SafeText {
    /// On one line, and fit for a table's cell.
    pub fn words(&self, text: &str, most_chars: usize) -> String {
        let text = one_line(&self.without_paths(text), most_chars);
        let parts: Vec<_> = text.split('`').collect();
        // An even number of parts means a backtick that is never closed.
        if parts.len().is_multiple_of(2) || text.contains("``") {
            return escaped(&text);
        }
        let write = |(nth, part): (usize, &&str)| if nth % 2 == 1 { code_span(part) } else { escaped(part) };
        parts.iter().enumerate().map(write).collect()
    }

    /// For the name of a file, a test or a branch.
    pub fn code(&self, text: &str) -> String {
        code_span(&one_line(&self.without_paths(text), 120))
    }

    /// A fenced block inside a list's item.
    pub fn block(&self, lines: &[String]) -> String {
        let lines: Vec<_> = lines.iter().map(|line| clip(&plain(&self.without_paths(line)), 200)).collect();
        fence(&lines.join("\n")).lines().map(|line| format!("  {line}\n")).collect()
    }

    fn without_paths(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for root in self.roots.iter().filter(|root| root.parent().is_some()) {
            let root = root.to_string_lossy();
            text = text.replace(&format!("{root}{}", std::path::MAIN_SEPARATOR), "").replace(&*root, "…");
        }
        // The copies that a run works in lie beside the project.
        let copy = pattern!(r"\xE2\x80\xA6\.ralph-gate-[\w-]+[/\\]?");
        let text = copy.replace_all(text.as_bytes(), b"");
        let full_path = pattern!(r#"(^|[^\w.~/-]|file://)((?:[A-Za-z]:)?(?:[/\\][^\s/\\:"'`()<>,;]+){2,})"#);
        let shorten = |found: &Captures| {
            let (before, path) = (group(found, 1).unwrap_or_default(), group(found, 2).unwrap_or_default());
            match Path::new(path).file_name() {
                Some(_) if home().is_some_and(|home| home == Path::new(path)) => format!("{before}~"),
                Some(name) if is_on_this_machine(Path::new(path)) => format!("{before}…/{}", name.display()),
                _ => format!("{before}{path}"),
            }
        };
        let text = String::from_utf8_lossy(&full_path.replace_all(&text, shorten)).into_owned();
        // As in `-I/home/ann/include`, where no path is seen to begin.
        match home() {
            Some(home) => text.replace(&format!("{}{}", home.display(), std::path::MAIN_SEPARATOR), "~/"),
            None => text,
        }
    }
}

fn home() -> Option<PathBuf> {
    std::env::home_dir().filter(|home| home.parent().is_some())
}

/// A route such as `/api/users` is none, and `/dev/null` is the same everywhere.
fn is_on_this_machine(path: &Path) -> bool {
    let start: PathBuf = path.components().take(3).collect();
    let is_common = path.starts_with("/dev") || path.starts_with("/etc");
    let is_under_home = home().is_some_and(|home| path.starts_with(home));
    path.is_absolute()
        && !is_common
        && (start.exists() || is_under_home || path.starts_with(std::env::temp_dir()))
}

/// What would be unsafe if its span were broken is written as plain text.
fn code_span(text: &str) -> String {
    let is_harmless =
        !text.contains(['`', '|', '\\', '<', '@', '#']) && !text.contains("://") && !has_issue_prefix(text);
    if is_harmless && !text.trim().is_empty() { format!("`{text}`") } else { escaped(text) }
}

fn has_issue_prefix(text: &str) -> bool {
    text.to_ascii_lowercase().contains("gh-")
}

fn escaped(text: &str) -> String {
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let ends_with = |word: &str| before.to_ascii_lowercase().ends_with(word);
        let is_inside_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            '_' if is_inside_word => out.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', c]),
            '@' | '#' => out += &format!("{c}{BREAK}"),
            '-' if ends_with("gh") => out += &format!("{c}{BREAK}"),
            ':' if after.starts_with("//") => out += &format!("{c}{BREAK}"),
            '.' if ends_with("www") || ends_with("github") => out += &format!("{BREAK}{c}"),
            _ => out.push(c),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    fn safe() -> SafeText {
        SafeText { roots: vec!["/srv/my shop".into()] }
    }

    proptest! {
        #![proptest_config(crate::text::seeded(500))]
        #[test]
        fn any_text_stays_text_in_a_cell(
            text in r"(<b>|<!--|@ann|Closes #1|GH-2|https://x\.io/a|www\.x\.io|&lt;|!\[a\]\(b\)|[a-c`*_|\\~$ \[\]]){1,12}"
        ) {
            let table = format!("| a |\n|---|\n| x {} x |\n", safe().words(&text, 1000));
            let mut shown = String::new();
            for event in Parser::new_ext(&table, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
                match event {
                    Event::Text(text) | Event::Code(text) => shown += &text,
                    Event::Start(tag) => prop_assert!(format!("{tag:?}").starts_with("Table"), "{table}"),
                    Event::End(_) => {}
                    other => prop_assert!(false, "{other:?} in {table}"),
                }
            }
            for live in ["@ann", "#1", "GH-2", "://", "www.x"] {
                prop_assert!(!shown.contains(live), "{table}");
            }
            let letters = |text: &str| text.replace(['`', ' ', '\u{2060}'], "");
            prop_assert_eq!(letters(&shown), format!("ax{}x", letters(&text)));
        }
    }

    #[test]
    #[cfg(unix)]
    fn only_the_paths_of_this_machine_are_shortened() {
        for (text, want) in [
            ("see /srv/my shop/src/a.py:3", "see src/a.py:3"),
            ("File \"/usr/lib/python3/os.py\", line 2", "File \"…/os.py\", line 2"),
            ("at file:///usr/lib/a.js:1", "at file://…/a.js:1"),
            ("GET /api/users and src/usr/lib", "GET /api/users and src/usr/lib"),
            ("in /srv/my shop.ralph-gate-job-2/a.py", "in a.py"),
            ("> /dev/null", "> /dev/null"),
        ] {
            assert_eq!(safe().without_paths(text), want);
        }
    }
}
