//! A test runner's output in, counts and failures out. No I/O.

mod bun;
mod cargo;
mod ctest;
mod debris;
mod dotnet;
mod failures;
mod go;
mod jest;
mod junit;
pub mod jvm;
mod minitest;
mod mocha;
mod node;
mod partial_run;
mod phpunit;
mod prefix;
mod pytest;
mod reader;
mod rspec;
mod stream;
#[cfg(test)]
mod tests;
mod unittest;
mod vitest;

use std::collections::{HashMap, HashSet};

use crate::text::{Secrets, pattern};
use partial_run::{MOST_FAILURES, MOST_FILES, MOST_PASSES};

pub use debris::is_debris;
pub use junit::read_junit;
pub use prefix::{split_go_event, split_prefix};
pub use reader::{ResultReader, Started};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TestRunner {
    Cargo,
    Pytest,
    Unittest,
    Jest,
    Vitest,
    Node,
    Go,
    Mocha,
    Bun,
    Ctest,
    Rspec,
    Minitest,
    Phpunit,
    Dotnet,
    /// Maven or Gradle.
    Jvm,
    /// Whatever wrote a JUnit report.
    #[default]
    Other,
}

/// What the runners in one command have said.
#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// The one that ran the most tests.
    pub runner: TestRunner,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    /// Left out by a name filter, where the runner tells that from skipping.
    pub filtered_out: usize,
    /// The files in which Node found no test to run. It counts each as a pass, and `passed` does not.
    pub files_without_tests: Vec<String>,
    /// How often a runner was started and ran a test.
    pub rounds: usize,
    /// One of the runners has given a summary, and ran no test.
    pub has_idle_runner: bool,
    pub failures: Vec<FailedTest>,
    /// How many of `failed` have no entry in `failures`.
    pub unnamed_failures: usize,
    /// The files that did not load or compile.
    pub unloaded: Vec<Unloaded>,
    /// The runner gave up at a failure, with tests still to run.
    pub stopped_early: bool,
    /// A runner began and gave no summary, or one of fewer tests than it had announced.
    pub is_cut_short: bool,
    /// Otherwise a runner has only begun.
    pub has_summary: bool,
    /// The functions or titles that were seen to pass.
    passes: HashSet<String>,
    /// For each function, how many of its cases and namesakes have run, beside those in `failures`.
    cases: HashMap<String, usize>,
    /// The titles of the groups that passed, where the runner names a group that fails.
    pub passed_groups: HashSet<String>,
    /// How many of `passed` were named. Several may share a function.
    named_passes: usize,
    /// The files, and Go's packages, whose every test was seen to pass.
    clean_files: HashSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FailedTest {
    /// As the runner prints it.
    pub name: String,
    /// Its function or title alone: no file, group, parameter or subtest.
    pub function: String,
    /// From wherever the runner was started.
    pub file: Option<String>,
    pub assertion: String,
}

impl FailedTest {
    /// Its name without its file.
    pub fn title(&self) -> &str {
        let rest = self.file.as_ref().and_then(|file| self.name.strip_prefix(file));
        rest.map_or(&self.name, |rest| rest.trim_start_matches([':', ' ', '>']))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unloaded {
    pub file: String,
    pub error: String,
}

impl TestRun {
    pub fn executed(&self) -> usize {
        self.passed + self.failed
    }

    /// What two runners have said together.
    pub fn and(mut self, other: Self) -> Self {
        if other.executed() >= self.executed() {
            self.runner = other.runner;
        }
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
        self.filtered_out += other.filtered_out;
        self.rounds += other.rounds;
        self.unnamed_failures += other.unnamed_failures;
        self.has_idle_runner |= other.has_idle_runner;
        self.stopped_early |= other.stopped_early;
        self.is_cut_short |= other.is_cut_short;
        self.has_summary |= other.has_summary;
        if self.failures.len() < MOST_FAILURES {
            self.failures.extend(other.failures);
        } else {
            self.unnamed_failures += other.failures.len();
        }
        if self.unloaded.len() < MOST_FAILURES {
            self.unloaded.extend(other.unloaded);
        }
        if self.passes.len() < MOST_PASSES {
            self.passes.extend(other.passes);
            self.passed_groups.extend(other.passed_groups);
            for (function, cases) in other.cases {
                *self.cases.entry(function).or_default() += cases;
            }
            self.named_passes += other.named_passes;
        }
        if self.clean_files.len() + self.files_without_tests.len() < MOST_FILES {
            self.clean_files.extend(other.clean_files);
            self.files_without_tests.extend(other.files_without_tests);
        }
        self
    }

    /// Counts those of Node's files without tests that are a test themselves.
    pub fn count_scripts(&mut self, is_test: impl Fn(&str) -> bool) {
        let scripts = self.files_without_tests.extract_if(.., |file| is_test(file)).count();
        self.passed += scripts;
        self.named_passes += scripts;
    }

    /// A test's title may be made of anything.
    pub fn masked(mut self, secrets: &Secrets) -> Self {
        for test in &mut self.failures {
            test.name = secrets.mask(&test.name);
            test.function = secrets.mask(&test.function);
            test.assertion = secrets.mask(&test.assertion);
        }
        for file in &mut self.unloaded {
            file.error = secrets.mask(&file.error);
        }
        for titles in [&mut self.passes, &mut self.passed_groups] {
            *titles = titles.iter().map(|title| secrets.mask(title)).collect();
        }
        self.cases = self.cases.iter().map(|(function, cases)| (secrets.mask(function), *cases)).collect();
        self
    }

    /// How many tests with this function or title have passed or failed, as far as they were named.
    pub fn cases_of(&self, function: &str) -> usize {
        let failed = self.failures.iter().filter(|test| test.function == function).count();
        self.cases.get(function).copied().unwrap_or_default() + failed
    }

    pub fn has_failures(&self) -> bool {
        self.failed > 0 || !self.unloaded.is_empty()
    }

    pub fn names(&self) -> Vec<String> {
        self.failures.iter().map(|test| test.name.clone()).collect()
    }

    /// The function or title of each test that passed. `None` if the runner has only counted some.
    pub fn passed_functions(&self) -> Option<&HashSet<String>> {
        if self.named_passes >= self.passed { Some(&self.passes) } else { None }
    }

    /// Whether the output shows that the test `function` in the file at `path` ran and passed.
    pub fn shows_pass(&self, path: &str, function: &str) -> bool {
        if self.passes.contains(function) {
            return true;
        }
        if self.runner == TestRunner::Go {
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            return self.clean_files.iter().any(|package| package.ends_with(folder));
        }
        // Jest says PASS of a file with skipped tests too.
        let left_some_out = self.filtered_out > 0 || (self.runner == TestRunner::Jest && self.skipped > 0);
        let mut tails = std::iter::successors(Some(path), |tail| Some(tail.split_once('/')?.1));
        !left_some_out && tails.any(|tail| self.clean_files.contains(tail))
    }
}

impl FailedTest {
    /// Whether it is what runs before or after tests, which no runner names when it passes.
    pub fn is_set_up(&self) -> bool {
        let set_up = pattern!(r#"^(?:(?:setUp|tearDown)(?:Class|Module)|initializationError|classMethod|)$"#);
        set_up.is_match(self.function.as_bytes())
    }

    /// Whether `given` is its name, with any of the file, the groups and the parameters left off.
    pub fn is_called(&self, given: &str) -> bool {
        let given = cargo::without_line(given);
        let is_whole_part = |at: usize| {
            let before = &self.name[..at];
            let after = &self.name[at + given.len()..];
            let starts =
                before.is_empty() || ["::", " > ", " › ", ".", "/"].iter().any(|end| before.ends_with(end));
            starts && (after.is_empty() || after.starts_with('[') || after.starts_with("::case_"))
        };
        !given.is_empty()
            && (given == self.function || self.name.match_indices(given).any(|(at, _)| is_whole_part(at)))
    }
}

/// Whether a runner's path and a path from the root name the same file.
pub fn is_same_file(printed: &str, path: &str) -> bool {
    let ends_in = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
    printed == path || ends_in(printed, path) || ends_in(path, printed)
}
