//! How one check went.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::command;
use super::excerpt::Excerpt;
use super::runners::{FailedTest, TestRun};
use crate::project::config::Check;
use crate::text::{Digest, Period, Secrets, count};

#[derive(Clone, Debug)]
pub struct CheckResult {
    pub name: String,
    /// `None` for the judge and for `protect`.
    pub command: Option<String>,
    /// The line of the task whose claim this tested.
    pub task: Option<usize>,
    pub status: CheckStatus,
    pub took: Duration,
    pub excerpt: Excerpt,
    /// Of its output, less what differs from run to run; `None` if there was none.
    pub output: Option<Digest>,
    pub log: Option<String>,
    /// How many failures it reports, if it is a command that has failed.
    pub failure_count: usize,
    /// What its runner has said, if that could be read.
    pub tests: Option<Arc<TestRun>>,
    /// The failing tests that `known_failures` excuses.
    pub known_failures: Vec<String>,
    /// Those that failed before the work, too.
    pub old_failures: Vec<String>,
    /// Those that did not fail when the check last ran.
    pub new_failures: Vec<String>,
    pub caveat: Option<Caveat>,
    /// It has a `[[check]]` in the config.
    pub is_configured: bool,
}

/// Why a result says less than it seems to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    RanNoTest,
    FilterMatchedNothing,
    NoReport(String),
    /// Only known failures were seen, but they kept the rest from running.
    StoppedAtKnownFailure,
}

impl CheckResult {
    /// A result with no command, time or output.
    pub fn bare(name: &str, status: CheckStatus) -> Self {
        Self {
            name: name.into(),
            command: None,
            task: None,
            status,
            took: Duration::ZERO,
            excerpt: Excerpt::default(),
            output: None,
            log: None,
            failure_count: 0,
            tests: None,
            known_failures: Vec::new(),
            old_failures: Vec::new(),
            new_failures: Vec::new(),
            caveat: None,
            is_configured: false,
        }
    }

    /// The result of a command, with no time or output yet.
    pub fn of(check: &Check, status: CheckStatus, secrets: &Secrets) -> Self {
        Self { command: Some(secrets.mask(&check.run)), ..Self::bare(&secrets.mask(check.name()), status) }
    }

    /// Corrects the status, which has come from the exit code, by what the runner has said.
    /// `goes_on_after_tests` tells if a script that it reaches has more to run.
    pub fn take_in(&mut self, run: TestRun, check: &Check, goes_on_after_tests: bool) {
        let is_known = |test: &&FailedTest| check.known_failures.iter().any(|name| test.is_called(name));
        self.known_failures = run.failures.iter().filter(is_known).map(|test| test.name.clone()).collect();
        let run = self.tests.insert(Arc::new(run)).clone();
        if self.status == CheckStatus::Passed && run.has_failures() {
            self.status = CheckStatus::TestsFailed;
        }
        let has_ended_by_itself =
            matches!(self.status, CheckStatus::Failed { .. } | CheckStatus::TestsFailed);
        if has_ended_by_itself && self.names_all_failures() && self.failing_tests().next().is_none() {
            if run.stopped_early || !command::ends_with_its_tests(&check.run) || goes_on_after_tests {
                self.caveat = Some(Caveat::StoppedAtKnownFailure);
            } else {
                self.status = CheckStatus::Excused { known: self.known_failures.len() };
            }
        } else if self.status == CheckStatus::Passed || !run.has_failures() {
            self.caveat = lack_of_tests(&run, &check.run).or(self.caveat.take());
        }
    }

    /// For a task's own check, which has to run the tests that it names.
    pub fn fail_if_no_test_matched(&mut self) {
        // pytest exits with 5 then, and others with 0.
        let is_plain = matches!(self.status, CheckStatus::Passed | CheckStatus::Failed { code: 5 });
        if is_plain && self.caveat == Some(Caveat::FilterMatchedNothing) {
            self.status = CheckStatus::NoTestMatched;
        }
    }

    pub fn ran_no_test(&self) -> bool {
        matches!(self.caveat, Some(Caveat::RanNoTest | Caveat::FilterMatchedNothing))
    }

    /// Whether a pass says nothing of a task, since its tests did not run or did not run to their end.
    pub fn verifies_nothing(&self) -> bool {
        self.ran_no_test() || self.tests.as_ref().is_some_and(|run| run.is_cut_short)
    }

    /// Less the known failures.
    pub fn failing_tests(&self) -> impl Iterator<Item = &FailedTest> {
        let all = self.tests.iter().flat_map(|run| &run.failures);
        all.filter(|test| !self.known_failures.contains(&test.name))
    }

    /// Whether every failure is of a test with a name.
    pub fn names_all_failures(&self) -> bool {
        self.tests.as_ref().is_some_and(|run| {
            !run.failures.is_empty() && run.unnamed_failures == 0 && run.unloaded.is_empty()
        })
    }

    /// The failure of something that is no command.
    pub fn refusal(name: &str, why: &str) -> Self {
        Self { excerpt: Excerpt::of(why), ..Self::bare(name, CheckStatus::Refused) }
    }

    /// The same for a fault in the files, where the same words mean that nothing has been mended.
    pub fn fault(name: &str, what: &str) -> Self {
        Self { output: Some(Digest::of(what)), ..Self::refusal(name, what) }
    }
}

fn lack_of_tests(run: &TestRun, line: &str) -> Option<Caveat> {
    if run.is_cut_short {
        return None;
    }
    let filters = command::readable_name_filters(line);
    let is_filtered = !filters.is_empty() || run.filtered_out > 0;
    // Too few rounds alone may mean that a runner printed in a form that is not read.
    let one_filter_missed = filters.iter().any(|&starts| run.rounds < starts)
        || (run.has_idle_runner && run.rounds < filters.iter().sum());
    if is_filtered && (run.executed() == 0 || (one_filter_missed && !line.contains("||"))) {
        Some(Caveat::FilterMatchedNothing)
    } else if run.executed() == 0 || command::is_dry_run(line) {
        Some(Caveat::RanNoTest)
    } else {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    /// It passed before, and its inputs are unchanged.
    Reused,
    /// Only tests in its `known_failures` failed.
    Excused {
        known: usize,
    },
    /// It exited with 0, but its runner counted failures.
    TestsFailed,
    NoTestMatched,
    Failed {
        code: i32,
    },
    Killed {
        signal: i32,
    },
    TimedOut {
        after: Period,
    },
    /// The shell did not find the command or could not run it.
    NotStarted {
        code: i32,
    },
    Refused,
}

impl CheckStatus {
    pub fn passed(self) -> bool {
        matches!(self, Self::Passed | Self::Reused | Self::Excused { .. })
    }
}

impl fmt::Display for CheckStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => write!(f, "passed"),
            Self::Reused => write!(f, "passed before, inputs unchanged"),
            Self::Excused { known } => write!(f, "passed but for {}", count(*known, "known failure")),
            Self::TestsFailed => write!(f, "failed (exit 0, but its runner reports failures)"),
            Self::NoTestMatched => write!(f, "failed (its name filter matched no test)"),
            Self::Failed { code } => write!(f, "failed (exit {code})"),
            Self::Killed { signal } => write!(f, "failed (signal {signal})"),
            Self::TimedOut { after } => write!(f, "timed out after {after}"),
            Self::NotStarted { code } => write!(f, "could not start (exit {code})"),
            Self::Refused => write!(f, "failed"),
        }
    }
}
