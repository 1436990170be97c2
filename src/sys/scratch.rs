//! A folder that is gone when we are, even after a kill.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Child;

use super::platform;

pub struct Scratch {
    pub path: PathBuf,
    remover: Option<Child>,
}

impl Scratch {
    /// Makes `NAME.ralph-gate-PID` in `parent`, and removes any such folder whose process has died.
    pub fn new(parent: &Path, name: &str) -> io::Result<Self> {
        let prefix = format!("{name}.ralph-gate-");
        for entry in parent.read_dir()?.flatten() {
            let pid = entry.file_name().to_str().and_then(|name| name.strip_prefix(&prefix)?.parse().ok());
            if pid.is_some_and(|pid| !platform::is_running(pid)) {
                let _ = std::fs::remove_dir_all(entry.path());
            }
        }
        let path = parent.join(format!("{prefix}{}", std::process::id()));
        platform::make_private_folder(&path)?;
        Ok(Self { remover: platform::start_remover(&path), path })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // If this fails, the remover tries harder.
        if std::fs::remove_dir_all(&self.path).is_ok()
            && let Some(remover) = &mut self.remover
            && remover.kill().is_ok()
        {
            let _ = remover.wait();
        }
    }
}
