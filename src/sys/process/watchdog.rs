//! A small process that ends a job's group if we are killed outright.
//!
//! It reads the group's id from us, then waits for its input to close, which happens when we die.

use std::io::Write;
use std::process::Child;
use std::thread;

use crate::sys::platform;

pub(super) struct Watchdog {
    process: Child,
}

impl Watchdog {
    /// Call this before the job starts, so that its group is unwatched only for a moment.
    pub(super) fn start() -> Option<Self> {
        let process = platform::start_watchdog()?;
        Some(Self { process })
    }

    pub(super) fn watch(&mut self, leader: u32) {
        if let Some(stdin) = &mut self.process.stdin {
            let _ = stdin.write_all(format!("{leader}\n").as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // After a panic the job may still run. The watchdog sees its input close, and ends the job.
        if thread::panicking() {
            return;
        }
        if self.process.kill().is_ok() {
            let _ = self.process.wait();
        }
    }
}
