//! What the agent and the person are told.

mod block;
mod ending;

use block::{challenge, keep_going};
use ending::{done, left, spent, stalled, waiting};

use crate::text::{clip, count, one_line};
use crate::verdict::decide::Spent;
use crate::verdict::{CheckResult, Decision, Facts, Outcome, TaskState, TaskView, Work};

/// What a reason may never exceed.
const MOST_CHARS: usize = 8000;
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
