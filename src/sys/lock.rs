//! A lock on a file, shared between processes.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use super::files;

const RETRY_AFTER: Duration = Duration::from_millis(2);

/// An exclusive lock that ends when it is dropped, or with the process.
pub struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl Lock {
    /// Waits up to `longest_wait` for the lock. `None` if someone else still holds it then.
    pub fn take(path: &Path, longest_wait: Duration) -> io::Result<Option<Self>> {
        let file = files::append_own(path)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {}
            }
            if started.elapsed() >= longest_wait {
                return Ok(None);
            }
            thread::sleep(RETRY_AFTER);
        }
    }
}
