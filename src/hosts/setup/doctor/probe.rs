//! Running a registered command as the host would, to see whether ralph-gate answers.

use std::io;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::Diagnoses;
use crate::hosts::hook::{PROBE, signature};
use crate::hosts::setup::entry::HookEntry;
use crate::project::Root;
use crate::sys::process::{Ending, Output, Subprocess};
use crate::sys::{self, WindowsShell};
use crate::text::one_line;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const GRACE: Duration = Duration::from_millis(500);
const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// Adds one diagnosis about `entry`, which is in the settings file `file_name`.
pub(super) fn examine(
    root: &Root,
    file_name: &str,
    entry: &HookEntry,
    shell: WindowsShell,
    found: &mut Diagnoses,
) {
    let subject = format!("{file_name}: `{}`", entry.command);
    let output = match send_probe(root, entry, shell) {
        Ok(output) => output,
        Err(error) => return report_no_answer(&subject, entry, &error.to_string(), found),
    };

    let message = message_in(&output.stdout);
    if message.is_empty() {
        let printed = [output.stderr, output.stdout].concat();
        report_no_answer(&subject, entry, &String::from_utf8_lossy(&printed), found);
    } else if output.ending == Ending::Exited(0) && message.starts_with(&signature()) {
        found.fine(format!("{subject}: {message}"));
    } else if message.starts_with("version ") {
        found.warning(format!("{subject} is another release: {message}"), "install the same one everywhere");
    } else {
        found.problem(format!("{subject}: {}", one_line(&message, 300)), "correct the command in that file");
    }
}

fn send_probe(root: &Root, entry: &HookEntry, shell: WindowsShell) -> io::Result<Output> {
    let mut command = match &entry.args {
        Some(_) => Command::new(&entry.program),
        None => sys::hook_shell(&entry.command, shell),
    };
    command.args(entry.args.iter().flatten());
    command.current_dir(&root.path).env("CLAUDE_PROJECT_DIR", &root.path);
    let payload = json!({"hook_event_name": PROBE, "cwd": root.path.to_string_lossy()});
    Subprocess::foreign(command, TIME_LIMIT, GRACE).input(payload.to_string()).output(MAX_OUTPUT_BYTES)
}

/// The message for the user in a hook's reply. Empty if there is none.
fn message_in(stdout: &[u8]) -> String {
    let reply: Value = serde_json::from_slice(stdout).unwrap_or_default();
    let message = reply["systemMessage"].as_str().unwrap_or_default();
    message.trim_start_matches("ralph-gate: ").to_owned()
}

fn report_no_answer(subject: &str, entry: &HookEntry, printed: &str, found: &mut Diagnoses) {
    if entry.program == "ralph-gate" && sys::which("ralph-gate").is_none() {
        found.problem(
            format!("{subject} cannot start: ralph-gate is not on PATH"),
            "put its folder on PATH, or run `ralph-gate uninstall` and then `ralph-gate init --scope local`",
        );
    } else {
        found.problem(
            format!("{subject} gave no JSON answer: {}", one_line(printed, 300)),
            "run `ralph-gate uninstall` and `ralph-gate init` again",
        );
    }
}
