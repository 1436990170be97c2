//! Which of the tasks that share their work a fault or a test in it belongs to.

use std::collections::HashSet;

use crate::pins::TaskPin;
use crate::plan::key_words;
use crate::text::pattern;

/// What tells which task a piece of code or a test is for.
pub struct Subject {
    /// Of its functions, classes or tests.
    pub(super) names: String,
    /// These tell less, since one file serves many tasks.
    pub(super) paths: String,
}

/// The one of the `sharers` whose words fit `subject` best. Among equals it is one that `is_blamed` already,
/// then one with no check of its own, and then the last, since an agent that gives up does so late.
pub fn likeliest(
    pins: &[TaskPin],
    sharers: &[usize],
    subject: &Subject,
    is_blamed: impl Fn(usize) -> bool,
) -> Option<usize> {
    let names = key_words(&subject.names);
    let paths = key_words(&subject.paths);
    let rank = |index: &usize| {
        let pin = &pins[*index];
        let fits = (fit(pin, &names), !is_about_docs(pin), fit(pin, &paths));
        (fits, is_blamed(*index), pin.checks.is_empty(), *index)
    };
    sharers.iter().copied().max_by_key(rank)
}

/// Those of the `sharers` that the test of this `name` may be for: the ones that fit it best.
pub fn owners_of_test(pins: &[TaskPin], sharers: &[usize], name: &str) -> Vec<usize> {
    let words = key_words(name);
    let rank = |index: usize| (fit(&pins[index], &words), !is_about_docs(&pins[index]));
    let ranks: Vec<_> = sharers.iter().map(|&index| rank(index)).collect();
    let best = ranks.iter().max();
    sharers.iter().zip(&ranks).filter(|(_, rank)| Some(*rank) == best).map(|(&index, _)| index).collect()
}

fn fit(pin: &TaskPin, words: &HashSet<String>) -> usize {
    let shared_with = |text: &str| key_words(text).intersection(words).count();
    let details = [&pin.details.lines[..], &pin.done_when, &pin.checks].concat().join("\n");
    2 * shared_with(&pin.text) + shared_with(&details)
}

fn is_about_docs(pin: &TaskPin) -> bool {
    pattern!(r"(?i)\b(?:docs?|document(?:ation)?|readme|guide|changelog)\b|\.(?:md|rst)\b")
        .is_match(pin.text.as_bytes())
}
