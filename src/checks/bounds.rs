//! The time that a check or the judge has, and what ends it early.

use std::fmt;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use crate::project::Root;
use crate::sys::AwakeInstant;

/// What all that one evaluation runs works within.
#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub root: &'a Root,
    /// Where to write the log of this name, if logs can be written.
    pub log_path: &'a dyn Fn(&str) -> Option<PathBuf>,
    pub started: AwakeInstant,
    pub stop_time: Duration,
    /// Then `stop_time` is all that the host waits for.
    pub is_hook: bool,
    /// The loop may end as `complete` on these runs, so no tool may replay an earlier one.
    pub is_final: bool,
    /// Asked now and then while a check or the judge runs.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl Bounds<'_> {
    pub fn time_left(&self) -> Duration {
        self.stop_time.saturating_sub(self.started.elapsed())
    }

    pub fn flow(&self) -> ControlFlow<()> {
        if (self.is_cancelled)() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Why one could not be finished.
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
