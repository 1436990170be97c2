//! The words for tasks that have been set aside.

use super::failures::{failing_check, failures};
use super::parts::{Audience, joined, list, place};
use crate::checks::CheckResult;
use crate::gate::verdict::facts::Facts;
use crate::gate::verdict::work::Work;
use crate::pins::{RoundEnd, TaskState, TaskView, TryFailure};
use crate::plan::order::Readiness;
use crate::text::{count, one_line};

const FAILURE_CHARS: usize = 2000;
const MOST_NAMED: usize = 6;

/// What is kept of the failures in `work`, after a try at `task`.
pub fn failure_of_try(work: &Work, task: &TaskView) -> Option<TryFailure> {
    // By the time that this is read, the check's log is of a later run.
    let checks = work.failed().map(|check| CheckResult { task: None, log: None, ..check.clone() }).collect();
    let kept = Work { checks, ..Work::default() };
    if let Some(check) = kept.checks.first() {
        return Some(TryFailure {
            line: failing_check(&kept, check),
            in_full: failures(&kept, FAILURE_CHARS),
        });
    }
    let line = format!("Its tick was sent back: {}", one_line(task.why.as_deref()?, 300));
    Some(TryFailure { line, in_full: String::new() })
}

/// A few words, for a task that has been set aside.
pub fn end_of_round(task: &TaskView) -> Option<String> {
    Some(match &task.tries.set_aside.as_ref()?.why {
        RoundEnd::Tries(tries) if task.tries.is_given_up() => {
            format!("a further round of {} did not finish it", count(*tries as usize, "iteration"))
        }
        RoundEnd::Tries(tries) => format!("{} did not finish it", count(*tries as usize, "iteration")),
        RoundEnd::Repeats(times) => format!("the same situation came up {times} times"),
        RoundEnd::Idle => "the agent changed nothing".into(),
        RoundEnd::Question(question) => format!("the agent asks \"{question}\""),
    })
}

/// The task, why it was set aside, and what failed.
pub(super) fn why_set_aside(task: &TaskView) -> String {
    let mut line = format!("{}: {}.", one_line(&task.text, 120), end_of_round(task).unwrap_or_default());
    if let Some(failure) = &task.tries.failure {
        line += &format!(" {}", failure.line);
    }
    line
}

/// For an ending: each task that was set aside, and those that wait for one.
pub(super) fn all_set_aside(work: &Work, audience: Audience) -> String {
    let plan = one_line(&work.plan, 200);
    let aside = work.set_aside().map(|task| format!("{plan}:{} {}", task.line, why_set_aside(task)));
    let waits = |task: &&TaskView| work.is_stuck() && task.turn == Readiness::Waits;
    let waiting = work.in_state(TaskState::Open).filter(waits).map(|task| place(work, task, 120));
    joined([list("Set aside", aside, audience), list("Waits for that", waiting, audience)])
}

/// For a block, since the plan still shows these as open.
pub(super) fn leave_alone(facts: &Facts) -> String {
    let work = &facts.work;
    let tasks: Vec<_> = work
        .set_aside()
        .filter(|task| task.turn.is_aside())
        .take(MOST_NAMED)
        .map(|task| place(work, task, 50))
        .collect();
    if tasks.is_empty() || work.is_stuck() {
        return String::new();
    }
    let mut text = format!("Set aside, so leave it open and do not work on it now: {}", tasks.join("; "));
    // `run` does that itself.
    if !facts.stop.in_run && work.failed().any(|check| check.task.is_none()) {
        text += "\nIf your work on that makes a check fail, take that work out.";
    }
    text
}

/// For an agent that is `given` a task that was set aside, or one with such a subtask. `work` has what fails now.
pub(super) fn last_round(work: &Work, given: &TaskView) -> String {
    let is_due = |task: &&TaskView| task.turn.is_due() && task.line >= given.line;
    let Some(task) = work.set_aside().find(is_due) else { return String::new() };
    let Some(why) = end_of_round(task) else { return String::new() };
    let mut text = format!(
        "\"{}\" was set aside, since {why}. This is its last round: take another approach.",
        one_line(&task.text, 60)
    );
    let fails_now =
        work.sent_back.contains(&task.line) || (given.tries.round.used > 0 && work.failed().next().is_some());
    if let Some(failure) = &task.tries.failure
        && !failure.in_full.is_empty()
        && !fails_now
    {
        text += &format!(" What failed then:\n{}", failure.in_full);
    }
    text
}
