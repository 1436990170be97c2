//! What came of one job's try at its task.

use super::Work;

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TaskEnd {
    Landed,
    /// The agent has claimed nothing.
    Unfinished,
    Blocked,
    /// With the tip of the branch, in these files.
    Conflict(Vec<String>),
    /// The agent has left them in these files.
    ConflictMarkers(Vec<String>),
    /// The work on the tip of the branch, with only the failures that hold it back.
    Failed(Box<Work>),
    /// The run ended first.
    Interrupted,
}

impl TaskEnd {
    pub fn has_landed(&self) -> bool {
        matches!(self, Self::Landed)
    }

    /// Whether a claim was turned down.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Conflict(_) | Self::ConflictMarkers(_) | Self::Failed(_))
    }
}
