//! Running one check.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::bounds::{Bounds, Halt};
use super::command;
use super::excerpt::Excerpt;
use super::failure_count::count_failures;
use super::jvm_reports::EndedCheck;
use super::output_digest::output_digest;
use super::reports::Reports;
use super::result::{Caveat, CheckResult, CheckStatus};
use super::runners::{ResultReader, TestRun};
use super::scripts::scripts_reached_by;
use super::titles::find_titles;
use super::variables::{self, OwnSettings};
use super::without_passes::without_passes;
use crate::project::config::Check;
use crate::project::{tree, workcopy};
use crate::sys;
use crate::sys::log::Log;
use crate::sys::process::{Ending, ProcessEvent, Subprocess};
use crate::text::{Digest, Secrets, pattern, plain};

/// Claude Code kills a hook 1.5 s after its TERM, and the check must be gone by then.
const GRACE: Duration = Duration::from_millis(500);
/// Set to the root for a check, so that one that calls `verify` does not recurse.
pub const INSIDE_CHECK: &str = "RALPH_GATE_CHECK";

/// Whether the runners are asked to name their passing tests.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Names {
    Asked,
    NotAsked,
}

/// `label` keeps its log apart.
pub fn run(check: &Check, label: &str, bounds: &Bounds) -> Result<CheckResult, Halt> {
    let line = if check.known_failures.is_empty() {
        check.run.clone()
    } else {
        command::without_fail_fast(&check.run)
    };
    run_as(&workcopy::keeping_redirection(&line, bounds.root), check, label, bounds)
}

/// Runs `line` in the place of the check's own command. `label` keeps its log apart.
pub fn run_as(line: &str, check: &Check, label: &str, bounds: &Bounds) -> Result<CheckResult, Halt> {
    let result = run_once(line, Names::Asked, check, label, bounds)?;
    if let Some(run) = &result.tests
        && run.failed > 0
        && variables::may_reach_tests(run.runner, bounds.root)
    {
        return run_once(line, Names::NotAsked, check, label, bounds);
    }
    Ok(result)
}

fn run_once(
    line: &str,
    names: Names,
    check: &Check,
    label: &str,
    bounds: &Bounds,
) -> Result<CheckResult, Halt> {
    let timeout = check.timeout();
    let left = bounds.time_left();
    if left.is_zero() {
        return Err(Halt::OutOfTime);
    }
    let mut command = bounds.root.adopt(sys::check_shell(line));
    command.env(INSIDE_CHECK, &bounds.root.path);
    let secrets = sys::secrets();
    let path = (bounds.log_path)(&(log_name(check, &secrets) + label));
    let mut log = Log::new(path.as_deref());
    let reads_tests = check.tests.0 && !command::is_negated(&check.run);
    let scripts = scripts_reached_by(std::slice::from_ref(&check.run), bounds.root, &|_| false);
    if reads_tests && names == Names::Asked {
        command.envs(variables::for_names(&check.run, &scripts, &OwnSettings::read(bounds.root)));
    }
    if check.tests.0 && bounds.is_final {
        command.envs(variables::against_replays());
    }
    let mut reader = ResultReader::expecting(&scripts.started);
    let reports = check.report.as_deref().map(|pattern| Reports::before_run(&bounds.root.path, pattern));

    let started = Instant::now();
    let started_at = SystemTime::now();
    let ending = Subprocess::foreign(command, timeout.0.min(left), GRACE).merged().run(|event| match event {
        ProcessEvent::Out(bytes) | ProcessEvent::Err(bytes) => {
            log.push(bytes);
            if reads_tests {
                reader.feed(bytes);
            }
            ControlFlow::Continue(())
        }
        ProcessEvent::Tick => bounds.flow(),
    });
    let ending = ending.unwrap_or_else(|error| {
        log.push(format!("cannot start the shell: {error}").as_bytes());
        Ending::Exited(126)
    });
    let (output, is_logged) = log.finish();
    let status = match ending {
        Ending::Exited(0) => CheckStatus::Passed,
        Ending::Exited(code @ (126 | 127)) => CheckStatus::NotStarted { code },
        Ending::Exited(code) => CheckStatus::Failed { code },
        Ending::Killed(signal) => CheckStatus::Killed { signal },
        Ending::TimedOut if left < timeout.0 => return Err(Halt::OutOfTime),
        Ending::TimedOut => CheckStatus::TimedOut { after: timeout },
        Ending::Cancelled => return Err(Halt::Cancelled),
    };
    let mut result = CheckResult { took: started.elapsed(), ..CheckResult::of(check, status, &secrets) };
    if reads_tests {
        // Of a runner that has crashed, the exit code and the output tell more than its first passes do.
        let mut run = reader.finish().filter(|run| run.has_summary || status == CheckStatus::Passed);
        match reports.map(|reports| reports.read()) {
            Some(Ok(mut reported)) => {
                reported.stopped_early = run.as_ref().is_some_and(|run| run.stopped_early);
                reported.is_cut_short |= run.is_some_and(|run| run.is_cut_short);
                run = Some(reported);
            }
            Some(Err(error)) => result.caveat = Some(Caveat::NoReport(format!("{error:#}"))),
            None => {
                let ended = EndedCheck {
                    root: &bounds.root.path,
                    line: &check.run,
                    scripts: &scripts,
                    output: &output,
                    started: started_at,
                    has_passed: status == CheckStatus::Passed,
                };
                run = run.into_iter().chain(ended.jvm_tests()).reduce(TestRun::and);
            }
        }
        if let Some(mut run) = run {
            find_titles(&mut run, &bounds.root.path);
            run.count_scripts(|file| is_test_script(&bounds.root.path.join(file)));
            result.take_in(run.masked(&secrets), check, scripts.goes_on_after_tests);
        } else if status == CheckStatus::Passed && command::started_no_test_script(&check.run, &output) {
            result.caveat = Some(Caveat::RanNoTest);
        }
    }
    if !result.status.passed() {
        let output = secrets.mask(&without_passes(&plain(&String::from_utf8_lossy(&output))));
        result.excerpt = Excerpt::of(&output);
        result.failure_count = count_failures(result.tests.as_deref(), &output);
        result.output = output_digest(
            &output,
            &std::env::temp_dir().to_string_lossy(),
            &bounds.root.path.to_string_lossy(),
        );
        if is_logged {
            result.log = path.map(|path| path.display().to_string());
        }
    }
    Ok(result)
}

/// Whether the file asserts as it is loaded, and declares no tests for Node to name.
fn is_test_script(path: &Path) -> bool {
    let bytes = tree::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    pattern!(r"(?m)^\s*(?:await )?assert[.(]").is_match(&bytes) && !text.contains("node:test")
}

fn log_name(check: &Check, secrets: &Secrets) -> String {
    let name = secrets.mask(check.name());
    let mut words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let word = words.find(|word| (1..16).contains(&word.len())).unwrap_or("check");
    format!("{word}-{:.8}", Digest::of(&check.run).to_string())
}
