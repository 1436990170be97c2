//! `go test`. Without `-v` it names no test that passes, so a package then counts as one test, whether it passes or fails.

use std::collections::HashSet;

use super::TestRunner;
use super::partial_run::{MOST_PASSES, PartialRun, without_time};

#[derive(Default)]
pub(super) struct Go {
    package: Package,
    /// The compiler's errors, each with its file. It speaks before the first package's result.
    errors: Vec<(String, String)>,
}

/// The one that runs now.
#[derive(Default)]
struct Package {
    is_verbose: bool,
    /// How many tests have begun and have no result yet.
    unfinished: usize,
    passed: Vec<String>,
    skipped: usize,
    failed: Vec<String>,
    has_panicked: bool,
    /// `go test` without a package says so on a line of its own.
    has_no_tests: bool,
}

impl Go {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if let Some((result, rest)) = result_of_package(line) {
            self.end_package(result, rest, partial);
        } else if let Some(name) = line.strip_prefix("=== RUN   ") {
            if !partial.is_running() {
                partial.announce();
            }
            self.package.is_verbose = true;
            self.package.unfinished += 1;
            partial.explain(name);
        } else if let Some(name) = line.strip_prefix("=== CONT  ").or(line.strip_prefix("=== NAME  ")) {
            partial.explain_further(name);
        } else if line == "testing: warning: no tests to run" {
            self.package.has_no_tests = true;
        } else if line == "PASS" || line == "FAIL" {
            // A test program that is run by itself says no more than this.
            self.package.unfinished = 0;
            partial.open_starts = 0;
        } else if let Some((lead, rest)) = line.split_once("--- ")
            && let Some((result, name)) = without_time(rest).split_once(": ")
        {
            // The lead is a test's unended line, or else a prefix.
            return self.package.read_test(result, name, partial) && lead.trim().is_empty();
        } else {
            self.package.has_panicked |= line.starts_with("panic: ");
            self.read_place(line, partial);
            return false;
        }
        true
    }

    pub fn finish(&mut self, partial: &mut PartialRun) {
        if partial.is_running() {
            self.package.name_passes(partial);
        }
    }

    fn read_place(&mut self, line: &str, partial: &mut PartialRun) {
        let Some((file, error)) = line.split_once(".go:") else { return };
        let file = format!("{}.go", file.trim_start());
        if line.starts_with(' ') {
            partial.locate(&file);
        } else if self.errors.len() < 100 && !partial.is_running() {
            self.errors.push((file, error.split_once(' ').map_or(error, |(_, error)| error).into()));
        }
    }

    fn end_package(&mut self, result: &str, rest: &str, partial: &mut PartialRun) {
        let mut package = std::mem::take(&mut self.package);
        let has_tests =
            !package.has_no_tests && !rest.contains("[no test") && ["ok  ", "FAIL"].contains(&result);
        if !has_tests {
            package.passed.clear();
        }
        package.name_passes(partial);
        let mut passed = package.passed.len();
        let mut failed = 0;
        if result == "FAIL" && rest.ends_with(" failed]") && !self.errors.is_empty() {
            for (file, error) in &self.errors {
                partial.not_loaded(file, error);
            }
        } else if result == "FAIL" {
            failed = package.name_failures(partial);
            partial.run.stopped_early |= package.has_panicked;
        } else if has_tests && !package.is_verbose {
            passed = 1;
            partial.clean_file(rest.split('\t').next().unwrap_or(rest));
        }
        partial.run.is_cut_short |= package.unfinished > 0;
        partial.end_round(
            TestRunner::Go,
            &format!("{passed} passed, {failed} failed, {} skipped", package.skipped),
        );
    }
}

impl Package {
    fn read_test(&mut self, result: &str, name: &str, partial: &mut PartialRun) -> bool {
        match result {
            "PASS" | "SKIP" if !self.is_verbose => return false,
            "PASS" => {
                if self.passed.len() < MOST_PASSES {
                    self.passed.push(name.into());
                }
                partial.forget_explanation(name);
            }
            "SKIP" => {
                self.skipped += 1;
                partial.forget_explanation(name);
            }
            "FAIL" => {
                // A test fails with its subtest, which is printed below it, or with `-json` above it.
                self.failed.pop_if(|parent| name.starts_with(&format!("{parent}/")));
                let as_parent = format!("{name}/");
                if self.failed.len() < 1000 && !self.failed.iter().any(|other| other.starts_with(&as_parent))
                {
                    self.failed.push(name.into());
                }
                partial.explain(name);
            }
            _ => return false,
        }
        self.unfinished = self.unfinished.saturating_sub(1);
        true
    }

    fn name_passes(&self, partial: &mut PartialRun) {
        for name in &self.passed {
            // A subtest may pass while its function fails.
            match name.split_once('/') {
                Some((function, _)) => partial.pass_as_part(function),
                None => partial.pass(name),
            }
        }
    }

    /// Says how many they count as.
    fn name_failures(&self, partial: &mut PartialRun) -> usize {
        let counted = if self.is_verbose { self.failed.len().max(1) } else { 1 };
        let parents: HashSet<_> =
            self.failed.iter().filter_map(|name| Some(name.split_once('/')?.0)).collect();
        for parent in parents {
            partial.count_case(parent);
        }
        for (nth, name) in self.failed.iter().enumerate() {
            let function = name.split('/').next().unwrap_or(name);
            if nth < counted {
                partial.fail(name, function, None, name);
            } else {
                partial.fail_as_part(name, function, None, name);
            }
        }
        counted
    }
}

/// The two parts of "ok  \tshop\t0.01s". With `-cover`, a package without tests has no result.
fn result_of_package(line: &str) -> Option<(&str, &str)> {
    let (result, rest) = line.split_once('\t')?;
    let is_result = match result {
        "ok  " | "FAIL" | "?   " => {
            let (_, detail) = rest.split_once(['\t', ' '])?;
            detail.starts_with(|c: char| c.is_ascii_digit() || c == '(' || c == '[')
        }
        "" => rest.contains("\t\tcoverage: "),
        _ => false,
    };
    if is_result { Some((result, rest)) } else { None }
}
