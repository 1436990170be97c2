//! Proving that a set-up works, without disturbing a loop.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::hosts::{Setup, setup};
use super::install::{MARGIN, SCOPES, Scope};
use super::settings::{Entry, Settings};
use crate::gate::{Gate, Snapshot};
use crate::host::Host;
use crate::host::hook::{PROBE, signature};
use crate::sys;
use crate::sys::process::{Ending, Job};
use crate::text::{count, one_line, pattern};
use crate::verdict::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Fine,
    Warning,
    Problem,
}

#[derive(Debug)]
pub struct Finding {
    pub level: Level,
    pub what: String,
    pub fix: String,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, level: Level, what: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Finding { level, what: what.into(), fix: fix.into() });
    }

    /// A problem, from a message whose `hint:` is the fix.
    fn fault(&mut self, message: &str) {
        let (what, fix) = message.split_once("\nhint: ").unwrap_or((message, "correct that file"));
        self.add(Level::Problem, what, fix);
    }
}

pub fn examine(gate: &Gate, hosts: &[Host]) -> Result<Vec<Finding>> {
    let mut found = Findings::default();
    // The file on disk is what the next turn will read, whatever a running loop has pinned.
    let config = gate.root.config();
    let stop_time = config.as_ref().map(|config| config.limits).unwrap_or_default().or_defaults().stop_time;
    let mut any = false;
    for &host in hosts {
        any |= registrations(gate, host, setup(host)?, stop_time.0.as_secs(), &mut found);
    }
    if !any {
        let flag = if let [host] = hosts { format!(" --host {}", host.name()) } else { String::new() };
        found.add(Level::Problem, "the hook is not registered", format!("run `ralph-gate init{flag}`"));
    }
    match config.and_then(|_| gate.status()) {
        Ok(snapshot) => project(&snapshot, &mut found),
        Err(error) => found.fault(&format!("{error:#}")),
    }
    Ok(found.0)
}

/// Says if the host has our hook at all.
fn registrations(gate: &Gate, host: Host, setup: &Setup, stop_time: u64, found: &mut Findings) -> bool {
    let protocol = host.protocol();
    let (mut stops, mut prompts, mut has_plugin) = (Vec::<(String, Scope, Entry)>::new(), Vec::new(), false);
    for (scope, path) in SCOPES.into_iter().filter_map(|scope| Some((scope, setup.path(scope, &gate.root)?)))
    {
        let name = gate.root.relative(&path);
        let settings = match Settings::read(&path, setup.allows_comments) {
            Ok(settings) => settings,
            Err(error) => {
                found.fault(&format!("{error:#}"));
                continue;
            }
        };
        let value = settings.value();
        if value["disableAllHooks"] == true {
            found.add(
                Level::Problem,
                format!("{name} turns all hooks off"),
                "take `disableAllHooks` out of it",
            );
        }
        has_plugin |= value["enabledPlugins"]
            .as_object()
            .into_iter()
            .flatten()
            .any(|(plugin, on)| plugin.starts_with("ralph-gate@") && *on == true);
        for entry in settings.entries() {
            if entry.event == protocol.prompt_events[0] {
                prompts.push(entry.command);
            } else if entry.event == protocol.stop_events[0]
                && stops.iter().all(|(.., other)| other.command != entry.command)
            {
                stops.push((name.clone(), scope, entry));
            }
        }
    }
    if has_plugin {
        found.add(Level::Fine, "the Claude Code plugin is enabled", "");
        if sys::which("ralph-gate").is_none() {
            found.add(Level::Problem, "the plugin needs `ralph-gate` on PATH", "put its folder on PATH");
        }
    }
    for (name, scope, entry) in &stops {
        answers(gate, name, entry, found);
        let seconds = entry.timeout.map_or(setup.timeout.1, |timeout| timeout / setup.timeout.0);
        if seconds <= stop_time {
            let what = format!(
                "{name}: the host's timeout ({seconds}s) is not above stop_time ({stop_time}s); at its timeout the host lets the agent stop unchecked"
            );
            found.add(
                Level::Problem,
                what,
                format!("set \"timeout\": {}, or lower stop_time", (stop_time + MARGIN) * setup.timeout.0),
            );
        }
        if !prompts.contains(&entry.command) {
            let what = format!(
                "{name}: the same command is not registered for {}, so a turn is unguarded until its first stop",
                protocol.prompt_events[0]
            );
            found.add(Level::Warning, what, "register it there too; `ralph-gate init` adds a missing entry");
        }
        if *scope == Scope::User && !entry.command.contains("--manual") {
            found.add(
                Level::Problem,
                format!("{name}: this user-wide hook runs any cloned project's commands unasked"),
                "add `--manual` to it",
            );
        }
    }
    let automatic: Vec<_> = stops
        .iter()
        .filter(|(.., entry)| !entry.command.contains("--manual"))
        .map(|(name, ..)| name.as_str())
        .collect();
    if automatic.len() > 1 {
        let what =
            format!("the hook is registered twice, with different commands: {}", automatic.join(" and "));
        found.add(
            Level::Problem,
            what,
            "keep one: `ralph-gate uninstall --scope local` or `--scope project`",
        );
    }
    if let Some(trust) = setup.trust.filter(|_| !stops.is_empty()) {
        found.add(
            Level::Warning,
            format!("whether {} trusts the hook cannot be seen from here", protocol.title),
            trust,
        );
    }
    has_plugin || !stops.is_empty()
}

/// Runs the registered line as the host would.
fn answers(gate: &Gate, name: &str, entry: &Entry, found: &mut Findings) {
    let mut command = sys::shell(&entry.command);
    command.current_dir(&gate.root.path).env("CLAUDE_PROJECT_DIR", &gate.root.path);
    let payload = json!({"hook_event_name": PROBE, "cwd": gate.root.path.to_string_lossy()}).to_string();
    let output = Job::foreign(command, Duration::from_secs(30), Duration::from_millis(500))
        .input(payload)
        .output(1 << 20);
    let reply = output
        .as_ref()
        .ok()
        .and_then(|output| serde_json::from_slice::<Value>(&output.stdout).ok())
        .unwrap_or_default();
    let message = reply["systemMessage"].as_str().unwrap_or_default().trim_start_matches("ralph-gate: ");
    let (line, program) = (format!("{name}: `{}`", entry.command), entry.program());
    match output {
        Ok(output) if output.ending == Ending::Exited(0) && message.starts_with(&signature()) => {
            found.add(Level::Fine, format!("{line}: {message}"), "")
        }
        _ if message.starts_with("version ") => found.add(
            Level::Warning,
            format!("{line} is another release: {message}"),
            "install the same one everywhere",
        ),
        _ if !message.is_empty() => found.add(
            Level::Problem,
            format!("{line}: {}", one_line(message, 300)),
            "correct the command in that file",
        ),
        _ if program == "ralph-gate" && sys::which(&program).is_none() => {
            let fix = "put its folder on PATH, or run `ralph-gate uninstall` and then `ralph-gate init --scope local`";
            found.add(Level::Problem, format!("{line} cannot start: ralph-gate is not on PATH"), fix);
        }
        output => {
            let said = output.map_or_else(
                |error| error.to_string(),
                |output| String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned(),
            );
            found.add(
                Level::Problem,
                format!("{line} gave no JSON answer: {}", one_line(&said, 300)),
                "run `ralph-gate uninstall` and `ralph-gate init` again",
            );
        }
    }
}

fn project(snapshot: &Snapshot, found: &mut Findings) {
    let (plan, commands) = (&snapshot.work.plan, snapshot.current.check_commands());
    match &snapshot.vacancy {
        Some(vacancy) if vacancy.outcome == Outcome::Error => found.fault(&vacancy.reason),
        Some(vacancy) => found.add(
            Level::Warning,
            &vacancy.reason,
            format!("the hook is inactive until {plan} has a goal and tasks"),
        ),
        None => found.add(
            Level::Fine,
            format!(
                "{plan}: {}, {}",
                count(snapshot.work.tasks.len(), "task"),
                count(commands.len(), "command")
            ),
            "",
        ),
    }
    if snapshot.vacancy.is_none() && commands.is_empty() && snapshot.current.judge().is_none() {
        found.add(
            Level::Warning,
            "there is no check, so a tick rests on the agent's word alone",
            format!("add a line to {plan}: verify: `your test command`"),
        );
    }
    for warning in &snapshot.warnings {
        found.add(Level::Warning, warning, "correct that line, if it was meant to count");
    }
    for command in commands {
        if let Some(fix) = cannot_fail(command) {
            found.add(Level::Problem, format!("the check `{}` cannot fail", one_line(command, 200)), fix);
        }
    }
    let judge = snapshot.current.judge();
    if let Some(Err(error)) = judge.map(|agent| agent.ensure_installed()) {
        found.fault(&format!("the judge cannot start: {error}"));
    }
}

/// How to mend a command whose exit code is not its test's.
fn cannot_fail(command: &str) -> Option<&'static str> {
    let bare = pattern!(r#"'[^']*'|"[^"]*""#).replace_all(command.trim().as_bytes(), b"''");
    if pattern!(r"(?:^|\|\||;)\s*(?:true|:|exit 0|(?:echo|printf)\b(?:[^;&|]|>&)*)\s*$").is_match(&bare)
        && !command.contains("set -e")
    {
        return Some("end it with the command whose exit code should count");
    }
    let piped = pattern!(r"[^|]\|&?\s*(?:tee|tail|head|cat)\b[^;&|]*$").is_match(&bare);
    (piped && !command.contains("pipefail"))
        .then_some("take off the pipe: its last command hides the exit code, and the gate keeps a log anyway")
}

#[cfg(test)]
mod tests {
    use super::cannot_fail;

    #[test]
    fn checks_that_swallow_their_exit_code_are_found() {
        for command in
            ["a | tee log", "a 2>&1 | tail -5", "a || true", "a || echo 'no; way' >&2", "a; exit 0", "true"]
        {
            assert!(cannot_fail(command).is_some(), "{command}");
        }
        for command in [
            "a",
            "a && echo ok",
            "a || { echo no; exit 1; }",
            "a || echo no && false",
            "a | grep b",
            "grep '| tee' f",
            "echo a | b",
        ] {
            assert_eq!(cannot_fail(command), None, "{command}");
        }
    }
}
