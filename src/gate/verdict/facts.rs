//! All that a decision rests on.

use super::closing_words::ClosingWords;
use super::work::Work;
use crate::project::config::Limits;
use crate::state::Used;

#[derive(Clone, Debug)]
pub struct Facts {
    pub work: Work,
    pub limits: Limits,
    pub used: Used,
    pub stop: StopFacts,
    pub history: History,
    /// How often this situation has come up, this time included.
    pub repeats: u32,
    /// Whether each doubt has been put to the agent before.
    pub doubts_put: bool,
    /// Nobody asked this turn to mend what fails, and an earlier turn ended with all of it.
    pub has_only_old_failures: bool,
    /// The task that the agent was stuck on has just been set aside.
    pub has_moved_on: bool,
}

impl Facts {
    /// The facts with no past and nothing spent.
    pub fn at_first_sight(work: Work, limits: Limits) -> Self {
        Self {
            work,
            limits,
            used: Used::default(),
            stop: StopFacts::default(),
            history: History::Missing,
            repeats: 0,
            doubts_put: true,
            has_only_old_failures: false,
            has_moved_on: false,
        }
    }
}

/// The circumstances in which the agent stopped.
#[derive(Clone, Debug, Default)]
pub struct StopFacts {
    /// `stop_hook_active`, or the host's equivalent.
    pub follows_block: bool,
    pub once: bool,
    /// The outer loop asks, so there is no flag to speak of.
    pub in_run: bool,
    pub closing_words: Option<ClosingWords>,
    pub background: Vec<Background>,
    pub jobs: Jobs,
    /// The agent was refused a tool or a write, so that it is no fault of its task if nothing has changed.
    pub was_refused: bool,
    /// `run` has a goal, and no agent has worked on it to its end. Checks that pass already say nothing of it.
    pub is_goal_untried: bool,
}

/// How the jobs of `run --jobs` stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Jobs {
    #[default]
    Idle,
    AtWork,
}

impl StopFacts {
    pub fn question(&self) -> Option<String> {
        self.closing_words.as_ref()?.question()
    }

    pub fn running(&self, kind: BackgroundKind) -> Option<&Background> {
        self.background.iter().find(|task| task.kind == kind)
    }
}

/// Work that goes on after the agent has stopped, and wakes it.
#[derive(Clone, Debug)]
pub struct Background {
    pub id: String,
    pub kind: BackgroundKind,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackgroundKind {
    /// One agent, or a workflow of them.
    Subagent,
    Shell,
    /// A prompt that the agent has scheduled, which is then its description.
    Scheduled,
}

/// What happened since the last block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// No block is on record.
    Missing,
    /// This block could not be put on record.
    Unsaved,
    Changed,
    Unchanged {
        took_turn: bool,
        /// Blocks since the last change.
        idle_tries: u32,
    },
}
