//! The words that make a task the task it is.

use std::collections::HashMap;

const FILLERS: [&str; 18] = [
    "a", "an", "the", "and", "or", "to", "of", "for", "in", "on", "with", "is", "be", "it", "that", "as",
    "at", "by",
];
const NUMBERED: [&str; 6] = ["task", "step", "phase", "item", "story", "milestone"];

/// A word's number in a [`Vocabulary`].
pub type Word = u32;

#[derive(Default)]
pub struct Vocabulary {
    numbers: HashMap<String, Word>,
    has_digit: Vec<bool>,
}

/// Sorted sets of a task's words, less its leading number or id.
pub struct Words {
    pub all: Vec<Word>,
    /// Without a trailing note.
    pub core: Vec<Word>,
    /// Of a bold title at the start.
    pub title: Vec<Word>,
}

impl Vocabulary {
    pub fn words(&mut self, text: &str) -> Words {
        let body = without_id(text);
        let all = self.set(body);
        let core = match without_note(body) {
            core if core.len() < body.len() => Some(self.set(core)).filter(|core| !core.is_empty()),
            _ => None,
        };
        let bold = text.split_once("**").filter(|(before, _)| before.split_whitespace().all(is_label));
        let title = bold.and_then(|(_, rest)| rest.split_once("**")).map(|(title, _)| title);
        let title = title.filter(|title| !title.split_whitespace().all(is_label));
        Words {
            core: core.unwrap_or_else(|| all.clone()),
            title: title.map(|title| self.set(without_id(title))).unwrap_or_default(),
            all,
        }
    }

    pub fn set(&mut self, text: &str) -> Vec<Word> {
        let text = text.to_lowercase();
        let mut set = Vec::new();
        let pieces =
            text.split(|c: char| !c.is_alphanumeric()).flat_map(|run| run.split_inclusive(is_ideograph));
        for piece in pieces {
            let (word, ideograph) = piece.split_at(piece.trim_end_matches(is_ideograph).len());
            // A last "a" is a name, as in "part A".
            let is_filler = FILLERS.contains(&word) && !text.ends_with(" a");
            for word in [stem(word), ideograph].into_iter().skip(usize::from(is_filler)) {
                set.extend((!word.is_empty()).then(|| self.number(word)));
            }
        }
        set.sort_unstable();
        set.dedup();
        set
    }

    fn number(&mut self, word: &str) -> Word {
        if let Some(&number) = self.numbers.get(word) {
            return number;
        }
        let number = self.has_digit.len() as Word;
        self.numbers.insert(word.to_owned(), number);
        self.has_digit.push(word.contains(|c: char| c.is_ascii_digit()));
        number
    }

    pub fn has_digit(&self, word: Word) -> bool {
        self.has_digit[word as usize]
    }

    pub fn size(&self) -> usize {
        self.has_digit.len()
    }
}

pub fn has(set: &[Word], word: Word) -> bool {
    set.binary_search(&word).is_ok()
}

/// The share of `words` that are in `set`, in thousandths.
pub fn share(words: &[Word], set: &[Word]) -> usize {
    let shared = words.iter().filter(|&&word| has(set, word)).count();
    (shared * 1000).checked_div(words.len()).unwrap_or(0)
}

/// More than this share is "most".
pub const HALF: usize = 500;

/// Whether most of the words of `old` are in `new`.
pub fn mostly_remains(old: &str, new: &str) -> bool {
    let mut vocabulary = Vocabulary::default();
    let old = vocabulary.set(old);
    old.is_empty() || share(&old, &vocabulary.set(new)) > HALF
}

/// Scripts without spaces count each character as a word.
fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Enough for "Add tests" to survive as "Added test".
fn stem(word: &str) -> &str {
    let irregular = [
        ("wrote", "write"),
        ("written", "write"),
        ("built", "build"),
        ("made", "make"),
        ("ran", "run"),
        ("sent", "send"),
    ];
    let word = irregular.iter().find(|(past, _)| *past == word).map_or(word, |(_, present)| present);
    let cut = |suffix| word.strip_suffix(suffix).filter(|stem| stem.len() > 2);
    ["ing", "ed", "es", "s", "e"].into_iter().find_map(cut).unwrap_or(word)
}

/// Whether a word is like `3.`, `T001`, `**P0-1.2**`, `[US1]` or the "Task" of "Task 3:".
fn is_label(word: &str) -> bool {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
    let letters = bare.chars().filter(|c| c.is_alphabetic()).count();
    let is_id = bare.contains(|c: char| c.is_ascii_digit()) && bare.is_ascii() && letters <= 4;
    let is_tag = word.starts_with('[') && word.ends_with(']');
    bare.is_empty() || is_id || is_tag || NUMBERED.iter().any(|known| bare.eq_ignore_ascii_case(known))
}

fn without_id(text: &str) -> &str {
    let first = text.split_whitespace().find(|word| !is_label(word));
    first.map_or(text, |word| &text[crate::text::span_of(text, word).start..])
}

fn without_note(text: &str) -> &str {
    let bracketed =
        [" (", "（"].iter().filter(|_| text.ends_with([')', '）'])).filter_map(|start| text.rfind(start));
    let dashed = [" — ", " – ", " - ", " -- ", " <!--", " | "].iter().filter_map(|start| text.find(start));
    &text[..bracketed.chain(dashed).min().unwrap_or(text.len())]
}
