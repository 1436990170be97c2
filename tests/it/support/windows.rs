//! Windows, with Git Bash. `unix.rs` has the same items.

use std::path::{Path, PathBuf};
use std::process::Command;

fn git_folder() -> PathBuf {
    let git = which::which("git").unwrap();
    git.ancestors().find(|folder| folder.join("usr/bin/sh.exe").is_file()).unwrap().to_owned()
}

/// The only folders whose programs tests can reach by name, so that no installed agent is ever started.
pub fn tools() -> Vec<PathBuf> {
    let system = Path::new(&std::env::var_os("SystemRoot").unwrap()).join("System32");
    let powershell = system.join("WindowsPowerShell/v1.0");
    vec![git_folder().join("usr/bin"), git_folder().join("cmd"), system, powershell]
}

pub fn shell() -> PathBuf {
    git_folder().join("usr/bin/sh.exe")
}

/// Hardly any program starts without these.
pub fn add_variables(command: &mut Command, home: &Path) {
    for name in ["SystemRoot", "PATHEXT", "TEMP", "TMP"] {
        command.envs(std::env::var_os(name).map(|value| (name, value)));
    }
    command.env("USERPROFILE", home);
}

pub fn install(binary: &Path, folder: &Path) {
    std::fs::copy(binary, folder.join("ralph-gate.exe")).unwrap();
}

/// Git Bash goes by the `#!`.
pub fn make_executable(_path: &Path) {}

/// `pid` is one of Git Bash's own.
pub fn is_running(pid: &str) -> bool {
    Command::new(shell()).args(["-c", &format!("kill -0 {pid}")]).output().unwrap().status.success()
}
