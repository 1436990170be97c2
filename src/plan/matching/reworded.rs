//! Finding tasks that were reworded, split up or turned into a heading.
//!
//! Tasks are compared as sets of words. Edit distance would mislead: "Enable the
//! cache" is closer to "Disable the cache" than to most true rewordings.

use std::cmp::Reverse;

use super::{Earlier, Fate, Matching};
use crate::plan::Task;
use crate::plan::words::{ALL, HALF, Share, TaskWords, Vocabulary, WordSet};

// Comparing every task with every other would be quadratic. These three limits keep it linear.
/// How many of a task's words are used to look up candidates, the rarest first.
const WORDS_PER_TASK: usize = 6;
const CANDIDATES_PER_WORD: usize = 8;
/// How many unmatched tasks have their heading compared.
const MOST_HEADINGS: usize = 64;

/// In a task of up to this many words, a different number makes it a different task.
const SHORT_TASK_WORDS: usize = 8;

/// Matches what it can of the tasks that `matching` has not matched yet.
pub fn find(matching: &mut Matching, earlier: &[Earlier], tasks: &[Task]) {
    let unmatched = Unmatched::new(matching, earlier, tasks);
    unmatched.keep_reworded(matching);
    unmatched.merge_split(matching);
}

/// An earlier task whose exact text is no longer in the plan.
struct Missing {
    old: usize,
    words: TaskWords,
}

/// A present task whose exact text was not in the plan before.
struct Added {
    new: usize,
    words: WordSet,
}

struct HeadingOfAdded {
    new: usize,
    words: WordSet,
}

/// A possible match. Pairs sort by their fields in this order, which puts the best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    old_words_kept: Reverse<Share>,
    new_words_known: Reverse<Share>,
    distance: usize,
    old: usize,
    new: usize,
}

struct Unmatched {
    vocabulary: Vocabulary,
    missing: Vec<Missing>,
    added: Vec<Added>,
    headings: Vec<HeadingOfAdded>,
    /// For each word, the positions in `added` of the tasks that have it, in rising order.
    added_with_word: Vec<Vec<usize>>,
}

impl Unmatched {
    fn new(matching: &Matching, earlier: &[Earlier], tasks: &[Task]) -> Self {
        let mut vocabulary = Vocabulary::default();
        let mut missing = Vec::new();
        for (old, task) in earlier.iter().enumerate() {
            if matching.is_lost(old) {
                missing.push(Missing { old, words: vocabulary.task_words(task.text) });
            }
        }

        let mut added = Vec::new();
        let mut headings = Vec::new();
        for (new, task) in tasks.iter().enumerate() {
            if matching.taken[new] {
                continue;
            }
            added.push(Added { new, words: vocabulary.task_words(&task.text).all });
            if headings.len() < MOST_HEADINGS {
                headings.push(HeadingOfAdded { new, words: vocabulary.word_set(&task.heading) });
            }
        }

        let mut added_with_word = vec![Vec::new(); vocabulary.size()];
        for (position, task) in added.iter().enumerate() {
            for &word in task.words.words() {
                added_with_word[word as usize].push(position);
            }
        }
        Self { vocabulary, missing, added, headings, added_with_word }
    }

    /// Matches tasks one to one, the most similar pairs first.
    fn keep_reworded(&self, matching: &mut Matching) {
        let mut pairs = Vec::new();
        for (position, missing) in self.missing.iter().enumerate() {
            for added in self.candidates(position) {
                if let Some(pair) = self.pair(missing, added) {
                    pairs.push(pair);
                }
            }
        }
        pairs.sort_unstable();
        for pair in pairs {
            if matching.is_lost(pair.old) && !matching.taken[pair.new] {
                matching.keep(pair.old, pair.new);
            }
        }
    }

    /// `None` if `added` is too different to be a rewording of `missing`.
    fn pair(&self, missing: &Missing, added: &Added) -> Option<Pair> {
        let kept = missing.words.all.share_in(&added.words);
        let kept_without_note = missing.words.without_note.share_in(&added.words);
        let is_similar =
            kept > HALF || kept_without_note > HALF || missing.words.title.share_in(&added.words) == ALL;
        if !is_similar || self.differ_by_a_number(missing, added) {
            return None;
        }
        Some(Pair {
            old_words_kept: Reverse(kept + kept_without_note),
            new_words_known: Reverse(added.words.share_in(&missing.words.all)),
            distance: missing.old.abs_diff(added.new),
            old: missing.old,
            new: added.new,
        })
    }

    /// Matches each task that is still lost with the parts that it was split into.
    fn merge_split(&self, matching: &mut Matching) {
        for (position, missing) in self.missing.iter().enumerate() {
            if !matching.is_lost(missing.old) {
                continue;
            }
            let mut parts = self.parts_sharing_words(position, matching);
            if parts.is_empty() {
                parts = self.parts_under_heading(missing, matching);
            }
            if parts.is_empty() {
                continue;
            }
            for &new in &parts {
                matching.taken[new] = true;
            }
            matching.fates[missing.old] = Fate::Merged(parts);
        }
    }

    /// Two or more added tasks that together have most of the words of the missing task at `position`.
    fn parts_sharing_words(&self, position: usize, matching: &Matching) -> Vec<usize> {
        let missing = &self.missing[position];
        let mut parts = Vec::new();
        let mut their_words = Vec::new();
        for added in self.candidates(position) {
            if !matching.taken[added.new] && !self.differ_by_a_number(missing, added) {
                parts.push(added.new);
                their_words.extend(added.words.words());
            }
        }
        if parts.len() > 1 && missing.words.without_note.share_in(&WordSet::new(their_words)) > HALF {
            parts
        } else {
            Vec::new()
        }
    }

    /// The added tasks under a heading that has all the words of `missing`.
    fn parts_under_heading(&self, missing: &Missing, matching: &Matching) -> Vec<usize> {
        let mut parts = Vec::new();
        for heading in &self.headings {
            if !matching.taken[heading.new] && missing.words.without_note.share_in(&heading.words) == ALL {
                parts.push(heading.new);
            }
        }
        parts
    }

    /// The added tasks worth comparing with the missing task at `position`: those
    /// that share a rare word with it and are at about the same place in the plan.
    fn candidates(&self, position: usize) -> impl Iterator<Item = &Added> {
        let mut lists = Vec::new();
        for &word in self.missing[position].words.all.words() {
            let with_word = &self.added_with_word[word as usize];
            if !with_word.is_empty() {
                lists.push(with_word);
            }
        }
        lists.sort_by_key(|list| list.len());

        let expected_position = position * self.added.len() / self.missing.len();
        let mut found = Vec::new();
        for list in lists.into_iter().take(WORDS_PER_TASK) {
            found.extend_from_slice(nearest(list, expected_position));
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|candidate| &self.added[candidate])
    }

    /// Whether they differ as "Migrate table 1" does from "Migrate table 2".
    fn differ_by_a_number(&self, missing: &Missing, added: &Added) -> bool {
        let old_words = &missing.words.without_note;
        old_words.len() <= SHORT_TASK_WORDS
            && self.has_number_not_in(old_words, &added.words)
            && self.has_number_not_in(&added.words, old_words)
    }

    fn has_number_not_in(&self, set: &WordSet, other: &WordSet) -> bool {
        set.words().iter().any(|&word| self.vocabulary.has_digit(word) && !other.contains(word))
    }
}

/// Up to `CANDIDATES_PER_WORD` of the sorted `positions`, from both sides of `target`.
fn nearest(positions: &[usize], target: usize) -> &[usize] {
    if positions.len() <= CANDIDATES_PER_WORD {
        return positions;
    }
    let middle = positions.partition_point(|&position| position < target);
    let last_start = positions.len() - CANDIDATES_PER_WORD;
    let start = middle.saturating_sub(CANDIDATES_PER_WORD / 2).min(last_start);
    &positions[start..start + CANDIDATES_PER_WORD]
}
