//! PHPUnit. It names no test that passes.

use super::TestRunner;
use super::failures::{Failures, counts, number};
use super::partial_run::PartialRun;
use crate::text::{group, pattern};

#[derive(Default)]
pub(super) struct Phpunit {
    has_banner: bool,
    progress: Progress,
    /// Risky and skipped tests are listed in the same way.
    lists_failures: bool,
    failures: Failures,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    NotShown,
    Partial,
    Full,
}

impl Phpunit {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if line.starts_with("PHPUnit ") && line.contains(" by Sebastian Bergmann") {
            self.has_banner = true;
            // `--version` prints this too, so it means a start only where the command has one.
            if partial.is_expected && !partial.run.has_summary && !partial.is_running() {
                partial.announce();
            }
        } else if let Some(summary) = self.summary_in(line) {
            self.failures.report(partial);
            partial.end_round(TestRunner::Phpunit, &summary);
            partial.run.stopped_early |= self.progress == Progress::Partial && partial.run.failed > 0;
            *self = Self::default();
        } else if let Some((file, error)) = self.load_error_in(line) {
            partial.not_loaded(file, error);
            partial.summary(TestRunner::Phpunit, "");
        } else if partial.is_running() {
            self.read_while_running(line);
        } else if self.has_banner && (line.starts_with("Runtime: ") || is_progress(line)) {
            partial.announce();
            self.read_while_running(line);
        } else {
            return false;
        }
        true
    }

    fn summary_in(&self, line: &str) -> Option<String> {
        if self.has_banner && (line == "No tests executed!" || line.starts_with("Available test")) {
            return Some(String::new());
        }
        if !line.starts_with("OK (") && !line.starts_with("Tests: ") {
            return None;
        }
        let summary = pattern!(r"^OK \((\d+) tests?, \d+ assertions?\)$|^Tests: (\d+), Assertions: \d+.*\.$");
        let found = summary.captures(line.as_bytes())?;
        let count = |name: &str| {
            let digits = line.trim_end_matches('.').split(", ").find_map(|part| part.strip_prefix(name));
            digits.and_then(|digits| digits.parse::<u32>().ok()).unwrap_or_default() as usize
        };
        let mut skipped = count("Skipped: ") + count("Incomplete: ");
        // PHPUnit 9 counts its warning about a class without tests as a test.
        if count("Assertions: ") == 0 {
            skipped += count("Warnings: ");
        }
        Some(counts(number(&found, 1) + number(&found, 2), count("Failures: ") + count("Errors: "), skipped))
    }

    /// Files are loaded before the first test runs. The second form is that of PHPUnit 10 and later.
    fn load_error_in<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        if self.progress != Progress::NotShown || !line.contains("Test.php") {
            return None;
        }
        let error = pattern!(
            r"^(?:(?:PHP )?(?:Fatal|Parse) error: +(.*) in|Location:) (.*Test\.php)(?::| on line )\d+$"
        );
        let found = error.captures(line.as_bytes())?;
        Some((group(&found, 2)?, group(&found, 1).unwrap_or("an error occurred while it was loaded")))
    }

    fn read_while_running(&mut self, line: &str) {
        let bytes = line.as_bytes();
        if line.ends_with(" (100%)") {
            self.progress = Progress::Full;
        } else if self.progress == Progress::NotShown && is_progress(line) {
            self.progress = Progress::Partial;
        } else if let Some(found) =
            pattern!(r"^(?:There (?:was|were) \d+|\d+ tests? triggered) (.*):$").captures(bytes)
        {
            self.failures.close();
            self.lists_failures =
                matches!(group(&found, 1), Some("failure" | "failures" | "error" | "errors"));
        } else if self.lists_failures
            && let Some(found) =
                pattern!(r#"^\d+\) ([\w\\]+::(\w+))(?: with data set (\#\d+|".*?"))?"#).captures(bytes)
        {
            let data_set = group(&found, 3).map(|set| format!("[{}]", set.trim_matches('"')));
            let name = group(&found, 1).unwrap_or_default().to_owned() + &data_set.unwrap_or_default();
            self.failures.open(&name, group(&found, 2).unwrap_or_default());
        } else if let Some(found) = pattern!(r"^((?:/|\w:).*\.php):\d+$").captures(bytes) {
            if let Some(file) = group(&found, 1).filter(|file| file.ends_with("Test.php")) {
                self.failures.locate(file);
            }
        } else if ["--", "FAILURES!", "ERRORS!"].contains(&line) {
            self.failures.close();
        } else if !["--- Expected", "+++ Actual", "@@ @@"].contains(&line) {
            self.failures.explain(line);
        }
    }
}

fn is_progress(line: &str) -> bool {
    pattern!(r"^[.FESIRWDN]+(?: +\d+ / \d+ \( *\d+%\))?$").is_match(line.as_bytes())
}
