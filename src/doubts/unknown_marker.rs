//! Tasks have a marker that says neither "open" nor "done" to us, whoever wrote it.

use super::input::PlanInput;
use crate::finding::{Finding, Key};
use crate::plan::Task;
use crate::text::count;

const MOST_LISTED: usize = 12;

pub fn find(input: &PlanInput) -> Vec<Finding> {
    let tolerated = &input.pins.plan.tolerated;
    let mut tasks: Vec<&Task> = input.plan.unknown.iter().collect();
    tasks.retain(|task| !tolerated.contains(&task.as_written()));
    if tasks.is_empty() {
        return Vec::new();
    }

    let mut lines = Vec::new();
    for task in tasks.iter().take(MOST_LISTED) {
        lines.push(format!("{}:{} {}", input.name, task.line, task.as_written()));
    }
    if tasks.len() > MOST_LISTED {
        lines.push(format!("… and {} more", tasks.len() - MOST_LISTED));
    }
    let heading = format!(
        "{} an unknown marker, and may not be done; write `[ ]` for open, `[x]` for done or `[!]` for blocked",
        count(tasks.len(), "task") + if tasks.len() == 1 { " has" } else { " have" }
    );
    // Without line numbers, so that an edit above them makes no new doubt.
    let texts: Vec<_> = tasks.iter().map(|task| task.text.as_str()).collect();
    let sentence = format!("{heading}: {}", lines.join("; "));
    vec![
        Finding::doubt(Key::new("unknown-marker", &texts), sentence)
            .with_heading(&heading)
            .with_lines(&lines),
    ]
}
