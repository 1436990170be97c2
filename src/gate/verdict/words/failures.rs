//! The words for failed checks and their tests.

use super::parts::{check_line, joined};
use crate::checks::{Caveat, CheckResult, CheckStatus, FailedTest};
use crate::gate::verdict::work::Work;
use crate::project::config::FILE_NAME;
use crate::text::{clip, count, fence, one_line, some_of};

/// Output shown of all failed checks together, unless there are many.
const OUTPUT_CHARS: usize = 1000;
const MOST_FAILURES: usize = 8;
const MOST_TESTS: usize = 4;

/// It comes before the next task. A task's own check is expected to fail until the task is done.
pub(super) fn newly_broken(work: &Work) -> String {
    let mut names: Vec<_> = work
        .failed()
        .filter(|check| check.task.is_none())
        .flat_map(|check| check.new_failures.clone())
        .collect();
    names.dedup();
    if names.is_empty() || work.counts().open == 0 {
        return String::new();
    }
    format!("Newly failing: {}. Mend that before the next task.", clip(&some_of(&names), 400))
}

/// As many of the failed checks as fit in `room` characters.
pub fn failures(work: &Work, mut room: usize) -> String {
    let failed: Vec<_> = work.failed().collect();
    let is_repeat = |nth: usize| failed[..nth].iter().any(|earlier| has_same_failure(failed[nth], earlier));
    let distinct = (0..failed.len().min(MOST_FAILURES)).filter(|&nth| !is_repeat(nth)).count();
    let budget = (OUTPUT_CHARS / distinct.max(1)).max(400);
    let mut parts = Vec::new();
    for (nth, check) in failed.iter().enumerate() {
        let text = if nth >= MOST_FAILURES {
            check_line(work, check) + "."
        } else if is_repeat(nth) {
            check_line(work, check) + ": the same failure as above."
        } else {
            failure(work, check, budget)
        };
        let length = text.chars().count() + 1;
        if length > room {
            parts.push(format!("… and {} failed.", count(failed.len() - nth, "more check")));
            break;
        }
        room -= length;
        parts.push(text);
    }
    joined(parts)
}

fn has_same_failure(check: &CheckResult, earlier: &CheckResult) -> bool {
    let is_shown = |name: &String| earlier.failing_tests().take(MOST_TESTS).any(|test| test.name == *name);
    (check.output.is_some() && check.output == earlier.output)
        || (check.names_all_failures() && check.failing_tests().all(|test| is_shown(&test.name)))
}

fn failure(work: &Work, check: &CheckResult, budget: usize) -> String {
    let line = check_line(work, check);
    if check.status == CheckStatus::NoTestMatched {
        return format!("{line}. Write a test that it matches.");
    }
    let output = check.excerpt.within(budget);
    let shown = joined([tests_not_in(&output, check), output]);
    if shown.is_empty() {
        return format!("{line}. It printed nothing.");
    }
    let mut lines = vec![format!("{line}. Its output, as data:\n{}", fence(&shown))];
    if !check.known_failures.is_empty() {
        lines
            .push(format!("Known failures, which are not yours to mend: {}", some_of(&check.known_failures)));
    }
    if !check.old_failures.is_empty() {
        lines.push(format!("Failing before the work too: {}", some_of(&check.old_failures)));
    }
    lines.push(stopped_at_known_failure(check));
    lines.extend(check.log.as_ref().map(|log| format!("Full log: {log}")));
    joined(lines)
}

/// The first failing tests whose name or assertion `output` leaves out, the new ones first.
fn tests_not_in(output: &str, check: &CheckResult) -> String {
    let output = one_line(output, output.len());
    let mut tests: Vec<_> = check.failing_tests().collect();
    tests.sort_by_key(|test| !check.new_failures.contains(&test.name));
    tests.truncate(MOST_TESTS);
    tests.retain(|test| {
        !output.contains(&test.function) || !test.assertion.split("; ").all(|line| output.contains(line))
    });
    let mut lines: Vec<_> =
        tests.iter().map(|test| format!("FAILED {}: {}", test.name, test.assertion)).collect();
    for file in check
        .tests
        .iter()
        .flat_map(|run| &run.unloaded)
        .take(MOST_TESTS)
        .filter(|file| !output.contains(&file.error))
    {
        lines.push(format!("{}: {}", file.file, file.error));
    }
    joined(lines.iter().map(|line| one_line(line, 300)))
}

fn stopped_at_known_failure(check: &CheckResult) -> String {
    if check.caveat != Some(Caveat::StoppedAtKnownFailure) {
        return String::new();
    }
    "Only known failures were seen, but the command stops at them, so the rest has not run. \
     It must run every test, and nothing after them."
        .into()
}

/// For an ending: the check, and the tests that fail or else the gist of its output.
pub(super) fn failing_check(work: &Work, check: &CheckResult) -> String {
    let mut line = check_line(work, check);
    let name = |test: &FailedTest| {
        let is_old = check.old_failures.contains(&test.name);
        format!("{}{}", one_line(&test.name, 120), if is_old { " (failed before the work too)" } else { "" })
    };
    let names: Vec<_> = check.failing_tests().map(name).collect();
    let gist = check.excerpt.within(160).replace("…\n", "");
    if !names.is_empty() {
        line += &format!(": {}", some_of(&names));
    } else if check.caveat == Some(Caveat::StoppedAtKnownFailure) {
        line += &format!(": {}", stopped_at_known_failure(check));
    } else if !gist.is_empty() {
        line += &format!(": {}", one_line(&gist, 160));
    }
    if let Some(log) = &check.log {
        line += &format!(" (log: {log})");
    }
    line
}

/// The lines to paste, if nothing fails that did not fail before the work.
pub(super) fn how_to_excuse(work: &Work) -> String {
    let has_only_old = |check: &CheckResult| {
        check.names_all_failures()
            && !check.old_failures.is_empty()
            && check.failing_tests().count() == check.old_failures.len()
    };
    if !work.failed().all(has_only_old) {
        return String::new();
    }
    let mut lines = Vec::new();
    for check in work.failed().take(3) {
        let lead = "If those are not this work's to mend, add this to";
        if check.is_configured {
            lines.push(format!("{lead} the check `{}` in {FILE_NAME}:", one_line(&check.name, 100)));
        } else {
            let command = toml::Value::from(check.command.clone().unwrap_or_default());
            lines.push(format!("{lead} {FILE_NAME}:\n[[check]]\nrun = {command}"));
        }
        let names = toml::Value::from([&check.known_failures[..], &check.old_failures].concat());
        lines.push(format!("known_failures = {names}"));
    }
    joined(lines)
}
