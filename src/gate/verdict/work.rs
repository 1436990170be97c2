//! How the work stands: its tasks, its checks and the doubts about it.

use std::ops::Range;

use jiff::Timestamp;

use crate::checks::CheckResult;
use crate::finding::{Finding, Weight};
use crate::pins::{Counts, TaskState, TaskView, Until};
use crate::plan::Format;
use crate::plan::order::Readiness;

#[derive(Clone, Debug, Default)]
pub struct Work {
    /// The plan's path from the root.
    pub plan: String,
    /// A goal or a config with checks needs none.
    pub has_plan_file: bool,
    /// The agent has left it unreadable, so no task is known.
    pub is_plan_broken: bool,
    pub format: Format,
    /// From `start GOAL` or `run GOAL`.
    pub goal: Option<String>,
    /// The plan has prose and no task.
    pub plan_is_goal: bool,
    pub tasks: Vec<TaskView>,
    /// The lines of the tasks whose ticks have just been sent back. Each task says why.
    pub sent_back: Vec<usize>,
    pub checks: Vec<CheckResult>,
    pub doubts: Vec<Finding>,
    pub notes: Vec<Finding>,
    /// `stop_time` ran out before all the evidence was in.
    pub out_of_time: bool,
    pub judge_pause: Option<JudgePause>,
    pub lack_of_judge: Option<LackOfJudge>,
}

/// Why the judge has left something for later.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JudgePause {
    OutOfTime,
    /// The loop's limit on tokens or cost.
    LimitIsSpent,
    UsageLimit {
        resets: Option<Timestamp>,
        message: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LackOfJudge {
    TurnedOff,
    /// None is configured, and no known client does the work.
    NoClient,
}

impl Work {
    pub fn add(&mut self, finding: Finding) {
        match finding.weight {
            Weight::Doubt => self.doubts.push(finding),
            Weight::Note => self.notes.push(finding),
        }
    }

    pub fn has_goal(&self) -> bool {
        self.goal.is_some() || self.plan_is_goal
    }

    pub fn tasks_sent_back(&self) -> impl Iterator<Item = &TaskView> {
        self.in_state(TaskState::Open).filter(|task| self.sent_back.contains(&task.line))
    }

    pub fn in_state(&self, state: TaskState) -> impl Iterator<Item = &TaskView> {
        self.tasks.iter().filter(move |task| task.state == state)
    }

    /// The open tasks in the order in which they are to be taken up.
    pub fn open_in_order(&self) -> Vec<&TaskView> {
        let mut open: Vec<_> = self.in_state(TaskState::Open).collect();
        open.sort_by_key(|task| task.turn);
        open
    }

    pub fn next_task(&self) -> Option<&TaskView> {
        self.tasks.get(self.next_index()?)
    }

    pub fn next_index(&self) -> Option<usize> {
        let open = self.tasks.iter().enumerate().filter(|(_, task)| task.state == TaskState::Open);
        open.min_by_key(|(_, task)| task.turn).map(|(index, _)| index)
    }

    pub fn done_among(&self, indexes: Range<usize>) -> usize {
        self.tasks[indexes].iter().filter(|task| task.state.is_done()).count()
    }

    /// The open tasks that have had a round of tries.
    pub fn set_aside(&self) -> impl Iterator<Item = &TaskView> {
        self.in_state(TaskState::Open).filter(|task| task.tries.set_aside.is_some())
    }

    /// Whether all that is open has been given up, or waits for what has.
    pub fn is_stuck(&self) -> bool {
        self.next_task().is_some_and(|task| task.turn == Readiness::GivenUp)
    }

    pub fn failed(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(|check| !check.status.passed())
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for task in &self.tasks {
            match task.state {
                TaskState::Open => counts.open += 1,
                TaskState::Claimed => counts.claimed += 1,
                TaskState::Verified => counts.verified += 1,
                TaskState::Blocked => counts.blocked += 1,
                TaskState::Optional => counts.optional += 1,
            }
        }
        counts
    }

    /// Whether all that is open has been ticked, and lacks only its `until` time.
    pub fn only_needs_the_clock(&self) -> bool {
        self.only_waits_until().is_some() && self.in_state(TaskState::Open).all(|task| task.ticked)
    }

    /// The earliest `until` time, if nothing else can be worked on.
    pub fn only_waits_until(&self) -> Option<&Until> {
        let can_go_on = |task: &TaskView| !matches!(task.turn, Readiness::Waits | Readiness::GivenUp);
        if self.in_state(TaskState::Open).any(|task| task.until.is_none() && can_go_on(task)) {
            return None;
        }
        self.in_state(TaskState::Open).filter_map(|task| task.until.as_ref()).min_by_key(|until| until.time)
    }
}
