//! RSpec. It names no example that passes.

use super::TestRunner;
use super::failures::{Failures, counts, number};
use super::partial_run::{PartialRun, tidy_path};
use crate::text::{group, pattern};

#[derive(Default)]
pub(super) struct Rspec {
    section: Section,
    /// How many examples its line of dots shows, if nothing else was printed before that.
    shown: Option<usize>,
    failures: Failures,
    /// A line such as "LoadError:", whose message is the next.
    error_class: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Start,
    Other,
    Failures,
    /// The summary is the next line.
    Finished,
}

impl Rspec {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if let Some(class) = self.error_class.take() {
            partial.overhear(&format!("{class} {}", line.trim_start()));
        }
        if line.starts_with("Run options: ") || line.starts_with("Randomized with seed ") {
            return false;
        }
        if self.section == Section::Finished && self.read_summary(line, partial) {
            return true;
        }
        if line.chars().all(|sign| ".*F".contains(sign)) {
            self.read_dots(line, partial);
            return false;
        }
        if line.starts_with("Finished in ") && line.contains(" (files took ") {
            self.section = Section::Finished;
        } else if line == "Failures:" {
            self.section = Section::Failures;
        } else if let Some(rest) = line.strip_prefix("An error occurred while loading ") {
            let file = rest.split_inclusive(".rb").next().unwrap_or(rest);
            partial.not_loaded(file, "");
            partial.explain(&tidy_path(file));
        } else if line.ends_with("Error:") && !line.contains(' ') && !partial.run.unloaded.is_empty() {
            self.error_class = Some(line.into());
        } else if let Some(rest) = line.strip_prefix("rspec ")
            && let Some((place, name)) = rest.split_once(" # ")
        {
            locate(name, place, partial);
        } else if self.section == Section::Failures && line.starts_with("  ") {
            self.read_failure(line);
        } else {
            if self.section != Section::Failures {
                self.section = Section::Other;
            }
            return false;
        }
        true
    }

    fn read_dots(&mut self, line: &str, partial: &mut PartialRun) {
        self.shown = None;
        if self.section == Section::Start {
            self.shown = Some(line.len());
            self.section = Section::Other;
        }
        if partial.is_expected && !partial.run.has_summary {
            partial.begin();
        }
    }

    fn read_failure(&mut self, line: &str) {
        if let Some(name) =
            pattern!(r"^  \d+\) (.+)").captures(line.as_bytes()).and_then(|found| group(&found, 1))
        {
            self.failures.open(name, name);
        } else if !line.trim_start().starts_with(['#', '(']) {
            self.failures.explain(line.trim_start().trim_start_matches("Failure/Error:"));
        }
    }

    fn read_summary(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let summary = pattern!(r"^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?(?:, (\d+) errors? )?");
        let Some(found) = summary.captures(line.as_bytes()) else { return false };
        let examples = number(&found, 1);
        // An example that calls `exit` is counted, and gets no dot.
        partial.run.is_cut_short |= self.shown.is_some_and(|shown| shown + 1 == examples);
        let errors = number(&found, 4);
        if errors == 0 {
            partial.all_files_loaded();
        }
        // Those that are of no file are of a hook around the suite.
        partial.run.failed += errors.saturating_sub(partial.run.unloaded.len());
        self.failures.report(partial);
        partial.end_round(TestRunner::Rspec, &counts(examples, number(&found, 2), number(&found, 3)));
        *self = Self::default();
        true
    }
}

/// Below the summary each failure has a line, with a `place` such as "./a_spec.rb:6" or "'./a_spec.rb[1:2]'".
fn locate(name: &str, place: &str, partial: &mut PartialRun) {
    let file = place.trim_start_matches('\'').split_inclusive(".rb").next().map(tidy_path);
    if let Some(test) = partial.run.failures.iter_mut().find(|test| test.name == name && test.file.is_none())
    {
        test.file = file;
    }
}
