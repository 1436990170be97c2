//! The agent has removed tasks from the plan, or the plan itself.

use super::input::PlanInput;
use crate::finding::{Finding, Key};
use crate::pins::TaskPin;
use crate::text::one_line;

const MOST_TASKS_LISTED: usize = 12;

pub fn find_deleted_plan(input: &PlanInput) -> Vec<Finding> {
    let pins = &input.pins.plan;
    if !pins.expected || pins.present || pins.is_finished_and_deleted() {
        return Vec::new();
    }
    vec![Finding::doubt(
        Key::new("deleted-plan", &[input.name]),
        format!("the plan {} was deleted", input.name),
    )]
}

/// Unfinished tasks that are gone from under one heading are one doubt.
pub fn find(input: &PlanInput) -> Vec<Finding> {
    let pins = &input.pins.plan;
    if pins.is_finished_and_deleted() {
        return Vec::new();
    }
    let gone = pins.tasks.get(input.plan.tasks.len() + input.plan.unknown.len()..).unwrap_or_default();
    let (finished, mut unfinished): (Vec<_>, Vec<_>) = gone.iter().partition(|pin| pin.is_finished());
    unfinished.sort_by_key(|pin| (&pin.heading, pin.line));
    let mut sections: Vec<_> = unfinished.chunk_by(|one, other| one.heading == other.heading).collect();
    sections.sort_by_key(|section| section[0].line);

    let mut doubts = Vec::new();
    for section in sections {
        doubts.push(match section {
            [pin] => one_gone("gone-task", "an unfinished task", input.name, pin),
            pins => group_gone(input.name, pins),
        });
    }
    // A finished task's pin outlasts it only for the sake of its check.
    for pin in finished {
        doubts.push(one_gone("gone-task-with-check", "a task with a check", input.name, pin));
    }
    doubts
}

fn one_gone(kind: &'static str, what: &str, plan: &str, pin: &TaskPin) -> Finding {
    let place = format!("{plan}:{}", pin.line);
    let task = pin.first_wording();
    Finding::doubt(Key::new(kind, &[&place, &task]), format!("{what} is gone from {place}: {task}"))
}

fn group_gone(plan: &str, pins: &[&TaskPin]) -> Finding {
    let place = format!("{plan}:{}", pins[0].line);
    let mut heading = format!("a group of {} unfinished tasks is gone from {place}", pins.len());
    if !pins[0].heading.is_empty() {
        heading += &format!(", under \"{}\"", one_line(&pins[0].heading, 80));
    }
    let mut lines: Vec<_> = pins.iter().take(MOST_TASKS_LISTED).map(|pin| pin.first_wording()).collect();
    let tasks = lines.join("; ");
    if pins.len() > lines.len() {
        lines.push(format!("… and {} more", pins.len() - lines.len()));
    }
    let key = Key::new("gone-tasks", &[&place, &pins.len().to_string(), &tasks]);
    Finding::doubt(key, format!("{heading}: {tasks}")).with_heading(&heading).with_lines(&lines)
}
