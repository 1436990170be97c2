//! Running a child process with a time limit, and ending whatever it leaves behind.
//! A process that detaches with `setsid` is beyond the child's group, and stays.

mod command;
mod running;

use std::io;
use std::ops::ControlFlow;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use super::platform::{self, AwakeInstant, Watchdog};
use super::signals;
use command::Kind;
use running::{Running, ThreadMessage};

pub use command::{ProcessEvent, Subprocess};

/// How often the caller gets a [`ProcessEvent::Tick`].
const TICK: Duration = Duration::from_millis(50);
/// How long to wait for more output once the child is gone. A server that it started may hold the pipe forever.
const WAIT_FOR_LAST_OUTPUT: Duration = Duration::from_millis(200);
/// The time between TERM and KILL for a trusted job that has run out of time.
const TRUSTED_GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With this exit code.
    Exited(i32),
    /// By this signal.
    Killed(i32),
    TimedOut,
    /// The caller said to stop, or we were signalled.
    Cancelled,
}

#[derive(Debug)]
pub struct Output {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Subprocess {
    /// Someone else's program. Its whole group is ended when it exits, at `limit`, and when we end.
    /// `grace` is the time between TERM and KILL.
    pub fn foreign(command: Command, limit: Duration, grace: Duration) -> Self {
        Self { command, kind: Kind::Foreign { grace }, limit, input: None, merges_stderr: false }
    }

    /// A short step, such as a git command. It is ended at `limit`, but not when we are signalled.
    pub fn trusted(command: Command, limit: Duration) -> Self {
        Self { command, kind: Kind::Trusted, limit, input: None, merges_stderr: false }
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// Sends stderr down the same pipe as stdout, which keeps their order.
    pub fn merged(mut self) -> Self {
        self.merges_stderr = true;
        self
    }

    /// Runs the job and keeps the first `max_bytes` of each stream.
    pub fn output(self, max_bytes: usize) -> io::Result<Output> {
        let mut stdout = Vec::new();
        let mut stderr = Vec::new();
        let ending = self.run(|event| {
            match event {
                ProcessEvent::Out(bytes) => append_up_to(max_bytes, &mut stdout, bytes),
                ProcessEvent::Err(bytes) => append_up_to(max_bytes, &mut stderr, bytes),
                ProcessEvent::Tick => {}
            }
            ControlFlow::Continue(())
        })?;
        Ok(Output { ending, stdout, stderr })
    }

    /// Runs the job and passes its output to `listen`, which can cancel it by returning `Break`.
    pub fn run(self, mut listen: impl FnMut(ProcessEvent) -> ControlFlow<()>) -> io::Result<Ending> {
        let started = AwakeInstant::now();
        let kind = self.kind;
        let limit = self.limit;

        let mut watchdog = None;
        if matches!(kind, Kind::Foreign { .. }) {
            signals::catch();
            watchdog = Watchdog::start();
        }
        let running = Running::start(self, watchdog.as_mut())?;

        let ending = wait_for_ending(&running, kind, started, limit, &mut listen)?;
        match kind {
            Kind::Foreign { grace } => running.end_group(grace, &mut listen),
            Kind::Trusted => {
                if ending == Ending::TimedOut {
                    running.end_group(TRUSTED_GRACE, &mut listen);
                }
            }
        }
        running.pass_on_output(WAIT_FOR_LAST_OUTPUT, &mut listen);
        Ok(ending)
    }
}

/// Passes on output and ticks until the child exits, is cancelled or runs out of time.
fn wait_for_ending(
    running: &Running,
    kind: Kind,
    started: AwakeInstant,
    limit: Duration,
    listen: &mut impl FnMut(ProcessEvent) -> ControlFlow<()>,
) -> io::Result<Ending> {
    let mut last_tick = started;
    loop {
        let time_left = limit.saturating_sub(started.elapsed());
        let mut flow = match running.next_message(TICK.min(time_left)) {
            Some(ThreadMessage::Exit(status)) => return Ok(Ending::of(status?)),
            Some(ThreadMessage::Out(bytes)) => listen(ProcessEvent::Out(&bytes)),
            Some(ThreadMessage::Err(bytes)) => listen(ProcessEvent::Err(&bytes)),
            None => ControlFlow::Continue(()),
        };
        if flow.is_continue() && last_tick.elapsed() >= TICK {
            last_tick = AwakeInstant::now();
            flow = listen(ProcessEvent::Tick);
        }

        if flow.is_break() {
            return Ok(Ending::Cancelled);
        }
        if matches!(kind, Kind::Foreign { .. }) && signals::interrupted() {
            return Ok(Ending::Cancelled);
        }
        if started.elapsed() >= limit {
            return Ok(Ending::TimedOut);
        }
    }
}

impl Ending {
    fn of(status: ExitStatus) -> Self {
        match platform::exit_code(status) {
            Some(code) => Self::Exited(code),
            None => Self::Killed(platform::signal_of(status).unwrap_or_default()),
        }
    }
}

fn append_up_to(max_bytes: usize, kept: &mut Vec<u8>, bytes: &[u8]) {
    let room = max_bytes - kept.len();
    kept.extend_from_slice(&bytes[..bytes.len().min(room)]);
}
