//! What an agent was not allowed to do. Told from its tools' results, never from what the model writes.

use super::confinement::NO_PUSH;
use crate::text::one_line;

/// How the clients, the system and Docker put it when a sandbox is in a command's way.
const SANDBOX_PHRASES: [&str; 11] = [
    "read-only file system",
    "operation not permitted",
    "docker.sock",
    "docker daemon",
    "deny network-outbound",
    "active sandbox policy",
    "sandbox's writable paths",
    "patch rejected: writing outside",
    "bwrap: ",
    "sandbox is required",
    "cannot start sandboxed",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Denial {
    /// `may_be_ours` if `--no-sandbox` would lift some of the limits on its tools.
    Tool {
        name: String,
        may_be_ours: bool,
    },
    /// With the line that tells of it.
    Sandbox(String),
    Push,
}

pub(super) fn shows_refused_push(output: &str) -> bool {
    output.contains(&format!("transport '{NO_PUSH}' not allowed"))
}

/// The line in the output of a failed call that a sandbox would explain.
pub(super) fn sandbox_complaint_in(output: &str) -> Option<String> {
    let line = output.lines().find(|line| {
        let line = line.to_lowercase();
        SANDBOX_PHRASES.iter().any(|phrase| line.contains(phrase))
    })?;
    Some(one_line(line, 200))
}
