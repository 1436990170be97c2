//! The phrases that blocks and endings share.

use crate::text::{count, one_line};
use crate::verdict::{CheckResult, Facts, TaskState, TaskView, Work};

const MOST_LISTED: usize = 8;

/// The parts that are not empty, a line each.
pub fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Nothing, if there are no items.
pub fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() {
        return String::new();
    }
    let mut lines = vec![title.to_owned()];
    lines.extend(items.iter().take(MOST_LISTED).map(|item| format!("- {item}")));
    if items.len() > MOST_LISTED {
        lines.push(format!("- … and {} more", items.len() - MOST_LISTED));
    }
    joined(lines)
}

pub fn place(work: &Work, task: &TaskView, chars: usize) -> String {
    format!("{}:{} {}", one_line(&work.plan, 200), task.line, one_line(&task.text, chars))
}

pub fn doubts(title: &str, work: &Work) -> String {
    list(title, work.doubts.iter().map(ToString::to_string))
}

/// The count, and the next task.
pub fn standing(work: &Work) -> String {
    let counts = work.counts();
    let blocked = if counts.blocked > 0 { format!(", {} blocked", counts.blocked) } else { String::new() };
    if let Some(next) = open_tasks(work).next() {
        let next = place(work, next, 200);
        return format!("{} of {} tasks open{blocked}. Next: {next}", counts.open, counts.total());
    }
    match work.failed().count() {
        0 => format!("No task is open{blocked}."),
        failed => format!("No task is open{blocked}, but {} failed.", count(failed, "check")),
    }
}

/// The open tasks; those that wait for the clock come last.
pub fn open_tasks(work: &Work) -> impl Iterator<Item = &TaskView> {
    let ready = work.in_state(TaskState::Open).filter(|task| task.until.is_none());
    let timed = work.in_state(TaskState::Open).filter(|task| task.until.is_some());
    ready.chain(timed)
}

pub fn later_tasks(work: &Work) -> String {
    let titles: Vec<_> = open_tasks(work).skip(1).take(4).map(|task| one_line(&task.text, 50)).collect();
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
