//! `node --test`, which prints TAP up to Node 22 and its `spec` format after.

use super::TestRunner;
use super::partial_run::{MOST_FILES, MOST_PASSES, PartialRun, without_time};
use crate::text::pattern;

#[derive(Default)]
pub(super) struct Node {
    /// In TAP, a test that has failed. The lines below it tell if it is only the parent of one.
    pending: Option<String>,
    /// In TAP, a test that has passed. The lines below it tell if it is a suite.
    pending_pass: Option<String>,
    is_suite: bool,
    has_subtests: bool,
    /// In `spec`, the heading of each group that is open, with its indent.
    open_groups: Vec<String>,
    passes: Passes,
    /// In `spec`, the failures are listed after the summary, each below its place.
    listed_file: Option<String>,
    /// The summary so far, which has a line for each count.
    counts: Option<String>,
}

/// Those since the last summary.
#[derive(Default)]
struct Passes {
    tests: usize,
    /// Node counts a file in which it ran no test as one.
    files: usize,
    /// In `spec`, a suite looks the same as a test with subtests.
    groups: Vec<String>,
}

impl Node {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if let Some((name, number)) =
            line.strip_prefix("# ").or(line.strip_prefix("ℹ ")).and_then(|rest| rest.split_once(' '))
            && number.parse::<f64>().is_ok()
        {
            self.read_count(name, number, partial);
            return true;
        }
        self.read_tap(line, partial) || self.read_spec(line, partial)
    }

    fn read_count(&mut self, name: &str, number: &str, partial: &mut PartialRun) {
        let word = match name {
            "tests" => return self.counts = Some(String::new()),
            "pass" if self.counts.is_some() => {
                let passed = std::mem::take(&mut self.passes).settle(number.parse().unwrap_or(0), partial);
                return self.counts = Some(format!("{passed} passed, "));
            }
            "fail" | "cancelled" => "failed",
            "skipped" | "todo" => "skipped",
            "duration_ms" => {
                if let Some(counts) = self.counts.take() {
                    partial.end_round(TestRunner::Node, &counts);
                }
                return;
            }
            _ => return,
        };
        if let Some(counts) = self.counts.as_mut().filter(|counts| counts.len() < 200) {
            *counts += &format!("{number} {word}, ");
        }
    }

    fn read_tap(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let text = line.trim_start();
        if let Some(name) = text.strip_prefix("ok ").and_then(name_in_tap) {
            self.pending_pass = Some(name.into());
        } else if text == "type: 'suite'"
            && let Some(title) = self.pending_pass.take()
        {
            partial.pass_group(&title);
        } else if text == "..."
            && let Some(name) = self.pending_pass.take()
        {
            self.passes.add(&name, line.starts_with("    "), partial);
        } else if self.pending_pass.is_some() && text.starts_with("duration_ms: ") {
            // Other runners print TAP too, with other fields and another summary.
            if self.has_subtests {
                partial.begin();
            }
        } else if text.starts_with("# Subtest: ") {
            self.has_subtests = true;
        } else if let Some(name) = text.strip_prefix("not ok ").and_then(name_in_tap) {
            self.pending = Some(name.into());
            self.is_suite = false;
            partial.explain(name);
        } else if self.pending.is_none() {
            return false;
        } else if let Some(place) = text.strip_prefix("location: '") {
            partial.locate(file_in(place));
        } else if text == "type: 'suite'" {
            self.is_suite = true;
        } else if text == "failureType: 'subtestsFailed'" {
            self.pending = None;
            if !self.is_suite {
                partial.fail_as_parent();
            }
        } else if text == "..." {
            fail(&self.pending.take().unwrap_or_default(), None, partial);
            partial.end_explanation();
        } else if let Some(error) = text.strip_prefix("error: ") {
            partial.overhear(error.trim_start_matches("|-").trim_matches('\''));
        } else {
            // The other fields explain nothing, but the lines of a long error do.
            return text == "---" || text.split_once(": ").is_some_and(|(key, _)| !key.contains(' '));
        }
        true
    }

    fn read_spec(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let text = line.trim_start();
        if text.starts_with("▶ ") {
            let indent = line.len() - text.len();
            self.open_groups.retain(|group| group.len() - group.trim_start().len() < indent);
            self.open_groups.push(line.replacen('▶', "✔", 1));
        } else if let Some(name) = text.strip_prefix("✔ ").filter(|name| name.ends_with("ms)")) {
            if self.open_groups.iter().any(|group| group == without_time(line)) {
                self.open_groups.retain(|group| group != without_time(line));
                self.passes.add_group(without_time(name));
            } else {
                self.passes.add(without_time(name), line.starts_with(' '), partial);
            }
            // No other tool times its ticks so finely.
            if pattern!(r"\.\d{4,}ms\)$").is_match(name.as_bytes()) {
                partial.begin();
            }
        } else if let Some(place) = text.strip_prefix("test at ") {
            self.listed_file = Some(file_in(place).into());
        } else if let Some(name) = text.strip_prefix("✖ ")
            && let Some(file) = self.listed_file.take()
        {
            if !name.contains(") # ") {
                fail(without_time(name), Some(&file), partial);
                partial.explain(without_time(name));
            }
        } else {
            return false;
        }
        true
    }
}

impl Passes {
    /// `is_nested` tells a test whose title is the name of a file.
    fn add(&mut self, name: &str, is_nested: bool, partial: &mut PartialRun) {
        if is_nested || !is_file(name) {
            self.tests += 1;
            return partial.pass(name);
        }
        self.files += 1;
        if partial.run.files_without_tests.len() < MOST_FILES {
            partial.run.files_without_tests.push(name.into());
        }
    }

    fn add_group(&mut self, name: &str) {
        if self.groups.len() < MOST_PASSES {
            self.groups.push(name.into());
        }
    }

    /// How many of the `stated` passes are tests. Suites are not among them, so the number tells what the groups were.
    fn settle(self, stated: usize, partial: &mut PartialRun) -> usize {
        let passed = stated.saturating_sub(self.files);
        let are_tests = passed == self.tests + self.groups.len();
        for name in &self.groups {
            if are_tests {
                partial.pass(name);
            } else {
                partial.pass_group(name);
            }
        }
        passed
    }
}

/// The name in "2 - adds". `None` for a test that is skipped or still to do.
fn name_in_tap(text: &str) -> Option<&str> {
    let (_, name) = text.split_once(" - ")?;
    if name.contains(" # SKIP") || name.contains(" # TODO") { None } else { Some(name) }
}

fn fail(name: &str, file: Option<&str>, partial: &mut PartialRun) {
    if is_file(name) { partial.not_loaded(name, "") } else { partial.fail(name, name, file, name) }
}

fn is_file(name: &str) -> bool {
    let has_extension = [".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"].iter().any(|end| name.ends_with(end));
    has_extension && (name.starts_with('/') || !name.contains(' '))
}

/// `place` is `FILE:LINE:COLUMN`.
fn file_in(place: &str) -> &str {
    place.rsplitn(3, ':').last().unwrap_or(place)
}
