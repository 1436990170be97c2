//! What `start`, `pause`, `resume`, `accept` and `clear` print.

use crate::gate::Snapshot;
use crate::machine::Loop;
use crate::text::count;
use crate::verdict::{Control, Done};

pub fn started(snapshot: &Snapshot) -> String {
    let Snapshot { current, work, .. } = snapshot;
    let mut lines = vec![format!("Started a loop in {}", snapshot.root.display())];
    if let Some(goal) = &current.goal {
        lines.push(format!("Goal:   {goal}"));
    }
    if snapshot.has_plan {
        let counts = work.counts();
        lines.push(format!("Plan:   {}, {} of {} tasks open", work.plan, counts.open, counts.total()));
    }
    lines.extend(current.check_commands().iter().map(|command| format!("Check:  {command}")));
    if let Some(judge) = snapshot.judge() {
        lines.push(format!("Judge:  {judge}"));
    }
    lines.extend(current.limit_origins().iter().map(|origin| format!("Limit:  {origin}")));
    lines.extend(snapshot.warnings.iter().take(5).map(|warning| format!("Warning: {warning}")));
    lines.extend(work.doubts.iter().map(|doubt| format!("Doubt:  {doubt}")));
    lines.push("These are pinned. Every stop is now judged until the work is done.".into());
    lines.join("\n")
}

/// `before` is `None` if the project could not be read then.
pub fn accepted(before: Option<&Snapshot>, after: &Loop) -> String {
    let doubts = before.map_or(&[][..], |before| &before.work.doubts);
    let mut lines = vec![format!(
        "Accepted {}: the plan, the checks and the tests are pinned as they are now.",
        count(doubts.len(), "doubt")
    )];
    lines.extend(doubts.iter().map(|doubt| format!("  {doubt}")));
    let known = before.map(|before| before.current.commands()).unwrap_or_default();
    for command in after.commands() {
        if !known.contains(&command) {
            lines.push(format!("From now on this runs: {command}"));
        }
    }
    lines.join("\n")
}

pub fn done(control: Control, done: Done) -> &'static str {
    match done {
        Done::NothingToClear => "There is no loop to clear.",
        Done::NothingPaused => "No loop is paused.",
        Done::KeptFromAgent => {
            "This command is the person's to give. It came from inside the agent's turn, so the loop keeps its pins and counts, and the person will be told."
        }
        Done::AsAsked => match control {
            Control::Pause => "Paused: the agent is not sent back to work until `ralph-gate resume`.",
            Control::Resume => "Resumed: the loop goes on, and any limit that had run out begins again.",
            Control::Clear => {
                "Cleared: the loop's pins, doubts and counts are gone. No file of yours was changed."
            }
            Control::Start => "Started.",
            Control::Accept => "Accepted.",
        },
    }
}
