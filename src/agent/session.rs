//! One run of an agent, from its prompt to its report.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Agent, Dialect, Failure, Report, Role};
use crate::project::Root;
use crate::sys::log::Log;
use crate::sys::process::{Ending, Job, Pulse};
use crate::text::{Period, one_line, tail};

/// How long an agent may stay on after its result.
const LINGER: Duration = Duration::from_secs(5);
const LONGEST_LINE: usize = 16 << 20;

pub struct Session<'a> {
    pub agent: &'a Agent,
    pub role: Role,
    pub root: &'a Root,
    pub limit: Duration,
    pub log: Option<PathBuf>,
}

impl Session<'_> {
    /// Runs the agent. `watch` sees the report grow, and may end the run.
    pub fn run(&self, prompt: &str, mut watch: impl FnMut(&Report) -> ControlFlow<()>) -> (Ending, Report) {
        // A judge runs inside a hook, which its host kills soon after TERM.
        let grace = Duration::from_millis(if matches!(self.role, Role::Judge { .. }) { 500 } else { 3000 });
        let job =
            Job::foreign(self.root.adopt(self.agent.command(self.role)), self.limit, grace).input(prompt);
        let mut events = Events::new(self.agent.dialect());
        let (mut log, mut stderr) = (Log::new(self.log.as_deref()), String::new());
        let (mut heard, mut reaped) = (Instant::now(), false);
        let ending = job.run(|pulse| {
            match pulse {
                Pulse::Out(bytes) => {
                    log.push(bytes);
                    events.feed(bytes);
                    heard = Instant::now();
                }
                Pulse::Err(bytes) => {
                    log.push(bytes);
                    stderr =
                        tail(&(std::mem::take(&mut stderr) + &String::from_utf8_lossy(bytes)), 600).into();
                }
                Pulse::Tick if events.report.finished && heard.elapsed() >= LINGER => {
                    reaped = true;
                    return ControlFlow::Break(());
                }
                Pulse::Tick => return watch(&events.report),
            }
            ControlFlow::Continue(())
        });
        log.finish();
        let ending = match ending {
            Ok(_) if reaped => Ending::Exited(0),
            Ok(ending) => ending,
            Err(error) => {
                stderr = error.to_string();
                Ending::Exited(127)
            }
        };
        let mut report = events.finish(ending, &stderr);
        if ending == Ending::TimedOut {
            report.remark = Some(format!("it was ended after {}", Period::rounded(self.limit)));
        }
        (ending, report)
    }
}

/// Turns an agent's output into a report.
pub(super) struct Events {
    dialect: Option<&'static Dialect>,
    line: Vec<u8>,
    any: bool,
    report: Report,
}

impl Events {
    pub(super) fn new(dialect: Option<&'static Dialect>) -> Self {
        Self { dialect, line: Vec::new(), any: false, report: Report::default() }
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.line.len() < LONGEST_LINE {
                self.line.extend_from_slice(part);
            }
            if part.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let report = &mut self.report;
        match self.dialect {
            Some(dialect) => {
                if let Ok(event) = serde_json::from_slice(&self.line) {
                    self.any = true;
                    (dialect.read)(&event, report);
                } else if !self.any && report.answer.len() < LONGEST_LINE {
                    report.answer += &String::from_utf8_lossy(&self.line);
                }
            }
            None if report.answer.len() < LONGEST_LINE / 16 => {
                let line = String::from_utf8_lossy(&self.line);
                report.action = one_line(&line, 200);
                report.answer += &line;
            }
            None => {}
        }
        self.line.clear();
    }

    pub(super) fn finish(mut self, ending: Ending, stderr: &str) -> Report {
        self.end_line();
        // One result may also come as JSON that is spread over lines.
        if let (Some(dialect), false, Ok(event)) =
            (self.dialect, self.any, serde_json::from_str(&self.report.answer))
        {
            self.any = true;
            (dialect.read)(&event, &mut self.report);
        }
        let mut report = self.report;
        let code = match ending {
            Ending::Exited(code @ 1..) => code,
            Ending::Killed(signal) => 128 + signal,
            _ => return report,
        };
        let said = one_line(stderr, 400);
        let how = format!("it exited with {code}{}{said}", if said.is_empty() { "" } else { ": " });
        if let Some(dialect) = self.dialect {
            (dialect.exit)(code, &mut report);
        }
        let never_ran = matches!(code, 126 | 127) || (self.dialect.is_some() && !self.any && code < 128);
        match report.failure {
            None if never_ran => report.failure = Some(Failure::Fatal(how)),
            None => report.remark = report.remark.or(Some(how)),
            Some(_) => {}
        }
        report
    }
}
