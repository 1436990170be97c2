//! The failures that a runner explains before its summary, kept until that comes.

use super::partial_run::{MOST_FAILURES, PartialRun};
use super::{FailedTest, is_debris};
use crate::text::one_line;

const LINES_KEPT: usize = 3;

#[derive(Default)]
pub(super) struct Failures {
    all: Vec<Failure>,
    /// The lines that come now are about the last one.
    is_open: bool,
}

#[derive(Default)]
struct Failure {
    test: FailedTest,
    lines: Vec<String>,
}

impl Failures {
    pub fn open(&mut self, name: &str, function: &str) {
        self.is_open = self.all.len() < MOST_FAILURES;
        if self.is_open {
            let test = FailedTest { name: name.into(), function: function.into(), ..FailedTest::default() };
            self.all.push(Failure { test, lines: Vec::new() });
        }
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }

    pub fn forget(&mut self, name: &str) {
        self.close();
        self.all.retain(|failure| failure.test.name != name);
    }

    /// Only the first lines are kept.
    pub fn explain(&mut self, line: &str) {
        if let Some(failure) = self.current()
            && failure.lines.len() < LINES_KEPT
            && !is_debris(line)
        {
            failure.lines.push(one_line(line, 200));
        }
    }

    /// The last call holds, since a stack trace goes from the product out to the test.
    pub fn locate(&mut self, file: &str) {
        if let Some(failure) = self.current() {
            failure.test.file = Some(file.into());
        }
    }

    /// Hands them over, and begins anew.
    pub fn report(&mut self, partial: &mut PartialRun) {
        for Failure { test, lines } in std::mem::take(self).all {
            partial.fail(&test.name, &test.function, test.file.as_deref(), &test.name);
            if let Some(added) = partial.run.failures.last_mut().filter(|added| added.name == test.name) {
                added.assertion = lines.join("; ");
            }
        }
    }

    fn current(&mut self) -> Option<&mut Failure> {
        if self.is_open { self.all.last_mut() } else { None }
    }
}

/// The number that a pattern has captured, or 0 if that group is absent.
pub(super) fn number(found: &regex::bytes::Captures, index: usize) -> usize {
    let number = crate::text::group(found, index).and_then(|digits| digits.parse::<u32>().ok());
    number.unwrap_or_default() as usize
}

/// A summary as [`PartialRun::summary`] takes it. Those of `total` that neither failed nor were skipped have passed.
pub(super) fn counts(total: usize, failed: usize, skipped: usize) -> String {
    format!("{} passed, {failed} failed, {skipped} skipped", total.saturating_sub(failed + skipped))
}
