//! A test runner's output in, counts and failures out. No I/O.

mod cargo;
mod go;
mod jest;
mod junit;
mod node;
mod partial_run;
mod pytest;
mod reader;
#[cfg(test)]
mod tests;
mod unittest;
mod vitest;

use std::collections::HashSet;

pub use junit::read_junit;
pub use reader::ResultReader;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TestRunner {
    Cargo,
    Pytest,
    Unittest,
    Jest,
    Vitest,
    Node,
    Go,
    /// Whatever wrote a JUnit report.
    #[default]
    Other,
}

/// What the runners in one command have said.
#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// The last one.
    pub runner: TestRunner,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    /// Left out by a name filter, where the runner tells that from skipping.
    pub filtered_out: usize,
    /// How many of `passed` are only files. Node counts one in which nothing matched as a test.
    pub passed_files: usize,
    /// How often a runner was started and ran a test.
    pub rounds: usize,
    pub failures: Vec<FailedTest>,
    /// How many of `failed` have no entry in `failures`.
    pub unnamed_failures: usize,
    /// The files that did not load or compile.
    pub unloaded: Vec<Unloaded>,
    /// The runner gave up at a failure, with tests still to run.
    pub stopped_early: bool,
    /// A runner began and gave no summary, or one of fewer tests than it had announced.
    pub is_cut_short: bool,
    /// The functions or titles that were seen to pass.
    passes: HashSet<String>,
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unloaded {
    pub file: String,
    pub error: String,
}

impl TestRun {
    pub fn executed(&self) -> usize {
        self.passed + self.failed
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
    /// Whether `given` is its name, with any of the file, the groups and the parameters left off.
    pub fn is_called(&self, given: &str) -> bool {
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
