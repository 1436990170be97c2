//! Linux and macOS.
#![expect(unsafe_code, reason = "std cannot send a signal")]

use std::ffi::OsStr;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

pub const PROGRAM_ENDINGS: &[&str] = &[""];
pub const STOP_SIGNALS: &[i32] = &[libc::SIGTERM, libc::SIGINT, libc::SIGHUP];

/// A command line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

pub fn in_own_group(command: &mut Command) {
    command.process_group(0);
}

/// Sends `signal` to a process, or with `sign` -1 to its group, and says if there is one.
fn send(sign: i32, pid: u32, signal: i32) -> bool {
    // 0 would mean our own group, and -1 every process.
    let Some(pid) = i32::try_from(pid).ok().filter(|&pid| pid > 1 || (pid == 1 && sign == 1)) else {
        return false;
    };
    // SAFETY: kill takes two integers and touches no memory of ours.
    let sent = unsafe { libc::kill(sign * pid, signal) } == 0;
    sent || io::Error::last_os_error().raw_os_error() == Some(libc::EPERM)
}

pub fn is_running(pid: u32) -> bool {
    send(1, pid, 0)
}

pub fn ask_group_to_end(leader: u32) -> bool {
    send(-1, leader, libc::SIGTERM)
}

pub fn group_is_running(leader: u32) -> bool {
    send(-1, leader, 0) && has_live_member(leader).unwrap_or(true)
}

/// A signal reaches zombies too, and in a container nothing may be reaping them.
/// `None` where there is no `/proc` to ask.
fn has_live_member(leader: u32) -> Option<bool> {
    let is_member = |entry: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        Some(fields.next()? != "Z" && fields.nth(1)?.parse() == Ok(leader))
    };
    Some(std::fs::read_dir("/proc").ok()?.flatten().filter_map(is_member).any(|is_member| is_member))
}

pub fn kill_group(leader: u32) {
    send(-1, leader, libc::SIGKILL);
}

pub fn signal_of(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// A process that ends a group if we are killed outright: it reads the group's id, then
/// waits for its input to close. It starts first, so the group is never unwatched for long.
pub fn watchdog() -> Option<Child> {
    let script =
        "read group || exit; read _; kill -s TERM -- -$group || exit; sleep 1; kill -s KILL -- -$group";
    let mut command = shell(script);
    command.env_clear().env("PATH", "/usr/bin:/bin").current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

pub fn is_executable(meta: &Metadata) -> bool {
    meta.mode() & 0o111 != 0
}

/// Whether any user may put files in this folder, as in `/tmp`.
pub fn is_public(meta: &Metadata) -> bool {
    meta.mode() & 0o1002 == 0o1002
}

/// Changes whenever the file is written, even if its modification time is put back.
pub fn change_time(meta: &Metadata) -> (i64, i64) {
    (meta.ctime(), meta.ctime_nsec())
}

/// Opens for reading without waiting for a writer, should it be a FIFO.
pub fn open_at_once(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

pub fn private(options: &mut OpenOptions) -> &mut OpenOptions {
    options.mode(0o600)
}

pub fn copy_owner(from: &Metadata, to: &File) {
    // Only root may give a file away; for anyone else the owner is already right.
    let _ = std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()));
}

pub fn path_from(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}
