//! `node --test`, which prints TAP up to Node 22 and its `spec` format after.

use super::TestRunner;
use super::partial_run::{PartialRun, without_time};

#[derive(Default)]
pub(super) struct Node {
    /// In TAP, a test that has failed. The lines below it tell if it is only the parent of one.
    pending: Option<String>,
    is_suite: bool,
    /// In `spec`, the failures are listed after the summary, each below its place.
    listed_file: Option<String>,
    /// The summary so far, which has a line for each count.
    counts: Option<String>,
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
        let text = line.trim_start();
        self.read_tap(text, partial) || self.read_spec(text, partial)
    }

    fn read_count(&mut self, name: &str, number: &str, partial: &mut PartialRun) {
        let word = match name {
            "tests" => return self.counts = Some(String::new()),
            "pass" => "passed",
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

    fn read_tap(&mut self, text: &str, partial: &mut PartialRun) -> bool {
        if let Some(name) = text.strip_prefix("ok ").and_then(name_in_tap) {
            pass(name, partial);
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

    fn read_spec(&mut self, text: &str, partial: &mut PartialRun) -> bool {
        if let Some(name) = text.strip_prefix("✔ ").filter(|name| name.ends_with("ms)")) {
            pass(without_time(name), partial);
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

/// The name in "2 - adds". `None` for a test that is skipped or still to do.
fn name_in_tap(text: &str) -> Option<&str> {
    let (_, name) = text.split_once(" - ")?;
    if name.contains(" # SKIP") || name.contains(" # TODO") { None } else { Some(name) }
}

fn pass(name: &str, partial: &mut PartialRun) {
    partial.run.passed_files += usize::from(is_file(name));
    partial.pass(name);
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
