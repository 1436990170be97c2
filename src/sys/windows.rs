//! Windows. `unix.rs` has the same public items.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::OnceLock;
use std::time::Duration;

use win32job::{ExtendedLimitInfo, Job};

use super::WindowsShell;

/// PowerShell 5 has no `||`, and a missing command is exit code 1 there anyway.
pub const OR_EXIT_1: &str = "";
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const ES_CONTINUOUS: u32 = 0x8000_0000;
const ES_SYSTEM_REQUIRED: u32 = 0x1;
/// What `cmd` gives for a command that it cannot find. Other shells give 127.
const CMD_NOT_FOUND: i32 = 9009;

pub fn stop_signals() -> &'static [i32] {
    &[signal_hook::consts::SIGTERM, signal_hook::consts::SIGINT]
}

/// A command line for Git Bash, or for `cmd` where there is none.
pub fn shell(line: &str) -> Command {
    in_git_bash(line).unwrap_or_else(|| {
        // It would stop reading at the first line's end.
        let line = line.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join(" & ");
        let mut command = Command::new("cmd");
        // Left to itself, `cmd /C` turns a missing command into exit code 1.
        command.args(["/S", "/C"]).raw_arg(format!("\"{line} & call exit %^errorlevel%\""));
        command
    })
}

pub fn check_shell(line: &str) -> Command {
    shell(line)
}

/// A hook's line, in the shell that a host would use.
pub fn hook_shell(line: &str, wanted: WindowsShell) -> Command {
    if wanted == WindowsShell::GitBash
        && let Some(command) = in_git_bash(line)
    {
        return command;
    }
    let mut command = Command::new("powershell");
    command.args(["-NoProfile", "-NonInteractive", "-Command", line]);
    command
}

fn in_git_bash(line: &str) -> Option<Command> {
    static BASH: OnceLock<Option<PathBuf>> = OnceLock::new();
    let bash = BASH.get_or_init(find_git_bash).as_ref()?;
    let mut command = Command::new(bash);
    // It has its own rules for backslashes in arguments, and a variable is not subject to them.
    command.args(["-c", "eval \"$RALPH_GATE_LINE\""]).env("RALPH_GATE_LINE", line);
    Some(command)
}

/// The `bash` on PATH is often WSL's, which is another system, and the `git` there may be a shim.
fn find_git_bash() -> Option<PathBuf> {
    if let Some(named) = super::variable("CLAUDE_CODE_GIT_BASH_PATH") {
        return Some(named.into());
    }
    let inside_git = path_from(Command::new("git").arg("--exec-path").output().ok()?.stdout.trim_ascii());
    inside_git.ancestors().take(4).map(|folder| folder.join("bin/bash.exe")).find(|bash| bash.is_file())
}

/// The first word of a hook's line.
pub fn program_word(path: &str) -> String {
    crate::text::for_bash_and_powershell(path)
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

pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code().map(|code| if code == CMD_NOT_FOUND { 127 } else { code })
}

pub fn signal_of(_status: ExitStatus) -> Option<i32> {
    None
}

/// A job object. Windows ends all that is in it when it is dropped, or when we die.
pub struct Watchdog(Job);

impl Watchdog {
    pub fn start() -> Option<Self> {
        Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close()).ok().map(Self)
    }

    pub fn watch(&mut self, leader: &Child) {
        // This fails only for a child that has ended already.
        let _ = self.0.assign_process(leader.as_raw_handle() as isize);
    }
}

// SAFETY: these are the functions' signatures, and any value of these types is valid for them.
#[expect(unsafe_code, reason = "std has no such calls")]
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn SetThreadExecutionState(flags: u32) -> u32;
    safe fn QueryUnbiasedInterruptTime(ticks: &mut u64) -> i32;
}

/// For timeouts. Here std's clock goes on while the machine sleeps, and this one does not.
#[derive(Clone, Copy)]
pub struct AwakeInstant(Duration);

impl AwakeInstant {
    pub fn now() -> Self {
        const NANOSECONDS_PER_TICK: u64 = 100;
        let mut ticks = 0;
        // It fails only for a null pointer.
        QueryUnbiasedInterruptTime(&mut ticks);
        Self(Duration::from_nanos(ticks * NANOSECONDS_PER_TICK))
    }

    pub fn elapsed(&self) -> Duration {
        Self::now().0.saturating_sub(self.0)
    }
}

/// Keeps the machine awake. Windows ties that to the thread, and so ends it when we die.
pub struct SleepBlocker(());

impl SleepBlocker {
    pub fn start() -> Option<Self> {
        if SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) == 0 {
            return None;
        }
        Some(Self(()))
    }
}

impl Drop for SleepBlocker {
    fn drop(&mut self) {
        SetThreadExecutionState(ES_CONTINUOUS);
    }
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

pub fn copy_folder_access(_like: &Metadata, _folder: &Path) -> io::Result<()> {
    Ok(())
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
