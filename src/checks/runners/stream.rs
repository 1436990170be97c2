//! The lines of one command or package. Each runner's reader hears them, and keeps an account of its own.

use super::partial_run::PartialRun;
use super::{
    TestRun, TestRunner, bun, cargo, ctest, dotnet, go, jest, minitest, mocha, node, phpunit, pytest, rspec,
    unittest, vitest,
};

#[derive(Default)]
pub(super) struct Stream {
    accounts: Accounts,
    cargo: cargo::Cargo,
    pytest: pytest::Pytest,
    unittest: unittest::Unittest,
    vitest: vitest::Vitest,
    jest: jest::Jest,
    node: node::Node,
    go: go::Go,
    mocha: mocha::Mocha,
    bun: bun::Bun,
    ctest: ctest::Ctest,
    rspec: rspec::Rspec,
    minitest: minitest::Minitest,
    phpunit: phpunit::Phpunit,
    dotnet: dotnet::Dotnet,
}

/// By the number of the runner.
#[derive(Default)]
struct Accounts(Vec<PartialRun>);

impl Accounts {
    fn of(&mut self, runner: TestRunner) -> &mut PartialRun {
        let index = runner as usize;
        if self.0.len() <= index {
            self.0.resize_with(index + 1, PartialRun::default);
        }
        self.0[index].run.runner = runner;
        &mut self.0[index]
    }
}

impl Stream {
    pub fn expecting(runners: &[TestRunner]) -> Self {
        let mut stream = Self::default();
        for &runner in runners {
            let partial = stream.accounts.of(runner);
            partial.is_expected = true;
            partial.expected_starts += 1;
        }
        stream
    }

    /// Says if the line was a runner's, or was printed by its tests.
    pub fn read(&mut self, line: &str) -> bool {
        if line.len() <= 1 {
            return true;
        }
        // Between a runner's start and its summary, what looks like another runner is a test's output.
        let running = self.accounts.0.iter().position(PartialRun::is_running);
        let mut is_claimed = running.is_some();
        let mut hear = |runner: TestRunner, read: &mut dyn FnMut(&mut PartialRun) -> bool| {
            if running.is_some_and(|running| running != runner as usize) {
                return;
            }
            let partial = self.accounts.of(runner);
            if read(partial) {
                is_claimed = true;
            } else {
                partial.overhear(line);
            }
        };
        // Each runner's `read` says if the line was its own.
        hear(TestRunner::Cargo, &mut |partial| self.cargo.read(line, partial));
        hear(TestRunner::Pytest, &mut |partial| self.pytest.read(line, partial));
        hear(TestRunner::Unittest, &mut |partial| self.unittest.read(line, partial));
        hear(TestRunner::Vitest, &mut |partial| self.vitest.read(line, partial));
        hear(TestRunner::Jest, &mut |partial| self.jest.read(line, partial));
        hear(TestRunner::Go, &mut |partial| self.go.read(line, partial));
        hear(TestRunner::Node, &mut |partial| self.node.read(line, partial));
        hear(TestRunner::Mocha, &mut |partial| self.mocha.read(line, partial));
        hear(TestRunner::Bun, &mut |partial| self.bun.read(line, partial));
        hear(TestRunner::Ctest, &mut |partial| self.ctest.read(line, partial));
        hear(TestRunner::Rspec, &mut |partial| self.rspec.read(line, partial));
        hear(TestRunner::Minitest, &mut |partial| self.minitest.read(line, partial));
        hear(TestRunner::Phpunit, &mut |partial| self.phpunit.read(line, partial));
        hear(TestRunner::Dotnet, &mut |partial| self.dotnet.read(line, partial));
        hear(TestRunner::Other, &mut |partial| read_package_tool(line, partial));
        is_claimed
    }

    /// `text` is what follows the last line end. RSpec and Python's quiet runners show only dots until their summary.
    pub fn breaks_off_at(&mut self, text: &str) {
        if text.is_empty() || !text.chars().all(|sign| ".sxXFE".contains(sign)) {
            return;
        }
        for runner in [TestRunner::Pytest, TestRunner::Unittest, TestRunner::Rspec] {
            let partial = self.accounts.of(runner);
            partial.run.is_cut_short |= partial.is_expected;
        }
    }

    pub fn has_summary(&self) -> bool {
        self.accounts.0.iter().any(|partial| partial.run.has_summary)
    }

    pub fn is_under_way(&self) -> bool {
        let has_results = self.accounts.0.iter().any(PartialRun::has_results);
        self.accounts.0.iter().any(PartialRun::owes_summary) || (has_results && !self.has_summary())
    }

    /// Forgets all other runners, if each of the expected has given its summary. Says whether it has.
    pub fn keep_only_expected(&mut self) -> bool {
        self.end();
        let is_expected = |partial: &&PartialRun| partial.is_expected;
        let mut expected = self.accounts.0.iter().filter(is_expected).peekable();
        let have_all_spoken = expected.peek().is_some() && expected.all(|partial| partial.run.has_summary);
        if have_all_spoken {
            for partial in self.accounts.0.iter_mut().filter(|partial| !partial.is_expected) {
                *partial = PartialRun::default();
            }
        }
        have_all_spoken
    }

    /// `None` if no runner has spoken.
    pub fn finish(mut self) -> Option<TestRun> {
        self.end();
        self.accounts.0.into_iter().filter_map(PartialRun::finish).reduce(TestRun::and)
    }

    fn end(&mut self) {
        self.cargo.finish(self.accounts.of(TestRunner::Cargo));
        self.pytest.finish(self.accounts.of(TestRunner::Pytest));
        self.go.finish(self.accounts.of(TestRunner::Go));
        self.mocha.finish(self.accounts.of(TestRunner::Mocha));
    }
}

/// What pnpm and turbo say when they have run no script, and exit with 0.
fn read_package_tool(line: &str, partial: &mut PartialRun) -> bool {
    let has_run_nothing = line.starts_with("No projects matched the filters")
        || (line.starts_with("None of the selected packages has a") && line.ends_with(" script"))
        || line.ends_with("No tasks were executed as part of this run.");
    if has_run_nothing {
        partial.summary(TestRunner::Other, "");
    }
    has_run_nothing
}
