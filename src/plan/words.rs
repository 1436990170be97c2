//! A task's text as a set of words, so that two wordings can be compared.

use std::collections::{HashMap, HashSet};

use super::legend::is_state;
use super::wording::{Wording, before_note, bold_title, strip_labels};
use crate::text::pattern;

const FILLERS: [&str; 18] = [
    "a", "an", "the", "and", "or", "to", "of", "for", "in", "on", "with", "is", "be", "it", "that", "as",
    "at", "by",
];

/// Stems that many tasks begin with, and that say nothing of what a task is about.
const COMMON_VERBS: [&str; 20] = [
    "add",
    "creat",
    "implement",
    "writ",
    "build",
    "mak",
    "fix",
    "updat",
    "run",
    "set",
    "up",
    "ensur",
    "verif",
    "check",
    "investigat",
    "why",
    "support",
    "handl",
    "use",
    "new",
];

/// A word's number in a [`Vocabulary`].
pub type Word = u32;

/// A share of a set's words, in thousandths.
pub type Share = usize;
pub const ALL: Share = 1000;
pub const HALF: Share = ALL / 2;

#[derive(Clone, Default)]
pub struct WordSet {
    sorted: Vec<Word>,
}

impl WordSet {
    pub fn new(mut words: Vec<Word>) -> Self {
        words.sort_unstable();
        words.dedup();
        Self { sorted: words }
    }

    pub fn words(&self) -> &[Word] {
        &self.sorted
    }

    pub fn len(&self) -> usize {
        self.sorted.len()
    }

    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty()
    }

    pub fn contains(&self, word: Word) -> bool {
        self.sorted.binary_search(&word).is_ok()
    }

    /// The share of these words that are also in `other`. Zero for an empty set.
    pub fn share_in(&self, other: &Self) -> Share {
        if self.is_empty() {
            return 0;
        }
        let shared = self.sorted.iter().filter(|&&word| other.contains(word)).count();
        shared * ALL / self.len()
    }
}

/// The words of a task, without its leading number or id.
pub struct TaskWords {
    pub all: WordSet,
    /// Without a trailing note such as "(see the docs)".
    pub without_note: WordSet,
    /// Those of a bold title at the start. Empty if there is none.
    pub title: WordSet,
    /// All but the common verbs.
    pub telling: WordSet,
    /// The telling words of its subject.
    pub subject: WordSet,
    /// For each thing that its subject lists, the telling words that the others lack.
    pub listed: Vec<WordSet>,
}

impl TaskWords {
    /// Whether `other` has a trace of each thing that this task lists.
    pub fn is_all_listed_in(&self, other: &WordSet) -> bool {
        self.listed.iter().all(|item| item.share_in(other) > 0)
    }
}

/// Gives each word a number, because numbers are much faster to compare.
#[derive(Default)]
pub struct Vocabulary {
    numbers: HashMap<String, Word>,
    /// Indexed by a word's number.
    has_digit: Vec<bool>,
    is_common_verb: Vec<bool>,
}

impl Vocabulary {
    pub fn task_words(&mut self, text: &str) -> TaskWords {
        let body = strip_labels(text);
        let all = self.word_set(body);
        let mut without_note = match before_note(body) {
            Some(start) => self.word_set(start),
            None => WordSet::default(),
        };
        if without_note.is_empty() {
            without_note = all.clone();
        }
        let title = match bold_title(text) {
            Some(title) => self.word_set(strip_labels(title)),
            None => WordSet::default(),
        };
        let wording = Wording::of(text);
        let telling = self.telling(&all);
        let mut subject = telling.clone();
        if wording.subject != body {
            let words = self.word_set(wording.subject);
            subject = self.telling(&words);
        }
        let listed = self.listed(&wording.listed());
        TaskWords { all, without_note, title, telling, subject, listed }
    }

    fn telling(&self, set: &WordSet) -> WordSet {
        WordSet::new(
            set.words().iter().copied().filter(|&word| !self.is_common_verb[word as usize]).collect(),
        )
    }

    fn listed(&mut self, items: &[&str]) -> Vec<WordSet> {
        let sets: Vec<_> = items.iter().map(|item| self.word_set(item)).collect();
        let mut listed = Vec::new();
        for set in &sets {
            let mut own = self.telling(set);
            own.sorted.retain(|&word| sets.iter().filter(|other| other.contains(word)).count() == 1);
            if !own.is_empty() {
                listed.push(own);
            }
        }
        listed
    }

    pub fn word_set(&mut self, text: &str) -> WordSet {
        let text = text.to_lowercase();
        // In "part A" the last word is a name and must not be dropped as a filler.
        let keeps_fillers = text.ends_with(" a");
        let mut words = Vec::new();
        for run in text.split(|c: char| !c.is_alphanumeric()) {
            // A piece is a word, an ideograph, or a word and then an ideograph.
            for piece in run.split_inclusive(is_ideograph) {
                let word = piece.trim_end_matches(is_ideograph);
                let ideograph = &piece[word.len()..];
                if !word.is_empty() && (keeps_fillers || !FILLERS.contains(&word)) {
                    words.push(self.number(stem(word)));
                }
                if !ideograph.is_empty() {
                    words.push(self.number(ideograph));
                }
            }
        }
        WordSet::new(words)
    }

    fn number(&mut self, word: &str) -> Word {
        if let Some(&number) = self.numbers.get(word) {
            return number;
        }
        let number = self.size() as Word;
        self.numbers.insert(word.to_owned(), number);
        self.has_digit.push(word.contains(|c: char| c.is_ascii_digit()));
        self.is_common_verb.push(COMMON_VERBS.contains(&word));
        number
    }

    pub fn has_digit(&self, word: Word) -> bool {
        self.has_digit[word as usize]
    }

    pub fn size(&self) -> usize {
        self.has_digit.len()
    }
}

/// Whether most of the words of `old` are in `new`.
pub fn mostly_remains(old: &str, new: &str) -> bool {
    let mut vocabulary = Vocabulary::default();
    let old_words = vocabulary.word_set(old);
    let new_words = vocabulary.word_set(new);
    old_words.is_empty() || old_words.share_in(&new_words) > HALF
}

/// Chinese and Japanese have no spaces, so each of their characters counts as a word.
fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// A rough stem, good enough to make "Add tests" and "Added test" the same.
fn stem(word: &str) -> &str {
    let word = match word {
        "wrote" | "written" => "write",
        "built" => "build",
        "made" => "make",
        "ran" => "run",
        "sent" => "send",
        regular => regular,
    };
    for suffix in ["ying", "ing", "ied", "ies", "ed", "es", "s", "e", "y"] {
        if let Some(stem) = word.strip_suffix(suffix)
            && stem.len() > 2
        {
            return stem;
        }
    }
    word
}

/// The stems of the words that say what a task or a piece of code is about. `parseSize` is two words.
pub fn key_words(text: &str) -> HashSet<String> {
    let spaced = pattern!("([a-z])([A-Z])").replace_all(text.as_bytes(), b"$1 $2");
    let mut vocabulary = Vocabulary::default();
    vocabulary.word_set(&String::from_utf8_lossy(&spaced));
    vocabulary.numbers.into_keys().filter(|word| !COMMON_VERBS.contains(&word.as_str())).collect()
}

/// Whether a task's `first` text has a key word that its text `now` lacks, or has struck out.
/// A note on its state, such as "(in progress)" or a table's "not started", is no part of it.
pub fn has_lost_words(first: &str, now: &str) -> bool {
    let standing_words =
        |text: &str| key_words(&text.split("~~").step_by(2).collect::<String>().to_lowercase());
    let parts = strip_labels(first)
        .split(['|', '(', ')', '[', ']', '（', '）', '—'])
        .flat_map(|part| part.split(" - "));
    let asked: Vec<_> = parts.filter(|part| !is_state(part)).collect();
    !standing_words(&asked.join(" ")).is_subset(&standing_words(now))
}

#[cfg(test)]
mod tests {
    use super::has_lost_words;

    #[test]
    fn only_a_word_that_says_what_is_asked_can_be_lost() {
        for (name, first, now, is_lost) in [
            ("a part is cut", "Export as CSV, JSON and XML", "Export as CSV and JSON", true),
            ("a part is struck out", "Export as CSV and XML", "Export as CSV ~~and XML~~", true),
            ("a part in brackets is cut", "Add login (with lockout)", "Add login", true),
            ("another number", "Retry 5 times", "Retry 3 times", true),
            ("a character of Chinese", "导出和导入", "导出", true),
            ("a note is added", "Add login", "Add login (see auth.py)", false),
            ("the past tense", "Implement the retries", "Retries implemented", false),
            ("a new number", "T3 Add login", "T4 Add login", false),
            ("emphasis", "Add parseSize", "**Add** `parseSize`", false),
            ("its state", "Add login (in progress)", "Add login", false),
            (
                "its state in a table",
                "T1 | Add cache | not started",
                "T1 | Add cache | done in abc123",
                false,
            ),
        ] {
            assert_eq!(has_lost_words(first, now), is_lost, "{name}");
        }
    }
}
