//! Which of the tasks that share their work a fault in it belongs to.

use crate::pins::TaskPin;
use crate::plan::key_words;

/// The one of the `sharers` whose words fit `subject` best. Among equals it is one that `is_blamed` already,
/// then one with no check of its own, and then the last, since an agent that gives up does so late.
pub fn likeliest(
    pins: &[TaskPin],
    sharers: &[usize],
    subject: &str,
    is_blamed: impl Fn(usize) -> bool,
) -> Option<usize> {
    let subject = key_words(subject);
    let rank = |index: &usize| {
        let pin = &pins[*index];
        let fit = |text: &str| key_words(text).intersection(&subject).count();
        let details = [&pin.details.lines[..], &pin.done_when, &pin.checks].concat().join("\n");
        (2 * fit(&pin.text) + fit(&details), is_blamed(*index), pin.checks.is_empty(), *index)
    };
    sharers.iter().copied().max_by_key(rank)
}
