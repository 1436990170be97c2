//! Linux and macOS. `windows.rs` has the same public items.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process, test_kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::WindowsShell;

/// For timeouts. Here std's clock stands still while the machine sleeps.
pub type AwakeInstant = std::time::Instant;

pub fn stop_signals() -> &'static [i32] {
    // A handler would undo `nohup`, for us and for every child.
    if is_ignored(SIGHUP) { &[SIGTERM, SIGINT] } else { &[SIGTERM, SIGINT, SIGHUP] }
}

#[expect(unsafe_code, reason = "neither rustix nor signal-hook has a safe way to ask")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills in `current`.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// A command line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

/// A check's command line. People write those for bash, and dash reads `&>` as something else.
pub fn check_shell(line: &str) -> Command {
    let mut command = Command::new(which::which("bash").unwrap_or_else(|_| "/bin/sh".into()));
    command.arg("-c").arg(line);
    command
}

/// A hook's line, in the shell that a host would use.
pub fn hook_shell(line: &str, _on_windows: WindowsShell) -> Command {
    shell(line)
}

/// The first word of a hook's line.
pub fn program_word(path: &str) -> String {
    crate::text::quoted(path)
}

/// Goes at the end of a hook's line, so that every failure is exit code 1.
pub const OR_EXIT_1: &str = " || exit 1";

pub fn in_own_group(command: &mut Command) {
    command.process_group(0);
}

pub fn is_running(pid: u32) -> bool {
    let Some(pid) = process_id(pid) else { return false };
    target_exists(test_kill_process(pid))
}

/// Sends TERM to the group, and says if there is such a group.
pub fn ask_group_to_end(leader: u32) -> bool {
    let Some(group) = group_id(leader) else { return false };
    target_exists(kill_process_group(group, Signal::TERM))
}

pub fn kill_group(leader: u32) {
    if let Some(group) = group_id(leader) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

pub fn group_is_running(leader: u32) -> bool {
    let Some(group) = group_id(leader) else { return false };
    if !target_exists(test_kill_process_group(group)) {
        return false;
    }
    // A signal also reaches zombies, and in a container nothing may ever reap them.
    // Only `/proc` tells them apart, so without it the group counts as running.
    let Ok(processes) = fs::read_dir("/proc") else { return true };
    processes.flatten().any(|process| group_of_live_process(&process.path()) == Some(leader))
}

/// The group of the process whose folder in `/proc` this is. `None` for a zombie.
fn group_of_live_process(folder: &Path) -> Option<u32> {
    // The line is `PID (NAME) STATE PARENT GROUP …`, and the name may hold any character.
    let stat = fs::read_to_string(folder.join("stat")).ok()?;
    let (_, after_name) = stat.rsplit_once(") ")?;
    let mut fields = after_name.split(' ');
    let state = fields.next()?;
    let _parent = fields.next()?;
    let group = fields.next()?;
    if state == "Z" {
        return None;
    }
    group.parse().ok()
}

/// `None` for a number that no process can have, such as 0.
fn process_id(pid: u32) -> Option<Pid> {
    Pid::from_raw(i32::try_from(pid).ok()?)
}

fn group_id(leader: u32) -> Option<Pid> {
    // A signal to group 1 would go to every process.
    if leader == 1 {
        return None;
    }
    process_id(leader)
}

/// A signal that we are not permitted to send still shows that its target exists.
fn target_exists(sent: Result<(), Errno>) -> bool {
    matches!(sent, Ok(()) | Err(Errno::PERM))
}

pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code()
}

pub fn signal_of(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Ends a job's group if we are killed outright. It is a shell that reads the group's id
/// from us, and then waits for its input to close, which happens when we die.
pub struct Watchdog(Child);

impl Watchdog {
    /// Call this before the job starts, so that its group is unwatched only for a moment.
    pub fn start() -> Option<Self> {
        let script =
            "read group || exit; read _; kill -s TERM -- -$group || exit; sleep 1; kill -s KILL -- -$group";
        let mut command = shell(script);
        command.env_clear().env("PATH", "/usr/bin:/bin").current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        in_own_group(&mut command);
        command.spawn().ok().map(Self)
    }

    pub fn watch(&mut self, leader: &Child) {
        if let Some(stdin) = &mut self.0.stdin {
            let _ = stdin.write_all(format!("{}\n", leader.id()).as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // After a panic the job may still run. The watchdog sees its input close, and ends the job.
        if !std::thread::panicking() && self.0.kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}

#[cfg(target_os = "macos")]
const BLOCK_SLEEP: &str = "caffeinate -i cat";

// Before version 257, systemd lets a user's desktop pass over that user's locks, so GNOME is asked too.
// From then on it may ask for a password, and has a flag against that, which older ones refuse.
// An `idle` lock may keep the screen on and unlocked, but over SSH it is the only one to be had.
#[cfg(not(target_os = "macos"))]
const BLOCK_SLEEP: &str = r#"
    exec 3<&0
    gnome-session-inhibit --app-id ralph-gate --reason "Agents are at work" --inhibit suspend cat <&3 &
    no_prompt=--no-ask-password
    systemd-inhibit $no_prompt --version || no_prompt=
    for what in sleep idle; do
        systemd-inhibit $no_prompt --what=$what --who=ralph-gate --why="Agents are at work" cat && break
    done
    wait
"#;

/// The system's program that keeps the machine awake for as long as a command runs.
/// The command is `cat`, which ends when we die. The watchdog is for a program that hangs.
pub struct SleepBlocker {
    shell: Child,
    _watchdog: Option<Watchdog>,
}

impl SleepBlocker {
    pub fn start() -> Option<Self> {
        let mut command = shell(BLOCK_SLEEP);
        command.current_dir("/").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        in_own_group(&mut command);
        let mut watchdog = Watchdog::start();
        let shell = command.spawn().ok()?;
        if let Some(watchdog) = &mut watchdog {
            watchdog.watch(&shell);
        }
        Some(Self { shell, _watchdog: watchdog })
    }
}

impl Drop for SleepBlocker {
    fn drop(&mut self) {
        kill_group(self.shell.id());
        let _ = self.shell.wait();
    }
}

/// Starts a shell that removes `folder` once its input closes, which happens when we die.
pub fn start_remover(folder: &Path) -> Option<Child> {
    // A check may go on writing there for a second, until its watchdog has ended it.
    let mut command =
        shell(r#"trap '' TERM INT HUP; read _; rm -rf "$0"; sleep 2; chmod -R u+w "$0"; rm -rf "$0""#);
    command.arg(folder).env_clear().env("PATH", "/usr/bin:/bin").current_dir("/");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    in_own_group(&mut command);
    command.spawn().ok()
}

pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

/// Only its owner can enter it. It is an error if it exists.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o700).create(path)
}

/// Gives `folder` the group and the mode of `like`, and its owner every right.
pub fn copy_folder_access(like: &Metadata, folder: &Path) -> io::Result<()> {
    let mut mode = like.mode() | 0o700;
    if std::os::unix::fs::chown(folder, None, Some(like.gid())).is_err() {
        // Another group gets no more than anyone does.
        mode = (mode & !0o070) | ((mode & 0o007) << 3);
    }
    fs::set_permissions(folder, fs::Permissions::from_mode(mode))
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o111 != 0
}

/// Whether any user may put files in this folder, as in `/tmp`.
pub fn is_public(metadata: &Metadata) -> bool {
    let is_sticky = metadata.mode() & 0o1000 != 0;
    let anyone_may_write = metadata.mode() & 0o002 != 0;
    is_sticky && anyone_may_write
}

/// Seconds and nanoseconds. It changes whenever the file is written, even if its modification time is put back.
pub fn change_time(metadata: &Metadata) -> (i64, i64) {
    (metadata.ctime(), metadata.ctime_nsec())
}

/// Opens for reading. A plain `open` of a FIFO would wait for a writer.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    let non_blocking = OFlags::NONBLOCK.bits().cast_signed();
    OpenOptions::new().read(true).custom_flags(non_blocking).open(path)
}

pub fn restrict_to_owner(options: &mut OpenOptions) {
    options.mode(0o600);
}

pub fn copy_owner(from: &Metadata, to: &File) {
    // Only root may give a file away; for anyone else the owner is already right.
    let _ = fchown(to, Some(from.uid()), Some(from.gid()));
}

/// The path for a file name as git prints it.
pub fn path_from(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}
