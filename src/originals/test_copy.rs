//! The copy that the checks run in, and the time that they have there.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::checks::{Bounds, CheckResult, CheckStatus, Halt, command, execute};
use crate::project::Root;
use crate::project::config::Check;
use crate::project::workcopy::{Overlay, WorkCopy};
use crate::sys::{self, AwakeInstant};

const MORE_TIME: &str = "hint: raise `stop_time` under [limits]";

#[derive(Clone)]
pub enum CopyError {
    /// It follows "since", and may have a hint on a line of its own.
    CannotRun(String),
    Cancelled,
}

/// Keeps a copy from one use to the next. It is removed with the last clone of this.
#[derive(Clone, Default)]
pub struct KeptCopy(Arc<Mutex<Option<WorkCopy>>>);

impl KeptCopy {
    fn replace(&self, copy: Option<WorkCopy>) -> Option<WorkCopy> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), copy)
    }
}

pub struct TestCopy<'a> {
    bounds: Bounds<'a>,
    /// The copying has `time`, and then the runs have it, each from `started`.
    started: AwakeInstant,
    time: Duration,
    /// Made when it is first needed.
    copy: Option<Result<WorkCopy, CopyError>>,
    kept: &'a KeptCopy,
    /// Each command runs once on the same files.
    runs: Vec<(String, Overlay, CheckResult)>,
}

impl Drop for TestCopy<'_> {
    fn drop(&mut self) {
        if let Some(Ok(copy)) = self.copy.take() {
            self.kept.replace(Some(copy));
        }
    }
}

impl<'a> TestCopy<'a> {
    /// It may take this `share` of the time that is left.
    pub fn new(bounds: Bounds<'a>, share: f32, kept: &'a KeptCopy) -> Self {
        Self {
            bounds,
            started: AwakeInstant::now(),
            time: bounds.time_left().mul_f32(share),
            copy: None,
            kept,
            runs: Vec::new(),
        }
    }

    /// Nothing will run in it.
    pub fn turn_off(&mut self) {
        self.copy = Some(Err(CopyError::CannotRun("the config has `original_tests = false`".into())));
    }

    /// Of the project, and not of the copy.
    pub fn root(&self) -> &'a Root {
        self.bounds.root
    }

    /// Runs `check` on the project's files with `overlay` on top.
    pub fn run(&mut self, check: &Check, overlay: Overlay) -> Result<CheckResult, CopyError> {
        let earlier = self.runs.iter().find(|(command, files, _)| *command == check.run && *files == overlay);
        if let Some((.., result)) = earlier {
            return Ok(result.clone());
        }
        let result = self.run_anew(check, overlay.clone())?;
        self.runs.push((check.run.clone(), overlay, result.clone()));
        Ok(result)
    }

    fn run_anew(&mut self, check: &Check, overlay: Overlay) -> Result<CheckResult, CopyError> {
        let cannot = |error: anyhow::Error| CopyError::CannotRun(format!("{error:#}"));
        let copy = self.copy.get_or_insert_with(|| {
            let copy = make_copy(&self.bounds, self.kept.replace(None), self.started, self.time);
            // A hook that outlasts `stop_time` is killed by its host.
            if !self.bounds.is_hook {
                self.started = AwakeInstant::now();
            }
            copy
        });
        let copy = copy.as_mut().map_err(|error| error.clone())?;
        copy.show(overlay).map_err(cannot)?;
        let line = copy.command(&command::without_fail_fast(&check.run)).map_err(cannot)?;
        let in_copy = Bounds { root: &copy.root, started: self.started, stop_time: self.time, ..self.bounds };
        match execute::run_as(&line, check, "-copy", &in_copy) {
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

fn make_copy(
    bounds: &Bounds,
    earlier: Option<WorkCopy>,
    started: AwakeInstant,
    time: Duration,
) -> Result<WorkCopy, CopyError> {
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
    if let Some(Ok(copy)) = earlier.map(|copy| copy.refreshed(bounds.root, &flow)) {
        return Ok(copy);
    }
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
