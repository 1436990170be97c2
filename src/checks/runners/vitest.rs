//! Vitest.

use super::TestRunner;
use super::partial_run::{PartialRun, without_time};

#[derive(Default)]
pub(super) struct Vitest {
    /// Benchmarks begin as tests do, and have no summary.
    runs_benchmarks: bool,
}

impl Vitest {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let text = line.trim_start();
        if line.starts_with("Benchmarking is an experimental feature") {
            self.runs_benchmarks = true;
        } else if line.starts_with(" RUN  v") {
            if !std::mem::take(&mut self.runs_benchmarks) {
                partial.announce();
            }
        } else if let Some(counts) = text.strip_prefix("Test Files  ") {
            if !counts.contains("failed") {
                partial.all_files_loaded();
            }
        } else if let Some(counts) =
            text.strip_prefix("Tests  ").filter(|counts| counts.ends_with(')') || *counts == "no tests")
        {
            partial.run.is_cut_short |= is_short(counts);
            partial.end_round(TestRunner::Vitest, counts);
        } else if let Some(count) = text.strip_prefix("Errors  ").filter(|count| count.contains(" error")) {
            // It follows the summary.
            if partial.run.has_summary && !partial.is_running() {
                partial.summary(TestRunner::Vitest, count);
            }
        } else if line.starts_with("No test files found") {
            partial.summary(TestRunner::Vitest, "");
        } else if let Some(rest) = text.strip_prefix("FAIL  ") {
            return read_failure(rest, partial);
        } else if let Some(rest) = text.strip_prefix("✓ ") {
            return read_pass(without_time(rest), partial);
        } else {
            return false;
        }
        true
    }
}

/// Whether the results in "2 passed | 1 skipped (5)" fall short of the total, with no failure to stop at.
fn is_short(counts: &str) -> bool {
    let mut numbers: Vec<u64> =
        counts.split([' ', '(', ')']).filter_map(|word| word.parse::<u32>().ok()).map(u64::from).collect();
    numbers.pop().is_some_and(|total| numbers.iter().sum::<u64>() < total) && !counts.contains("failed")
}

fn read_failure(text: &str, partial: &mut PartialRun) -> bool {
    if let Some((file, titles)) = text.split_once(" > ") {
        let file = last_word(file);
        let name = format!("{file} > {titles}");
        partial.fail(&name, titles.rsplit(" > ").next().unwrap_or(titles), Some(file), &name);
        partial.explain(&name);
    } else if let Some((file, _)) = text.split_once(" [ ") {
        partial.not_loaded(last_word(file), "");
        partial.explain(last_word(file));
    } else {
        return false;
    }
    true
}

/// "b.test.js (2 tests)", or with the verbose reporter "b.test.js > math > adds".
fn read_pass(text: &str, partial: &mut PartialRun) -> bool {
    if let Some((_, title)) = text.rsplit_once(" > ") {
        partial.pass(title);
    } else if let Some((file, _)) =
        text.rsplit_once(" (").filter(|(_, count)| count.ends_with(" test)") || count.ends_with(" tests)"))
    {
        partial.clean_file(last_word(file));
    } else {
        return false;
    }
    true
}

/// A project's name may stand before the file.
fn last_word(text: &str) -> &str {
    text.trim().rsplit(' ').next().unwrap_or(text)
}
