//! Gathering facts: checks, the judge, the tree, the tests and the tokens.

pub mod check;
pub mod diff;
pub mod judge;
mod markers;
pub mod protect;
pub mod scripts;
pub mod tests;
pub mod transcript;
pub mod tree;

use std::fmt;

/// Why an evaluation could not be finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// `stop_time` ran out.
    OutOfTime,
    /// A signal came, or someone changed the loop.
    Cancelled,
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfTime => "stop_time ran out",
            Self::Cancelled => "interrupted before the checks were through",
        })
    }
}

impl std::error::Error for Halt {}

/// What every step of one evaluation works within.
pub struct Bounds<'a> {
    pub root: &'a crate::project::Root,
    pub store: &'a crate::store::Store,
    pub started: std::time::Instant,
    pub stop_time: std::time::Duration,
    /// Asked now and then while a step runs.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl Bounds<'_> {
    pub fn time_left(&self) -> std::time::Duration {
        self.stop_time.saturating_sub(self.started.elapsed())
    }

    fn flow(&self) -> std::ops::ControlFlow<()> {
        if (self.is_cancelled)() {
            std::ops::ControlFlow::Break(())
        } else {
            std::ops::ControlFlow::Continue(())
        }
    }
}
