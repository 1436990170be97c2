//! What the command line asks of `run`.

use crate::project::config::Run;

pub struct Options {
    /// From the flags; the config's `[run]` fills in the rest.
    pub run: Run,
    pub goal: Option<String>,
    pub step: bool,
    pub dry_run: bool,
}
