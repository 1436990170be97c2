//! Windows. It has no process groups to signal, so `taskkill` ends a process tree.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

pub const STOP_SIGNALS: &[i32] = &[signal_hook::consts::SIGTERM, signal_hook::consts::SIGINT];
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// A command line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

pub fn check_shell(line: &str) -> Command {
    shell(line)
}

pub fn in_own_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn is_running(pid: u32) -> bool {
    let filter = format!("PID eq {pid}");
    let Ok(listing) = Command::new("tasklist").args(["/NH", "/FO", "CSV", "/FI", &filter]).output() else {
        return false;
    };
    String::from_utf8_lossy(&listing.stdout).contains(&format!("\"{pid}\""))
}

/// There is no TERM to send, so this only says if the process is still there.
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

pub fn start_watchdog() -> Option<Child> {
    None
}

pub fn start_remover(_folder: &Path) -> Option<Child> {
    None
}

/// This needs developer mode.
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name("").join(target).is_file() {
        std::os::windows::fs::symlink_file(target, link)
    } else {
        std::os::windows::fs::symlink_dir(target, link)
    }
}

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir(path)
}

pub fn is_executable(_metadata: &Metadata) -> bool {
    false
}

pub fn is_public(_metadata: &Metadata) -> bool {
    false
}

/// The time of the last write, in seconds and nanoseconds since 1970.
pub fn change_time(metadata: &Metadata) -> (i64, i64) {
    // Windows counts ticks of 100 nanoseconds from the year 1601.
    const TICKS_PER_SECOND: u64 = 10_000_000;
    const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;
    let ticks = metadata.last_write_time();
    let seconds = (ticks / TICKS_PER_SECOND) as i64 - SECONDS_FROM_1601_TO_1970;
    let nanoseconds = (ticks % TICKS_PER_SECOND * 100) as i64;
    (seconds, nanoseconds)
}

pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn restrict_to_owner(_options: &mut OpenOptions) {}

pub fn copy_owner(_from: &Metadata, _to: &File) {}

pub fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
