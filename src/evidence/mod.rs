//! Finding things out: observing the files, and assessing the work by its checks and the judge.
//! Both return values, and change no loop.

mod authors;
mod changes;
pub mod check;
mod conflicts;
mod diary;
pub mod diff;
mod elsewhere;
pub mod interruption;
pub mod judge;
mod observe;
pub mod originals;
mod protect;
mod report;
mod scripts;
pub mod transcript;
pub mod tree;

use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::project::Root;
use crate::store::Store;

pub use authors::{ChangedBy, Interruption};
pub use changes::{Basis, Changed, Changes, Kept, TestChange, differing_lines};
pub use check::{INSIDE_CHECK, run_alone};
pub use conflicts::is_left_in_conflict;
pub use diary::{is_diary, merged_diary};
pub use elsewhere::ignored_repositories;
pub use judge::agent as judge_agent;
pub use observe::{Files, NOTES, Observer, WorkDigests, no_plan};
pub use scripts::Scripts;

/// Why an assessment could not be finished.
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

/// What every part of one assessment works within.
pub struct Bounds<'a> {
    pub root: &'a Root,
    pub store: &'a Store,
    pub started: Instant,
    pub stop_time: Duration,
    /// Then `stop_time` is all that the host waits for.
    pub is_hook: bool,
    /// Asked now and then while a check or the judge runs.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl Bounds<'_> {
    pub fn time_left(&self) -> Duration {
        self.stop_time.saturating_sub(self.started.elapsed())
    }

    fn flow(&self) -> ControlFlow<()> {
        if (self.is_cancelled)() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
