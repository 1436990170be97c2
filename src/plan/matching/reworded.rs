//! Finding tasks that were reworded.
//!
//! Tasks are compared as sets of words. Edit distance would mislead: "Enable the
//! cache" is closer to "Disable the cache" than to most true rewordings.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::matches::{EarlierTask, Matching};
use crate::plan::task::{Mark, Task};
use crate::plan::wording::Wording;
use crate::plan::words::{ALL, HALF, Share, TaskWords, Vocabulary, WordSet};

// Comparing every task with every other would be quadratic. These three limits keep it linear.
/// How many of a task's words are used to look up candidates, the rarest first.
const WORDS_PER_TASK: usize = 6;
const CANDIDATES_PER_WORD: usize = 8;
/// How many unmatched tasks have their heading compared.
const MOST_HEADINGS: usize = 64;

/// In a task of up to this many words, a different number makes it a different task.
const SHORT_TASK_WORDS: usize = 8;

/// An earlier task whose exact text is no longer in the plan.
pub struct Missing {
    pub old: usize,
    pub words: TaskWords,
    /// False where it is only a category that other tasks have too, as in "Smoke test: …".
    pub has_own_subject: bool,
    is_finished: bool,
}

impl Missing {
    /// The words that say what it is about.
    pub fn gist(&self) -> &WordSet {
        if self.has_own_subject { &self.words.subject } else { &self.words.telling }
    }

    /// An open task is new work, however much it sounds like one that was finished.
    pub fn may_become(&self, added: &Added) -> bool {
        added.is_ticked || !self.is_finished
    }
}

/// A present task whose exact text was not in the plan before.
pub struct Added {
    pub new: usize,
    pub words: TaskWords,
    is_ticked: bool,
}

pub struct HeadingOfAdded {
    pub new: usize,
    pub words: WordSet,
}

/// A possible match. Pairs sort by their fields in this order, which puts the best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PossibleMatch {
    old_words_kept: Reverse<Share>,
    new_words_known: Reverse<Share>,
    distance: usize,
    old: usize,
    new: usize,
}

pub struct Unmatched {
    vocabulary: Vocabulary,
    pub missing: Vec<Missing>,
    pub added: Vec<Added>,
    pub headings: Vec<HeadingOfAdded>,
    /// For each word, the positions in `added` of the tasks that have it, in rising order.
    added_with_word: Vec<Vec<usize>>,
}

impl Unmatched {
    pub fn new(matching: &Matching, earlier: &[EarlierTask], tasks: &[Task]) -> Self {
        let mut vocabulary = Vocabulary::default();
        let subjects: Vec<_> = earlier.iter().map(|task| Wording::of(task.text).subject).collect();
        let mut tasks_with: HashMap<&str, usize> = HashMap::new();
        for subject in &subjects {
            *tasks_with.entry(subject).or_default() += 1;
        }
        let mut missing = Vec::new();
        for (old, task) in earlier.iter().enumerate() {
            if matching.is_lost(old) {
                missing.push(Missing {
                    old,
                    words: vocabulary.task_words(task.text),
                    has_own_subject: tasks_with[subjects[old]] == 1,
                    is_finished: task.is_finished,
                });
            }
        }

        let mut added = Vec::new();
        let mut headings = Vec::new();
        for (new, task) in tasks.iter().enumerate() {
            if matching.taken[new] {
                continue;
            }
            added.push(Added {
                new,
                words: vocabulary.task_words(&task.text),
                is_ticked: task.mark == Mark::Claimed,
            });
            if headings.len() < MOST_HEADINGS {
                headings.push(HeadingOfAdded { new, words: vocabulary.word_set(&task.heading) });
            }
        }

        let mut added_with_word = vec![Vec::new(); vocabulary.size()];
        for (position, task) in added.iter().enumerate() {
            for &word in task.words.all.words() {
                added_with_word[word as usize].push(position);
            }
        }
        Self { vocabulary, missing, added, headings, added_with_word }
    }

    /// Matches tasks one to one, the most similar pairs first.
    pub fn keep_reworded(&self, matching: &mut Matching) {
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
    fn pair(&self, missing: &Missing, added: &Added) -> Option<PossibleMatch> {
        let old_words = &missing.words;
        let new_words = &added.words.all;
        let kept = old_words.all.share_in(new_words);
        let kept_without_note = old_words.without_note.share_in(new_words);
        let keeps_subject = missing.gist().len() > 1 && missing.gist().share_in(new_words) > HALF;
        let is_similar = kept > HALF
            || kept_without_note > HALF
            || old_words.title.share_in(new_words) == ALL
            || keeps_subject;
        // "Add login and logout" has become "Add login".
        let is_cut_down =
            !old_words.is_all_listed_in(new_words) && added.words.subject.share_in(&old_words.all) == ALL;
        if !is_similar || is_cut_down || !missing.may_become(added) || self.differ_by_a_number(missing, added)
        {
            return None;
        }
        Some(PossibleMatch {
            old_words_kept: Reverse(kept + kept_without_note),
            new_words_known: Reverse(new_words.share_in(&old_words.all)),
            distance: missing.old.abs_diff(added.new),
            old: missing.old,
            new: added.new,
        })
    }

    /// The added tasks worth comparing with the missing task at `position`: those
    /// that share a rare word with it and are at about the same place in the plan.
    pub fn candidates(&self, position: usize) -> impl Iterator<Item = &Added> {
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
    pub fn differ_by_a_number(&self, missing: &Missing, added: &Added) -> bool {
        let old_words = &missing.words.without_note;
        old_words.len() <= SHORT_TASK_WORDS
            && self.has_number_not_in(old_words, &added.words.all)
            && self.has_number_not_in(&added.words.all, old_words)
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
