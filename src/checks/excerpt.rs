//! Picking the lines that explain a failure out of a check's output.

use std::collections::{HashMap, HashSet};

use regex::bytes::Regex;

use super::runners::split_prefix;
use crate::text::{clip, pattern};

const LINE_CHARS: usize = 200;
/// Output of this length is shown whole, where the budget is that of a lone failure.
const SHORT_CHARS: usize = 2000;
const ROOM_FOR_SHORT: usize = 1000;
/// Output of up to this many lines is shown whole, and they may be longer.
const FEW_LINES: usize = 3;
const FEW_LINES_CHARS: usize = 4 * LINE_CHARS;
/// How many lines are considered for each sign of failure, and from each end of the output.
const MOST_HITS: usize = 40;
/// No budget has room for more.
const MOST_LINES: usize = 4 * MOST_HITS;
/// How many lines below a sign of failure may hold its explanation.
const LINES_BELOW: usize = 8;
/// The ranks of routine lines, which put them after all others.
const ROUTINE_AT_END: usize = 1000;
const ROUTINE_AT_START: usize = 2000;

/// The most useful lines of a check's output, best first.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    best: Vec<ExcerptLine>,
    /// All of the output, if it is short.
    whole: Option<String>,
}

#[derive(Clone, Debug)]
struct ExcerptLine {
    /// Its place among the lines of the output that are not blank.
    index: usize,
    text: String,
}

impl Excerpt {
    /// `output` must be free of escape codes.
    pub fn of(output: &str) -> Self {
        let lines: Vec<_> = output.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
        let mut best = Vec::new();
        if lines.len() <= FEW_LINES {
            for (index, line) in lines.iter().enumerate() {
                best.push(ExcerptLine { index, text: clip(line, FEW_LINES_CHARS / lines.len()) });
            }
        } else {
            for index in best_first(&without_prefixes(&lines)) {
                best.push(ExcerptLine { index, text: shorten(lines[index]) });
            }
        }
        let is_short = output.len() <= 4 * SHORT_CHARS && output.chars().count() <= SHORT_CHARS;
        Self { best, whole: if is_short { Some(lines.join("\n")) } else { None } }
    }

    /// The best lines that fit in about `budget` characters, in their order, with `…` for gaps.
    pub fn within(&self, budget: usize) -> String {
        if let Some(whole) = &self.whole
            && budget >= ROOM_FOR_SHORT
        {
            return whole.clone();
        }
        let mut chosen = Vec::new();
        let mut spent = 0;
        for line in &self.best {
            // Three more for its line end and a possible `…` line.
            spent += line.text.chars().count() + 3;
            if spent > budget && !chosen.is_empty() {
                break;
            }
            chosen.push(line);
        }
        chosen.sort_by_key(|line| line.index);

        let mut shown = Vec::new();
        let mut next_index = 0;
        for line in chosen {
            if line.index > next_index {
                shown.push("…".to_owned());
            }
            shown.push(clip(&line.text, budget));
            next_index = line.index + 1;
        }
        shown.join("\n")
    }
}

/// The signs of failure stand at the start of a line, where pnpm and turbo put the package.
fn without_prefixes<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let mut counts = HashMap::new();
    for (label, text) in lines.iter().filter_map(|line| split_prefix(line)) {
        // Only a prefix has the runner's indented lines behind it, and "error: " has not.
        *counts.entry(label).or_insert(0) += usize::from(text.starts_with(' '));
    }
    let without_prefix = |line: &&'a str| match split_prefix(line) {
        Some((label, text)) if counts[label] >= FEW_LINES => text,
        _ => line,
    };
    lines.iter().map(without_prefix).collect()
}

/// A reason to show a line. Candidates sort by rank, and the lowest is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    rank: usize,
    index: usize,
}

/// The indexes of the lines worth showing.
fn best_first(lines: &[&str]) -> Vec<usize> {
    let mut candidates = Vec::new();
    for sign in [what_failed(), why_it_failed(), where_it_failed()] {
        candidates.extend(around_sign(lines, sign, 0));
    }
    // Alarming words are weaker evidence than a test runner's own report.
    candidates.extend(around_sign(lines, alarming_words(), 1));
    candidates.extend(from_the_end(lines));
    candidates.extend(from_the_start(lines));

    // Routine lines only fill space, unless the output is short or has nothing else.
    if lines.len() > MOST_HITS && candidates.iter().any(|candidate| !is_routine(lines[candidate.index])) {
        candidates.retain(|candidate| !is_routine(lines[candidate.index]));
    }
    candidates.sort_unstable();

    let mut best = Vec::new();
    for candidate in candidates {
        if !best.contains(&candidate.index) {
            best.push(candidate.index);
        }
        if best.len() == MOST_LINES {
            break;
        }
    }
    best
}

/// The lines that match `sign`, ranked `penalty` worse than usual, and their neighbours.
///
/// Ranks grow with each further hit, so the lines around the first come before the later
/// hits: one failure told in full is worth more than the first line of many.
fn around_sign(lines: &[&str], sign: &Regex, penalty: usize) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (nth, hit) in distinct_hits(lines, sign).into_iter().enumerate() {
        candidates.push(Candidate { rank: nth * 3 + penalty, index: hit });
        for distance in 1..=LINES_BELOW {
            let index = hit + distance;
            if index == lines.len() || is_routine(lines[index]) {
                break;
            }
            candidates.push(Candidate { rank: nth * 4 + 1 + distance, index });
        }
        if hit > 0 && !is_routine(lines[hit - 1]) {
            candidates.push(Candidate { rank: nth * 4 + 4, index: hit - 1 });
        }
    }
    candidates
}

/// The indexes of the first lines that match `sign`, without repeats of the same text.
fn distinct_hits(lines: &[&str], sign: &Regex) -> Vec<usize> {
    let mut hits = Vec::new();
    let mut seen = HashSet::new();
    for (index, line) in lines.iter().enumerate() {
        if sign.is_match(line.as_bytes()) && !is_routine(line) && seen.insert(line) {
            hits.push(index);
        }
        if hits.len() == MOST_HITS {
            break;
        }
    }
    hits
}

/// The end has the summary, and is all there is to go by when nothing else stands out.
fn from_the_end(lines: &[&str]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (nth, index) in (0..lines.len()).rev().take(MOST_HITS).enumerate() {
        let rank = if is_routine(lines[index]) { ROUTINE_AT_END + nth } else { 2 + nth * 4 };
        candidates.push(Candidate { rank, index });
    }
    candidates
}

fn from_the_start(lines: &[&str]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (index, line) in lines.iter().enumerate().take(MOST_HITS) {
        let rank = if is_routine(line) { ROUTINE_AT_START } else { 12 + index * 4 };
        candidates.push(Candidate { rank, index });
    }
    candidates
}

/// Without the long rules that test runners draw, and cut to a readable length.
fn shorten(line: &str) -> String {
    let rules = pattern!(r"(={3})=+|(_{3})_+|(-{3})-+|(⎯)(?:⎯)+|( {8}) +");
    let shortened = rules.replace_all(line.as_bytes(), b"$1$2$3$4$5");
    clip(&String::from_utf8_lossy(&shortened), LINE_CHARS)
}

fn what_failed() -> &'static Regex {
    pattern!(
        r"\bFAIL(?:ED|URE)?\b|^\s*(?:●|✕|✗|×|✖|not ok |\(fail\) )|^  \d+\) |^---- .* ----$|^_{3,} .* _{3,}$|<<< ERROR|^ERROR[: ]"
    )
}

fn why_it_failed() -> &'static Regex {
    pattern!(concat!(
        r"^E {2,}|\b[Aa]ssertion|^\s*(?:Expected|Received|left|right|got|want)\b.*:|\bexpected\b.*\b(?:but|got|to|found)\b",
        r"|\berror(?:\[\w+\]| TS\d+)?:|\w(?:Error|Exception)(?::|$)|^\s*Error:|^panic:|^fatal\b|\bwant\b",
    ))
}

fn where_it_failed() -> &'static Regex {
    pattern!(concat!(
        r"panicked at|^\s*--> |^\s*❯ \S+:\d+|^\s+at .*(?:[Tt]est|[Ss]pec)\S*:\d+|^\S+\.py:\d+: \w*(?:Error|Exception)",
        r#"|^\s*File ".*", line \d+"#,
    ))
}

fn alarming_words() -> &'static Regex {
    pattern!(r"(?i)\b(?:errors?|fail(?:ed|s|ures?|ing)?|denied|not found|cannot|missing|timed out)\b")
}

/// Whether a line is a pass, progress or a tool's boilerplate, even if it has a word like "error".
fn is_routine(line: &str) -> bool {
    let routine = pattern!(concat!(
        r"\.\.\. (?:ok|ignored)$|\bPASS(?:ED)?\b|^\s*(?:✓|✔|√|ok\b|\(pass\))|^=== (?:RUN|PAUSE|CONT)|^\[INFO\]|^test result: ok",
        r"|^\s*(?:Compiling|Checking|Download\w*|Finished|Running) |\[ *\d+%\]$|^\s+at .*(?:node_modules|node:|/rustc/)",
        r"|^\s+at (?:org\.junit|java\.base)|^note: run with `RUST_BACKTRACE|^\[ERROR\]$|\[Help 1\]|^\[ERROR\] (?:To see|Re-run|For more)",
    ));
    routine.is_match(line.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_output_is_shown_whole() {
        let output = "building\nchecking a\nchecking b\nb.js is still there\nbye";
        assert_eq!(Excerpt::of(output).within(1000), output);
    }

    #[test]
    fn a_failure_is_found_behind_a_prefix() {
        let noise = |package: &str| format!("{package}:test:   ✔ shows no error\n").repeat(200);
        let output = format!("{}a:test:   ● total\na:test:     Received: 6\n{}", noise("a"), noise("b"));
        assert_eq!(Excerpt::of(&output).within(300), "…\na:test:   ● total\na:test:     Received: 6");
    }

    #[test]
    fn output_without_a_sign_of_failure_shows_its_end() {
        let output: String = (1..=5000).map(|n| format!("line {n}\n")).collect();
        let shown = Excerpt::of(&output).within(300);
        assert!(shown.ends_with("line 4999\nline 5000") && shown.chars().count() <= 300, "{shown}");
    }
}
