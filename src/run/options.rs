//! What the command line asks of `run`.

use crate::project::config::RunSettings;

pub struct RunOptions {
    /// From the flags; the config's `[run]` fills in the rest.
    pub run: RunSettings,
    pub goal: Option<String>,
    pub step: bool,
    pub dry_run: bool,
}
