//! What the person is told beside a verdict.

use crate::checks::{CheckResult, Weakness};
use crate::judge::Judge;
use crate::pins::TaskView;
use crate::state::Control;

#[derive(Clone, Debug)]
pub enum Notice {
    AgentRan(Control),
    /// Every command that the loop may run.
    Commands(Vec<String>),
    Judge(Option<Box<Judge>>),
    JudgeCannotStart {
        why: String,
    },
    TaskBlocked {
        plan: String,
        task: Box<TaskView>,
    },
    TaskSetAside {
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

impl Notice {
    pub fn needs_the_person(&self) -> bool {
        match self {
            Self::TaskBlocked { .. } => true,
            Self::TaskSetAside { task, .. } => task.tries.question().is_some(),
            _ => false,
        }
    }
}
