//! The endings that only `run` has, and their words.

use std::fmt;

use crate::agents::Denial;
use crate::gate::{Verdict, Work, done};
use crate::pins::Counts;
use crate::state::Outcome;
use crate::text::{count, one_line};

/// An ending of `run` that is not the decision on the work.
#[derive(Clone, Debug)]
pub enum RunEnding {
    /// The work is done, but its review is no clean bill, or it is not on the branch.
    ReviewUnsettled {
        work: Box<Work>,
        trouble: ReviewTrouble,
    },
    OnlyUntilTasksLeft {
        local_time: String,
    },
    AtUsageLimit(UsageLimit),
    UsageLimitOutlastsTime(UsageLimit),
    UsageLimitDoesNotLift {
        whose: &'static str,
        message: String,
    },
    AgentCannotWork {
        agent: String,
        cause: String,
    },
    AgentKeptFailing {
        times: u32,
        cause: String,
    },
    ToolDenied(Denial),
    Paused,
    Dismissed,
    Cleared,
}

impl RunEnding {
    pub fn verdict(&self) -> Verdict {
        let work = if let Self::ReviewUnsettled { work, .. } = self { Some(work.clone()) } else { None };
        Verdict::RunEnded { outcome: self.outcome(), reason: reason(self), work }
    }

    fn outcome(&self) -> Outcome {
        match self {
            Self::ReviewUnsettled { .. } => Outcome::Review,
            Self::OnlyUntilTasksLeft { .. } | Self::AtUsageLimit(_) => Outcome::Waiting,
            Self::UsageLimitOutlastsTime(_) => Outcome::Limit,
            Self::UsageLimitDoesNotLift { .. }
            | Self::AgentCannotWork { .. }
            | Self::AgentKeptFailing { .. }
            | Self::ToolDenied(_) => Outcome::Error,
            Self::Paused | Self::Dismissed | Self::Cleared => Outcome::Inactive,
        }
    }
}

#[derive(Clone, Debug)]
pub enum ReviewTrouble {
    LimitRanOut,
    DidNotFinish {
        why: String,
    },
    /// The reviewer printed these tasks, and did not add them to the plan.
    Unfiled(Vec<String>),
    /// The last checkpoint has failed, for this reason.
    NotCommitted(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageLimit {
    /// "the agent" or "the judge".
    pub whose: &'static str,
    /// When it resets, in local time.
    pub until: Option<String>,
    pub message: String,
}

/// `counts` are of the tasks when they were last checked.
pub fn interruption(counts: Counts) -> Verdict {
    let mut words = "The same command carries on.".to_owned();
    if counts.total() > 0 {
        words = format!("{} of {} tasks were open when last checked. {words}", counts.open, counts.total());
    }
    Verdict::Interrupted(words)
}

fn reason(ending: &RunEnding) -> String {
    match ending {
        RunEnding::ReviewUnsettled { work, trouble } => format!("{}. But {}", done(work), unsettled(trouble)),
        RunEnding::OnlyUntilTasksLeft { local_time } => {
            format!("only `until` tasks are left; the next ends at {local_time}")
        }
        RunEnding::AtUsageLimit(limit) => limit.to_string(),
        RunEnding::UsageLimitOutlastsTime(limit) => {
            format!("The time limit or the deadline would run out first: {limit}")
        }
        RunEnding::UsageLimitDoesNotLift { whose, message } => {
            format!("{whose}'s usage limit does not lift: {message}")
        }
        RunEnding::AgentCannotWork { agent, cause } => format!(
            "`{}` cannot work: {cause}\nhint: run it by hand to check its login and arguments",
            one_line(agent, 80)
        ),
        RunEnding::AgentKeptFailing { times, cause } => format!(
            "the agent failed {} in a row: {cause}\nhint: the same command carries on later",
            count(*times as usize, "time")
        ),
        RunEnding::ToolDenied(denial) => denied(denial),
        RunEnding::Paused => {
            "The loop is paused. `ralph-gate resume` and then `ralph-gate run` carry on.".into()
        }
        RunEnding::Dismissed => "The agent let itself out of the loop. `ralph-gate run` carries on.".into(),
        RunEnding::Cleared => "The loop was cleared.".into(),
    }
}

fn denied(denial: &Denial) -> String {
    match denial {
        Denial::Sandbox(line) => format!(
            "the agent made no progress, and its sandbox may be why: {line}\n\
             hint: if the work needs that, run with `--no-sandbox`"
        ),
        Denial::Push => "the agent was refused a push and made no progress\n\
             hint: push the branch yourself, or pass the agent's own permission flag after `--`; \
             `--no-sandbox` allows no push"
            .into(),
        Denial::Tool { name, may_be_ours } => {
            let ours =
                if *may_be_ours { "; `--no-sandbox` lifts our limits, but allows no push" } else { "" };
            format!(
                "the agent was denied the tool {} and made no progress\n\
                 hint: allow it in the agent's settings, or pass the agent's own flag after `--`{ours}",
                one_line(name, 60)
            )
        }
    }
}

fn unsettled(trouble: &ReviewTrouble) -> String {
    match trouble {
        ReviewTrouble::LimitRanOut => "a limit ran out before the review was through.".into(),
        ReviewTrouble::DidNotFinish { why } => format!("the review did not finish: {why}"),
        ReviewTrouble::NotCommitted(why) => format!("the branch does not have all of the work: {why}"),
        ReviewTrouble::Unfiled(tasks) => {
            let mut text =
                format!("the reviewer did not add its {} to the plan.", count(tasks.len(), "finding"));
            for task in tasks.iter().take(8) {
                text += &format!("\n- {}", one_line(task, 200));
            }
            text
        }
    }
}

impl fmt::Display for UsageLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.until {
            Some(time) => write!(f, "{} is at its usage limit until {time}: {}", self.whose, self.message),
            None => write!(f, "{} is at its usage limit: {}", self.whose, self.message),
        }
    }
}
