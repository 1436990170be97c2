//! What Maven and Gradle print beside their reports.

use super::failures::{counts, number};
use super::partial_run::PartialRun;
use super::{TestRun, TestRunner};
use crate::text::{group, pattern};

/// Whether `output` has a line that only Maven or Gradle prints.
pub fn is_jvm_build(output: &[u8]) -> bool {
    let signs = ["] Scanning for projects...", "] BUILD ", "] Tests run: ", "> Task :", " actionable task"];
    signs.iter().any(|sign| memchr::memmem::find(output, sign.as_bytes()).is_some())
}

/// One of Gradle's tasks, such as `:app:test`.
pub struct GradleTask<'a> {
    /// The last part of its project's path. The root's is empty.
    pub project: &'a str,
    pub name: &'a str,
    pub outcome: TaskOutcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskOutcome {
    Ran,
    /// It did not run, since what it wrote earlier still holds.
    Reused,
    Skipped,
}

/// None are printed under `--quiet`.
pub fn gradle_tasks(output: &str) -> Vec<GradleTask<'_>> {
    let mut tasks = Vec::new();
    for line in output.lines().filter_map(|line| line.split_once("> Task :")).map(|(_, rest)| rest.trim_end())
    {
        let (path, label) = line.split_once(' ').unwrap_or((line, ""));
        let mut parts = path.rsplit(':');
        let name = parts.next().unwrap_or_default();
        let outcome = match label {
            "UP-TO-DATE" | "FROM-CACHE" => TaskOutcome::Reused,
            "SKIPPED" | "NO-SOURCE" => TaskOutcome::Skipped,
            _ => TaskOutcome::Ran,
        };
        tasks.push(GradleTask { project: parts.next().unwrap_or_default(), name, outcome });
    }
    tasks
}

/// Whether the build says that it had no tests to run, or left them out.
pub fn says_no_tests(output: &str) -> bool {
    let signs = pattern!(concat!(
        r"\] (?:Tests are skipped|No tests to run)\.|No tests (?:were executed|matching pattern|found for given includes)",
        r"|> Task \S*:test (?:SKIPPED|NO-SOURCE)",
    ));
    signs.is_match(output.as_bytes())
}

/// The run that `output` and the `reported` tests make together. Maven's own totals stand in for missing reports.
pub fn read_jvm_build(output: &str, reported: Option<TestRun>) -> Option<TestRun> {
    let total = pattern!(
        r"^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$"
    );
    let compile_error = pattern!(concat!(
        r"^(?:\[ERROR\] (.+\.java):\[\d+,\d+\]|(\S.*\.java):\d+: error:",
        r"|(?:e:|\[ERROR\]) (.+\.kt)(?::\d+:\d+|: \(\d+, \d+\):?)) (.*)",
    ));
    // A test that exits takes its JVM with it. `maven.test.failure.ignore` forgives even that.
    let crash = pattern!(
        r"The forked VM terminated without properly saying goodbye|Gradle Test Executor \d+' finished with"
    );
    let mut partial = PartialRun::default();
    for line in output.lines().map(|line| line.trim_end().as_bytes()) {
        if reported.is_none()
            && let Some(found) = total.captures(line)
        {
            let failed = number(&found, 2) + number(&found, 3);
            partial.end_round(TestRunner::Jvm, &counts(number(&found, 1), failed, number(&found, 4)));
        } else if let Some(found) = compile_error.captures(line) {
            let file = (1..=3).find_map(|index| group(&found, index));
            partial.not_loaded(file.unwrap_or_default(), group(&found, 4).unwrap_or_default());
            partial.summary(TestRunner::Jvm, "");
        } else if crash.is_match(line) {
            partial.run.is_cut_short = true;
        }
    }
    let mut run = partial.finish().into_iter().chain(reported).reduce(TestRun::and)?;
    run.runner = TestRunner::Jvm;
    // Maven gives up at the first module that fails, unless it is told to go on.
    let left_modules_out = pattern!(r"(?m)^\[INFO\] .* \.* SKIPPED\r?$").is_match(output.as_bytes());
    run.stopped_early = run.has_failures() && left_modules_out;
    Some(run)
}

/// A build that should have run tests, and ran none.
pub fn idle_jvm_build() -> TestRun {
    TestRun { runner: TestRunner::Jvm, has_summary: true, has_idle_runner: true, ..TestRun::default() }
}
