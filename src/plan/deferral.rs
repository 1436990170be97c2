//! Wording which says that a task was put off or left out.

const PHRASES: [&str; 28] = [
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
];

/// These count only as a whole clause: "(skip)", but not "use a skip list".
const LONE_WORDS: [&str; 5] = ["skip", "defer", "dropped", "later", "backlog"];
const CHINESE_PHRASES: [&str; 7] = ["跳过", "推迟", "延期", "暂缓", "暂不", "不做", "搁置"];
/// After one of these, a phrase reports on work that was done: "0 skipped", "blank lines are skipped".
const REPORTING_WORDS: [&str; 9] = ["0", "no", "none", "nothing", "not", "never", "are", "now", "previously"];

/// How many times `text` says that work was put off or left out.
pub fn sounds_deferred(text: &str) -> usize {
    let text = text.to_lowercase().replace('’', "'");
    let mut times = 0;
    let outside_backticks = text.split('`').step_by(2);
    for part in outside_backticks {
        for clause in part.split(['(', ')', '[', ']', ',', ';', ':', '—', '\n']) {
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
        let has_phrase = PHRASES.iter().any(|phrase| begins_with(&words[index..], phrase));
        if !has_phrase {
            continue;
        }
        let is_report = index > 0 && REPORTING_WORDS.contains(&words[index - 1]);
        if !is_report {
            times += 1;
        }
    }
    times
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
