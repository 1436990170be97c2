//! The copy that the checks run in, and the time that they have there.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::config::{Check, command};
use crate::evidence::{Bounds, Halt, check};
use crate::machine::Evidence;
use crate::sys;
use crate::verdict::{CheckResult, CheckStatus};
use crate::workcopy::{Overlay, WorkCopy};

/// What a hook waits for at least. It waits three times as long as the checks took, if that is longer.
const HOOKS_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) enum Trouble {
    /// It follows "since".
    CannotRun(String),
    Cancelled,
}

pub(super) struct Bench<'a> {
    bounds: &'a Bounds<'a>,
    started: Instant,
    time: Duration,
    /// Made when it is first needed.
    copy: Option<Result<WorkCopy, Trouble>>,
}

impl<'a> Bench<'a> {
    pub fn new(bounds: &'a Bounds<'a>, evidence: &Evidence) -> Self {
        // Some of `stop_time` is kept for removing the copy, and for the answer.
        let mut time = bounds.time_left().mul_f32(0.8);
        if bounds.is_hook {
            let checks_took: Duration = evidence.checks.values().map(|result| result.took).sum();
            time = time.min(HOOKS_PATIENCE.max(checks_took * 3));
        }
        Self { bounds, started: Instant::now(), time, copy: None }
    }

    /// Runs `check` on the project's files with `overlay` on top.
    pub fn run(&mut self, check: &Check, overlay: Overlay) -> Result<CheckResult, Trouble> {
        let cannot = |error: anyhow::Error| Trouble::CannotRun(format!("{error:#}"));
        let Self { bounds, started, time, .. } = *self;
        let copy = self
            .copy
            .get_or_insert_with(|| make_copy(bounds, started, time))
            .as_mut()
            .map_err(|trouble| trouble.clone())?;
        copy.show(overlay).map_err(cannot)?;
        let line = copy.environment.command(&command::without_fail_fast(&check.run)).map_err(cannot)?;
        let mut shell = sys::check_shell(&line);
        shell.envs(copy.environment.variables.iter().cloned());
        let in_copy = Bounds { root: &copy.root, started, stop_time: time, ..*bounds };
        match check::run_as(shell, check, "-copy", &in_copy) {
            Ok(result) if !matches!(result.status, CheckStatus::TimedOut { .. }) => Ok(result),
            Ok(_) | Err(Halt::OutOfTime) => Err(Trouble::CannotRun("time ran out".into())),
            Err(Halt::Cancelled) => Err(Trouble::Cancelled),
        }
    }
}

fn make_copy(bounds: &Bounds, started: Instant, time: Duration) -> Result<WorkCopy, Trouble> {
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
        if is_cancelled.get() { Trouble::Cancelled } else { Trouble::CannotRun(format!("{error:#}")) }
    })
}
