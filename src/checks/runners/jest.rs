//! Jest.

use super::TestRunner;
use super::partial_run::{PartialRun, tidy_path, without_time};

#[derive(Default)]
pub(super) struct Jest {
    /// The file whose failures are being printed.
    failed_file: Option<String>,
    /// A long run prints every failure again at its end.
    is_repeating: bool,
    has_counted_files: bool,
    /// The ticks right below a file's result are its tests. Others are what they have printed.
    is_listing_tests: bool,
}

impl Jest {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let text = line.trim_start();
        if line.starts_with("  ● ") || line.starts_with("  console.") {
            self.is_listing_tests = false;
        }
        if let Some(counts) = line.strip_prefix("Test Suites: ") {
            *self = Self { has_counted_files: true, ..Self::default() };
            if !counts.contains("failed") {
                partial.all_files_loaded();
            }
            partial.run.stopped_early |=
                counts.contains(" of ") && counts.contains("failed") && !counts.contains("skipped");
        } else if let Some(counts) = line.strip_prefix("Tests: ").filter(|counts| counts.ends_with(" total"))
            && std::mem::take(&mut self.has_counted_files)
        {
            partial.end_round(TestRunner::Jest, counts);
        } else if line.starts_with("No tests found") {
            partial.summary(TestRunner::Jest, "");
        } else if text.starts_with("●  process.exit called with ") {
            partial.run.is_cut_short = true;
        } else if line == "Summary of all failing tests" {
            self.is_repeating = true;
        } else if let Some(file) = text.strip_prefix("PASS ").and_then(file_in) {
            self.failed_file = None;
            self.is_listing_tests = true;
            partial.clean_file(file);
        } else if let Some(file) = text.strip_prefix("FAIL ").and_then(file_in) {
            self.failed_file = if self.is_repeating { None } else { Some(tidy_path(file)) };
            self.is_listing_tests = true;
            partial.end_explanation();
        } else if let Some(name) = line.strip_prefix("  ● ")
            && let Some(file) = &self.failed_file
        {
            read_failure(name, file, partial);
        } else if let Some(title) = text.strip_prefix("✓ ").or(text.strip_prefix("√ "))
            && self.is_listing_tests
            && line.starts_with("  ")
        {
            // A quick test has no time, and its title may end in one.
            partial.pass(if title.ends_with("s)") { without_time(title) } else { title });
        } else {
            return false;
        }
        true
    }
}

/// The path in "web src/a.test.js (5.2 s)", where `web` is a project's name.
fn file_in(text: &str) -> Option<&str> {
    without_time(text).rsplit(' ').next().filter(|file| file.contains('.'))
}

fn read_failure(name: &str, file: &str, partial: &mut PartialRun) {
    match name {
        "Console" => partial.end_explanation(),
        "Test suite failed to run" => {
            partial.not_loaded(file, "");
            partial.explain(file);
        }
        _ => {
            partial.fail(name, name.rsplit(" › ").next().unwrap_or(name), Some(file), name);
            partial.explain(name);
        }
    }
}
