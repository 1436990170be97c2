//! What a runner's reader adds to. Every list in it is bounded.

use std::collections::HashMap;

use super::{FailedTest, TestRun, TestRunner, Unloaded, is_debris};
use crate::text::{one_line, pattern};

pub(super) const MOST_FAILURES: usize = 500;
pub(super) const MOST_PASSES: usize = 100_000;
pub(super) const MOST_FILES: usize = 20_000;
/// How many lines below a failure's heading are looked at, and how many of them are kept.
const LINES_READ: usize = 200;
const LINES_KEPT: usize = 3;

#[derive(Default)]
pub(super) struct PartialRun {
    pub run: TestRun,
    /// The command is known to start the runner.
    pub is_expected: bool,
    /// How many of its starts are known to be still to come, or under way.
    pub expected_starts: usize,
    /// How often it has announced itself and not yet given its summary.
    pub open_starts: usize,
    /// It has shown tests since its last summary.
    has_begun: bool,
    /// How many of the run's unloaded files came before its last summary.
    summed_unloaded: usize,
    named_failures: usize,
    /// For each of the run's failures, the heading of its explanation.
    headings: Vec<String>,
    explanations: HashMap<String, Explanation>,
    /// The heading that the lines now belong to, and how many more may.
    explaining: Option<(String, usize)>,
}

#[derive(Default)]
struct Explanation {
    file: Option<String>,
    first_line: String,
    assertions: Vec<String>,
}

impl PartialRun {
    /// For a line that only this runner starts with. Until its summary, no other runner is heard.
    pub fn announce(&mut self) {
        self.open_starts += 1;
    }

    /// For a runner that has no such line, when it shows a test. It then owes a summary.
    pub fn begin(&mut self) {
        self.has_begun = true;
    }

    pub fn is_running(&self) -> bool {
        self.open_starts > 0
    }

    pub fn owes_summary(&self) -> bool {
        self.is_running() || self.has_begun
    }

    pub fn has_results(&self) -> bool {
        self.run.named_passes + self.named_failures + self.run.clean_files.len() > 0
    }

    /// Whatever has begun will give no summary.
    pub fn break_off(&mut self) {
        self.run.is_cut_short |= self.owes_summary();
        self.open_starts = 0;
        self.has_begun = false;
    }

    /// Adds a runner's own summary, such as "1 failed, 4 passed". Without one, nothing else that was read counts.
    pub fn summary(&mut self, runner: TestRunner, counts: &str) {
        self.run.has_summary = true;
        self.open_starts = self.open_starts.saturating_sub(1);
        self.has_begun = false;
        self.summed_unloaded = self.run.unloaded.len();
        self.explaining = None;
        self.run.runner = runner;
        let words: Vec<_> =
            counts.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        for pair in words.windows(2) {
            let Ok(number) = pair[0].parse::<u32>() else { continue };
            let count = match pair[1] {
                "passed" | "xpassed" => &mut self.run.passed,
                "failed" | "error" | "errors" | "timed" => &mut self.run.failed,
                "skipped" | "ignored" | "todo" | "xfailed" => &mut self.run.skipped,
                "filtered" | "deselected" => &mut self.run.filtered_out,
                _ => continue,
            };
            *count += number as usize;
        }
    }

    /// The same for a summary that ends one start of the runner.
    pub fn end_round(&mut self, runner: TestRunner, counts: &str) {
        let before = self.run.executed();
        self.summary(runner, counts);
        self.run.rounds += usize::from(self.run.executed() > before);
    }

    pub fn pass(&mut self, function: &str) {
        if self.run.passes.len() < MOST_PASSES {
            self.run.passes.insert(function.to_owned());
            self.pass_as_part(function);
        }
    }

    /// For a test that has passed, and whose tear-down then fails. It is one test, and is among the failures.
    pub fn take_back_case(&mut self, function: &str) {
        if let Some(cases) = self.run.cases.get_mut(function) {
            *cases = cases.saturating_sub(1);
        }
    }

    pub fn count_case(&mut self, function: &str) {
        if self.run.cases.len() < MOST_PASSES {
            *self.run.cases.entry(function.to_owned()).or_default() += 1;
        }
    }

    /// For a group that the summary does not count, but that would be named if it failed.
    pub fn pass_group(&mut self, title: &str) {
        if self.run.passed_groups.len() < MOST_PASSES {
            self.run.passed_groups.insert(title.to_owned());
        }
    }

    /// Accounts for a pass in the summary that is only a part of a function.
    pub fn pass_as_part(&mut self, function: &str) {
        self.count_case(function);
        self.run.named_passes += 1;
    }

    pub fn clean_file(&mut self, file: &str) {
        if self.run.clean_files.len() < MOST_FILES {
            self.run.clean_files.insert(tidy_path(file));
        }
    }

    pub fn not_clean(&mut self, file: &str) {
        self.run.clean_files.remove(&tidy_path(file));
    }

    /// `heading` is the one that its explanation has, before this call or after.
    pub fn fail(&mut self, name: &str, function: &str, file: Option<&str>, heading: &str) {
        if self.run.failures.len() < MOST_FAILURES {
            self.named_failures += 1;
        }
        self.fail_as_part(name, function, file, heading);
    }

    /// Names a failure that the summary does not count by itself.
    pub fn fail_as_part(&mut self, name: &str, function: &str, file: Option<&str>, heading: &str) {
        if self.run.failures.len() == MOST_FAILURES {
            self.run.unnamed_failures = 1;
            return;
        }
        let test = FailedTest {
            name: name.into(),
            function: function.into(),
            file: file.map(tidy_path),
            assertion: String::new(),
        };
        if !self.run.failures.contains(&test) {
            self.run.failures.push(test);
            self.headings.push(heading.into());
        }
    }

    /// Accounts for a failure in the summary that is only the sum of others.
    pub fn fail_as_parent(&mut self) {
        self.named_failures += 1;
    }

    /// Its explanation has the file as its heading.
    pub fn not_loaded(&mut self, file: &str, error: &str) {
        let file = tidy_path(file);
        let unloaded = &mut self.run.unloaded;
        if unloaded.len() < MOST_FAILURES && unloaded.iter().all(|other| other.file != file) {
            unloaded.push(Unloaded { file, error: one_line(error, 200) });
        }
    }

    /// The runner says that no file has failed, whatever its tests have printed since its last summary.
    pub fn all_files_loaded(&mut self) {
        self.run.unloaded.truncate(self.summed_unloaded);
    }

    /// The next lines explain the failure with this heading.
    pub fn explain(&mut self, heading: &str) {
        self.explaining = None;
        if self.explanations.len() < MOST_FAILURES && !self.explanations.contains_key(heading) {
            self.explanations.insert(heading.into(), Explanation::default());
            self.explaining = Some((heading.into(), LINES_READ));
        }
    }

    /// The next lines go on with an explanation that another has interrupted.
    pub fn explain_further(&mut self, heading: &str) {
        self.explaining = Some((heading.into(), LINES_READ));
    }

    pub fn forget_explanation(&mut self, heading: &str) {
        self.explanations.remove(heading);
    }

    pub fn end_explanation(&mut self) {
        self.explaining = None;
    }

    /// Notes where the failure that is being explained is.
    pub fn locate(&mut self, file: &str) {
        if let Some((heading, _)) = &self.explaining
            && let Some(explanation) = self.explanations.get_mut(heading)
        {
            explanation.file.get_or_insert_with(|| tidy_path(file));
        }
    }

    /// Takes a line that no reader has claimed.
    pub fn overhear(&mut self, line: &str) {
        let Some((heading, lines_left @ 1..)) = &mut self.explaining else { return };
        *lines_left -= 1;
        let Some(explanation) = self.explanations.get_mut(heading) else { return };
        let assertion = pattern!(concat!(
            r"^\s*(?:E {2,}|assertion |left:|right:|Expected\b|Received\b|Snapshot: |Got:|expect\(|error: |\w+_test\.go:\d+: )",
            r"|^\s*[\w.]*(?:Error|Exception)\b(?: \[\w+\])?:",
        ));
        // doctest and Jest may put each value below its label.
        let label = pattern!(r"^(?:Expected[ a-z]*|Received|Got):$");
        if let Some(label) = explanation.assertions.last_mut().filter(|last| label.is_match(last.as_bytes()))
        {
            *label += &format!(" {}", one_line(line, 200));
            return;
        }
        let text = line.strip_prefix("E ").unwrap_or(line);
        if line == "E" || is_debris(text) {
            return;
        }
        if explanation.first_line.is_empty() {
            explanation.first_line = one_line(line, 200);
        }
        if explanation.assertions.len() < LINES_KEPT && assertion.is_match(line.as_bytes()) {
            // pytest's `+  where` and `+  and` are no lines of a diff.
            let text = text.trim_start();
            let is_remark =
                line.starts_with("E ") && pattern!(r"^\+  +(?:where|and) ").is_match(text.as_bytes());
            explanation.assertions.push(one_line(if is_remark { &text[1..] } else { text }, 200));
        }
    }

    /// `None` if the runner has neither begun nor given a summary.
    pub fn finish(mut self) -> Option<TestRun> {
        self.break_off();
        let mut run = self.run;
        if !run.has_summary && !run.is_cut_short {
            return None;
        }
        // The summary outranks lines that tests may have printed.
        if run.failed == 0 {
            run.failures.clear();
        }
        if !run.has_summary {
            run.unloaded.clear();
        }
        if run.is_cut_short {
            run.passed = run.passed.max(run.named_passes);
        }
        if run.passed == 0 {
            run.passes.clear();
        }
        if run.named_passes > run.passed {
            run.named_passes = 0;
        }
        run.has_idle_runner = run.executed() == 0;

        for (test, heading) in run.failures.iter_mut().zip(&self.headings) {
            if let Some(explanation) = self.explanations.get(heading) {
                test.assertion = explanation.text();
                test.file = test.file.take().or_else(|| explanation.file.clone());
            }
        }
        for unloaded in run.unloaded.iter_mut().filter(|unloaded| unloaded.error.is_empty()) {
            unloaded.error = self.explanations.get(&unloaded.file).map(Explanation::text).unwrap_or_default();
        }
        run.unnamed_failures = run.failed.saturating_sub(self.named_failures).max(run.unnamed_failures);
        Some(run)
    }
}

impl Explanation {
    fn text(&self) -> String {
        if self.assertions.is_empty() { self.first_line.clone() } else { self.assertions.join("; ") }
    }
}

pub(super) fn tidy_path(path: &str) -> String {
    path.trim().trim_start_matches("file://").trim_start_matches("./").replace('\\', "/")
}

/// `name` without a time such as " (2 ms)" or " 12ms" at its end.
pub(super) fn without_time(name: &str) -> &str {
    let time = pattern!(r" \(?[\d.]+ ?m?s\)?$").find(name.as_bytes());
    &name[..time.map_or(name.len(), |time| time.start())]
}
