//! mocha.

use super::TestRunner;
use super::partial_run::PartialRun;
use crate::text::{group, pattern};

/// Below a failure's number, the titles of its groups are indented at least so far.
const TITLE_INDENT: &str = "       ";
const DEEPEST: usize = 50;

#[derive(Default)]
pub(super) struct Mocha {
    place: OutputPart,
    /// A package manager has shown that it starts mocha, which has given no summary since.
    was_shown: bool,
    /// Of the failure whose heading is being printed, from its outermost group on.
    titles: Vec<String>,
}

#[derive(Default, PartialEq, Eq)]
enum OutputPart {
    #[default]
    Elsewhere,
    InSummary,
    InFailures {
        left: usize,
    },
    /// `file` is the outermost of the project's files in the stack so far.
    InLoadError {
        error: String,
        file: Option<String>,
    },
}

impl Mocha {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if !self.titles.is_empty() {
            if line.starts_with(TITLE_INDENT) && self.titles.len() < DEEPEST {
                self.titles.push(line.trim_start().into());
                return true;
            }
            fail(&std::mem::take(&mut self.titles), partial);
        }
        if line.starts_with(['>', '$']) && line.split([' ', '/']).any(|word| word == "mocha") {
            // Ticks before the first of them are another tool's.
            if std::mem::replace(&mut self.was_shown, true) {
                self.finish(partial);
            }
            partial.expected_starts = partial.expected_starts.max(1);
        } else if let Some(error) = line.strip_prefix(" Exception during run: ") {
            self.place = OutputPart::InLoadError { error: error.into(), file: None };
        } else if line.starts_with("Error: No test files found") {
            partial.summary(TestRunner::Mocha, "");
        }
        if let OutputPart::InLoadError { file, .. } = &mut self.place {
            *file = own_file_in(line).map(str::to_owned).or(file.take());
        }
        let Some(text) = line.strip_prefix("  ") else { return false };
        self.read_summary(text, partial) || self.read_failure(text, partial) || read_pass(text, partial)
    }

    pub fn finish(&mut self, partial: &mut PartialRun) {
        partial.break_off();
        if let OutputPart::InLoadError { error, file: Some(file) } = std::mem::take(&mut self.place) {
            partial.summary(TestRunner::Mocha, "");
            partial.not_loaded(&file, &error);
        }
    }

    fn read_summary(&mut self, text: &str, partial: &mut PartialRun) -> bool {
        let (number, word) = text.split_once(' ').unwrap_or_default();
        let is_in_summary = self.place == OutputPart::InSummary;
        match number.parse::<usize>() {
            Ok(_) if word.starts_with("passing (") && word.ends_with(')') => {
                partial.end_round(TestRunner::Mocha, &format!("{number} passed"));
                partial.expected_starts = partial.expected_starts.saturating_sub(1);
                self.finish(partial);
                self.was_shown = false;
                self.place = OutputPart::InSummary;
            }
            Ok(_) if is_in_summary && word == "pending" => {
                partial.summary(TestRunner::Mocha, &format!("{number} skipped"));
            }
            Ok(left) if is_in_summary && word == "failing" => {
                partial.summary(TestRunner::Mocha, &format!("{number} failed"));
                self.place = OutputPart::InFailures { left };
            }
            _ => {
                if is_in_summary {
                    self.place = OutputPart::Elsewhere;
                }
                return false;
            }
        }
        true
    }

    fn read_failure(&mut self, text: &str, partial: &mut PartialRun) -> bool {
        let OutputPart::InFailures { left } = &mut self.place else { return false };
        if let Some((number, title)) = text.split_once(") ")
            && number.parse::<usize>().is_ok()
            && *left > 0
        {
            *left -= 1;
            self.titles.push(title.into());
            return true;
        }
        if text.trim_start().starts_with("at Context.")
            && let Some(file) = own_file_in(text)
        {
            partial.locate(file);
        }
        false
    }
}

fn read_pass(text: &str, partial: &mut PartialRun) -> bool {
    let Some(title) = text.trim_start().strip_prefix(['✔', '✓', '√']) else { return false };
    // Only a slow test has its time shown.
    let time = pattern!(r" \(\d+ms\)$").find(title.as_bytes());
    partial.pass(title[..time.map_or(title.len(), |time| time.start())].trim_start());
    // Many tools print ticks.
    if partial.expected_starts > 0 {
        partial.begin();
    }
    true
}

fn fail(titles: &[String], partial: &mut PartialRun) {
    let heading = titles.join(" > ");
    let name = heading.strip_suffix(':').unwrap_or(&heading);
    let title = titles.last().map_or("", |title| title.strip_suffix(':').unwrap_or(title));
    // A hook is no test, but mocha may name the test that it has kept from passing.
    let hook = pattern!(r#"^"(?:before|after) (?:each|all)" hook(?:.*? for "(.*)"$)?"#);
    let function = match hook.captures(title.as_bytes()) {
        Some(found) => group(&found, 1),
        None => Some(title),
    };
    if let Some(function) = function {
        if title.starts_with("\"after ") {
            partial.take_back_case(function);
        }
        partial.fail(name, function, None, name);
    }
    partial.explain(name);
}

/// The script in a line of a stack, unless it is a dependency's.
fn own_file_in(line: &str) -> Option<&str> {
    let script = pattern!(r"(?:^- |imported from |\(|at |run: )([^\s()]+\.[cm]?[jt]sx?)(?::\d+|$)");
    let file = group(&script.captures(line.as_bytes())?, 1)?;
    if file.contains("node_modules") { None } else { Some(file) }
}
