//! How Codex is confined: by a permission profile, since `workspace-write` opens all of `.git` or none.
//! Codex marks its network proxy experimental. Through it, uv cannot reach a registry at a private IP address.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::confinement::{Enclosure, Sandbox};
use super::dialect::{ClientSandbox, flag_with};
use super::json::text;
use super::report::AgentReport;
use crate::sys::files::{self, MIB};
use crate::sys::{self, sandbox};
use crate::text::pattern;

pub(super) const SANDBOX: ClientSandbox = ClientSandbox {
    try_it,
    rights: "write only in the project, temp folder and package caches; reach only package registries; not push",
    replaced_by: &[],
    placeholders: &[],
    read_unreported_failures: Some(read_session_file),
};

const PROFILE: &str = "ralph-gate";

/// Only a fault of the sandbox itself counts, since the alternative is to run without one.
fn try_it() -> Result<(), String> {
    if sandbox::isolation_surely_works() {
        return Ok(());
    }
    let (Some(codex), Ok(harmless)) = (sys::which("codex"), std::env::current_exe()) else { return Ok(()) };
    let mut command = Command::new(codex);
    command.args(["sandbox", "--"]).arg(harmless).arg("--version");
    let of_sandbox = pattern!("bwrap|bubblewrap|namespace|sandbox-exec");
    match sandbox::complaint_of(command) {
        Some(complaint) if of_sandbox.is_match(complaint.as_bytes()) => Err(format!(
            "it cannot start here ({complaint}); on Linux, install bubblewrap and allow unprivileged user namespaces"
        )),
        _ => Ok(()),
    }
}

pub(super) fn confine(command: &mut Command, enclosure: &Enclosure) -> Result<()> {
    // The person's settings may keep such variables from commands.
    for (name, value) in &enclosure.git_variables {
        set(command, &format!("shell_environment_policy.set.{name}"), &quoted(value));
    }
    if *enclosure.sandbox != Sandbox::On {
        command.args(["--sandbox", "danger-full-access"]);
        return Ok(());
    }
    set(command, "default_permissions", &quoted(PROFILE));
    let filesystem = filesystem_rules(command, enclosure);
    set(command, &format!("permissions.{PROFILE}.filesystem"), &filesystem);
    if enclosure.has_sandboxed_shell() {
        // Without the proxy, the list of hosts counts for nothing.
        set(command, "features.network_proxy.enabled", "true");
        set(command, &format!("permissions.{PROFILE}.network"), &network_rules(enclosure));
    }
    Ok(())
}

fn network_rules(enclosure: &Enclosure) -> String {
    let hosts: Vec<_> =
        enclosure.registries.iter().map(|host| format!("{}=\"allow\"", quoted(host))).collect();
    format!("{{enabled=true,allow_local_binding=true,domains={{{}}}}}", hosts.join(","))
}

/// A rule cannot have a path that looks like a pattern. Such a one is given from a root of the workspace.
fn filesystem_rules(command: &mut Command, enclosure: &Enclosure) -> String {
    let places = &enclosure.places;
    let rule = |path: &Path, access: &str| format!("{}=\"{access}\"", quoted(&path.to_string_lossy()));
    let mut rules = vec![rule(Path::new(":root"), "read")];
    let mut in_each_root = vec![rule(Path::new("."), "write")];
    for folder in &places.writable {
        if looks_like_pattern(folder) {
            command.arg(flag_with("--add-dir", folder));
        } else {
            rules.push(rule(folder, "write"));
        }
    }
    for path in &places.read_only {
        if !looks_like_pattern(path) {
            rules.push(rule(path, "read"));
            continue;
        }
        let from_roots = places.writable.iter().filter_map(|folder| path.strip_prefix(folder).ok());
        let shortest =
            from_roots.filter(|path| !looks_like_pattern(path)).min_by_key(|path| path.iter().count());
        in_each_root.extend(shortest.map(|path| rule(path, "read")));
    }
    in_each_root.sort();
    in_each_root.dedup();
    format!("{{{},\":workspace_roots\"={{{}}}}}", rules.join(","), in_each_root.join(","))
}

fn looks_like_pattern(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '[', ']'])
}

fn set(command: &mut Command, key: &str, value: &str) {
    command.args(["-c", &format!("{key}={value}")]);
}

/// A JSON string is a TOML string too.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A command that the sandbox stops at once has no event. Only the session's file has its result.
fn read_session_file(report: &mut AgentReport) {
    let Some(file) = report.thread.as_deref().and_then(session_file) else { return };
    let failed = pattern!(
        r"(?m)^(?:Process exited with code|Exit code:) -?[1-9]|\A(?:patch rejected|exec_command failed)"
    );
    for line in files::read_tail(&file, 4 * MIB).unwrap_or_default().split(|&byte| byte == b'\n') {
        let entry: Value = serde_json::from_slice(line).unwrap_or_default();
        let output = text(&entry["payload"]["output"]);
        if text(&entry["payload"]["type"]).ends_with("call_output") && failed.is_match(output.as_bytes()) {
            report.record_failed_call(output);
        }
    }
}

/// It is `sessions/YEAR/MONTH/DAY/rollout-TIME-THREAD.jsonl`.
fn session_file(thread: &str) -> Option<PathBuf> {
    let home = sys::variable("CODEX_HOME").map(PathBuf::from);
    let mut paths = vec![home.or_else(|| Some(std::env::home_dir()?.join(".codex")))?.join("sessions")];
    for _ in ["year", "month", "day", "file"] {
        // The session may have begun before midnight.
        paths.sort();
        paths = paths.iter().rev().take(2).flat_map(|folder| files::paths_in(folder)).collect();
    }
    paths.into_iter().find(|path| path.to_string_lossy().ends_with(&format!("{thread}.jsonl")))
}
