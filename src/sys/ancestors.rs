//! The processes above this one.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// A shell, a launcher from npm and the plugin's script may each stand between a host and its hook.
const MOST_WRAPPERS: usize = 6;

pub struct Ancestor {
    pub exe: PathBuf,
    /// The same program, even if an update has replaced its file.
    pub runnable: PathBuf,
    pub args: Vec<OsString>,
    /// Where it runs.
    pub folder: PathBuf,
    /// Of the environment that it was started with.
    pub variable_names: Vec<String>,
}

/// The nearest process above this one that does not merely pass its own stdin on.
pub fn feeder() -> Option<Ancestor> {
    let mut system = System::new().ok()?;
    let mut pid = read(&mut system, sysinfo::get_current_pid().ok()?)?.parent()?;
    for _ in 0..=MOST_WRAPPERS {
        let process = read(&mut system, pid)?;
        if !passes_stdin_on(process) {
            let exe = process.exe()?.to_owned();
            let runnable = if exe.exists() { exe.clone() } else { format!("/proc/{pid}/exe").into() };
            let folder = process.cwd().unwrap_or(Path::new("")).to_owned();
            let variable_names = process.environ().iter().map(|entry| name_of(entry)).collect();
            return Some(Ancestor { exe, runnable, args: process.cmd().to_vec(), folder, variable_names });
        }
        pid = process.parent()?;
    }
    None
}

fn name_of(variable: &OsStr) -> String {
    variable.to_string_lossy().split('=').next().unwrap_or_default().to_owned()
}

fn read(system: &mut System, pid: Pid) -> Option<&Process> {
    let always = UpdateKind::Always;
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_exe(always)
        .with_cmd(always)
        .with_cwd(always)
        .with_environ(always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid)
}

/// Only Linux shows another process's stdin. Elsewhere its command line has to tell.
fn passes_stdin_on(process: &Process) -> bool {
    let stdin_of = |process: &str| std::fs::read_link(format!("/proc/{process}/fd/0")).ok();
    match stdin_of("self") {
        Some(own) => stdin_of(&process.pid().to_string()) == Some(own),
        None => only_runs_the_hook(process.cmd()),
    }
}

fn only_runs_the_hook(args: &[OsString]) -> bool {
    let line = args.join(" ".as_ref()).to_string_lossy().replace("||", "");
    line.contains("ralph-gate") && line.contains(" hook") && !line.contains(['|', '<'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapper_is_told_from_a_shell_that_feeds_the_hook() {
        for (line, is_wrapper) in [
            ("/bin/sh -c ralph-gate hook || exit 1", true),
            ("node /lib/node_modules/ralph-gate/bin/run.js hook --manual", true),
            ("bash -c echo {} | ralph-gate hook", false),
            ("bash -c ralph-gate hook < payload.json", false),
            ("claude Work through the plan of ralph-gate", false),
        ] {
            let args: Vec<_> = line.split(' ').map(OsString::from).collect();
            assert_eq!(only_runs_the_hook(&args), is_wrapper, "{line}");
        }
    }
}
