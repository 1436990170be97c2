//! What the person is told beside a verdict.

use super::{CheckResult, Control};

#[derive(Clone, Debug)]
pub enum Notice {
    AgentRan(Control),
    /// Every command that the loop may run.
    Commands(Vec<String>),
    CheckCannotStart(Box<CheckResult>),
    PlanWarning(String),
    MoreWarnings(usize),
    WithoutGit {
        why: String,
    },
    ChangesMayGoUnseen {
        why: String,
    },
    TokensNotCounted,
    PlanNotWritten {
        why: String,
    },
    StateNotSaved {
        why: String,
    },
    ReviewLeftOut,
}
