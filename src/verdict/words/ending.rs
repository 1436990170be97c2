//! The reasons that let the agent go.

use super::parts::{check_line, joined, later_tasks, list, place, repeating, since, standing};
use crate::text::{count, one_line, thousands};
use crate::verdict::decide::{Spent, Stall, Wait};
use crate::verdict::{BackgroundKind, CheckResult, Facts, TaskState, TaskView, Work};

pub(super) fn done(work: &Work) -> String {
    let counts = work.counts();
    let mut text = match counts.total() {
        0 => "No tasks".to_owned(),
        tasks => format!("{} done", count(tasks, "task")),
    };
    text += &match work.checks.iter().filter(|check| check.command.is_some()).count() {
        0 => ", no check to run".to_owned(),
        1 => ", 1 check passes".to_owned(),
        checks => format!(", {checks} checks pass"),
    };
    if work.checks.iter().any(|check| check.command.is_none()) {
        text += ", the judge agrees";
    }
    match counts.claimed {
        0 => {}
        1 => text += "; 1 task rests on the agent's word alone",
        claimed => text += &format!("; {claimed} tasks rest on the agent's word alone"),
    }
    if counts.optional > 0 {
        text += &format!("; {} left", count(counts.optional, "optional task"));
    }
    text
}

/// The tasks and checks that an ending leaves undone.
pub(super) fn left(work: &Work) -> String {
    joined([
        standing(work),
        later_tasks(work),
        list("Blocked:", work.in_state(TaskState::Blocked).map(|task| blocked_task(work, task))),
        list("Failing:", work.failed().map(|check| failing_check(work, check))),
    ])
}

fn blocked_task(work: &Work, task: &TaskView) -> String {
    let why = task.why.as_deref().unwrap_or("no reason given");
    format!("{}: {}", place(work, task, 120), one_line(why, 200))
}

fn failing_check(work: &Work, check: &CheckResult) -> String {
    let mut line = check_line(work, check);
    let gist = check.excerpt.within(160).replace("…\n", "");
    if !gist.is_empty() {
        line += &format!(": {}", one_line(&gist, 160));
    }
    if let Some(log) = &check.log {
        line += &format!(" (log: {log})");
    }
    line
}

pub(super) fn spent(limit: Spent, facts: &Facts) -> String {
    let Facts { limits, used, .. } = facts;
    match limit {
        Spent::Iterations => format!("The iterations limit ({}) ran out.", limits.iterations),
        Spent::Time => format!("The time limit ({}) ran out.", written(limits.time)),
        Spent::Deadline => format!("The deadline ({}) has passed.", written(limits.deadline)),
        Spent::Tokens => format!(
            "The tokens limit ({}) ran out: {} used.",
            written(limits.tokens.map(thousands)),
            thousands(used.tokens)
        ),
        Spent::Cost => format!(
            "The cost limit (${:.2}) ran out: ${:.2} spent.",
            limits.cost.unwrap_or_default(),
            used.cost
        ),
        Spent::StopTime => format!(
            "The stop_time limit ({}) ran out before the checks were through; nothing was unticked.",
            limits.stop_time
        ),
    }
}

fn written(limit: Option<impl ToString>) -> String {
    limit.map(|limit| limit.to_string()).unwrap_or_default()
}

pub(super) fn waiting(wait: Wait, facts: &Facts) -> String {
    let named =
        |kind| facts.stop.running(kind).map(|task| one_line(&task.description, 80)).unwrap_or_default();
    match wait {
        Wait::Subagent => {
            format!("Waiting for the background subagent \"{}\".", named(BackgroundKind::Subagent))
        }
        Wait::Shell => format!(
            "Nothing changed {}; waiting for the background shell \"{}\". It may never end, and then the loop stays here.",
            since(facts),
            named(BackgroundKind::Shell)
        ),
        Wait::Until => {
            let time = facts.work.only_waits_until().map_or("", |until| &until.local_time);
            format!("Waiting until {time}: only `until` tasks are left.")
        }
    }
}

pub(super) fn stalled(stall: Stall, facts: &Facts) -> String {
    let flag = "This stop follows a block (stop_hook_active)";
    match stall {
        Stall::Once => format!("{flag}, and --once allows one continuation."),
        Stall::NoRecord => {
            format!("{flag}, but the gate has no record of that block, so it cannot tell what changed.")
        }
        Stall::Unsaved => {
            format!("{flag}, and the gate cannot save its state, so it could not tell what changed.")
        }
        Stall::NoTurn => format!("No file and no task changed {}, and the agent took no turn.", since(facts)),
        Stall::Idle => {
            format!("No file and no task changed {}, and the idle tries are used up.", since(facts))
        }
        Stall::Repeats if facts.stop.in_run => format!("{}.", repeating(facts)),
        Stall::Repeats => format!("{}, so stop_hook_active ends the loop.", repeating(facts)),
        Stall::OtherWork => {
            let counts = facts.work.counts();
            format!(
                "No file and no task changed {}, so this is taken for other work. {} of {} tasks stay open.\n\
                 This session is left alone until a prompt names {} or a turn edits it.",
                since(facts),
                counts.open,
                counts.total(),
                facts.work.plan
            )
        }
    }
}
