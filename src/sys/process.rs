//! Running a child that cannot outlive its welcome or hold us up.

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::{platform, signals};

const TICK: Duration = Duration::from_millis(50);
/// The child is gone, but a server that it started may still hold the pipe.
const LEAKED_PIPE: Duration = Duration::from_millis(200);

/// A command with its own process group and its own pipes, never ours.
pub struct Job {
    command: Command,
    limit: Duration,
    input: Option<Vec<u8>>,
    merged: bool,
    /// The time between TERM and KILL; `None` for a job that must not be cut short by a signal.
    grace: Option<Duration>,
}

/// What a running job tells its caller.
pub enum Pulse<'a> {
    Out(&'a [u8]),
    Err(&'a [u8]),
    /// Time has passed.
    Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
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

enum Message {
    Out(Vec<u8>),
    Err(Vec<u8>),
    Exit(io::Result<ExitStatus>),
}

impl Job {
    /// Someone else's program. Its whole group is ended when it exits, at `limit`, and when we end.
    pub fn foreign(command: Command, limit: Duration, grace: Duration) -> Self {
        Self { grace: Some(grace), ..Self::trusted(command, limit) }
    }

    /// A short step, such as a git command, that only `limit` cuts short.
    pub fn trusted(command: Command, limit: Duration) -> Self {
        Self { command, limit, input: None, merged: false, grace: None }
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    /// Sends stderr down the same pipe as stdout, which keeps their order.
    pub fn merged(self) -> Self {
        Self { merged: true, ..self }
    }

    /// Runs the job and keeps up to `most` bytes of each stream.
    pub fn output(self, most: usize) -> io::Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let keep = |kept: &mut Vec<u8>, bytes: &[u8]| {
            kept.extend_from_slice(&bytes[..bytes.len().min(most - kept.len())])
        };
        let ending = self.run(|pulse| {
            match pulse {
                Pulse::Out(bytes) => keep(&mut stdout, bytes),
                Pulse::Err(bytes) => keep(&mut stderr, bytes),
                Pulse::Tick => {}
            }
            ControlFlow::Continue(())
        })?;
        Ok(Output { ending, stdout, stderr })
    }

    pub fn run(self, mut listen: impl FnMut(Pulse) -> ControlFlow<()>) -> io::Result<Ending> {
        let (started, limit, grace) = (Instant::now(), self.limit, self.grace);
        let mut watchdog = Watchdog(grace.and_then(|_| {
            signals::catch();
            platform::watchdog()
        }));
        let (leader, messages) = self.spawn(&mut watchdog)?;

        let mut ticked = started;
        let ending = loop {
            let mut flow = match messages.recv_timeout(TICK.min(limit.saturating_sub(started.elapsed()))) {
                Ok(Message::Exit(status)) => break ending_of(status?),
                Ok(message) => deliver(&message, &mut listen),
                Err(_) => ControlFlow::Continue(()),
            };
            if flow.is_continue() && ticked.elapsed() >= TICK {
                (ticked, flow) = (Instant::now(), listen(Pulse::Tick));
            }
            if flow.is_break() || (grace.is_some() && signals::interrupted()) {
                break Ending::Cancelled;
            }
            if started.elapsed() >= limit {
                break Ending::TimedOut;
            }
        };

        let must_end = grace.is_some() || ending == Ending::TimedOut;
        if must_end && platform::ask_group_to_end(leader) {
            let until = Instant::now() + grace.unwrap_or(LEAKED_PIPE);
            while platform::group_is_running(leader) && Instant::now() < until {
                if !drain(&messages, Duration::from_millis(5), &mut listen) {
                    thread::sleep(Duration::from_millis(5));
                }
            }
            platform::kill_group(leader);
        }
        drain(&messages, LEAKED_PIPE, &mut listen);
        Ok(ending)
    }

    fn spawn(self, watchdog: &mut Watchdog) -> io::Result<(u32, Receiver<Message>)> {
        let Self { mut command, input, merged, .. } = self;
        let (stdout, writer) = io::pipe()?;
        command.stderr(if merged { writer.try_clone()?.into() } else { Stdio::piped() }).stdout(writer);
        command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
        platform::in_own_group(&mut command);
        let mut child = command.spawn()?;
        watchdog.watch(child.id());

        // A bounded channel keeps memory flat however much the child prints.
        let (sender, messages) = sync_channel(16);
        forward(stdout, Message::Out, sender.clone());
        if let Some(stderr) = child.stderr.take() {
            forward(stderr, Message::Err, sender.clone());
        }
        if let (Some(mut stdin), Some(input)) = (child.stdin.take(), input) {
            // A child need not read its input, so a broken pipe is no fault.
            thread::spawn(move || stdin.write_all(&input));
        }
        let leader = child.id();
        thread::spawn(move || sender.send(Message::Exit(child.wait())));
        Ok((leader, messages))
    }
}

fn forward(mut pipe: impl Read + Send + 'static, wrap: fn(Vec<u8>) -> Message, sender: SyncSender<Message>) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match pipe.read(&mut buffer) {
                Ok(read @ 1..) if sender.send(wrap(buffer[..read].to_vec())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    });
}

fn deliver(message: &Message, listen: &mut impl FnMut(Pulse) -> ControlFlow<()>) -> ControlFlow<()> {
    match message {
        Message::Out(bytes) => listen(Pulse::Out(bytes)),
        Message::Err(bytes) => listen(Pulse::Err(bytes)),
        Message::Exit(_) => ControlFlow::Continue(()),
    }
}

/// Passes on output for at most `time`, and says if more may come.
fn drain(
    messages: &Receiver<Message>,
    time: Duration,
    listen: &mut impl FnMut(Pulse) -> ControlFlow<()>,
) -> bool {
    let until = Instant::now() + time;
    while let Some(left) = until.checked_duration_since(Instant::now()) {
        match messages.recv_timeout(left) {
            Ok(message) => _ = deliver(&message, listen),
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => return false,
        }
    }
    true
}

fn ending_of(status: ExitStatus) -> Ending {
    status
        .code()
        .map_or_else(|| Ending::Killed(platform::signal_of(status).unwrap_or_default()), Ending::Exited)
}

struct Watchdog(Option<Child>);

impl Watchdog {
    fn watch(&mut self, leader: u32) {
        if let Some(stdin) = self.0.as_mut().and_then(|child| child.stdin.as_mut()) {
            let _ = stdin.write_all(format!("{leader}\n").as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // In a panic its input just closes, and it does its work.
        if let Some(child) = self.0.as_mut().filter(|_| !thread::panicking()) {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
