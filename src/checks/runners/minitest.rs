//! minitest, and Rails' runner. It names the tests that pass only with `-v`.

use super::TestRunner;
use super::failures::{Failures, counts, number};
use super::partial_run::PartialRun;
use crate::text::{group, one_line, pattern};

#[derive(Default)]
pub(super) struct Minitest {
    /// The next line names a failure.
    is_below_heading: bool,
    failures: Failures,
    /// One that Ruby has died of, until its backtrace shows whether a test file was being loaded.
    error: Option<String>,
}

impl Minitest {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if line == "# Running:" {
            partial.announce();
        } else if line.contains(" assertions, ")
            && let Some(found) =
                pattern!(r"^(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips$")
                    .captures(line.as_bytes())
        {
            self.failures.report(partial);
            let failed = number(&found, 2) + number(&found, 3);
            partial.end_round(TestRunner::Minitest, &counts(number(&found, 1), failed, number(&found, 4)));
        } else if line.starts_with("Nothing ran for filter: ") {
            partial.summary(TestRunner::Minitest, "");
        } else if partial.is_running() {
            self.read_while_running(line, partial);
        } else {
            return self.read_load_error(line, partial);
        }
        true
    }

    fn read_while_running(&mut self, line: &str, partial: &mut PartialRun) {
        let bytes = line.as_bytes();
        if std::mem::take(&mut self.is_below_heading)
            && let Some(found) = pattern!(r"^(.*?\#(test_.*?))(?: \[(.+):\d+\])?:$").captures(bytes)
        {
            let method = group(&found, 2).unwrap_or_default();
            self.failures.open(group(&found, 1).unwrap_or_default(), function_of(method));
            if let Some(file) = group(&found, 3) {
                self.failures.locate(file);
            }
        } else if let Some(found) = pattern!(r"^(?: *\d+\) )?(Failure|Error|Skipped):$").captures(bytes) {
            self.failures.close();
            self.is_below_heading = group(&found, 1) != Some("Skipped");
        } else if let Some(found) = pattern!(r"\#(test_.*) = [\d.]+ s = \.$").captures(bytes) {
            partial.pass(function_of(group(&found, 1).unwrap_or_default()));
        } else if line.starts_with("Finished in ") || line.contains("rails test ") {
            self.failures.close();
        } else if let Some(file) = test_file_in(line) {
            self.failures.locate(file);
        } else if !line.contains(".rb:") {
            self.failures.explain(line);
        }
    }

    fn read_load_error(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if line.ends_with("Error)") && line.contains(".rb") {
            let message = line.split_once("': ").map_or(line, |(_, message)| message);
            self.error = Some(one_line(message, 200));
        } else if !line.starts_with("\tfrom ") {
            return false;
        }
        let is_loading = line.ends_with("(SyntaxError)")
            || ["<main>'", "<top (required)>'", "<class:"].iter().any(|frame| line.contains(frame));
        if is_loading
            && let Some(file) = test_file_in(line)
            && let Some(error) = self.error.take()
        {
            partial.not_loaded(file, &error);
            partial.summary(TestRunner::Minitest, "");
            return true;
        }
        false
    }
}

/// `it "adds"` makes the method "test_0001_adds", whose number changes when another is put before it.
fn function_of(method: &str) -> &str {
    &method[pattern!(r"^test_\d{4}_").find(method.as_bytes()).map_or(0, |number| number.end())..]
}

fn test_file_in(frame: &str) -> Option<&str> {
    let found =
        pattern!(r"(?:^|\s)((?:\S*/)?(?:test_\w+|\w+_test|\w+_spec)\.rb):\d").captures(frame.as_bytes())?;
    group(&found, 1).filter(|file| !file.ends_with("test_helper.rb") && !file.contains("/gems/"))
}
