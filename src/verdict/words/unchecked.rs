//! The words for a stop that gets no decision.

use crate::verdict::{EmptyPlan, NothingToJudge, Unchecked};

pub(super) fn reason(why: &Unchecked) -> String {
    match why {
        Unchecked::OtherEvent(event) => format!("{event} is not a stop"),
        Unchecked::TurnAborted(status) => format!("the turn ended as {status}"),
        Unchecked::OurChild => "this session was started by ralph-gate itself".into(),
        Unchecked::NotStarted => "manual activation, and no loop has been started".into(),
        Unchecked::StateUnreadable => {
            "the loop's state is unreadable\nhint: run `ralph-gate start` to begin again, or `ralph-gate clear`".into()
        }
        Unchecked::AnotherSession => "the loop belongs to another session".into(),
        Unchecked::AlreadyAnswered => "this stop has been answered through another registration".into(),
        Unchecked::PlanMode => "the session is in plan mode".into(),
        Unchecked::Paused => "the loop is paused".into(),
        Unchecked::Resting => "the loop has ended and rests until it is resumed".into(),
        Unchecked::Cleared => "the loop was cleared".into(),
        Unchecked::Dismissed => "the agent has let itself out of the loop".into(),
        Unchecked::BeganWithoutPlan => "this turn began with nothing to judge by; the next one is judged".into(),
        Unchecked::OtherWork => "this turn was not about the plan".into(),
    }
}

impl NothingToJudge {
    /// What is missing.
    pub fn problem(&self) -> String {
        match self {
            Self::NoPlan { root, .. } => format!("no plan: there is no PROMPT.md in {}", root.display()),
            Self::StarterPlan { plan } => format!("{plan} is still the starter plan"),
            Self::NamedPlanMissing { plan, root, .. } => {
                format!("the plan {plan} does not exist in {}", root.display())
            }
            Self::NoMeasure { plan, why, .. } => {
                let subject = match why {
                    EmptyPlan::NoFile => "the goal has no plan".to_owned(),
                    EmptyPlan::NoTasks => format!("{plan} has no tasks"),
                    EmptyPlan::OnlyOptionalTasks => format!("{plan} has no tasks but optional ones"),
                };
                format!("nothing to judge by: {subject}, and there is no check and no judge")
            }
        }
    }

    /// What to do about it.
    pub fn advice(&self) -> String {
        match self {
            Self::NoPlan { nearby, .. } if nearby.is_empty() => "`ralph-gate init` writes one".into(),
            Self::NoPlan { nearby, .. } => choices(nearby).trim_start().into(),
            Self::StarterPlan { .. } => "write a goal and tasks in it".into(),
            Self::NamedPlanMissing { nearby, .. } => {
                format!("create it, or correct its name{}", choices(nearby))
            }
            Self::NoMeasure { plan, usual_check, nearby, .. } => format!(
                "add tasks (`- [ ] …`) to {plan}, pass `--check CMD`, set a [judge] in the config, \
                 or paste a line like this into {plan}:\nverify: `{}`{}",
                usual_check.as_deref().unwrap_or("make test"),
                choices(nearby)
            ),
        }
    }

    /// The problem and the advice.
    pub fn text(&self) -> String {
        let between = match self {
            Self::NoPlan { nearby, .. } if !nearby.is_empty() => "\n".to_owned(),
            Self::NoPlan { .. } | Self::StarterPlan { .. } => "; ".to_owned(),
            Self::NamedPlanMissing { .. } => "\nhint: ".to_owned(),
            Self::NoMeasure { warnings, .. } => {
                let warnings: String =
                    warnings.iter().take(3).map(|warning| format!("\n{warning}")).collect();
                warnings + "\nhint: "
            }
        };
        self.problem() + &between + &self.advice()
    }
}

/// A line for each task file.
fn choices(files: &[String]) -> String {
    let mut lines = String::new();
    for file in files.iter().take(5) {
        let quoted = shlex::try_quote(file).unwrap_or(file.into());
        lines += &format!("\n{file} has tasks; to use it, pass `--plan {quoted}`");
    }
    lines
}
