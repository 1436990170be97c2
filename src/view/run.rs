//! Drawing the outer loop's events: a live bar, plain lines or JSON.

use std::io::IsTerminal;

use jiff::Timestamp;

use super::terminal::{self, BOLD, DIM, GOOD, NONE, WARN, bar, paint, row, spending, style_of};
use super::{repository, run_json};
use crate::machine::Branch;
use crate::runner::{Event, Progress, Summary, Terms};
use crate::text::{Period, count, head, plain, quoted, time_between};
use crate::verdict::{Outcome, Verdict};

pub enum RunView {
    Json { last_action: String },
    Live,
    Plain,
}

impl RunView {
    pub fn new(json: bool) -> Self {
        if json {
            Self::Json { last_action: String::new() }
        } else if std::io::stdout().is_terminal() && crate::sys::variable("TERM").as_deref() != Some("dumb") {
            Self::Live
        } else {
            Self::Plain
        }
    }

    /// The loop did not start. A program still gets its last event.
    pub fn refused(&self, error: &anyhow::Error) {
        if let Self::Json { .. } = self {
            terminal::emit(&format!("{}\n", run_json::refusal(error)));
        }
    }

    pub fn show(&mut self, event: &Event) {
        match self {
            Self::Json { last_action } => {
                if let Event::Activity { action, .. } = event {
                    if action.is_empty() || action == last_action {
                        return;
                    }
                    *last_action = (*action).to_owned();
                }
                terminal::emit(&format!("{}\n", run_json::event(event)));
            }
            Self::Live => {
                if let Event::Activity { progress, action, seconds_left } = event {
                    terminal::overwrite(&live_bar(progress, action, *seconds_left));
                } else if let Some(text) = lines(event) {
                    terminal::overwrite("");
                    terminal::say(&text);
                }
            }
            Self::Plain => {
                if let Some(text) = lines(event) {
                    terminal::say(&text);
                }
            }
        }
    }
}

fn live_bar(progress: &Progress, action: &str, seconds_left: Option<u64>) -> String {
    let Progress { counts, iterations_used, max_iterations, .. } = progress;
    let (filled, empty) = bar(*counts, 12);
    let tasks = format!("{}/{}", counts.done(), counts.total());
    let figures = format!(" {tasks} · iter {iterations_used}/{max_iterations} · {}  ", figures(progress));
    let countdown = seconds_left.map(|left| format!("{} left: ", Period::seconds(left))).unwrap_or_default();
    let parts = [(GOOD, &*filled), (DIM, &empty), (NONE, &figures), (WARN, &countdown), (DIM, action)];
    row(terminal::size().columns.saturating_sub(1), &parts)
}

fn figures(progress: &Progress) -> String {
    format!(
        "{}{}",
        Period::seconds(progress.seconds),
        spending(progress.tokens, progress.cost, progress.uncounted)
    )
}

fn lines(event: &Event) -> Option<String> {
    Some(match event {
        Event::Started(terms) => started(terms),
        Event::Prompt { text } => {
            format!("{}\n{}", paint(BOLD, "The first prompt, before any check has run:"), plain(text))
        }
        Event::Note { text } => note(text),
        Event::LeftOut(omissions) => {
            repository::omissions(omissions).iter().map(|text| note(text)).collect::<Vec<_>>().join("\n")
        }
        Event::Iteration { is_review: true, .. } => paint(DIM, "     a fresh agent reviews the whole change"),
        Event::Iteration { .. } | Event::Activity { .. } | Event::Checkpoint { .. } => return None,
        Event::Verdict { progress, verdict } => verdict_line(progress.iteration, verdict),
        Event::Waiting { reason, until } => waiting(reason, *until),
        Event::Finished(summary) => finished(summary),
    })
}

fn note(text: &str) -> String {
    format!("{} {}", paint(WARN, "note:"), plain(text))
}

fn field(name: &str, value: &str) -> String {
    format!("{} {}", paint(DIM, &format!("{name:<8}")), plain(value))
}

fn started(terms: &Terms) -> String {
    let carrying_on = if terms.carries_on { " (carrying on)" } else { "" };
    let mut lines = vec![
        field("Agent:", &terms.agent),
        field("It may:", terms.rights),
        field("Plan:", &format!("{}{carrying_on}", terms.plan)),
    ];
    lines.extend(terms.checks.iter().map(|check| field("Check:", check)));
    if let Some(judge) = &terms.judge {
        lines.push(field("Judge:", judge));
    } else if terms.checks.is_empty() {
        lines.push(field("Check:", "none, so a tick rests on the agent's word alone"));
    }
    lines.push(field("Limits:", &terms.limits.join(", ")));
    lines.join("\n") + "\n"
}

fn verdict_line(iteration: u32, verdict: &Verdict) -> String {
    let outcome = verdict.outcome();
    let mut text = format!(" {}", verdict.headline());
    if outcome == Outcome::Continue
        && let Some(failure) = verdict.first_failure()
    {
        text += &format!(" · {failure}");
    }
    let parts =
        [(DIM, &*format!("{iteration:>3}  ")), (style_of(outcome), &format!("{outcome:<8}")), (NONE, &text)];
    row(terminal::size().columns, &parts)
}

fn waiting(reason: &str, until: Option<Timestamp>) -> String {
    let clock = crate::gate::clock();
    let mut length = String::new();
    if let Some(time) = until {
        let seconds = time_between(clock.now, time).as_secs_f64().round() as u64;
        length = format!(" for {}, until {}", Period::seconds(seconds), clock.local(time));
    }
    paint(DIM, &format!("     waiting{length}: {reason}"))
}

fn finished(summary: &Summary) -> String {
    let style = if summary.is_interrupted() { WARN.bold() } else { style_of(summary.verdict.outcome()) };
    let iterations = count(summary.progress.iterations_used as usize, "iteration");
    let mut lines = vec![
        format!("\n{}: {}", paint(style, &summary.outcome_name()), plain(&summary.text())),
        field("Used:", &format!("{iterations} · {}", figures(&summary.progress))),
    ];
    if let Some(plan) = &summary.plan {
        lines.push(field("Plan:", plan));
    }
    if let Some(branch) = &summary.branch {
        lines.push(field("Branch:", &branch.name));
    }
    lines.extend(next_steps(summary).iter().map(|line| plain(line)));
    lines.join("\n")
}

/// What the person can do now.
pub(super) fn next_steps(summary: &Summary) -> Vec<String> {
    let mut steps = summary.worktree.notes();
    if summary.last_checkpoint_failed {
        steps.push(
            "The last checkpoint failed, so the work is in the tree and not on the branch: see `git status`."
                .into(),
        );
        return steps;
    }
    let outcome = summary.verdict.outcome();
    if !summary.unheld_repositories.is_empty() {
        steps.push(repository::unheld(&summary.unheld_repositories));
    }
    if outcome == Outcome::Review {
        steps.extend(summary.verdict.next_step(&crate::gate::reader()));
    } else if outcome.is_early_ending() {
        let flag = if summary.worktree.was_used { " --worktree" } else { "" };
        steps.push(format!(
            "Look:    ralph-gate log, or ralph-gate report; `ralph-gate run{flag}` carries on"
        ));
    }
    let Some(Branch { name, origin, base }) = &summary.branch else { return steps };
    match origin.as_deref().or(base.as_deref().map(|base| head(base, 12))) {
        Some(from) => steps.push(format!("See:     git log -p {}", quoted(&format!("{from}..{name}")))),
        None => steps.push(format!("See:     git log -p {}", quoted(name))),
    }
    if let Some(origin) = origin
        && matches!(outcome, Outcome::Complete | Outcome::Review)
    {
        let mut first = format!("git switch {}", quoted(origin));
        if !summary.worktree.uncommitted.is_empty() {
            // The branch has later versions, which git would refuse to write over these.
            let files: Vec<_> = summary.worktree.uncommitted.iter().map(|file| quoted(file)).collect();
            first = format!("git stash -u -- {} && {first}", files.join(" "));
        }
        steps.push(format!("Merge:   {first} && git merge {}", quoted(name)));
    }
    steps
}
