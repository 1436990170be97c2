//! What `verify`, `plan` and `doctor` print.

use super::terminal::{BAD, GOOD, WARN, paint, style_of};
use crate::gate::{Reader, Response};
use crate::hosts::setup::doctor::{Diagnosis, Level};
use crate::plan::PlanFile;
use crate::run::draft::Draft;
use crate::state::Outcome;
use crate::text::{count, plain, quoted};

pub fn verdict(told: &Response, reader: &Reader) -> String {
    let outcome = told.verdict.outcome();
    let name = paint(style_of(outcome), &outcome.to_string());
    let mut lines = vec![format!("{name}: {}", plain(&told.verdict.reason()))];
    for notice in &told.notices {
        lines.push(format!("{} {}", paint(WARN, "warning:"), notice.text(reader)));
    }
    if outcome == Outcome::Review {
        lines.extend(told.verdict.next_step(reader));
    }
    lines.join("\n")
}

pub fn drafted(draft: &Draft, is_named: bool) -> String {
    let Draft { file: PlanFile { name, plan, .. }, warnings, archived } = draft;
    let mut lines = Vec::new();
    if let Some(archived) = archived {
        lines.push(format!("Moved the finished {} to {}/.", archived.names().join(" and "), archived.folder));
    }
    lines.push(format!("Drafted {name} with {}.", count(plan.tasks.len(), "task")));
    let commands: Vec<_> =
        plan.checks.iter().chain(plan.tasks.iter().flat_map(|task| &task.checks)).collect();
    if !commands.is_empty() {
        lines.push("None of its commands has been run. A loop would run them with your rights:".into());
    }
    lines.extend(commands.iter().map(|command| format!("  {command}")));
    lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    let flag = if is_named { format!(" --plan {}", quoted(name)) } else { String::new() };
    lines.push(format!("Next: read and correct it, then `ralph-gate run{flag}`."));
    plain(&lines.join("\n"))
}

pub fn diagnoses(diagnoses: &[Diagnosis]) -> String {
    let line = |diagnosis: &Diagnosis| {
        let label = match diagnosis.level {
            Level::Fine => paint(GOOD, "ok      "),
            Level::Warning => paint(WARN, "warning "),
            Level::Problem => paint(BAD, "problem "),
        };
        let fix = if diagnosis.fix.is_empty() { String::new() } else { format!("\nfix: {}", diagnosis.fix) };
        label + &plain(&format!("{}{fix}", diagnosis.what)).replace('\n', "\n        ")
    };
    diagnoses.iter().map(line).collect::<Vec<_>>().join("\n")
}
