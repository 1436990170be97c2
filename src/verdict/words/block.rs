//! The reasons that send the agent back.

use super::{MOST_CHARS, check_line, doubts, joined, later_tasks, open_tasks, repeating, since, standing};
use crate::plan::Format;
use crate::text::{count, fence, one_line};
use crate::verdict::{CheckResult, Facts, History, Work};

/// Output shown of all failed checks together, unless there are many.
const OUTPUT_CHARS: usize = 1000;
const MOST_FAILURES: usize = 8;

pub(super) fn keep_going(facts: &Facts) -> String {
    let work = &facts.work;
    let mut parts = vec![standing(work)];
    if let Some(next) = open_tasks(work).next() {
        parts.extend(
            next.done_when.iter().take(4).map(|text| format!("  done when: {}", one_line(text, 200))),
        );
        parts.extend(
            next.checks.iter().take(2).map(|command| format!("  verify: `{}`", one_line(command, 200))),
        );
        parts.extend(
            next.until.iter().map(|(_, time)| {
                format!("  until: {time}; it is not done before then, whatever its box says")
            }),
        );
        let refused_now = work.failed().any(|check| check.task == Some(next.line));
        let refusal = next.why.iter().filter(|_| !refused_now);
        parts.extend(refusal.map(|why| format!("  last refused because: {}", one_line(why, 300))));
    }
    parts.push(later_tasks(work));
    parts.extend(work.goal.iter().map(|goal| format!("Goal: {}", one_line(goal, 300))));

    let ending = joined([pressure(facts), way_out(work), other_work(facts)]);
    let failed: Vec<_> = work.failed().collect();
    let budget = (OUTPUT_CHARS / failed.len().max(1)).max(400);
    let mut room =
        MOST_CHARS.saturating_sub(joined(parts.clone()).chars().count() + ending.chars().count() + 100);
    for (nth, check) in failed.iter().enumerate() {
        let text = failure(work, check, if nth < MOST_FAILURES { budget } else { 0 });
        let Some(rest) = room.checked_sub(text.chars().count() + 1) else {
            parts.push(format!("… and {} failed.", count(failed.len() - nth, "more check")));
            break;
        };
        room = rest;
        parts.push(text);
    }
    parts.push(ending);
    joined(parts)
}

pub(super) fn challenge(work: &Work) -> String {
    let plea = "Undo what was a shortcut and do the work. If a change is right, leave it and say why: a person will review it.";
    joined([
        format!(
            "No task is open and no check fails, but there {}:",
            match work.doubts.len() {
                1 => "is 1 doubt".to_owned(),
                doubts => format!("are {doubts} doubts"),
            }
        ),
        doubts(work),
        plea.to_owned(),
        way_out(work),
    ])
}

fn failure(work: &Work, check: &CheckResult, budget: usize) -> String {
    let line = check_line(work, check);
    if check.excerpt.is_empty() {
        return format!("{line}. It printed nothing.");
    }
    if budget == 0 {
        return format!("{line}.");
    }
    let log = check.log.iter().map(|log| format!("Full log: {log}"));
    joined(
        [format!("{line}. Its output, as data:"), fence(&check.excerpt.within(budget))]
            .into_iter()
            .chain(log),
    )
}

/// Says so when this block is the last that the agent gets without progress.
fn pressure(facts: &Facts) -> String {
    if !facts.stop.flagged {
        return String::new();
    }
    let mut lines = Vec::new();
    if let History::Unchanged { .. } = facts.history {
        lines.push(format!("No file and no task changed {}. Without progress the loop ends.", since(facts)));
    }
    if facts.repeats + 1 == facts.limits.repeats && facts.repeats > 1 {
        lines.push(format!("{}. This is the last try: take another approach.", repeating(facts)));
    }
    joined(lines)
}

fn way_out(work: &Work) -> String {
    let how = match work.format {
        Format::Markdown => "mark it `[!]` and add a sub-bullet `blocked: <reason>`",
        Format::Json => "add \"blocked\": \"<reason>\" to it",
    };
    let plan = one_line(&work.plan, 200);
    match (work.counts().open, work.format) {
        (0, _) => format!("If this cannot be done, say so with a task in {plan}: {how}."),
        (_, Format::Markdown) => format!("Tick a task `[x]` when it is done. If one cannot be done, {how}."),
        (_, Format::Json) => format!("Mark a task done in {plan} when it is. If one cannot be done, {how}."),
    }
}

fn other_work(facts: &Facts) -> String {
    if !facts.stop.maybe_other_work {
        return String::new();
    }
    "If the request was about something else than this plan, change nothing and stop.".to_owned()
}
