//! Finding tasks that were folded into one line, split into several, or turned into a heading.

use std::collections::HashMap;

use super::matches::{Matching, TaskFate};
use super::reworded::{Added, Missing, Unmatched};
use crate::plan::words::{ALL, HALF, Word, WordSet};

/// Matches the tasks that are still lost with a line that names each of two or more tasks.
pub fn merge_folded(unmatched: &Unmatched, matching: &mut Matching) {
    let mut tasks_with: HashMap<Word, usize> = HashMap::new();
    for &word in unmatched.missing.iter().flat_map(|missing| missing.gist().words()) {
        *tasks_with.entry(word).or_default() += 1;
    }
    let mut named_by: HashMap<usize, Vec<usize>> = HashMap::new();
    for (position, missing) in unmatched.missing.iter().enumerate() {
        if !matching.is_lost(missing.old) {
            continue;
        }
        let is_own = |word: Word| tasks_with[&word] == 1;
        for line in unmatched.candidates(position).filter(|line| names(line, missing, is_own)) {
            named_by.entry(line.new).or_default().push(missing.old);
        }
    }
    for line in &unmatched.added {
        let mut named = named_by.remove(&line.new).unwrap_or_default();
        named.retain(|&old| matching.is_lost(old));
        let is_rewording_too = matching.taken[line.new];
        if named.len() + usize::from(is_rewording_too) < 2 {
            continue;
        }
        matching.taken[line.new] = true;
        for old in named {
            matching.fates[old] = TaskFate::Merged(vec![line.new]);
        }
    }
}

/// It takes half of the task's gist, with a word that tells it from the other missing tasks.
fn names(line: &Added, missing: &Missing, is_own: impl Fn(Word) -> bool) -> bool {
    let share = missing.gist().share_in(&line.words.all);
    let has_own_word =
        missing.gist().words().iter().any(|&word| is_own(word) && line.words.all.contains(word));
    let is_told_apart = has_own_word || (share == ALL && missing.has_own_subject);
    share >= HALF
        && is_told_apart
        && missing.may_become(line)
        && missing.words.is_all_listed_in(&line.words.all)
}

/// Matches each task that is still lost with the parts that it was split into.
pub fn merge_split(unmatched: &Unmatched, matching: &mut Matching) {
    for (position, missing) in unmatched.missing.iter().enumerate() {
        if !matching.is_lost(missing.old) {
            continue;
        }
        let mut parts = parts_sharing_words(unmatched, position, matching);
        if parts.is_empty() {
            parts = parts_under_heading(unmatched, missing, matching);
        }
        if parts.is_empty() {
            continue;
        }
        for &new in &parts {
            matching.taken[new] = true;
        }
        matching.fates[missing.old] = TaskFate::Merged(parts);
    }
}

/// Two or more added tasks that together have most of the words of the missing task at `position`.
fn parts_sharing_words(unmatched: &Unmatched, position: usize, matching: &Matching) -> Vec<usize> {
    let missing = &unmatched.missing[position];
    let mut parts = Vec::new();
    let mut their_words = Vec::new();
    for added in unmatched.candidates(position) {
        if !matching.taken[added.new]
            && is_part_of(added, missing)
            && !unmatched.differ_by_a_number(missing, added)
        {
            parts.push(added.new);
            their_words.extend(added.words.all.words());
        }
    }
    let their_words = WordSet::new(their_words);
    let is_covered = missing.words.without_note.share_in(&their_words) > HALF
        || missing.gist().share_in(&their_words) > HALF;
    if parts.len() > 1 && is_covered && missing.words.is_all_listed_in(&their_words) {
        parts
    } else {
        Vec::new()
    }
}

/// A word or two in common is chance. A part is about the task, or about something that it lists.
fn is_part_of(added: &Added, missing: &Missing) -> bool {
    let is_about_it = added.words.subject.share_in(&missing.words.all) >= HALF;
    let has_listed_item = missing.words.listed.iter().any(|item| item.share_in(&added.words.all) > HALF);
    missing.may_become(added) && (is_about_it || has_listed_item)
}

/// The added tasks under a heading that has all the words of `missing`.
fn parts_under_heading(unmatched: &Unmatched, missing: &Missing, matching: &Matching) -> Vec<usize> {
    let mut parts = Vec::new();
    for heading in &unmatched.headings {
        if !matching.taken[heading.new] && missing.words.without_note.share_in(&heading.words) == ALL {
            parts.push(heading.new);
        }
    }
    parts
}
