//! How much a failed check says is wrong. The number is only ever compared with another of the same check.

use super::runners::TestRun;
use crate::text::{group, pattern};

/// Its runner's count, else a number that `output` states, else the number of its lines.
pub fn count_failures(tests: Option<&TestRun>, output: &str) -> usize {
    if let Some(run) = tests.filter(|run| run.has_failures()) {
        // Go without `-v` counts packages, and names tests.
        return run.failed.max(run.failures.len()) + run.unloaded.len();
    }
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    if let Some(stated) = lines.iter().rev().map(|line| stated_in(line)).find(|stated| *stated > 0) {
        return stated;
    }
    if let [only_line] = lines[..]
        && let Some(number) = only_line.split_whitespace().find_map(|word| word.parse().ok())
    {
        return number;
    }
    lines.len().max(1)
}

/// As in "Found 3 errors" or "Failures: 2, Errors: 1".
fn stated_in(line: &str) -> usize {
    let counted = pattern!(
        r"(?i)(?:^|[ (])(\d{1,6}) (?:[a-z]+ ){0,2}?(?:error|fail|problem|issue|offense|violation|left|remain)|(?:errors|failures|failed|left|remaining) ?[:=] ?(\d{1,6})\b"
    );
    let mut sum = 0;
    for found in counted.captures_iter(line.as_bytes()) {
        let number = group(&found, 1).or(group(&found, 2));
        sum += number.and_then(|number| number.parse::<usize>().ok()).unwrap_or_default();
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_runners_failures_are_counted_by_what_it_prints() {
        for (name, output, wanted) in [
            ("tsc", "a.ts(1,2): error TS2304: x\n\nFound 12 errors in 3 files.\n", 12),
            (
                "rustc",
                "error: could not compile `a` due to 3 previous errors; 9 warnings emitted\n\nmake: *** Error 1",
                3,
            ),
            ("RSpec", "....\n40 examples, 2 failures\n", 2),
            ("Maven", "[INFO]\nTests run: 9, Failures: 2, Errors: 1, Skipped: 0\n", 3),
            ("a script's one line", "7 to go", 7),
            ("a list", "a.py:10 is untyped\nb.py:20 is untyped\n", 2),
            ("silence", "", 1),
        ] {
            assert_eq!(count_failures(None, output), wanted, "{name}");
        }
    }
}
