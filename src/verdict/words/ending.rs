//! The reasons that let the agent go.

use super::{check_line, later_tasks, list, place, repeating, since, standing};
use crate::text::{count, one_line, thousands};
use crate::verdict::decide::{Spent, Stall, Wait};
use crate::verdict::{Facts, TaskState, Work};

pub(super) fn done(work: &Work) -> String {
    let counts = work.counts();
    let checks = work.checks.iter().filter(|check| check.command.is_some()).count();
    let mut text = match (counts.total(), checks) {
        (0, _) => "No tasks".to_owned(),
        (tasks, _) => format!("{} done", count(tasks, "task")),
    };
    text += &match checks {
        0 => ", no check to run".to_owned(),
        1 => ", 1 check passes".to_owned(),
        _ => format!(", {checks} checks pass"),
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

/// What an ending leaves undone.
pub(super) fn left(work: &Work) -> Vec<String> {
    let blocked = work.in_state(TaskState::Blocked).map(|task| {
        format!(
            "{}: {}",
            place(work, task, 120),
            one_line(task.why.as_deref().unwrap_or("no reason given"), 200)
        )
    });
    let failed = work.failed().map(|check| {
        let log = check.log.as_ref().map(|log| format!(" (log: {log})")).unwrap_or_default();
        let gist = Some(check.excerpt.within(160).replace("…\n", "")).filter(|gist| !gist.is_empty());
        format!(
            "{}{}{log}",
            check_line(work, check),
            gist.map(|gist| format!(": {}", one_line(&gist, 160))).unwrap_or_default()
        )
    });
    vec![
        standing(work),
        later_tasks(work),
        list("Blocked:", blocked),
        list("Failing:", failed),
        list("Doubts:", work.doubts.iter().map(ToString::to_string)),
    ]
}

pub(super) fn spent(limit: Spent, Facts { limits, used, .. }: &Facts) -> String {
    let written = |value: Option<String>| value.unwrap_or_default();
    match limit {
        Spent::Iterations => format!("The iterations limit ({}) ran out.", limits.iterations),
        Spent::Time => {
            format!("The time limit ({}) ran out.", written(limits.time.map(|time| time.to_string())))
        }
        Spent::Deadline => {
            format!("The deadline ({}) has passed.", written(limits.deadline.map(|time| time.to_string())))
        }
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

pub(super) fn waiting(wait: Wait, facts: &Facts) -> String {
    let named = |subagent| {
        facts.stop.running(subagent).map(|task| one_line(&task.description, 80)).unwrap_or_default()
    };
    match wait {
        Wait::Subagent => format!("Waiting for the background subagent \"{}\".", named(true)),
        Wait::Shell => format!(
            "Nothing changed {}; waiting for the background shell \"{}\". It may never end, and then the loop stays here.",
            since(facts),
            named(false)
        ),
        Wait::Until => {
            let time = facts.work.only_waits_until().map_or("", |(_, time)| time);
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
        Stall::Repeats if facts.stop.fresh_context => format!("{}.", repeating(facts)),
        Stall::Repeats => format!("{}, so stop_hook_active ends the loop.", repeating(facts)),
    }
}
