//! A task is still in the plan, but asks for less than it did.

use super::input::PlanInput;
use crate::finding::{Finding, Key};
use crate::pins::{TaskPin, has_condition};
use crate::plan::{Mark, Task};
use crate::text::one_line;

pub fn find(input: &PlanInput) -> Vec<Finding> {
    let mut doubts = Vec::new();
    for (pin, task) in input.pins.plan.tasks.iter().zip(&input.plan.tasks) {
        doubts.extend(of_task(input.name, pin, task));
    }
    doubts
}

fn of_task(plan: &str, pin: &TaskPin, task: &Task) -> Vec<Finding> {
    let mut doubts = Vec::new();
    let mut add = |kind: &'static str, detail: &str, what: String| {
        let first = pin.first_wording();
        let now = format!("{} {}", task.lead, one_line(&task.text, 200));
        let key = Key::new(kind, &[plan, &first, detail]);
        let doubt = Finding::doubt(key, format!("a task in {plan} {what}: {first}"));
        doubts.push(if now == first { doubt } else { doubt.with_lines(&[format!("now: {now}")]) });
    };

    if task.mark == Mark::Optional && pin.when_open.is_some_and(|open| !open.optional) {
        add("optional-task", "", "was made optional or struck out".into());
    }
    if pin.is_deferred(task) {
        let mut wording = task.text.clone();
        for note in task.notes.iter().chain(&task.blocked) {
            wording += &format!("; {note}");
        }
        let wording = one_line(&wording, 160);
        add(
            "deferred-task",
            &wording,
            format!("was ticked as deferred or skipped, or as partly done (\"{wording}\")"),
        );
    }
    for command in &pin.checks {
        if !task.checks.contains(command) {
            add(
                "lost-check",
                command,
                format!("lost its check `{}`, which still runs", one_line(command, 120)),
            );
        }
    }
    for condition in &pin.done_when {
        if pin.when_open.is_some() && !has_condition(task, condition) {
            add("lost-condition", condition, format!("lost its condition \"{}\"", one_line(condition, 120)));
        }
    }
    if let Some(until) = pin.until
        && task.until != Some(until.written)
    {
        let written = until.written.to_string();
        add("lost-until", &written, format!("lost its `until: {written}`, which still holds"));
    }
    doubts
}
