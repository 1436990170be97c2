//! A task is ticked while its work waits on another branch.

use super::input::PlanInput;
use crate::finding::{Finding, Key};
use crate::pins::TickStage;
use crate::text::one_line;

pub fn find(input: &PlanInput) -> Vec<Finding> {
    let mut doubts = Vec::new();
    for pin in input.pins.plan.tasks.iter().filter(|pin| pin.is_present()) {
        let is_agents_tick = !matches!(pin.tick.stage, TickStage::NotRequested | TickStage::Closed);
        // A check of its own shows whether it is done without that work.
        if let Some(branch) = &pin.work_branch
            && is_agents_tick
            && pin.checks.is_empty()
        {
            let task = one_line(&pin.text, 120);
            let sentence = format!(
                "{}:{} {task} is ticked, but its work was set aside on {branch}",
                input.name, pin.line
            );
            doubts.push(Finding::doubt(Key::new("tick-without-work", &[branch]), sentence));
        }
    }
    doubts
}
