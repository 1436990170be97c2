//! Windows. It has no process groups to signal, so `taskkill` ends a process tree.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

pub const PROGRAM_ENDINGS: &[&str] = &[".exe", ".cmd", ".bat"];
pub const STOP_SIGNALS: &[i32] = &[signal_hook::consts::SIGTERM, signal_hook::consts::SIGINT];
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// A command line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

pub fn in_own_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn is_running(pid: u32) -> bool {
    let listed =
        Command::new("tasklist").args(["/NH", "/FO", "CSV", "/FI", &format!("PID eq {pid}")]).output();
    listed.is_ok_and(|listed| String::from_utf8_lossy(&listed.stdout).contains(&format!("\"{pid}\"")))
}

pub fn ask_group_to_end(leader: u32) -> bool {
    is_running(leader)
}

/// Nothing was asked of the group, so there is no reason to wait for it.
pub fn group_is_running(_leader: u32) -> bool {
    false
}

pub fn kill_group(leader: u32) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
}

pub fn signal_of(_status: ExitStatus) -> Option<i32> {
    None
}

pub fn watchdog() -> Option<Child> {
    None
}

pub fn is_executable(_meta: &Metadata) -> bool {
    false
}

pub fn is_public(_meta: &Metadata) -> bool {
    false
}

pub fn change_time(meta: &Metadata) -> (i64, i64) {
    const TICKS: u64 = 10_000_000;
    const FROM_1601_TO_1970: i64 = 11_644_473_600;
    let time = meta.last_write_time();
    ((time / TICKS) as i64 - FROM_1601_TO_1970, (time % TICKS * 100) as i64)
}

pub fn open_at_once(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn private(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

pub fn copy_owner(_from: &Metadata, _to: &File) {}

pub fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// `canonicalize` gives a `\\?\` path, which `cmd` cannot work in.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.metadata()?;
    std::path::absolute(path)
}
