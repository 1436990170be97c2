//! `go test`. Without `-v` it names no test that passes, so a package then counts as one.

use super::TestRunner;
use super::partial_run::{PartialRun, without_time};

#[derive(Default)]
pub(super) struct Go {
    /// Of the package that runs now.
    passed: usize,
    skipped: usize,
    failed: Vec<String>,
    /// The compiler's errors, each with its file.
    errors: Vec<(String, String)>,
}

impl Go {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if let Some((result, rest)) = line.split_once('\t')
            && ["ok  ", "FAIL", "?   "].contains(&result)
        {
            self.end_package(result, rest, partial);
        } else if let Some(name) = line.strip_prefix("=== RUN   ") {
            partial.explain(name);
        } else if let Some((_, rest)) = line.split_once("--- ")
            && let Some((result, name)) = without_time(rest).split_once(": ")
        {
            return self.read_test(result, name, partial);
        } else if let Some((file, error)) = line.split_once(".go:") {
            let file = format!("{}.go", file.trim_start());
            if line.starts_with(' ') {
                partial.locate(&file);
            } else if self.errors.len() < 100 {
                self.errors.push((file, error.split_once(' ').map_or(error, |(_, error)| error).into()));
            }
            return false;
        } else {
            return false;
        }
        true
    }

    fn read_test(&mut self, result: &str, name: &str, partial: &mut PartialRun) -> bool {
        match result {
            "PASS" => {
                self.passed += 1;
                partial.pass(name);
                partial.forget_explanation(name);
            }
            "SKIP" => self.skipped += 1,
            "FAIL" if self.failed.len() < 1000 => {
                // A test fails with its subtest, which is printed below it.
                self.failed.pop_if(|parent| name.starts_with(&format!("{parent}/")));
                self.failed.push(name.into());
                partial.explain(name);
            }
            _ => return false,
        }
        true
    }

    fn end_package(&mut self, result: &str, rest: &str, partial: &mut PartialRun) {
        let package = std::mem::take(self);
        let is_quiet = package.passed + package.skipped == 0;
        let mut passed = package.passed;
        let mut failed = package.failed.len();
        if result == "FAIL" && rest.ends_with(" failed]") && !package.errors.is_empty() {
            for (file, error) in &package.errors {
                partial.not_loaded(file, error);
            }
        } else if result == "FAIL" {
            failed = failed.max(1);
        } else if is_quiet && !rest.contains("[no test") && result != "?   " {
            passed = 1;
            partial.clean_file(rest.split('\t').next().unwrap_or(rest));
        }
        for name in &package.failed {
            partial.fail(name, name.split('/').next().unwrap_or(name), None, name);
        }
        partial.end_round(
            TestRunner::Go,
            &format!("{passed} passed, {failed} failed, {} skipped", package.skipped),
        );
        // The compiler speaks before the first package's result.
        self.errors = package.errors;
    }
}
