//! Tasks that were listed twice. Under "Login" and under "Payments", "Add tests" is two tasks.

use std::collections::HashMap;

use super::matches::{EarlierTask, Matching, TaskFate, TaskPlace};
use crate::plan::task::{Mark, Task};
use crate::plan::wording::{before_note, plain};

const DONE_HEADINGS: [&str; 6] = ["done", "completed", "finished", "shipped", "archive", "已完成"];
/// These say when a task is done, and not what it is about.
const QUEUE_HEADINGS: [&str; 10] =
    ["now", "next", "later", "todo", "backlog", "progress", "priority", "remaining", "current", "tasks"];
/// An open task with more words than this is the same task wherever it stands.
const SHORT_TASK_WORDS: usize = 4;
const MOST_COMPARED: usize = 16;

/// A task that was listed twice is not lost if one copy remains.
pub fn merge(matching: &mut Matching, earlier: &[EarlierTask], tasks: &[Task]) {
    let may_be_copy = |matching: &Matching, old: usize| matching.is_lost(old) && !earlier[old].was_gone;
    let mut kept_by_words: HashMap<String, Vec<(usize, usize)>> = HashMap::new();
    for old in (0..earlier.len()).filter(|&old| may_be_copy(matching, old)) {
        kept_by_words.insert(plain(earlier[old].text), Vec::new());
    }
    if kept_by_words.is_empty() {
        return;
    }
    for (old, task) in earlier.iter().enumerate() {
        let TaskFate::Kept(new) = matching.fates[old] else { continue };
        for wording in [task.text].into_iter().chain(before_note(task.text)) {
            if let Some(copies) = kept_by_words.get_mut(&plain(wording)) {
                copies.push((old, new));
            }
        }
    }

    for (old, task) in earlier.iter().enumerate() {
        if !may_be_copy(matching, old) {
            continue;
        }
        let place = TaskPlace::before(earlier, old);
        let copies = &kept_by_words[&plain(task.text)];
        let first_near = copies.partition_point(|&(other, _)| other < old).saturating_sub(MOST_COMPARED / 2);
        let copy = copies[first_near..].iter().take(MOST_COMPARED).find(|&&(other, new)| {
            place == TaskPlace::before(earlier, other)
                || place == TaskPlace::now(tasks, new)
                || stands_in_from_elsewhere(&tasks[new], task)
        });
        if let Some(&(_, new)) = copy {
            matching.fates[old] = TaskFate::Merged(vec![new]);
        }
    }
}

fn stands_in_from_elsewhere(copy: &Task, lost: &EarlierTask) -> bool {
    if copy.mark == Mark::Claimed {
        return copy.parent.is_none() && is_done_heading(&copy.heading);
    }
    let is_queue = |heading: &str| plain(heading).split(' ').any(|word| QUEUE_HEADINGS.contains(&word));
    let are_both_outermost = copy.parent.is_none() && lost.parent.is_none();
    lost.text.split_whitespace().count() > SHORT_TASK_WORDS
        || (are_both_outermost && (is_queue(&copy.heading) || is_queue(lost.heading)))
}

/// "Completed work", but not "Login (done)".
fn is_done_heading(heading: &str) -> bool {
    let heading = plain(heading);
    let first_word = heading.split(' ').find(|word| !matches!(*word, "recently" | "already"));
    first_word.is_some_and(|word| DONE_HEADINGS.contains(&word))
}
