//! The phrases that blocks and endings share.

use crate::checks::CheckResult;
use crate::finding::Finding;
use crate::gate::verdict::facts::Facts;
use crate::gate::verdict::work::Work;
use crate::pins::TaskView;
use crate::text::{count, one_line};

const MOST_LISTED: usize = 8;

/// The parts that are not empty, a line each.
pub fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Agent,
    Person,
}

/// Nothing, if there are no items. For a person each line stands alone, since a status line may show only one.
pub fn list(label: &str, items: impl Iterator<Item = String>, audience: Audience) -> String {
    let mut items: Vec<_> = items.collect();
    if items.len() > MOST_LISTED {
        let more = items.split_off(MOST_LISTED).len();
        items.push(format!("… and {more} more"));
    }
    if audience == Audience::Person {
        return joined(items.iter().map(|item| format!("{label}: {item}")));
    }
    let lines: String = items.iter().map(|item| format!("\n- {item}")).collect();
    if lines.is_empty() { lines } else { format!("{label}:{lines}") }
}

/// The plan's file, or else the goal, to put at the end of a sentence.
pub fn about(work: &Work) -> String {
    if work.has_plan_file {
        return format!(" ({})", one_line(&work.plan, 200));
    }
    work.goal.as_ref().map(|goal| format!(" (goal: {})", one_line(goal, 120))).unwrap_or_default()
}

pub fn place(work: &Work, task: &TaskView, chars: usize) -> String {
    format!("{}:{} {}", one_line(&work.plan, 200), task.line, one_line(&task.text, chars))
}

pub fn doubts(work: &Work, audience: Audience) -> String {
    let label = if audience == Audience::Person { "Doubt" } else { "Doubts" };
    list(label, work.doubts.iter().map(Finding::in_full), audience)
}

pub fn notes(work: &Work, audience: Audience) -> String {
    let label = if audience == Audience::Person { "Note" } else { "Notes" };
    list(label, work.notes.iter().map(Finding::in_full), audience)
}

/// The count, and the next task.
pub fn standing(work: &Work) -> String {
    if work.is_plan_broken {
        return format!("{} can no longer be read.", one_line(&work.plan, 200));
    }
    let counts = work.counts();
    let blocked = if counts.blocked > 0 { format!(", {} blocked", counts.blocked) } else { String::new() };
    if let Some(next) = work.next_task() {
        let next = place(work, next, 200);
        return format!("{} of {} tasks open{blocked}. Next: {next}", counts.open, counts.total());
    }
    if work.judge_pause.is_some() {
        return format!(
            "No task is open{blocked}, but the judge has not ruled on all of the work yet{}.",
            about(work)
        );
    }
    if work.has_goal() && counts.total() == 0 && work.failed().next().is_none() {
        let goal = work.goal.clone().unwrap_or_else(|| format!("the goal in {}", work.plan));
        return format!("No check fails yet. Next: {}", one_line(&goal, 200));
    }
    match work.failed().count() {
        0 => format!("No task is open{blocked}{}.", about(work)),
        failed => format!("No task is open{blocked}, but {} failed{}.", count(failed, "check"), about(work)),
    }
}

pub fn later_tasks(work: &Work) -> String {
    let later = work.open_in_order().into_iter().skip(1).filter(|task| !task.turn.is_aside());
    let titles: Vec<_> = later.take(4).map(|task| one_line(&task.text, 50)).collect();
    if titles.is_empty() { String::new() } else { format!("Then: {}", titles.join("; ")) }
}

pub fn check_line(work: &Work, check: &CheckResult) -> String {
    let name = one_line(&check.name, 200);
    let subject = match &check.command {
        Some(command) if *command == check.name => format!("Check `{name}`"),
        Some(command) => format!("Check {name} (`{}`)", one_line(command, 200)),
        None => format!("The {name} check"),
    };
    let mut line = format!("{subject} {}", check.status);
    if let Some(task) = work.tasks.iter().find(|task| Some(task.line) == check.task) {
        line += &format!(", so {} is open again", place(work, task, 60));
    }
    line
}

pub fn since(facts: &Facts) -> &'static str {
    if facts.stop.in_run { "in the last iteration" } else { "since the last block (stop_hook_active)" }
}

pub fn repeating(facts: &Facts) -> String {
    let what = match facts.work.failed().next() {
        Some(check) if facts.work.counts().open == 0 || check.task.is_some() => {
            format!("failure of `{}`", one_line(&check.name, 80))
        }
        _ => "state of the files and open tasks".to_owned(),
    };
    format!("The same {what} has come up {} times", facts.repeats)
}
