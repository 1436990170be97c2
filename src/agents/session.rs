//! One run of an agent, from its prompt to its report.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Agent;
use super::confinement::{Enclosure, Sandbox};
use super::dialect::UsageFile;
use super::failure::Failure;
use super::output::{EXIT_NOT_FOUND, OutputReader};
use super::report::AgentReport;
use super::role::AgentRole;
use crate::project::Root;
use crate::sys::files::{self, MIB};
use crate::sys::log::Log;
use crate::sys::process::{Ending, ProcessEvent, Subprocess};
use crate::text::{Period, tail};

/// An agent that has given its result and then prints nothing for this long is ended.
const WAIT_AFTER_RESULT: Duration = Duration::from_secs(5);
/// How much of the end of stderr is kept to explain a failure.
const STDERR_BYTES: usize = 600;

pub struct AgentSession<'a> {
    pub agent: &'a Agent,
    pub role: AgentRole,
    pub root: &'a Root,
    pub limit: Duration,
    pub log: Option<PathBuf>,
}

impl AgentSession<'_> {
    /// Runs the agent. `watch` sees the report grow, and may end the run.
    pub fn run(
        &self,
        prompt: &str,
        watch: impl FnMut(&AgentReport) -> ControlFlow<()>,
    ) -> (Ending, AgentReport) {
        let mut command = self.root.adopt(self.agent.command(self.role));
        let _enclosure = match self.enclose(&mut command) {
            Ok(enclosure) => enclosure,
            Err(error) => {
                let failure = Some(Failure::Fatal(format!("it could not be confined: {error:#}")));
                return (Ending::Exited(EXIT_NOT_FOUND), AgentReport { failure, ..AgentReport::default() });
            }
        };
        let (ending, mut report) = self.run_command(command, prompt, watch);
        if *self.agent.sandbox() == Sandbox::On
            && let Some(sandbox) = self.agent.dialect().and_then(|dialect| dialect.sandbox.as_ref())
            && let Some(read_unreported_failures) = sandbox.read_unreported_failures
        {
            read_unreported_failures(&mut report);
        }
        (ending, report)
    }

    fn enclose(&self, command: &mut Command) -> Result<Option<Enclosure<'_>>> {
        let (Some(dialect), Some(confinement)) = (self.agent.dialect(), self.agent.confinement()) else {
            return Ok(None);
        };
        Enclosure::around(command, dialect, confinement, self.role, self.root).map(Some)
    }

    fn run_command(
        &self,
        mut command: Command,
        prompt: &str,
        mut watch: impl FnMut(&AgentReport) -> ControlFlow<()>,
    ) -> (Ending, AgentReport) {
        if let Some((usage, path)) = self.usage_file() {
            let _ = std::fs::remove_file(&path);
            command.arg(usage.flag).arg(path);
        }
        let job = Subprocess::foreign(command, self.limit, self.grace()).input(prompt);

        let mut reader = OutputReader::new(self.agent.dialect());
        let mut log = Log::new(self.log.as_deref());
        let mut stderr = String::new();
        let mut last_output = Instant::now();
        let mut hung_after_result = false;
        let result = job.run(|event| {
            match event {
                ProcessEvent::Out(bytes) => {
                    log.push(bytes);
                    reader.feed(bytes);
                    last_output = Instant::now();
                }
                ProcessEvent::Err(bytes) => {
                    log.push(bytes);
                    stderr += &String::from_utf8_lossy(bytes);
                    stderr = tail(&stderr, STDERR_BYTES).to_owned();
                }
                ProcessEvent::Tick => {
                    if reader.report().finished && last_output.elapsed() >= WAIT_AFTER_RESULT {
                        hung_after_result = true;
                        return ControlFlow::Break(());
                    }
                    return watch(reader.report());
                }
            }
            ControlFlow::Continue(())
        });
        log.finish();

        let ending = match result {
            Ok(ending) => {
                // The work was done, so having to end the process is not a failure.
                if hung_after_result { Ending::Exited(0) } else { ending }
            }
            Err(error) => {
                stderr = error.to_string();
                Ending::Exited(EXIT_NOT_FOUND)
            }
        };
        let mut report = reader.finish(ending, &stderr);
        if ending == Ending::TimedOut {
            report.remark = Some(format!("it was ended after {}", Period::rounded(self.limit)));
        }
        if self.agent.dialect().is_some_and(|dialect| dialect.usage_file.is_some()) {
            let tokens = self.tokens_in_usage_file();
            report.tokens = tokens.unwrap_or_default();
            report.is_partial |= tokens.is_none() && report.has_worked();
        }
        (ending, report)
    }

    /// It lies beside the log.
    fn usage_file(&self) -> Option<(&'static UsageFile, PathBuf)> {
        Some((self.agent.dialect()?.usage_file.as_ref()?, self.log.as_ref()?.with_extension("usage.json")))
    }

    fn tokens_in_usage_file(&self) -> Option<u64> {
        let (usage, path) = self.usage_file()?;
        (usage.tokens)(&serde_json::from_slice(&files::try_read(&path, MIB)?).ok()?)
    }

    /// The time between TERM and KILL.
    fn grace(&self) -> Duration {
        match self.role {
            // A judge runs inside a hook, which its host kills soon after TERM.
            AgentRole::Judge { .. } => Duration::from_millis(500),
            AgentRole::Worker { .. } | AgentRole::Drafter => Duration::from_secs(3),
        }
    }
}
