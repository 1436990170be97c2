//! What `start`, `pause`, `resume`, `accept` and `clear` print.

use crate::gate::{ControlResult, Outline, Snapshot, reader, weak_checks};
use crate::judge::who_judges;
use crate::text::count;

fn started(snapshot: &Snapshot) -> String {
    let Snapshot { state, work, .. } = snapshot;
    let mut lines = vec![format!("Started a loop in {}", snapshot.root.display())];
    if let Some(goal) = &state.goal {
        lines.push(format!("Goal:   {goal}"));
    }
    if snapshot.plan_file.exists() {
        let counts = work.counts();
        lines.push(format!("Plan:   {}, {} of {} tasks open", work.plan, counts.open, counts.total()));
    }
    lines.extend(state.check_commands().iter().map(|command| format!("Check:  {command}")));
    lines.push(format!("Judge:  {}", who_judges(snapshot.judge.as_ref())));
    lines.extend(state.limit_origins().iter().map(|origin| format!("Limit:  {origin}")));
    lines.extend(snapshot.warnings.iter().take(5).map(|warning| format!("Warning: {warning}")));
    lines.extend(weak_checks(state).iter().map(|notice| format!("Warning: {}", notice.text(&reader()))));
    lines.extend(work.doubts.iter().map(|doubt| format!("Doubt:  {doubt}")));
    lines.push("Every stop is now checked against these, until the work is done.".into());
    lines.join("\n")
}

fn accepted(before: Option<&Snapshot>, mut commands: Vec<String>) -> String {
    let doubts = before.map_or(&[][..], |before| &before.work.doubts);
    let mut lines = vec![format!(
        "Accepted {}: the plan, the checks and the tests now count as they are.",
        count(doubts.len(), "doubt")
    )];
    lines.extend(doubts.iter().map(|doubt| format!("  {doubt}")));
    let known = before.map(|before| before.state.commands()).unwrap_or_default();
    commands.retain(|command| !known.contains(command));
    lines.extend(commands.iter().map(|command| format!("From now on this runs: {command}")));
    if !commands.is_empty() {
        lines.push("That has not run yet: run `ralph-gate verify` to see if it passes.".into());
    }
    lines.join("\n")
}

/// What `accept` ends with.
pub fn verdict_now(outline: &Outline) -> String {
    match outline.outcome {
        Some(outcome) => format!("The verdict is now {outcome}: {}", outline.headline),
        None => format!("{} `ralph-gate verify` gives the verdict.", outline.headline),
    }
}

/// `before` is how things stood before an `accept`, if the project could be read then.
pub fn done(done: ControlResult, before: Option<&Snapshot>) -> String {
    match done {
        ControlResult::Started(snapshot) => started(&snapshot),
        ControlResult::Accepted(commands) => accepted(before, commands),
        ControlResult::Paused => {
            format!("Paused: the agent is not sent back to work until {}.", reader().command("resume"))
        }
        ControlResult::Resumed => {
            "Resumed: the loop goes on, and any limit that had run out begins again.".into()
        }
        ControlResult::Cleared => {
            "Cleared: the loop's doubts and counts are gone. No file of yours was changed.".into()
        }
        ControlResult::NothingToClear => "There is no loop to clear.".into(),
        ControlResult::NothingPaused => "No loop is paused.".into(),
        ControlResult::KeptFromAgent => {
            "This command is the person's to give. It came from inside the agent's turn, \
             so the checks, limits and doubts stay as they were, and the person will be told."
                .into()
        }
        ControlResult::NotStartedForAgent => {
            "No loop was started: this came from inside the agent's turn, and no person \
             has seen what it would run. The person can run it from a terminal of their own."
                .into()
        }
    }
}
