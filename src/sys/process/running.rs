//! A child that has been started, and the threads that serve its pipes.

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::command::{ProcessEvent, Subprocess};
use crate::sys::platform::{self, Watchdog};

const READ_BUFFER_BYTES: usize = 64 << 10;
/// The queue is bounded, so that memory stays flat however much the child prints.
const MAX_QUEUED_MESSAGES: usize = 16;
/// How often to check whether a group has ended after TERM.
const GROUP_POLL: Duration = Duration::from_millis(5);

pub(super) struct Running {
    /// The child's process id, which is also the id of its group.
    leader: u32,
    messages: Receiver<ThreadMessage>,
}

/// What the threads send back.
pub(super) enum ThreadMessage {
    Out(Vec<u8>),
    Err(Vec<u8>),
    Exit(io::Result<ExitStatus>),
}

/// Whether more output may come.
#[derive(PartialEq, Eq)]
pub(super) enum Pipes {
    Open,
    Closed,
}

impl Running {
    pub(super) fn start(job: Subprocess, watchdog: Option<&mut Watchdog>) -> io::Result<Self> {
        // `command` holds the writing end of the pipe, so it must be dropped here for the pipe to close.
        let mut command = job.command;
        let (stdout, stdout_writer) = io::pipe()?;
        if job.merges_stderr {
            command.stderr(stdout_writer.try_clone()?);
        } else {
            command.stderr(Stdio::piped());
        }
        command.stdout(stdout_writer);
        if job.input.is_some() {
            command.stdin(Stdio::piped());
        } else {
            command.stdin(Stdio::null());
        }
        platform::in_own_group(&mut command);

        let mut child = command.spawn()?;
        let leader = child.id();
        if let Some(watchdog) = watchdog {
            watchdog.watch(&child);
        }

        let (sender, messages) = sync_channel(MAX_QUEUED_MESSAGES);
        read_in_background(stdout, ThreadMessage::Out, sender.clone());
        if let Some(stderr) = child.stderr.take() {
            read_in_background(stderr, ThreadMessage::Err, sender.clone());
        }
        if let Some(mut stdin) = child.stdin.take()
            && let Some(input) = job.input
        {
            // A child need not read its input, so a failed write is ignored.
            thread::spawn(move || stdin.write_all(&input));
        }
        thread::spawn(move || sender.send(ThreadMessage::Exit(child.wait())));
        Ok(Self { leader, messages })
    }

    pub(super) fn next_message(&self, longest_wait: Duration) -> Option<ThreadMessage> {
        self.messages.recv_timeout(longest_wait).ok()
    }

    /// Sends TERM to the child's group, and KILL after at most `grace`.
    pub(super) fn end_group(
        &self,
        grace: Duration,
        listen: &mut impl FnMut(ProcessEvent) -> ControlFlow<()>,
    ) {
        let group_exists = platform::ask_group_to_end(self.leader);
        if !group_exists {
            return;
        }
        let deadline = Instant::now() + grace;
        while platform::group_is_running(self.leader) && Instant::now() < deadline {
            // We go on reading, because a full pipe would keep the group from ending.
            if self.pass_on_output(GROUP_POLL, listen) == Pipes::Closed {
                thread::sleep(GROUP_POLL);
            }
        }
        platform::kill_group(self.leader);
    }

    /// Passes output to `listen` until the pipes close, for at most `time`.
    /// The job is already ending, so `listen` can no longer cancel it.
    pub(super) fn pass_on_output(
        &self,
        time: Duration,
        listen: &mut impl FnMut(ProcessEvent) -> ControlFlow<()>,
    ) -> Pipes {
        let deadline = Instant::now() + time;
        while let Some(time_left) = deadline.checked_duration_since(Instant::now()) {
            match self.messages.recv_timeout(time_left) {
                Ok(ThreadMessage::Out(bytes)) => {
                    let _ = listen(ProcessEvent::Out(&bytes));
                }
                Ok(ThreadMessage::Err(bytes)) => {
                    let _ = listen(ProcessEvent::Err(&bytes));
                }
                Ok(ThreadMessage::Exit(_)) => {}
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return Pipes::Closed,
            }
        }
        Pipes::Open
    }
}

/// Starts a thread that sends all that comes from `pipe`, until it closes or nobody listens.
fn read_in_background(
    mut pipe: impl Read + Send + 'static,
    to_message: fn(Vec<u8>) -> ThreadMessage,
    sender: SyncSender<ThreadMessage>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; READ_BUFFER_BYTES];
        loop {
            let length = match pipe.read(&mut buffer) {
                Ok(0) => return,
                Ok(length) => length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(_) => return,
            };
            let message = to_message(buffer[..length].to_vec());
            if sender.send(message).is_err() {
                return;
            }
        }
    });
}
