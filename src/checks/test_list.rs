//! Which tests a check has run, in a form that can be kept and held against another run.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::result::CheckResult;
use super::runners::FailedTest;
use crate::text::Digest;

/// State is read at every stop, so of a larger suite only the count is kept.
const MOST_FUNCTIONS_KEPT: usize = 2000;
const MOST_UNMENDED: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestList {
    /// Of those that passed or failed.
    pub count: usize,
    /// Their functions or titles, each with how many share it. `None` if the runner has only counted some.
    pub functions: Option<BTreeMap<String, usize>>,
    /// Those that failed, less the `excused`.
    pub failed: BTreeSet<String>,
    /// Those that failed and are in `known_failures`.
    pub excused: BTreeSet<String>,
    /// The files that did not load, as the runner prints them.
    pub unloaded: Vec<String>,
    /// The runner did not get to its end.
    pub is_cut_short: bool,
    /// A failure has kept tests from running.
    pub is_partial: bool,
}

impl TestList {
    /// Output that is of no known runner shows no test.
    pub fn of(result: &CheckResult) -> Self {
        let Some(run) = &result.tests else {
            return Self {
                functions: Some(BTreeMap::new()),
                is_partial: !result.status.passed(),
                ..Self::default()
            };
        };
        let failed = functions_of(result.failing_tests());
        let all_failed = functions_of(run.failures.iter());
        let failed_tests = run.failures.iter().filter(|test| !test.is_set_up()).count();
        let with_the_rest = |passed: &HashSet<String>| {
            let functions = passed.iter().chain(&run.passed_groups).chain(&all_failed);
            functions.map(|function| (function.clone(), run.cases_of(function).max(1))).collect()
        };
        Self {
            // A runner's own count of failures also has subtests, files and stray errors in it.
            count: run.passed + failed_tests.min(run.failed),
            functions: run.passed_functions().map(with_the_rest),
            excused: &all_failed - &failed,
            failed,
            unloaded: run.unloaded.iter().map(|unloaded| unloaded.file.clone()).collect(),
            is_cut_short: run.is_cut_short,
            is_partial: run.stopped_early || !run.unloaded.is_empty(),
        }
    }

    /// Whether it is known to have run a test of that name.
    pub fn has(&self, function: &str) -> bool {
        self.cases_of(function) > 0
    }

    pub fn cases_of(&self, function: &str) -> usize {
        match &self.functions {
            Some(functions) => functions.get(function).copied().unwrap_or_default(),
            None => usize::from(self.failed.contains(function)),
        }
    }

    /// Whether `later` has run the function. If a case of it has failed, no case may be missing, since it may be that one.
    pub fn is_run_by(&self, function: &str, later: &Self) -> bool {
        let owed = if self.failed.contains(function) { self.cases_of(function) } else { 1 };
        later.cases_of(function) >= owed
    }
}

fn functions_of<'a>(tests: impl Iterator<Item = &'a FailedTest>) -> BTreeSet<String> {
    tests.filter(|test| !test.is_set_up()).map(|test| test.function.clone()).collect()
}

/// The tests that a check owes a pass of, as far as its own runs have shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OwedTests {
    /// Of the pinned files. It holds for no others, since the person may take any test out.
    pub listing: Digest,
    /// A run on those files.
    pub before_work: Option<TestList>,
    /// The functions that have failed, and have not been seen to pass since.
    unmended: BTreeMap<String, Unmended>,
    /// How many tests ran when one last failed.
    pub count_at_failure: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Unmended {
    pub file: Option<String>,
    /// How many tests with its function ran then.
    cases: usize,
}

impl OwedTests {
    /// `is_untouched` says that `result` is of the pinned files, which have this `listing`.
    pub fn note(&mut self, result: &CheckResult, listing: Digest, is_untouched: bool) {
        if result.tests.is_none() {
            return;
        }
        if self.listing != listing {
            *self = Self { listing, ..Self::default() };
        }
        let mut list = TestList::of(result);
        self.unmended = self.unmended_after(&list);
        if !list.failed.is_empty() {
            let room = MOST_UNMENDED.saturating_sub(self.unmended.len());
            for test in result.failing_tests().filter(|test| !test.is_set_up()).take(room) {
                let unmended = Unmended { file: test.file.clone(), cases: list.cases_of(&test.function) };
                self.unmended.entry(test.function.clone()).or_insert(unmended);
            }
            self.count_at_failure = list.count;
        }
        if is_untouched {
            list.functions.take_if(|functions| functions.len() > MOST_FUNCTIONS_KEPT);
            self.before_work = Some(list);
        }
    }

    /// The functions that have failed, and that `run` is not seen to have run.
    pub fn unmended_after(&self, run: &TestList) -> BTreeMap<String, Unmended> {
        let mut unmended = self.unmended.clone();
        match &run.functions {
            Some(_) => unmended.retain(|function, then| run.cases_of(function) < then.cases),
            None if run.count >= self.count_at_failure => unmended.clear(),
            None => {}
        }
        unmended
    }
}
