//! What the person is told beside a verdict.

use super::check_result::CheckResult;
use super::control::Control;
use crate::config::Weakness;
use crate::pins::TaskView;

#[derive(Clone, Debug)]
pub enum Notice {
    AgentRan(Control),
    /// Every command that the loop may run.
    Commands(Vec<String>),
    TaskBlocked {
        plan: String,
        task: Box<TaskView>,
    },
    /// The prompt named this task file, which is not the plan.
    NotWatched {
        file: String,
        has_started_loop: bool,
    },
    CheckCannotStart(Box<CheckResult>),
    WeakCheck {
        command: String,
        weakness: Weakness,
    },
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
}
