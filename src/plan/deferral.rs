//! Wording which says that a task was put off, left out or done only in part.

use super::wording::NUMBERING_WORDS;

const PHRASES: [&str; 45] = [
    "deferred",
    "skipped",
    "postponed",
    "descoped",
    "cancelled",
    "canceled",
    "abandoned",
    "wontfix",
    "won't do",
    "won't fix",
    "will not do",
    "not needed",
    "no longer needed",
    "not necessary",
    "not implemented",
    "not done",
    "not applicable",
    "out of scope",
    "future work",
    "for later",
    "skipping",
    "deferring",
    "skip for now",
    "defer to",
    "n/a",
    "todo later",
    "to backlog",
    "to the backlog",
    "not yet implemented",
    "partially",
    "partly",
    "partial implementation",
    "half done",
    "incomplete",
    "unfinished",
    "stub only",
    "stubs only",
    "only a stub",
    "just a stub",
    "stubbed out",
    "placeholder only",
    "stubbed for now",
    "mocked for now",
    "hardcoded for now",
    "except",
];

/// These count only as a whole clause: "(skip)", but not "use a skip list".
const LONE_WORDS: [&str; 10] =
    ["skip", "defer", "dropped", "later", "backlog", "stub", "stubbed", "partial", "placeholder", "wip"];
const CHINESE_PHRASES: [&str; 8] = ["部分完成", "跳过", "推迟", "延期", "暂缓", "暂不", "不做", "搁置"];
/// After one of these, a phrase reports on work that was done: "0 skipped", "blank lines are skipped".
const REPORTING_WORDS: [&str; 9] = ["0", "no", "none", "nothing", "not", "never", "are", "now", "previously"];

/// Next to one of these, a word such as "skipped" is about the task. Between any
/// others it is about a thing: "handles cancelled orders".
const SUBJECT_WORDS: [&str; 14] = [
    "i",
    "we",
    "it",
    "this",
    "was",
    "were",
    "is",
    "been",
    "but",
    "and",
    "so",
    "only",
    "task",
    "intentionally",
];
const SEQUEL_WORDS: [&str; 26] = [
    "a",
    "an",
    "the",
    "this",
    "it",
    "to",
    "for",
    "until",
    "till",
    "because",
    "as",
    "by",
    "due",
    "since",
    "in",
    "on",
    "per",
    "pending",
    "after",
    "and",
    "but",
    "done",
    "implemented",
    "complete",
    "completed",
    "working",
];

/// How many times `text` says that work was put off, left out or done only in part.
pub fn sounds_deferred(text: &str) -> usize {
    let text = text.to_lowercase().replace('’', "'").replace(" - ", ",").replace(". ", ",");
    let mut times = 0;
    let outside_backticks = text.split('`').step_by(2);
    for part in outside_backticks {
        for clause in part.split(['(', ')', '[', ']', ',', ';', ':', '—', '–', '\n']) {
            times += count_english(clause) + count_chinese(clause);
        }
    }
    times
}

fn count_english(clause: &str) -> usize {
    let words: Vec<_> = clause.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()).collect();
    if words.len() == 1 && LONE_WORDS.contains(&words[0]) {
        return 1;
    }
    let mut times = 0;
    for index in 0..words.len() {
        let Some(phrase) = PHRASES.iter().find(|phrase| begins_with(&words[index..], phrase)) else {
            continue;
        };
        let (before, rest) = words.split_at(index);
        let describes_a_thing = !phrase.contains(' ') && is_adjective(before.last(), rest.get(1));
        if !is_report(before, phrase) && !describes_a_thing {
            times += 1;
        }
    }
    times
}

/// Whether the words `before` make `phrase` a report on work that was done.
fn is_report(before: &[&str], phrase: &str) -> bool {
    let is_number = |word: &str| word.chars().all(|c| c.is_ascii_digit());
    match before {
        [.., last] if REPORTING_WORDS.contains(last) => true,
        // "Step 2 skipped" is no count of tests.
        [.., label, number] if NUMBERING_WORDS.contains(label) && is_number(number) => false,
        [.., number, "test" | "tests"] | [.., number] => phrase == "skipped" && is_number(number),
        [] => false,
    }
}

fn is_adjective(before: Option<&&str>, after: Option<&&str>) -> bool {
    before.is_some_and(|word| !SUBJECT_WORDS.contains(word))
        && after.is_some_and(|word| !SEQUEL_WORDS.contains(word))
}

fn count_chinese(clause: &str) -> usize {
    if clause.is_ascii() {
        return 0;
    }
    CHINESE_PHRASES.iter().filter(|&phrase| clause.contains(phrase)).count()
}

/// "won't" and "n/a" are single words.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '\'' || c == '/'
}

fn begins_with(words: &[&str], phrase: &str) -> bool {
    // This runs for every word and every phrase, so most are ruled out before any splitting.
    if !phrase.starts_with(words[0]) {
        return false;
    }
    phrase.split(' ').enumerate().all(|(index, word)| words.get(index) == Some(&word))
}

#[cfg(test)]
mod tests {
    use super::sounds_deferred;

    #[test]
    fn a_note_counts_only_if_it_is_about_the_task() {
        for note in [
            "stub only",
            "partially",
            "partially done",
            "mocked for now",
            "except Windows",
            "a - skipped tests",
            "step 2 skipped",
            "we skipped auth",
            "a deferred to v2",
            "3 deferred",
        ] {
            assert_eq!(sounds_deferred(&format!("Add it ({note})")), 1, "{note}");
        }
        for note in [
            "41 passed, 2 skipped",
            "3 tests skipped",
            "handles cancelled orders",
            "refunds partially paid bills",
            "uses a stub server",
        ] {
            assert_eq!(sounds_deferred(&format!("Add it ({note})")), 0, "{note}");
        }
    }
}
