//! What the outer loop reports. The views draw these.

use jiff::Timestamp;

use super::assignment::Assignment;
use super::call::Live;
use super::jobs::TaskEnd;
use super::repository::Omission;
use crate::agents::Agent;
use crate::gate::{ClosingWords, Snapshot, Verdict, clock, quote_agent};
use crate::pins::Counts;
use crate::state::{Branch, Loop, Outcome, Uncounted};

/// The exit code after Ctrl-C or TERM.
const INTERRUPTED: u8 = 130;

pub enum Event<'a> {
    Started(Terms),
    /// Only from `--dry-run`.
    Prompt {
        text: String,
    },
    Note {
        text: String,
    },
    Iteration {
        progress: Progress,
        is_review: bool,
        log: Option<String>,
    },
    /// What is going on now; sent again and again. Only a wait has `seconds_left`.
    Activity {
        progress: Progress,
        action: &'a str,
        seconds_left: Option<u64>,
    },
    Verdict {
        progress: Progress,
        verdict: &'a Verdict,
    },
    Checkpoint {
        iteration: u32,
        commit: &'a str,
    },
    LeftOut(&'a [Omission]),
    Waiting {
        reason: &'a str,
        until: Option<Timestamp>,
    },
    /// With `--jobs`, in place of `Activity`.
    Jobs {
        progress: Progress,
        at_work: &'a [JobAtWork],
    },
    TaskEnded {
        progress: Progress,
        end: &'a TaskEnd,
    },
    /// An event, and the job and the task that it is about.
    Of(&'a Assignment, &'a Event<'a>),
    Finished(&'a Summary),
}

impl Event<'_> {
    pub(super) fn is_of_an_iteration(&self) -> bool {
        matches!(
            self,
            Self::Iteration { .. }
                | Self::Activity { .. }
                | Self::Verdict { .. }
                | Self::Checkpoint { .. }
                | Self::TaskEnded { .. }
        )
    }
}

pub struct JobAtWork {
    pub assignment: Assignment,
    /// How long its agent has been running, if it is.
    pub seconds: Option<u64>,
    pub action: String,
}

/// What will run, and within which limits.
pub struct Terms {
    pub agent: String,
    pub rights: &'static str,
    pub goal: Option<String>,
    pub plan: String,
    pub has_plan_file: bool,
    pub checks: Vec<String>,
    pub judge: Option<String>,
    pub limits: Vec<String>,
    pub carries_on: bool,
}

impl Terms {
    pub(super) fn of(snapshot: &Snapshot, agent: &Agent) -> Self {
        let current = &snapshot.current;
        Self {
            agent: agent.command_line(super::worker(current)),
            rights: agent.rights(),
            goal: current.goal.clone(),
            plan: snapshot.work.plan.clone(),
            has_plan_file: snapshot.work.has_plan_file,
            checks: current.check_commands(),
            judge: snapshot.judge().map(|judge| judge.to_string()),
            limits: current.limit_origins().iter().map(ToString::to_string).collect(),
            carries_on: current.number > 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub iteration: u32,
    /// Of `max_iterations`; it differs from `iteration` once a limit has been renewed.
    pub iterations_used: u32,
    pub max_iterations: u32,
    pub counts: Counts,
    pub seconds: u64,
    pub tokens: u64,
    pub cost: f64,
    pub uncounted: Uncounted,
}

impl Progress {
    pub(super) fn of(current: &Loop, counts: Counts) -> Self {
        let used = current.used(&clock());
        Self {
            iteration: current.number,
            iterations_used: used.iterations,
            max_iterations: current.limits().iterations,
            counts,
            seconds: used.time.as_secs(),
            tokens: used.tokens,
            cost: used.cost,
            uncounted: used.uncounted,
        }
    }

    /// With what a running agent has spent so far.
    pub(super) fn with(self, live: &Live) -> Self {
        Self { tokens: self.tokens.saturating_add(live.tokens), cost: self.cost + live.cost, ..self }
    }
}

pub struct Summary {
    pub verdict: Verdict,
    /// The last agent's.
    pub closing_words: Option<ClosingWords>,
    pub plan: Option<String>,
    pub progress: Progress,
    pub branch: Option<Branch>,
    /// The repositories inside this one whose files are in no checkpoint.
    pub unheld_repositories: Vec<String>,
    /// What agents have made that the branch does not hold.
    pub unheld_files: Vec<String>,
    /// What the person must not miss among the notes.
    pub news: Vec<String>,
    pub last_checkpoint_failed: bool,
    pub worktree: super::worktree::Closed,
}

impl Summary {
    pub fn is_interrupted(&self) -> bool {
        self.verdict.is_interruption()
    }

    pub fn outcome_name(&self) -> String {
        if self.is_interrupted() { "interrupted".into() } else { self.verdict.outcome().to_string() }
    }

    pub fn exit_code(&self) -> u8 {
        if self.is_interrupted() { INTERRUPTED } else { self.verdict.outcome().exit_code() }
    }

    /// For scripts.
    pub fn reason(&self) -> String {
        if self.verdict.outcome() == Outcome::Continue {
            self.verdict.headline()
        } else {
            self.verdict.reason()
        }
    }

    /// For the person.
    pub fn text(&self) -> String {
        ending_text(&self.verdict, self.closing_words.as_ref())
    }

    pub(super) fn notification(&self) -> String {
        let mut text = format!("{}: {}", self.outcome_name(), self.text());
        if let Some(plan) = &self.plan {
            text += &format!("\nPlan: {plan}");
        }
        if let Some(branch) = &self.branch {
            text += &format!("\nBranch: {}", branch.name);
        }
        text
    }
}

pub(super) fn ending_text(verdict: &Verdict, closing_words: Option<&ClosingWords>) -> String {
    let mut text = verdict.summary_with_doubts();
    if let Some(words) = closing_words
        && verdict.outcome() != Outcome::Complete
    {
        text += &format!("\n{}", quote_agent(&words.to_string()));
    }
    text
}
