//! `go test`. Without `-v` it names no test that passes, so a package then counts as one.

use super::Runner;
use super::sheet::{Sheet, without_time};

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
    pub fn read(&mut self, line: &str, sheet: &mut Sheet) -> bool {
        if let Some((result, rest)) = line.split_once('\t')
            && ["ok  ", "FAIL", "?   "].contains(&result)
        {
            self.end_package(result, rest, sheet);
        } else if let Some(name) = line.strip_prefix("=== RUN   ") {
            sheet.explain(name);
        } else if let Some((_, rest)) = line.split_once("--- ")
            && let Some((result, name)) = without_time(rest).split_once(": ")
        {
            return self.read_test(result, name, sheet);
        } else if let Some((file, error)) = line.split_once(".go:") {
            let file = format!("{}.go", file.trim_start());
            if line.starts_with(' ') {
                sheet.locate(&file);
            } else if self.errors.len() < 100 {
                self.errors.push((file, error.split_once(' ').map_or(error, |(_, error)| error).into()));
            }
            return false;
        } else {
            return false;
        }
        true
    }

    fn read_test(&mut self, result: &str, name: &str, sheet: &mut Sheet) -> bool {
        match result {
            "PASS" => {
                self.passed += 1;
                sheet.pass(name);
                sheet.forget_explanation(name);
            }
            "SKIP" => self.skipped += 1,
            "FAIL" if self.failed.len() < 1000 => {
                // A test fails with its subtest, which is printed below it.
                self.failed.pop_if(|parent| name.starts_with(&format!("{parent}/")));
                self.failed.push(name.into());
                sheet.explain(name);
            }
            _ => return false,
        }
        true
    }

    fn end_package(&mut self, result: &str, rest: &str, sheet: &mut Sheet) {
        let package = std::mem::take(self);
        let is_quiet = package.passed + package.skipped == 0;
        let mut passed = package.passed;
        let mut failed = package.failed.len();
        if result == "FAIL" && rest.ends_with(" failed]") && !package.errors.is_empty() {
            for (file, error) in &package.errors {
                sheet.not_loaded(file, error);
            }
        } else if result == "FAIL" {
            failed = failed.max(1);
        } else if is_quiet && !rest.contains("[no test") && result != "?   " {
            passed = 1;
            sheet.clean_file(rest.split('\t').next().unwrap_or(rest));
        }
        for name in &package.failed {
            sheet.fail(name, name.split('/').next().unwrap_or(name), None, name);
        }
        sheet
            .end_round(Runner::Go, &format!("{passed} passed, {failed} failed, {} skipped", package.skipped));
        // The compiler speaks before the first package's result.
        self.errors = package.errors;
    }
}
