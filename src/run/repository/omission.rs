//! A file that stays out of the commits, and why.

use std::path::Path;

/// A file or a folder that the checkpoints do not hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Omission {
    pub path: String,
    pub why: WhyLeftOut,
    /// It is in a commit that the agent made.
    pub was_committed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WhyLeftOut {
    WasIgnored,
    LocalSettings,
    Credential,
    Secret,
    Dependencies,
    Large,
    NohupOutput,
}

impl Omission {
    pub(super) fn new(path: &Path, why: WhyLeftOut) -> Self {
        Self { path: name_of(path), why, was_committed: false }
    }
}

pub(super) fn name_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
