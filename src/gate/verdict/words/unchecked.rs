//! The words for a stop that gets no decision, and for a gate that is off.

use super::Reader;
use crate::gate::verdict::unchecked::{Holder, NothingToJudge, Unchecked, WhyOff, WorkLeft};
use crate::state::Outcome;
use crate::text::{count, one_line};

pub(super) fn reason(why: &Unchecked) -> String {
    match why {
        Unchecked::OtherEvent(event) => format!("{event} is not a stop"),
        Unchecked::TurnAborted(status) => format!("the turn ended as {status}"),
        Unchecked::OurChild => "this session was started by ralph-gate itself".into(),
        Unchecked::Subagent => "this is a subagent's stop".into(),
        Unchecked::NotStarted => "manual activation, and no loop has been started".into(),
        Unchecked::StateUnreadable => {
            "the loop's state is unreadable\nhint: run `ralph-gate start` to begin again, or `ralph-gate clear`".into()
        }
        Unchecked::AnotherSession(Holder::Run) => "`ralph-gate run` is at work here".into(),
        Unchecked::AnotherSession(Holder::SessionNowDone) => "another session was at work here during this turn".into(),
        Unchecked::AnotherSession(_) => "the loop belongs to another session".into(),
        Unchecked::AlreadyAnswered => "this stop has been answered through another registration".into(),
        Unchecked::PlanMode => "the session is in plan mode".into(),
        Unchecked::Paused => "the loop is paused".into(),
        Unchecked::Resting(outcome) => ended(*outcome),
        Unchecked::Command => "this turn was a command that asks for no work".into(),
        Unchecked::Cleared => "the loop was cleared".into(),
        Unchecked::Dismissed => "the agent has let itself out of the loop".into(),
        Unchecked::BeganWithoutPlan => "this turn began with nothing to judge by".into(),
        Unchecked::RunElsewhere { branch, .. } => format!("the last run's work is on the branch {branch}, and not merged"),
        Unchecked::OtherWork { .. } => "this turn was not about the plan".into(),
        Unchecked::OutOfTime => "this turn was not about the plan, and stop_time ran out during the checks".into(),
    }
}

fn ended(outcome: Option<Outcome>) -> String {
    match outcome {
        Some(Outcome::Limit) => "the loop has ended at a limit".into(),
        Some(outcome) => format!("the loop has ended as {outcome}"),
        None => "the loop has ended".into(),
    }
}

/// Why the stop was not checked, what is left and what to type.
pub(super) fn line(why: &Unchecked, left: &WorkLeft, reader: &Reader) -> String {
    if let Unchecked::RunElsewhere { is_unfinished, .. } = why {
        let command = reader.command(if *is_unfinished { "clear" } else { "start" });
        return format!(
            "not checked, because {}. `ralph-gate report` shows it. Merge it or switch to it; to work here without it, run {command}.",
            reason(why)
        );
    }
    format!(
        "not checked, because {}. {} {}",
        reason(why),
        what_is_left(left),
        what_to_type(why, left, reader)
    )
}

fn what_is_left(left: &WorkLeft) -> String {
    let mut parts = Vec::new();
    if left.open > 0 {
        parts.push(format!("{} of {} tasks open", left.open, left.total));
    }
    if left.blocked > 0 {
        parts.push(format!("{} blocked", count(left.blocked, "task")));
    }
    match &left.failing[..] {
        [] => {}
        [name] => parts.push(format!("`{}` failing", one_line(name, 60))),
        names => parts.push(format!("{} checks failing", names.len())),
    }
    if left.doubts > 0 {
        parts.push(count(left.doubts, "doubt"));
    }
    if parts.is_empty() {
        parts.push("the last check of the work".into());
    }
    match &left.plan {
        Some(plan) => format!("Left in {}: {}.", one_line(plan, 200), parts.join(", ")),
        None => format!("Left: {}.", parts.join(", ")),
    }
}

pub(super) fn say_work_through(plan: Option<&str>) -> String {
    format!("say \"Work through {}\"", one_line(plan.unwrap_or("the plan"), 200))
}

fn what_to_type(why: &Unchecked, left: &WorkLeft, reader: &Reader) -> String {
    let resume = reader.command("resume");
    let say = say_work_through(left.plan.as_deref());
    let has_only_doubts = left.doubts > 0 && left.open + left.blocked + left.failing.len() == 0;
    match why {
        Unchecked::Paused => format!("To go on, run {resume}."),
        Unchecked::Resting(_) => {
            format!("To go on, {say} or run {resume}; {} ends it.", reader.command("clear"))
        }
        Unchecked::AnotherSession(Holder::Run) => format!("See {}.", reader.command("status")),
        Unchecked::AnotherSession(Holder::RunningSession) => {
            format!("Go on in that session, or end its loop with {}.", reader.command("clear"))
        }
        Unchecked::AnotherSession(Holder::SessionThatMayBeGone) => {
            format!("If that session is gone, run {resume} and {say}.")
        }
        Unchecked::BeganWithoutPlan => format!("Once you have read it, {say}."),
        _ if has_only_doubts => {
            format!("See {}, and if all is fine run {}.", reader.command("status"), reader.command("accept"))
        }
        Unchecked::OtherWork { will_be_asked_again: true } if left.open > 0 => {
            format!("To go on, {say}; to do other work with no reminder, run {}.", reader.command("pause"))
        }
        _ if left.open == 0 && left.blocked > 0 => format!("To go on, change `[!]` back to `[ ]` and {say}."),
        _ => format!("To go on, {say}."),
    }
}

impl WhyOff {
    /// It follows "because", and says what turns the gate on.
    pub fn text(&self, reader: &Reader) -> String {
        match self {
            Self::NothingToJudge(NothingToJudge::NoPlan { .. }) => "there is no plan".into(),
            Self::NothingToJudge(NothingToJudge::NoMeasure { .. }) => {
                "there is no task, no check and no judge".into()
            }
            Self::NothingToJudge(why) => why.problem(),
            Self::Paused => format!("the loop is paused; {} goes on", reader.command("resume")),
            Self::Resting(outcome) => format!("{}; {} goes on", ended(*outcome), reader.command("resume")),
            Self::NotStarted => format!(
                "the hook is manual and no loop has been started; {} begins one",
                reader.command("start")
            ),
            Self::NotRegistered => "no hook is registered here; `ralph-gate init` registers it".into(),
            Self::Fault(error) => format!("there is an error: {}", error.lines().next().unwrap_or_default()),
        }
    }
}
