//! `dotnet test`, with VSTest or Microsoft.Testing.Platform. It names the tests that pass only when asked to.

use super::TestRunner;
use super::failures::{Failures, counts, number};
use super::partial_run::PartialRun;
use crate::text::{group, pattern};

const NO_TESTS: [&str; 3] = [
    "No test matches the given testcase filter",
    "No test is available in ",
    "The following Tests are available:",
];

#[derive(Default)]
pub(super) struct Dotnet {
    /// A summary with a line for each count is being read.
    is_summing: bool,
    /// Below a failure's message, only its place matters.
    is_in_trace: bool,
    failures: Failures,
}

impl Dotnet {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if self.is_summing && read_count(line, partial) {
            return true;
        }
        self.is_summing = false;
        if (line.starts_with("Test run for ") || line.starts_with("Running tests from "))
            && (line.contains(".dll") || line.contains(".exe"))
        {
            // The newer platform names each assembly, and has one summary for all.
            if line.starts_with("Test run for ") || !partial.is_running() {
                partial.announce();
            }
        } else if let Some(summary) = summary_in(line) {
            self.failures.report(partial);
            partial.end_round(TestRunner::Dotnet, &summary);
        } else if line.starts_with("Test run summary: ")
            || (partial.is_running() && line.starts_with("Total tests: "))
        {
            self.failures.report(partial);
            partial.summary(TestRunner::Dotnet, "");
            self.is_summing = true;
        } else if line.starts_with("The active test run was aborted") {
            partial.run.is_cut_short = true;
        } else if line == "Test Run Aborted." {
            partial.break_off();
        } else if partial.is_running() {
            self.read_while_running(line, partial);
        } else {
            return partial.is_expected && read_build_error(line, partial);
        }
        true
    }

    fn read_while_running(&mut self, line: &str, partial: &mut PartialRun) {
        let result = pattern!(
            r"^  (Passed|Failed|Skipped) (.+) \[[^\[]*\]$|^(passed|failed|skipped) (.+) \(\d[^(]*s\)$"
        );
        if NO_TESTS.iter().any(|start| line.starts_with(start)) {
            partial.summary(TestRunner::Dotnet, "");
        } else if let Some(found) = result.captures(line.as_bytes()) {
            let name = group(&found, 2).or(group(&found, 4)).unwrap_or_default();
            self.failures.close();
            self.is_in_trace = false;
            match group(&found, 1).or(group(&found, 3)) {
                Some("Passed" | "passed") => partial.pass(function_of(name)),
                Some("Failed" | "failed") => self.failures.open(name, function_of(name)),
                _ => {}
            }
        } else if let Some(found) = pattern!(r"^ +at .* in (.+):(?:line )?\d+$").captures(line.as_bytes()) {
            self.is_in_trace = true;
            self.failures.locate(group(&found, 1).unwrap_or_default());
        } else if line == "  Stack Trace:" || line.starts_with("  Skipped ") || line.starts_with("Test Run ")
        {
            self.is_in_trace = true;
        } else if !self.is_in_trace && line != "  Error Message:" && !line.starts_with("  from ") {
            self.failures.explain(line);
        }
    }
}

/// The second form is that of MSBuild's terminal logger.
fn summary_in(line: &str) -> Option<String> {
    if line.contains("- Failed: ") {
        let summary = pattern!(r"^(?:\w+!)? *- Failed: +(\d+), Passed: +\d+, Skipped: +(\d+), Total: +(\d+)");
        let found = summary.captures(line.as_bytes())?;
        return Some(counts(number(&found, 3), number(&found, 1), number(&found, 2)));
    }
    let rest = line.strip_prefix("Test summary: ")?;
    let found = pattern!(r"^total: (\d+)[,;] failed: (\d+)[,;] succeeded: \d+[,;] skipped: (\d+)")
        .captures(rest.as_bytes())?;
    Some(counts(number(&found, 1), number(&found, 2), number(&found, 3)))
}

/// Says if the line belongs to a summary that has one for each count.
fn read_count(line: &str, partial: &mut PartialRun) -> bool {
    if let Some(found) = pattern!(r"^ +(\w+): (\d+)$").captures(line.as_bytes()) {
        let had_run_none = partial.run.executed() == 0;
        match group(&found, 1) {
            Some("Passed" | "succeeded") => partial.run.passed += number(&found, 2),
            Some("Failed" | "failed") => partial.run.failed += number(&found, 2),
            Some("Skipped" | "skipped") => partial.run.skipped += number(&found, 2),
            _ => {}
        }
        partial.run.rounds += usize::from(had_run_none && partial.run.executed() > 0);
    }
    line.starts_with(' ') && !line.starts_with(" Total time: ") && !line.starts_with("  duration: ")
}

/// "Shop.Tests.CartTests.Adds(n: 1.5)" is of the method "Adds". A display name stays as it is.
fn function_of(name: &str) -> &str {
    let found = pattern!(r"^(?:[\w+]+\.)*(\w+)(?: ?[(<].*)?$").captures(name.as_bytes());
    found.and_then(|found| group(&found, 1)).unwrap_or(name)
}

fn read_build_error(line: &str, partial: &mut PartialRun) -> bool {
    let error = pattern!(r"^ *(.+\.(?:cs|fs|vb))\(\d+,\d+\): error \w+: (.*?)(?: \[[^\[]*\])?$");
    let Some(found) = error.captures(line.as_bytes()) else { return false };
    partial.not_loaded(group(&found, 1).unwrap_or_default(), group(&found, 2).unwrap_or_default());
    partial.summary(TestRunner::Dotnet, "");
    true
}
