//! The parts of a task's text: its labels, its subject, and the details or the note after that.

use super::code_span::outside_code;
use crate::text::span_of;

/// Words that come before a task's number, as in "Step 3".
pub const NUMBERING_WORDS: [&str; 6] = ["task", "step", "phase", "item", "story", "milestone"];
const DETAIL_SIGNS: [&str; 12] =
    ["，包括", ": ", "：", " (", "（", " — ", " – ", " - ", " -- ", "; ", ". ", " <!--"];
const DETAIL_WORDS: [&str; 10] =
    ["with", "using", "via", "so", "that", "which", "including", "by", "because", "when"];
/// In a shorter task, what follows "with" is most of the work, and no detail.
const WORDS_BEFORE_DETAILS: usize = 4;
const MOST_LISTED: usize = 16;

pub struct Wording<'t> {
    /// What the task is about: its text after the labels, up to where its details begin.
    pub subject: &'t str,
}

impl<'t> Wording<'t> {
    pub fn of(text: &'t str) -> Self {
        let body = strip_labels(text);
        let begins_details = |at: usize| DETAIL_SIGNS.iter().any(|sign| body[at..].starts_with(sign));
        let end = outside_code(body).find(|&(at, c)| !c.is_ascii_alphanumeric() && begins_details(at));
        let subject = &body[..end.map_or(body.len(), |(at, _)| at)];
        let mut words_before = 0;
        for word in subject.split_whitespace() {
            if words_before >= WORDS_BEFORE_DETAILS && DETAIL_WORDS.contains(&word) {
                return Self { subject: &subject[..span_of(subject, word).start] };
            }
            // A path says as much as several words.
            if !matches!(word, "a" | "an" | "the") {
                words_before += word.split(['/', '.']).count();
            }
        }
        Self { subject }
    }

    /// The things that the subject asks for, if it lists several: "login", "logout" and "tests".
    pub fn listed(&self) -> Vec<&'t str> {
        // After "with", an "and" joins details.
        let detail_word = self.subject.split_whitespace().find(|word| DETAIL_WORDS.contains(word));
        let end = detail_word.map_or(self.subject.len(), |word| span_of(self.subject, word).start);
        let mut items = vec![&self.subject[..end]];
        for joiner in [" and ", " & ", " + ", " plus ", " then ", "和", "并"] {
            items = items.into_iter().flat_map(|item| item.split(joiner)).collect();
        }
        if items.len() == 1 {
            return Vec::new();
        }
        // In "Design and build the form", the first word is no thing.
        if items[0].is_ascii() && !items[0].contains(' ') {
            items.remove(0);
        }
        items.into_iter().flat_map(|item| item.split([',', '，', '、'])).take(MOST_LISTED).collect()
    }
}

/// In lower case, with one space for whatever stands between its words.
pub fn plain(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join(" ").to_lowercase()
}

/// The number or id among the labels at the start of `text`.
pub fn id_of(text: &str) -> Option<&str> {
    let mut labels = text.split_whitespace().take_while(|word| is_label(word));
    let id = labels.find(|word| word.contains(|c: char| c.is_ascii_digit()))?;
    Some(id.trim_matches(|c: char| !c.is_alphanumeric()))
}

/// Whether a word is like `3.`, `T001`, `**P0-1.2**`, `[US1]` or the "Task" of "Task 3:".
fn is_label(word: &str) -> bool {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
    let letters = bare.chars().filter(|c| c.is_alphabetic()).count();
    let is_id = bare.contains(|c: char| c.is_ascii_digit()) && bare.is_ascii() && letters <= 4;
    let is_tag = word.starts_with('[') && word.ends_with(']');
    bare.is_empty() || is_id || is_tag || NUMBERING_WORDS.iter().any(|known| bare.eq_ignore_ascii_case(known))
}

pub fn has_only_labels(text: &str) -> bool {
    text.split_whitespace().all(is_label)
}

/// `text` without its leading labels, which often get renumbered. A text of nothing else is kept whole.
pub fn strip_labels(text: &str) -> &str {
    match text.split_whitespace().find(|word| !is_label(word)) {
        Some(first_word) => &text[span_of(text, first_word).start..],
        None => text,
    }
}

/// The title in `3. **Rate limits**: ten tries a minute`.
pub fn bold_title(text: &str) -> Option<&str> {
    let (before, rest) = text.split_once("**")?;
    let (title, _) = rest.split_once("**")?;
    if !has_only_labels(before) || has_only_labels(title) {
        return None;
    }
    Some(title)
}

/// What comes before a trailing note, if there is one: in brackets, or after a dash or the like.
pub fn before_note(text: &str) -> Option<&str> {
    let separators = [" — ", " – ", " - ", " -- ", " <!--", " | "];
    let mut starts: Vec<usize> = separators.iter().filter_map(|separator| text.find(separator)).collect();
    if text.ends_with([')', '）']) {
        starts.extend([" (", "（"].iter().filter_map(|opener| text.rfind(opener)));
    }
    let note_start = starts.into_iter().min()?;
    Some(&text[..note_start])
}
