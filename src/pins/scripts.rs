//! The pins of what the checks run.

use super::authors::Authors;
use super::watch::Watchlist;
use crate::checks::{Scripts, scripts_reached_by};

/// Takes note of the scripts that `commands` reach. What an edited script no longer reaches is not deleted; the edit is the doubt.
pub fn observe(watched: &mut Watchlist, commands: &[String], authors: Authors) -> Scripts {
    let scripts = scripts_reached_by(commands, authors.root, &|name| watched.is_pinned(name));
    watched.observe(scripts.digests(), |name| authors.of(scripts.file_of(name)));
    if authors.end_with_person() {
        watched.pin_additions();
    }
    scripts
}
