//! The copy that the checks run in, and the time that they have there.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::checks::{Bounds, CheckResult, CheckStatus, Halt, command, execute};
use crate::project::config::Check;
use crate::project::workcopy::{Overlay, WorkCopy};
use crate::sys;

const MORE_TIME: &str = "hint: raise `stop_time` under [limits]";

#[derive(Clone)]
pub(super) enum CopyError {
    /// It follows "since", and may have a hint on a line of its own.
    CannotRun(String),
    Cancelled,
}

pub(super) struct TestCopy<'a> {
    bounds: &'a Bounds<'a>,
    /// The copying has `time`, and then the runs have it, each from `started`.
    started: Instant,
    time: Duration,
    /// Made when it is first needed.
    copy: Option<Result<WorkCopy, CopyError>>,
}

impl<'a> TestCopy<'a> {
    pub fn new(bounds: &'a Bounds<'a>) -> Self {
        // Some of `stop_time` is kept for removing the copy, and for the answer.
        Self { bounds, started: Instant::now(), time: bounds.time_left().mul_f32(0.8), copy: None }
    }

    /// Runs `check` on the project's files with `overlay` on top.
    pub fn run(&mut self, check: &Check, overlay: Overlay) -> Result<CheckResult, CopyError> {
        let cannot = |error: anyhow::Error| CopyError::CannotRun(format!("{error:#}"));
        let copy = self.copy.get_or_insert_with(|| {
            let copy = make_copy(self.bounds, self.started, self.time);
            // A hook that outlasts `stop_time` is killed by its host.
            if !self.bounds.is_hook {
                self.started = Instant::now();
            }
            copy
        });
        let copy = copy.as_mut().map_err(|error| error.clone())?;
        copy.show(overlay).map_err(cannot)?;
        let line = copy.command(&command::without_fail_fast(&check.run)).map_err(cannot)?;
        let in_copy =
            Bounds { root: &copy.root, started: self.started, stop_time: self.time, ..*self.bounds };
        match execute::run_as(sys::check_shell(&line), check, "-copy", &in_copy) {
            Ok(CheckResult { status: CheckStatus::TimedOut { after }, .. }) => {
                Err(CopyError::CannotRun(format!(
                    "the check took over {after} in a copy of the project\nhint: give it a longer `timeout` in its [[check]]"
                )))
            }
            Ok(result) => Ok(result),
            Err(Halt::OutOfTime) => Err(CopyError::CannotRun(format!("time ran out\n{MORE_TIME}"))),
            Err(Halt::Cancelled) => Err(CopyError::Cancelled),
        }
    }
}

fn make_copy(bounds: &Bounds, started: Instant, time: Duration) -> Result<WorkCopy, CopyError> {
    // From here on a signal must leave time to remove the copy.
    sys::signals::catch();
    let is_cancelled = std::cell::Cell::new(false);
    let flow = || {
        is_cancelled.set(sys::signals::interrupted() || (bounds.is_cancelled)());
        if is_cancelled.get() || started.elapsed() > time {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    WorkCopy::of(bounds.root, &flow).map_err(|error| {
        if is_cancelled.get() {
            CopyError::Cancelled
        } else if started.elapsed() > time {
            CopyError::CannotRun(format!("time ran out while the project was being copied\n{MORE_TIME}"))
        } else {
            CopyError::CannotRun(format!("{error:#}"))
        }
    })
}
