//! Picking the lines that explain a failure out of a check's output.

use std::collections::{BTreeMap, HashSet};

use regex::bytes::Regex;

use crate::text::{clip, pattern};

const LINE_CHARS: usize = 200;
/// Candidates of each kind. No budget has room for more.
const MOST_HITS: usize = 40;
/// How far below a sign of failure its explanation is looked for.
const REACH: usize = 8;

/// Lines of plain output with their numbers, the most telling first.
#[derive(Clone, Debug, Default)]
pub struct Excerpt(Vec<(usize, String)>);

impl Excerpt {
    pub fn of(output: &str) -> Self {
        let lines: Vec<_> = output.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
        if lines.len() <= 3 {
            let shown = lines.iter().map(|line| clip(line, 4 * LINE_CHARS / lines.len()));
            return Self(shown.enumerate().collect());
        }
        let is_noise = |at: usize| noise().is_match(lines[at].as_bytes());
        let mut ranked = Vec::new();
        for (kind, sign) in signs().into_iter().enumerate() {
            let mut seen = HashSet::new();
            let hits = (0..lines.len()).filter(|&at| sign.is_match(lines[at].as_bytes()) && !is_noise(at));
            // One failure told in full is worth more than the first line of many.
            for (nth, at) in hits.filter(|&at| seen.insert(lines[at])).take(MOST_HITS).enumerate() {
                ranked.push((nth * 3 + usize::from(kind > 2), at));
                let below = (at + 1..lines.len()).take(REACH).take_while(|&near| !is_noise(near));
                ranked.extend(below.map(|near| (nth * 4 + 1 + near - at, near)));
                ranked.extend(
                    at.checked_sub(1).filter(|&above| !is_noise(above)).map(|above| (nth * 4 + 4, above)),
                );
            }
        }
        // The end has the summary, and is all there is to go by when nothing else stands out.
        let last = (0..lines.len()).rev().take(MOST_HITS).enumerate();
        ranked.extend(last.map(|(nth, at)| (if is_noise(at) { 1000 + nth } else { 2 + nth * 4 }, at)));
        ranked.extend(
            (0..lines.len().min(MOST_HITS)).map(|at| (if is_noise(at) { 2000 } else { 12 + at * 4 }, at)),
        );
        // Passes are padding, unless they are all there is or there are only a few.
        if lines.len() > MOST_HITS && ranked.iter().any(|&(_, at)| !is_noise(at)) {
            ranked.retain(|&(_, at)| !is_noise(at));
        }
        ranked.sort_unstable();
        let mut seen = HashSet::new();
        let distinct = ranked.into_iter().map(|(_, at)| at).filter(|&at| seen.insert(at));
        Self(distinct.take(4 * MOST_HITS).map(|at| (at, shorten(lines[at]))).collect())
    }

    /// The best lines that fit in about `budget` characters, in their order, with `…` for gaps.
    pub fn within(&self, budget: usize) -> String {
        let (mut chosen, mut spent) = (BTreeMap::new(), 0);
        for (at, line) in &self.0 {
            spent += line.chars().count() + 3;
            if spent > budget && !chosen.is_empty() {
                break;
            }
            chosen.insert(*at, clip(line, budget));
        }
        let (mut shown, mut next) = (Vec::new(), 0);
        for (at, line) in chosen {
            shown.extend((at > next).then(|| "…".to_owned()));
            shown.push(line);
            next = at + 1;
        }
        shown.join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Without the long rules that test runners draw, and cut to a readable length.
fn shorten(line: &str) -> String {
    let rules = pattern!(r"(={3})=+|(_{3})_+|(-{3})-+|(⎯)(?:⎯)+|( {8}) +");
    clip(&String::from_utf8_lossy(&rules.replace_all(line.as_bytes(), b"$1$2$3$4$5")), LINE_CHARS)
}

/// What failed, why, where, and last anything that sounds bad.
fn signs() -> [&'static Regex; 4] {
    [
        pattern!(
            r"\bFAIL(?:ED|URE)?\b|^\s*(?:●|✕|✗|×|✖|not ok )|^---- .* ----$|^_{3,} .* _{3,}$|<<< ERROR|^ERROR[: ]"
        ),
        pattern!(concat!(
            r"^E {2,}|\b[Aa]ssertion|^\s*(?:Expected|Received|left|right|got|want)\b.*:|\bexpected\b.*\b(?:but|got|to|found)\b",
            r"|\berror(?:\[\w+\]| TS\d+)?:|\w(?:Error|Exception)(?::|$)|^\s*Error:|^panic:|^fatal\b|\bwant\b",
        )),
        pattern!(concat!(
            r"panicked at|^\s*--> |^\s*❯ \S+:\d+|^\s+at .*(?:[Tt]est|[Ss]pec)\S*:\d+|^\S+\.py:\d+: \w*(?:Error|Exception)",
            r#"|^\s*File ".*", line \d+"#,
        )),
        pattern!(r"(?i)\b(?:errors?|fail(?:ed|s|ures?|ing)?|denied|not found|cannot|missing|timed out)\b"),
    ]
}

/// Lines that report success or progress, whatever words a test's name has.
fn noise() -> &'static Regex {
    pattern!(concat!(
        r"\.\.\. (?:ok|ignored)$|\bPASS(?:ED)?\b|^\s*(?:✓|✔|√|ok\b)|^=== (?:RUN|PAUSE|CONT)|^\[INFO\]|^test result: ok",
        r"|^\s*(?:Compiling|Checking|Download\w*|Finished|Running) |\[ *\d+%\]$|^\s+at .*(?:node_modules|node:|/rustc/)",
        r"|^\s+at (?:org\.junit|java\.base)|^note: run with `RUST_BACKTRACE|^\[ERROR\]$|\[Help 1\]|^\[ERROR\] (?:To see|Re-run|For more)",
    ))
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
    fn output_without_a_sign_of_failure_shows_its_end() {
        let output: String = (1..=5000).map(|n| format!("line {n}\n")).collect();
        let shown = Excerpt::of(&output).within(300);
        assert!(shown.ends_with("line 4999\nline 5000") && shown.chars().count() <= 300, "{shown}");
    }
}
