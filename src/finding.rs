//! Something that the gate has noticed, which a person should hear of.

use std::fmt;

use crate::text::{Digest, one_line};

const MOST_CHARS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// The work may only look done. It is put to the agent once, and then the outcome is `review`.
    Doubt,
    /// True and worth a line, but usually honest. It changes no outcome.
    Note,
}

/// Tells one finding from another, from stop to stop. The sentence is no part of it, and so is free to change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub kind: &'static str,
    digest: Digest,
}

impl Key {
    /// `facts` are what it is about. If one of them changes, it is a new finding.
    pub fn new(kind: &'static str, facts: &[&str]) -> Self {
        Self { kind, digest: Digest::of_all([kind].iter().chain(facts)) }
    }

    /// What is saved of it.
    pub fn digest(&self) -> Digest {
        self.digest
    }
}

/// What settles a doubt, other than undoing the change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SettledBy {
    /// The person's `accept`, or their own edit.
    Person,
    /// The same, but it only waits for them to approve this command, and is no sign of a shortcut.
    Approval { command: String },
    /// A run with the original of the script of this name.
    OriginalScript(String),
    /// A run of the originals of these tests in the finding's file. `markers` are the lines that skip them, if any do.
    OriginalTests { names: Vec<String>, markers: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub weight: Weight,
    pub key: Key,
    /// The agent and the person both read it, so it names no control command.
    sentence: String,
    /// The sentence, and below it what a person needs to judge it.
    full_text: String,
    /// The changed file that it is about. Until the person touches that, its earlier content stays pinned.
    pub file: Option<String>,
    pub settled_by: SettledBy,
}

impl Finding {
    pub fn new(weight: Weight, key: Key, sentence: impl AsRef<str>) -> Self {
        // A doubt ends in text from the project, of any length. A note ends in what it means.
        let sentence = match weight {
            Weight::Doubt => one_line(sentence.as_ref(), MOST_CHARS),
            Weight::Note => sentence.as_ref().to_owned(),
        };
        Self { weight, key, full_text: sentence.clone(), sentence, file: None, settled_by: SettledBy::Person }
    }

    pub fn doubt(key: Key, sentence: impl AsRef<str>) -> Self {
        Self::new(Weight::Doubt, key, sentence)
    }

    pub fn note(key: Key, sentence: impl AsRef<str>) -> Self {
        Self::new(Weight::Note, key, sentence)
    }

    /// Shows `lines` below the sentence.
    pub fn with_lines(mut self, lines: &[String]) -> Self {
        for line in lines {
            self.full_text += &format!("\n    {}", one_line(line, 200));
        }
        self
    }

    /// For a sentence that ends in a list. In full, `heading` stands above the lines in its place.
    pub fn with_heading(self, heading: &str) -> Self {
        Self { full_text: one_line(heading, MOST_CHARS) + ":", ..self }
    }

    pub fn about_file(self, path: &str) -> Self {
        Self { file: Some(path.to_owned()), ..self }
    }

    pub fn settled_by(self, settled_by: SettledBy) -> Self {
        Self { settled_by, ..self }
    }

    pub fn in_full(&self) -> String {
        self.full_text.clone()
    }

    pub fn awaits_approval(&self) -> bool {
        matches!(self.settled_by, SettledBy::Approval { .. })
    }

    /// Whether its key is among those `saved`. Saved state may also hold the digests of sentences, which releases wrote.
    pub fn is_among(&self, saved: &[Digest]) -> bool {
        saved.contains(&self.key.digest) || saved.contains(&Digest::of(&self.sentence))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_is_known_by_its_facts_and_not_by_its_words() {
        let saved = [Key::new("gone", &["a.py", "test_a"]).digest()];
        for (name, kind, facts, is_known) in [
            ("the same facts", "gone", ["a.py", "test_a"], true),
            ("another kind", "skipped", ["a.py", "test_a"], false),
            ("another test", "gone", ["a.py", "test_b"], false),
        ] {
            let finding = Finding::doubt(Key::new(kind, &facts), "in new words");
            assert_eq!(finding.is_among(&saved), is_known, "{name}");
        }
    }

    #[test]
    fn a_long_note_keeps_its_end() {
        let sentence = format!("{}may be flaky", "a_test ".repeat(100));
        assert_eq!(Finding::note(Key::new("flaky", &[]), &sentence).to_string(), sentence);
    }

    #[test]
    fn a_doubt_that_a_release_has_put_to_the_agent_is_known() {
        let finding = Finding::doubt(Key::new("gone", &["a.py"]), "a.py lost 1 test");
        assert!(finding.is_among(&[Digest::of("a.py lost 1 test")]));
    }
}
