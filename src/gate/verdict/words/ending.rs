//! The reasons that let the agent go.

use super::block::challenge_headline;
use super::failures::{failing_check, how_to_excuse};
use super::parts::{Audience, about, joined, later_tasks, list, place, repeating, since, standing};
use super::{ticks, tries};
use crate::gate::verdict::decide::{Decision, SpentLimit, Stall, Wait};
use crate::gate::verdict::facts::{BackgroundKind, Facts, History, Jobs};
use crate::gate::verdict::work::{JudgePause, Work};
use crate::pins::{TaskState, TaskView};
use crate::text::{at_least, count, one_line, thousands};

/// Why the stop has this decision, and then what is left, less the doubts.
pub(super) fn of(decision: Decision, facts: &Facts, audience: Audience) -> String {
    let work = &facts.work;
    let doubts = count(work.doubts.len(), "doubt");
    let why = match decision {
        Decision::Asked | Decision::Stalled(_) if work.is_stuck() => stalled(Stall::Tasks, facts),
        Decision::Continue if facts.stop.jobs == Jobs::AtWork => {
            let counts = work.counts();
            return format!("{} of {} tasks open, and jobs are at work", counts.open, counts.total());
        }
        Decision::Complete => return joined([done(work), ticks::how_to_get_a_judge(work)]),
        Decision::Review => {
            let look = format!("{}. But a person should look at {doubts}.", done(work));
            return joined([look, ticks::how_to_get_a_judge(work)]);
        }
        Decision::Continue | Decision::Remind(_) => return standing(work),
        Decision::Challenge => return challenge_headline(work),
        Decision::DoubtsRemain => format!("This turn was other work, but a person should look at {doubts}."),
        Decision::Blocked => String::new(),
        Decision::Asked => format!("The agent asks: \"{}\"", facts.stop.question().unwrap_or_default()),
        Decision::Limit(limit) => spent(limit, facts),
        Decision::Waiting(wait) => waiting(wait, facts, audience),
        Decision::Stalled(stall) if audience == Audience::Agent && !facts.stop.in_run => {
            stalled_by_flag(stall, facts)
        }
        Decision::Stalled(stall) => stalled(stall, facts),
    };
    joined([why, left(work, audience)])
}

pub fn done(work: &Work) -> String {
    let counts = work.counts();
    let mut text = match counts.total() {
        0 => "No tasks,".to_owned(),
        tasks => format!("{} done: {};", count(tasks, "task"), ticks::tally(work)),
    };
    text += &match work.checks.iter().filter(|check| check.command.is_some()).count() {
        0 => " no check to run".to_owned(),
        1 => " 1 check passes".to_owned(),
        checks => format!(" {checks} checks pass"),
    };
    if let known @ 1.. = number_of_known_failures(work) {
        text += &format!(" but for {}", count(known, "known failure"));
    }
    if work.checks.iter().any(|check| check.command.is_none()) {
        text += ", the judge agrees";
    }
    if counts.optional > 0 {
        text += &format!("; {} left", count(counts.optional, "optional task"));
    }
    text + &about(work)
}

/// The tasks and checks that an ending leaves undone.
fn left(work: &Work, audience: Audience) -> String {
    let has_only_set_aside = work.next_task().is_some_and(|task| task.tries.set_aside.is_some());
    let next =
        if has_only_set_aside { what_is_done(work) } else { joined([standing(work), later_tasks(work)]) };
    let tells_what_is_done = !has_only_set_aside && audience == Audience::Person && work.counts().done() > 0;
    joined([
        next,
        if tells_what_is_done { what_is_done(work) } else { String::new() },
        tries::all_set_aside(work, audience),
        ticks::sent_back(work),
        ticks::sent_back_earlier(work),
        list("Blocked", work.in_state(TaskState::Blocked).map(|task| blocked_task(work, task)), audience),
        list("Failing", work.failed().map(|check| failing_check(work, check)), audience),
        known_failures(work),
        how_to_excuse(work),
    ])
}

pub fn what_is_done(work: &Work) -> String {
    let counts = work.counts();
    let evidence = if counts.done() > 0 { format!(": {}", ticks::tally(work)) } else { String::new() };
    format!("{} of {} done{evidence}{}", counts.done(), count(counts.total(), "task"), about(work))
}

fn known_failures(work: &Work) -> String {
    match number_of_known_failures(work) {
        0 => String::new(),
        known => format!("{} excused.", count(known, "known failure")),
    }
}

fn number_of_known_failures(work: &Work) -> usize {
    work.checks.iter().map(|check| check.known_failures.len()).sum()
}

fn blocked_task(work: &Work, task: &TaskView) -> String {
    let why = task.why.as_deref().unwrap_or("no reason given");
    format!("{}: {}", place(work, task, 120), one_line(why, 400))
}

fn spent(limit: SpentLimit, facts: &Facts) -> String {
    let Facts { limits, used, .. } = facts;
    match limit {
        SpentLimit::Iterations => format!("The iterations limit ({}) ran out.", limits.iterations),
        SpentLimit::Time => format!("The time limit ({}) ran out.", written(limits.time)),
        SpentLimit::Deadline => format!("The deadline ({}) has passed.", written(limits.deadline)),
        SpentLimit::Tokens => format!(
            "The tokens limit ({}) ran out: {} used.",
            written(limits.tokens.map(thousands)),
            at_least(used.uncounted.tokens, thousands(used.tokens))
        ),
        SpentLimit::Cost => format!(
            "The cost limit (${:.2}) ran out: {} spent.",
            limits.cost.unwrap_or_default(),
            at_least(used.uncounted.cost, format!("${:.2}", used.cost))
        ),
        SpentLimit::Uncounted => format!(
            "The {} limit cannot be kept: the agent did not report all that it spent in {}.",
            if limits.cost.is_some() && used.uncounted.cost { "cost" } else { "tokens" },
            count(used.blind_iterations as usize, "iteration")
        ),
        SpentLimit::JudgesUsage => judges_usage_limit(&facts.work),
        SpentLimit::StopTime => format!(
            "The stop_time limit ({}) ran out before the checks were through; nothing was unticked.",
            limits.stop_time
        ),
    }
}

fn judges_usage_limit(work: &Work) -> String {
    let Some(JudgePause::UsageLimit { message, .. }) = &work.judge_pause else { return String::new() };
    format!("The judge is at its usage limit, so not all of the work has been judged: {message}")
}

fn written(limit: Option<impl ToString>) -> String {
    limit.map(|limit| limit.to_string()).unwrap_or_default()
}

fn waiting(wait: Wait, facts: &Facts, audience: Audience) -> String {
    let since = if audience == Audience::Agent { since(facts) } else { "since the agent was sent back" };
    let named =
        |kind| facts.stop.running(kind).map(|task| one_line(&task.description, 80)).unwrap_or_default();
    match wait {
        Wait::Subagent => {
            format!("Waiting for the background work \"{}\".", named(BackgroundKind::Subagent))
        }
        Wait::Shell => format!(
            "Nothing changed {since}; waiting for the background shell \"{}\". It may never end, and then the loop stays here.",
            named(BackgroundKind::Shell)
        ),
        Wait::Scheduled => {
            format!(
                "Waiting for the wake-up that the agent has scheduled: \"{}\".",
                named(BackgroundKind::Scheduled)
            )
        }
        Wait::Judge => judges_usage_limit(&facts.work),
        Wait::Until => {
            let time = facts.work.only_waits_until().map_or("", |until| &until.local_time);
            format!("Waiting until {time}: only `until` tasks are left.")
        }
    }
}

fn stalled(stall: Stall, facts: &Facts) -> String {
    match stall {
        Stall::Once => "The agent was sent back once, which is all that --once allows.".into(),
        Stall::NoRecord => {
            "The agent was sent back, but the gate has no record of that, so it cannot tell what changed."
                .into()
        }
        Stall::Unsaved => {
            "The gate cannot save its state, so it cannot tell what the agent has changed.".into()
        }
        Stall::NoTurn => "The agent was sent back, and did nothing.".into(),
        Stall::Tasks => "No task that is left can go on.".into(),
        Stall::Idle => format!("The agent stopped {} without changing anything.", idle_stops(facts)),
        Stall::Repeats => format!("{}.", repeating(facts)),
        Stall::OldFailure => {
            "What fails had failed before this turn, so the agent was sent back only once.".into()
        }
    }
}

/// The same for the agent and for scripts, which know `stop_hook_active`.
fn stalled_by_flag(stall: Stall, facts: &Facts) -> String {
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
            format!("{flag}, and the agent has stopped {} without changing anything.", idle_stops(facts))
        }
        Stall::Repeats => format!("{}, so stop_hook_active ends the loop.", repeating(facts)),
        Stall::OldFailure => format!("{flag}, and what fails had failed before this turn."),
        Stall::Tasks => stalled(stall, facts),
    }
}

fn idle_stops(facts: &Facts) -> String {
    match facts.history {
        History::Unchanged { idle_tries: 1, .. } => "twice".into(),
        History::Unchanged { idle_tries: earlier @ 2.., .. } => format!("{} times", earlier + 1),
        _ => "once".into(),
    }
}
