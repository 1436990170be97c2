//! What an agent of `run` has made that the branch should hold, and does not.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const MOST_FILES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OffBranch {
    /// From the top of the worktree; or the words for a commit.
    pub path: String,
    pub why: Unheld,
    /// When the agent wrote it.
    pub modified: Option<Timestamp>,
    /// Where in it the trouble is.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unheld {
    Secret,
    Source,
    /// To a file that a submodule tracks, or that git is told not to look at.
    Change,
    /// In a submodule.
    Commit,
    /// A stash, or a branch of the agent's own.
    SideWork,
}

impl OffBranch {
    pub fn new(path: &str, why: Unheld, modified: Option<Timestamp>) -> Self {
        Self { path: path.into(), why, modified, detail: None }
    }

    /// Of what is off the branch `now`, all but what the person has accepted: it is neither `pinned` nor new.
    pub fn still_in_doubt(pinned: &[Self], now: &[(Self, bool)]) -> Vec<Self> {
        let is_pinned = |file: &Self| pinned.iter().any(|other| other.path == file.path);
        let doubted = now.iter().filter(|(file, is_new)| *is_new || is_pinned(file));
        doubted.take(MOST_FILES).map(|(file, _)| file.clone()).collect()
    }
}
