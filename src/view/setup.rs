//! What `start`, `verify`, `plan` and `doctor` print.

use super::terminal::{BAD, GOOD, WARN, paint, style_of};
use crate::gate::{Answer, Snapshot};
use crate::project::PlanFile;
use crate::setup::doctor::{Finding, Level};
use crate::text::{count, plain};

pub fn started(snapshot: &Snapshot) -> String {
    let (current, counts) = (&snapshot.current, snapshot.work.counts());
    let mut lines = vec![format!("Started a loop in {}", snapshot.root.display())];
    lines.extend(current.goal.iter().map(|goal| format!("Goal:   {goal}")));
    lines.extend(snapshot.has_plan.then(|| {
        format!("Plan:   {}, {} of {} tasks open", snapshot.work.plan, counts.open, counts.total())
    }));
    lines.extend(current.check_commands().iter().map(|command| format!("Check:  {command}")));
    lines.extend(current.judge().map(|judge| format!("Judge:  {judge}")));
    lines.extend(current.limit_origins().iter().map(|origin| format!("Limit:  {origin}")));
    lines.extend(snapshot.warnings.iter().take(5).map(|warning| format!("Warning: {warning}")));
    lines.extend(snapshot.work.doubts.iter().map(|doubt| format!("Doubt:  {doubt}")));
    lines.push("These are pinned. Every stop is now judged until the work is done.".into());
    plain(&lines.join("\n"))
}

pub fn verdict(answer: &Answer) -> String {
    let verdict = &answer.verdict;
    let mut lines = vec![format!(
        "{}: {}",
        paint(style_of(verdict.outcome), &verdict.outcome.to_string()),
        plain(&verdict.reason)
    )];
    lines.extend(answer.notes.iter().map(|note| format!("{} {}", paint(WARN, "warning:"), plain(note))));
    lines.extend(
        verdict.next.filter(|_| verdict.outcome == crate::verdict::Outcome::Review).map(str::to_owned),
    );
    lines.join("\n")
}

pub fn drafted(file: &PlanFile, warnings: &[String], is_named: bool) -> String {
    let (name, plan) = (&file.name, &file.plan);
    let mut lines = vec![format!("Drafted {name} with {}.", count(plan.tasks.len(), "task"))];
    let commands: Vec<_> =
        plan.checks.iter().chain(plan.tasks.iter().flat_map(|task| &task.checks)).collect();
    lines.extend(
        (!commands.is_empty())
            .then(|| "None of its commands has been run. A loop would run them with your rights:".into()),
    );
    lines.extend(commands.iter().map(|command| format!("  {command}")));
    lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    lines.push(format!(
        "Next: read and correct it, then `ralph-gate run{}`.",
        if is_named { format!(" --plan {name}") } else { String::new() }
    ));
    plain(&lines.join("\n"))
}

pub fn findings(findings: &[Finding]) -> String {
    let line = |finding: &Finding| {
        let label = match finding.level {
            Level::Fine => paint(GOOD, "ok      "),
            Level::Warning => paint(WARN, "warning "),
            Level::Problem => paint(BAD, "problem "),
        };
        let fix = if finding.fix.is_empty() { String::new() } else { format!("\nfix: {}", finding.fix) };
        label + &plain(&format!("{}{fix}", finding.what)).replace('\n', "\n        ")
    };
    findings.iter().map(line).collect::<Vec<_>>().join("\n")
}
