//! A fence or a comment that is never closed has taken a task out of the plan.

use super::input::PlanInput;
use crate::finding::{Finding, Key};

pub fn find(input: &PlanInput) -> Vec<Finding> {
    let mut doubts = Vec::new();
    for (line, task) in &input.plan.swallowed {
        if !input.pins.plan.tolerated.contains(task) {
            let place = format!("{}:{line}", input.name);
            let sentence =
                format!("{place}: a fence or comment that is never closed hides this task: {task}");
            doubts.push(Finding::doubt(Key::new("hidden-task", &[&place, task]), sentence));
        }
    }
    doubts
}
