//! Trying whether the clients' sandboxes can start on this machine. An error says what to do about it.

use std::process::Command;
use std::time::Duration;

use super::process::{Ending, Subprocess};
use super::which;
use crate::text::one_line;

const PATIENCE: Duration = Duration::from_secs(10);
/// A command that any of these systems has, whatever is on PATH.
const NOTHING: [&str; 3] = ["/bin/sh", "-c", ":"];
const ALLOW_NAMESPACES: &str = "allow unprivileged user namespaces";

/// What a sandbox needs on Linux to reach the network from its own namespace.
#[derive(Clone, Copy)]
pub enum NetworkHelper {
    Socat,
    Slirp,
}

/// Seatbelt on macOS, and bubblewrap with `helper` on Linux.
pub fn try_sandbox(helper: NetworkHelper) -> Result<(), String> {
    if !cfg!(target_os = "linux") {
        return try_seatbelt();
    }
    match helper {
        NetworkHelper::Socat => {
            ensure_on_path(&[("bwrap", "bubblewrap"), ("socat", "socat")])?;
            try_bubblewrap()?;
            try_command("socat", &["-V"], "install it anew")
        }
        NetworkHelper::Slirp => {
            ensure_on_path(&[
                ("bwrap", "bubblewrap"),
                ("slirp4netns", "slirp4netns"),
                ("iptables", "iptables"),
                ("iptables-restore", "iptables"),
                ("ip6tables", "iptables"),
                ("ip6tables-restore", "iptables"),
                ("ip", "iproute2"),
                ("unshare", "util-linux"),
                ("nsenter", "util-linux"),
            ])?;
            try_bubblewrap()?;
            try_private_network()
        }
    }
}

/// For a client that brings a bubblewrap of its own, and prefers the one on PATH.
pub fn isolation_surely_works() -> bool {
    if !cfg!(target_os = "linux") {
        return try_seatbelt().is_ok();
    }
    if which("bwrap").is_some() {
        return try_bubblewrap().is_ok();
    }
    let arguments = [&["--map-root-user", "--mount", "--net"][..], &NOTHING].concat();
    try_command("/usr/bin/unshare", &arguments, ALLOW_NAMESPACES).is_ok()
}

/// What `command` complains of, if it does not succeed.
pub fn complaint_of(command: Command) -> Option<String> {
    match Subprocess::trusted(command, PATIENCE).output(1 << 16) {
        Ok(output) if output.ending == Ending::Exited(0) => None,
        Ok(output) => {
            let stderr = String::from_utf8_lossy(&output.stderr);
            Some(one_line(stderr.trim_end().lines().last().unwrap_or("it gave no reason"), 160))
        }
        Err(error) => Some(error.to_string()),
    }
}

fn try_seatbelt() -> Result<(), String> {
    if !cfg!(target_os = "macos") {
        return Err("there is none for this system; on Windows, use WSL 2".into());
    }
    let arguments = [&["-p", "(version 1)(allow default)"][..], &NOTHING].concat();
    try_command("/usr/bin/sandbox-exec", &arguments, "start the run outside any other sandbox")
}

fn try_bubblewrap() -> Result<(), String> {
    let mut arguments = vec!["--unshare-user", "--unshare-pid", "--unshare-net"];
    arguments.extend(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    arguments.extend(NOTHING);
    try_command("bwrap", &arguments, ALLOW_NAMESPACES)
}

fn try_private_network() -> Result<(), String> {
    if let Err(error) = std::fs::File::options().read(true).write(true).open("/dev/net/tun") {
        return Err(format!("allow the use of /dev/net/tun ({error})"));
    }
    try_command("slirp4netns", &["--version"], "install it anew")?;
    // The rule is set in a network namespace that ends with the command.
    let mut arguments = vec!["--map-current-user", "--keep-caps", "--net"];
    arguments.extend(["iptables", "-A", "OUTPUT", "-j", "ACCEPT"]);
    try_command("unshare", &arguments, "let iptables work in an unprivileged user namespace")
}

/// Each program comes with the name of its package.
fn ensure_on_path(programs: &[(&str, &str)]) -> Result<(), String> {
    let missing = programs.iter().filter(|(program, _)| which(program).is_none());
    let mut packages: Vec<_> = missing.map(|(_, package)| *package).collect();
    packages.dedup();
    if packages.is_empty() {
        return Ok(());
    }
    let mut advice = format!("install {}", packages.join(", ").replace("bubblewrap", "bubblewrap (bwrap)"));
    if packages.contains(&"iptables") {
        advice += ", with /usr/sbin on PATH";
    }
    Err(advice)
}

fn try_command(program: &str, arguments: &[&str], remedy: &str) -> Result<(), String> {
    let mut command = Command::new(program);
    command.args(arguments);
    match complaint_of(command) {
        Some(complaint) => Err(format!("{program} cannot start here ({complaint}); {remedy}")),
        None => Ok(()),
    }
}
