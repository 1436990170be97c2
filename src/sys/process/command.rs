//! What is to be run, and what it tells its caller meanwhile.

use std::process::Command;
use std::time::Duration;

/// A command that runs in its own process group and with its own pipes, never ours.
pub struct Subprocess {
    pub(super) command: Command,
    pub(super) kind: Kind,
    pub(super) limit: Duration,
    pub(super) input: Option<Vec<u8>>,
    pub(super) merges_stderr: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// See [`Subprocess::foreign`].
    Foreign { grace: Duration },
    /// See [`Subprocess::trusted`].
    Trusted,
}

/// What a running job tells its caller.
pub enum ProcessEvent<'a> {
    Out(&'a [u8]),
    Err(&'a [u8]),
    /// Time has passed.
    Tick,
}
