//! Linux and macOS. `windows.rs` has the same items.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

const TOOLS: &str = "sh bash env git awk sed cat cp mv rm ln ls mkdir touch chmod grep head tail wc sleep seq yes find date \
                     true false gzip setsid mkfifo tr sort node uname id dirname basename readlink ps pgrep nohup tee cut";

/// The only programs that tests can reach by name, so that no installed agent is ever started.
pub fn tools() -> Vec<PathBuf> {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tools");
        fs::create_dir_all(&folder).unwrap();
        for name in TOOLS.split_whitespace().filter(|name| !folder.join(name).exists()) {
            // Homebrew gives GNU's tools a `g`.
            let gnus = which::which(format!("g{name}")).ok().filter(|_| cfg!(target_os = "macos"));
            if let Some(found) = gnus.or_else(|| which::which(name).ok()) {
                let _ = fs::remove_file(folder.join(name));
                let _ = symlink(found, folder.join(name));
            }
        }
        folder
    });
    vec![folder.clone()]
}

pub fn shell() -> PathBuf {
    "/bin/sh".into()
}

pub fn add_variables(_command: &mut Command, _home: &Path) {}

pub fn install(binary: &Path, folder: &Path) {
    symlink(binary, folder.join("ralph-gate")).unwrap();
}

pub fn make_executable(path: &Path) {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A zombie does not count.
pub fn is_running(pid: &str) -> bool {
    if cfg!(target_os = "linux") {
        return fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|state| !state.contains(") Z "));
    }
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|&letter| letter != b'Z')
}
