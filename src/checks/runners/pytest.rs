//! pytest.

use super::TestRunner;
use super::partial_run::PartialRun;
use crate::text::{group, pattern};

#[derive(Default)]
pub(super) struct Pytest {
    /// The file whose dots are being printed.
    file: String,
    /// The headings of the failures, for a run whose `-r` leaves out their list.
    headings: Vec<String>,
    has_listed_failures: bool,
}

impl Pytest {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if let Some(counts) = summary_in(line) {
            if self.has_listed_failures {
                self.headings.clear();
            }
            for heading in &std::mem::take(&mut self.headings) {
                let name = heading.replacen('.', "::", 1);
                partial.fail(&name, function_of(&name), None, heading);
            }
            self.has_listed_failures = false;
            partial.end_round(TestRunner::Pytest, counts);
        } else if let Some(heading) = heading_in(line) {
            partial.explain(heading);
            if self.headings.len() < 500 && !heading.ends_with(".py") {
                self.headings.push(heading.into());
            }
        } else if let Some(rest) = line.strip_prefix("FAILED ").or(line.strip_prefix("ERROR ")) {
            return self.read_failure(rest, partial);
        } else if let Some(file) = line.strip_prefix("ImportError while loading conftest '") {
            partial.summary(TestRunner::Pytest, "");
            partial.not_loaded(file.trim_end_matches(['\'', '.']), "ImportError");
        } else if line.starts_with("!!!") && line.contains("stopping after") {
            partial.run.stopped_early = true;
        } else if line.ends_with("%]") {
            self.read_progress(line, partial);
        } else {
            return false;
        }
        true
    }

    fn read_failure(&mut self, rest: &str, partial: &mut PartialRun) -> bool {
        let found =
            pattern!(r"^([^:]+?\.\w+)(?:::([^\[ ]+(?:\[.*?\])?))?(?: - .*)?$").captures(rest.as_bytes());
        let Some(found) = found else { return false };
        let file = group(&found, 1).unwrap_or_default();
        match group(&found, 2) {
            Some(test) => partial.fail(
                &format!("{file}::{test}"),
                function_of(test),
                Some(file),
                &test.replace("::", "."),
            ),
            None if file.ends_with(".py") => partial.not_loaded(file, ""),
            None => return false,
        }
        self.has_listed_failures = true;
        true
    }

    /// "tests/test_a.py ..s. [ 50%]", its next line, or with `-v` "tests/test_a.py::test_b PASSED [ 50%]".
    fn read_progress(&mut self, line: &str, partial: &mut PartialRun) {
        let line = line.rsplit_once('[').map_or(line, |(line, _)| line).trim_end();
        if let Some(name) = line.strip_suffix(" PASSED") {
            return partial.pass(function_of(name));
        }
        let mut signs = line;
        if let Some((stem, rest)) = line.rsplit_once(".py ") {
            self.file = format!("{stem}.py");
            partial.clean_file(&self.file);
            signs = rest;
        }
        if signs.contains(|sign| sign != '.') {
            partial.not_clean(&self.file);
        }
    }
}

/// "=== 1 failed, 4 passed in 0.20s ===", which has no rules with `-q`.
fn summary_in(line: &str) -> Option<&str> {
    let text = line.trim_matches(['=', ' ']);
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == 'n') || !text.contains(" in ") {
        return None;
    }
    let summary = pattern!(concat!(
        r"^((?:\d+ (?:subtests )?(?:x?passed|x?failed|skipped|deselected|errors?|warnings?|rerun),? )+|no tests ran )",
        r"in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?$",
    ));
    group(&summary.captures(text.as_bytes())?, 1)
}

fn heading_in(line: &str) -> Option<&str> {
    if !line.starts_with('_') || !line.ends_with('_') {
        return None;
    }
    let heading = line.trim_matches('_').strip_prefix(' ')?.strip_suffix(' ')?;
    let lead = ["ERROR collecting ", "ERROR at setup of ", "ERROR at teardown of "];
    let heading = lead.iter().find_map(|lead| heading.strip_prefix(lead)).unwrap_or(heading);
    // "_ _ _ _" divides a traceback, and plugins have headings with spaces.
    if heading.split('[').next()?.contains(' ') { None } else { Some(heading) }
}

fn function_of(name: &str) -> &str {
    let name = name.split('[').next().unwrap_or(name);
    name.rsplit("::").next().unwrap_or(name)
}
