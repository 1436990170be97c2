//! The agent has changed what the plan says besides its tasks: a command, or the limit.

use super::input::PlanInput;
use crate::finding::{Finding, Key, SettledBy};
use crate::text::one_line;

pub fn find(input: &PlanInput) -> Vec<Finding> {
    let plan = input.name;
    let pins = &input.pins.plan;
    let mut doubts = Vec::new();
    if pins.is_finished_and_deleted() {
        return doubts;
    }
    for command in &pins.checks {
        if !input.plan.checks.contains(command) {
            let sentence =
                format!("a check was changed or removed in {plan}; it still runs: verify: `{command}`");
            doubts.push(Finding::doubt(Key::new("removed-check", &[plan, command]), sentence));
        }
    }
    for command in &pins.unapproved {
        let shown = one_line(command, 200);
        let sentence =
            format!("a new command in {plan} was not run, since no person has approved it: `{shown}`");
        let doubt = Finding::doubt(Key::new("new-command", &[plan, command]), sentence);
        doubts.push(doubt.settled_by(SettledBy::Approval { command: command.clone() }));
    }
    if pins.pinned_iterations() != pins.seen_iterations {
        let sentence = format!("the iteration limit in {plan} was changed; the earlier limit holds");
        doubts.push(Finding::doubt(Key::new("changed-limit", &[plan]), sentence));
    }
    doubts
}
