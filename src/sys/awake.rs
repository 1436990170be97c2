//! Keeping the machine from sleeping. Where the system cannot or will not, nothing is said.

use std::sync::{Mutex, PoisonError};

use super::platform::SleepBlocker;

static BLOCKER: Mutex<Option<SleepBlocker>> = Mutex::new(None);

/// Lasts until [`release`], or until we die. It does not wait for the system's answer.
pub fn hold() {
    let mut blocker = BLOCKER.lock().unwrap_or_else(PoisonError::into_inner);
    if blocker.is_none() {
        *blocker = SleepBlocker::start();
    }
}

/// An idle machine may sleep at once, so notify the person first. Call it on the thread that called [`hold`].
pub fn release() {
    *BLOCKER.lock().unwrap_or_else(PoisonError::into_inner) = None;
}
