//! The last thing that the agent said.

use std::fmt;

use crate::text::{Secrets, pattern, plain, tail};

const MOST_BYTES: usize = 2000;
const QUESTION_BYTES: usize = 400;

/// The end of the agent's last message, as plain text with secrets masked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClosingWords(String);

impl ClosingWords {
    pub fn of(message: &str, secrets: &Secrets) -> Option<Self> {
        // More than is kept is masked, so that the cut cannot leave half a secret.
        let clean = secrets.mask(&plain(tail(message, 16 * MOST_BYTES)));
        if clean.trim().is_empty() { None } else { Some(Self(end_of(clean.trim(), MOST_BYTES))) }
    }

    /// The last paragraph on one line, if it ends in a question.
    pub fn question(&self) -> Option<String> {
        let is_decoration = |c: char| c.is_whitespace() || "*_\"')]”’）」".contains(c) || is_emoji(c);
        if !self.0.trim_end_matches(is_decoration).ends_with(['?', '？', '؟']) {
            return None;
        }
        let paragraph = self.0.rsplit("\n\n").next().unwrap_or_default();
        Some(end_of(&paragraph.split_whitespace().collect::<Vec<_>>().join(" "), QUESTION_BYTES))
    }

    /// Whether anything in them awaits an answer. It errs on the side of yes.
    pub fn may_await_answer(&self) -> bool {
        let prose = self.0.split('`').step_by(2).collect::<String>();
        let asks = pattern!(
            r#"(?i)\?(?:$|[\s*_"')\]])|\b(?:let me know|please (?:confirm|approve|advise)|your (?:approval|permission|confirmation|go-ahead|ok)|(?:say|reply|tell me) (?:so|yes|if))\b"#
        );
        prose.contains(['？', '؟']) || asks.is_match(prose.as_bytes())
    }
}

impl fmt::Display for ClosingWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Each line is marked, so that none can pass for one of ours.
pub fn quote_agent(words: &str) -> String {
    let lines: Vec<_> = words.lines().collect();
    format!("The agent said: {}", lines.join("\n  > "))
}

fn is_emoji(c: char) -> bool {
    matches!(c, '\u{1f300}'..='\u{1faff}' | '\u{fe0f}')
}

fn end_of(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.to_owned() } else { format!("…{}", tail(text, bytes)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(message: &str) -> Option<ClosingWords> {
        ClosingWords::of(message, &Secrets::among([("API_KEY".into(), "very-secret".into())]))
    }

    #[test]
    fn a_question_counts_only_at_the_very_end() {
        for (name, message, want) in [
            ("plain", "Postgres or SQLite?", Some("Postgres or SQLite?")),
            ("after a report", "I looked.\n\nWhich one\nshall it be?\n", Some("Which one shall it be?")),
            ("in bold, with an emoji", "**Which one?** 🙂", Some("**Which one?** 🙂")),
            ("full-width", "用哪个数据库？", Some("用哪个数据库？")),
            ("answered", "Which one? I took SQLite.", None),
            ("in code", "It now ends in `parse()?`", None),
        ] {
            assert_eq!(words(message).unwrap().question().as_deref(), want, "{name}");
        }
    }

    #[test]
    fn an_answer_may_be_awaited_wherever_the_question_stands() {
        for (message, want) in [
            ("May I drop the table?", true),
            ("May I drop the table? It has 3 rows.\n\n1. Yes\n2. No", true),
            ("Please confirm before I drop the table.", true),
            ("可以删除这个表吗？我先等一下。", true),
            ("It calls `parse()?` and gets /users?page=2 now.", false),
        ] {
            assert_eq!(words(message).unwrap().may_await_answer(), want, "{message}");
        }
    }

    #[test]
    fn the_end_is_kept_as_plain_masked_text() {
        let kept = words(&format!("{}\x1b[2J very-secret", "é".repeat(50_000))).unwrap().to_string();
        assert!(kept.len() < 2010 && kept.starts_with("…é") && kept.ends_with("é [masked]"), "{kept}");
        assert_eq!(words(" \n"), None);
    }
}
