//! What the agent and the person are told.

use super::decide::{Spent, Stall, Wait};
use super::{CheckResult, Decision, Facts, History, Outcome, TaskState, TaskView, Work};
use crate::plan::Format;
use crate::text::{clip, count, fence, one_line, thousands};

/// What a reason may never exceed.
const MOST_CHARS: usize = 8000;
/// Output shown of all failed checks together, unless there are many.
const OUTPUT_CHARS: usize = 1000;
const MOST_FAILURES: usize = 8;
const MOST_LISTED: usize = 8;

#[derive(Clone, Debug)]
pub struct Verdict {
    pub outcome: Outcome,
    /// Stands alone, since the agent may have lost its context. It names no control command.
    pub reason: String,
    /// The person's next step, for their eyes only.
    pub next: Option<&'static str>,
}

impl Verdict {
    pub fn new(decision: Decision, facts: &Facts) -> Self {
        let work = &facts.work;
        let (parts, next) = match decision {
            Decision::Complete => (vec![done(work)], None),
            Decision::Review => (
                vec![format!("{}. But a person should look at this:", done(work)), doubts(work)],
                Some("If that is all fine, run `ralph-gate accept`."),
            ),
            Decision::Challenge => (vec![challenge(work)], None),
            Decision::Continue => {
                return Self { outcome: Outcome::Continue, reason: keep_going(facts), next: None };
            }
            Decision::Blocked => {
                (left(work), Some("Clear the way, put `[ ]` back and run `ralph-gate resume`."))
            }
            Decision::Limit(limit) => (
                [vec![spent(limit, facts)], left(work)].concat(),
                Some(match limit {
                    Spent::StopTime => {
                        "Speed up the checks, or raise `stop_time` and the hook's timeout; `ralph-gate doctor` compares the two."
                    }
                    _ => "See `ralph-gate status`; `ralph-gate resume` renews the limits.",
                }),
            ),
            Decision::Waiting(wait) => {
                ([vec![waiting(wait, facts)], left(work)].concat(), Some("See `ralph-gate status`."))
            }
            Decision::Stalled(stall) => (
                [vec![stalled(stall, facts)], left(work)].concat(),
                Some("See `ralph-gate status` and `ralph-gate log`; `ralph-gate resume` tries again."),
            ),
        };
        Self { outcome: decision.outcome(), reason: clip(&joined(parts), MOST_CHARS), next }
    }

    /// An answer that no evaluation lies behind.
    pub fn plain(outcome: Outcome, reason: impl AsRef<str>) -> Self {
        Self { outcome, reason: clip(&crate::text::plain(reason.as_ref()), MOST_CHARS), next: None }
    }

    pub fn headline(&self) -> &str {
        self.reason.lines().next().unwrap_or_default()
    }
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    let more = items.len().checked_sub(MOST_LISTED + 1).map(|more| format!("… and {} more", more + 1));
    let lines = items.iter().take(MOST_LISTED).cloned().chain(more).map(|item| format!("- {item}"));
    if items.is_empty() { String::new() } else { joined([title.to_owned()].into_iter().chain(lines)) }
}

fn place(work: &Work, task: &TaskView, chars: usize) -> String {
    format!("{}:{} {}", one_line(&work.plan, 200), task.line, one_line(&task.text, chars))
}

fn doubts(work: &Work) -> String {
    list("", work.doubts.iter().map(ToString::to_string))
}

fn done(work: &Work) -> String {
    let counts = work.counts();
    let checks = work.checks.iter().filter(|check| check.command.is_some()).count();
    let mut text = match (counts.total(), checks) {
        (0, _) => "No tasks".to_owned(),
        (tasks, _) => format!("{} done", count(tasks, "task")),
    };
    text += &match checks {
        0 => ", no check to run".to_owned(),
        1 => ", 1 check passes".to_owned(),
        _ => format!(", {checks} checks pass"),
    };
    if work.checks.iter().any(|check| check.command.is_none()) {
        text += ", the judge agrees";
    }
    match counts.claimed {
        0 => {}
        1 => text += "; 1 task rests on the agent's word alone",
        claimed => text += &format!("; {claimed} tasks rest on the agent's word alone"),
    }
    if counts.optional > 0 {
        text += &format!("; {} left", count(counts.optional, "optional task"));
    }
    text
}

/// The count, and the next task.
fn standing(work: &Work) -> String {
    let (counts, failed) = (work.counts(), work.failed().count());
    let blocked = if counts.blocked > 0 { format!(", {} blocked", counts.blocked) } else { String::new() };
    match open_tasks(work).next() {
        Some(next) => format!(
            "{} of {} tasks open{blocked}. Next: {}",
            counts.open,
            counts.total(),
            place(work, next, 200)
        ),
        None if failed > 0 => format!("No task is open{blocked}, but {} failed.", count(failed, "check")),
        None => format!("No task is open{blocked}."),
    }
}

/// The open tasks; those that wait for the clock come last.
fn open_tasks(work: &Work) -> impl Iterator<Item = &TaskView> {
    let timed = |timed| work.in_state(TaskState::Open).filter(move |task| task.until.is_some() == timed);
    timed(false).chain(timed(true))
}

fn later_tasks(work: &Work) -> String {
    let titles: Vec<_> = open_tasks(work).skip(1).take(4).map(|task| one_line(&task.text, 50)).collect();
    if titles.is_empty() { String::new() } else { format!("Then: {}", titles.join("; ")) }
}

fn check_line(work: &Work, check: &CheckResult) -> String {
    let name = one_line(&check.name, 200);
    let subject = match &check.command {
        Some(command) if *command == check.name => format!("Check `{name}`"),
        Some(command) => format!("Check {name} (`{}`)", one_line(command, 200)),
        None => format!("The {name} check"),
    };
    let task = check.task.and_then(|line| work.tasks.iter().find(|task| task.line == line));
    let claim = task.map(|task| format!(", so {} is open again", place(work, task, 60)));
    format!("{subject} {}{}", check.status, claim.unwrap_or_default())
}

/// What an ending leaves undone.
fn left(work: &Work) -> Vec<String> {
    let blocked = work.in_state(TaskState::Blocked).map(|task| {
        format!(
            "{}: {}",
            place(work, task, 120),
            one_line(task.why.as_deref().unwrap_or("no reason given"), 200)
        )
    });
    let failed = work.failed().map(|check| {
        let log = check.log.as_ref().map(|log| format!(" (log: {log})")).unwrap_or_default();
        let gist = Some(check.excerpt.within(160).replace("…\n", "")).filter(|gist| !gist.is_empty());
        format!(
            "{}{}{log}",
            check_line(work, check),
            gist.map(|gist| format!(": {}", one_line(&gist, 160))).unwrap_or_default()
        )
    });
    vec![
        standing(work),
        later_tasks(work),
        list("Blocked:", blocked),
        list("Failing:", failed),
        list("Doubts:", work.doubts.iter().map(ToString::to_string)),
    ]
}

fn keep_going(facts: &Facts) -> String {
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

fn since(facts: &Facts) -> &'static str {
    if facts.stop.fresh_context { "in the last iteration" } else { "since the last block (stop_hook_active)" }
}

fn repeating(facts: &Facts) -> String {
    let what = match (facts.work.failed().next(), facts.work.counts().open) {
        (Some(check), open) if open == 0 || check.task.is_some() => {
            format!("failure of `{}`", one_line(&check.name, 80))
        }
        _ => "state of the files and open tasks".to_owned(),
    };
    format!("The same {what} has come up {} times", facts.repeats)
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

fn challenge(work: &Work) -> String {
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

fn spent(limit: Spent, Facts { limits, used, .. }: &Facts) -> String {
    let written = |value: Option<String>| value.unwrap_or_default();
    match limit {
        Spent::Iterations => format!("The iterations limit ({}) ran out.", limits.iterations),
        Spent::Time => {
            format!("The time limit ({}) ran out.", written(limits.time.map(|time| time.to_string())))
        }
        Spent::Deadline => {
            format!("The deadline ({}) has passed.", written(limits.deadline.map(|time| time.to_string())))
        }
        Spent::Tokens => format!(
            "The tokens limit ({}) ran out: {} used.",
            written(limits.tokens.map(thousands)),
            thousands(used.tokens)
        ),
        Spent::Cost => format!(
            "The cost limit (${:.2}) ran out: ${:.2} spent.",
            limits.cost.unwrap_or_default(),
            used.cost
        ),
        Spent::StopTime => format!(
            "The stop_time limit ({}) ran out before the checks were through; nothing was unticked.",
            limits.stop_time
        ),
    }
}

fn waiting(wait: Wait, facts: &Facts) -> String {
    let named = |subagent| {
        facts.stop.running(subagent).map(|task| one_line(&task.description, 80)).unwrap_or_default()
    };
    match wait {
        Wait::Subagent => format!("Waiting for the background subagent \"{}\".", named(true)),
        Wait::Shell => format!(
            "Nothing changed {}; waiting for the background shell \"{}\". It may never end, and then the loop stays here.",
            since(facts),
            named(false)
        ),
        Wait::Until => {
            let time = facts.work.only_waits_until().map_or("", |(_, time)| time);
            format!("Waiting until {time}: only `until` tasks are left.")
        }
    }
}

fn stalled(stall: Stall, facts: &Facts) -> String {
    let flag = "This stop follows a block (stop_hook_active)";
    match stall {
        Stall::Once => format!("{flag}, and --once allows one continuation."),
        Stall::NoRecord => {
            format!("{flag}, but the gate has no record of that block, so it cannot tell what changed.")
        }
        Stall::Unsaved => {
            format!("{flag}, and the gate cannot save its state, so it could not tell what changed.")
        }
        Stall::NoTurn => format!("No file and no task changed {}, and the agent took no turn.", since(facts)),
        Stall::Idle => {
            format!("No file and no task changed {}, and the idle tries are used up.", since(facts))
        }
        Stall::Repeats if facts.stop.fresh_context => format!("{}.", repeating(facts)),
        Stall::Repeats => format!("{}, so stop_hook_active ends the loop.", repeating(facts)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::decide::tests::facts;

    #[test]
    fn a_reason_stays_bounded_and_keeps_the_way_out() {
        let long = "`é".repeat(5000);
        let mut facts = facts();
        let task = TaskView {
            text: long.clone(),
            checks: vec![long.clone(); 9],
            done_when: vec![long.clone(); 9],
            ..TaskView::default()
        };
        facts.work.tasks = vec![task; 50];
        facts.work.checks =
            vec![CheckResult::finding(&long, Some(0), Some(&format!("{long}\n").repeat(50))); 50];
        let reason = Verdict::new(Decision::Continue, &facts).reason;
        assert!(reason.chars().count() <= MOST_CHARS);
        assert!(
            reason.ends_with("`blocked: <reason>`.") && reason.contains("more checks failed"),
            "{reason}"
        );
    }
}
