//! Being asked to stop: Ctrl-C, TERM or a closed terminal.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

static ASKED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on a signal only raises a flag, so that children can be ended first.
pub fn catch() {
    ASKED.get_or_init(|| {
        let flag = Arc::new(AtomicBool::new(false));
        for &signal in super::platform::STOP_SIGNALS {
            // If this fails the signal ends us, and the watchdog ends the children.
            let _ = signal_hook::flag::register(signal, Arc::clone(&flag));
        }
        flag
    });
}

pub fn interrupted() -> bool {
    ASKED.get().is_some_and(|flag| flag.load(Ordering::Relaxed))
}
