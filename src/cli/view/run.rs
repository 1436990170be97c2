//! Drawing the outer loop's events: a live bar, plain lines or JSON.

use std::collections::HashMap;
use std::io::IsTerminal;

use jiff::Timestamp;

use super::next_steps::next_steps;
use super::terminal::{self, BOLD, DIM, GOOD, NONE, WARN, bar, paint, row, spending, style_of};
use super::{account, repository, run_json};
use crate::gate::{Verdict, rests_on};
use crate::judge::who_judges;
use crate::pins::TaskView;
use crate::run::{Assignment, Event, JobAtWork, Progress, Summary, TaskEnd, Terms};
use crate::state::Outcome;
use crate::text::{Period, count, one_line, plain, time_between};

pub enum RunView {
    /// Has the last action of each job.
    Json(HashMap<usize, String>),
    /// Has the number of lines that are drawn again and again.
    Live(usize),
    Plain,
}

impl RunView {
    pub fn new(json: bool) -> Self {
        if json {
            Self::Json(HashMap::new())
        } else if std::io::stdout().is_terminal() && crate::sys::variable("TERM").as_deref() != Some("dumb") {
            Self::Live(0)
        } else {
            Self::Plain
        }
    }

    /// The loop did not start. A program still gets its last event.
    pub fn refused(&self, error: &anyhow::Error) {
        if let Self::Json(_) = self {
            terminal::emit(&format!("{}\n", run_json::refusal(error)));
        }
    }

    pub fn show(&mut self, event: &Event) {
        match self {
            Self::Json(last_actions) => show_json(event, last_actions),
            Self::Live(drawn) => {
                if let Some(lines) = live_lines(event) {
                    terminal::overwrite(std::mem::replace(drawn, lines.len()), &lines);
                } else if let Some(text) = lines(event) {
                    terminal::overwrite(std::mem::take(drawn), &[]);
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

/// An action is printed when it changes.
fn show_json(event: &Event, last_actions: &mut HashMap<usize, String>) {
    if let Event::Jobs { progress, at_work } = event {
        for JobAtWork { assignment, action, .. } in *at_work {
            let activity = Event::Activity { progress: *progress, action, seconds_left: None };
            show_json(&Event::Of(assignment, &activity), last_actions);
        }
        return;
    }
    if let Event::Of(assignment, Event::Activity { action, .. }) = event {
        let last = last_actions.entry(assignment.job).or_default();
        if action.is_empty() || action == last {
            return;
        }
        *last = (*action).to_owned();
    }
    terminal::emit(&format!("{}\n", run_json::event(event)));
}

fn live_lines(event: &Event) -> Option<Vec<String>> {
    match event {
        Event::Of(_, Event::Activity { progress, action, seconds_left }) => {
            Some(vec![live_bar(progress, action, *seconds_left)])
        }
        Event::Jobs { progress, at_work } => {
            let size = terminal::size();
            // What has scrolled off the top could not be drawn again.
            let jobs = at_work.iter().take(size.rows.saturating_sub(2));
            let mut lines: Vec<_> = jobs.map(|job| job_line(job, size.columns.saturating_sub(1))).collect();
            lines.push(live_bar(progress, "", None));
            Some(lines)
        }
        _ => None,
    }
}

fn job_line(job: &JobAtWork, width: usize) -> String {
    let task = one_line(job.assignment.task.as_deref().unwrap_or_default(), (width / 2).clamp(8, 60));
    let time = job.seconds.map(|seconds| format!(" · {}", Period::seconds(seconds))).unwrap_or_default();
    let lead = format!("     job {}  ", job.assignment.job);
    row(width, &[(DIM, &lead), (NONE, &task), (NONE, &time), (DIM, "  "), (DIM, &job.action)])
}

fn task_line(assignment: &Assignment, end: &TaskEnd) -> String {
    let task = one_line(assignment.task.as_deref().unwrap_or_default(), 60);
    let style = if end.has_landed() { GOOD } else { WARN };
    let lead = format!("     job {}  ", assignment.job);
    format!("{}{} {}", paint(DIM, &lead), plain(&task), paint(style, &end.to_string()))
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
        Event::Of(assignment, Event::TaskEnded { end, .. }) => task_line(assignment, end),
        Event::Of(_, event) => return lines(event),
        Event::Iteration { .. }
        | Event::Activity { .. }
        | Event::Checkpoint { .. }
        | Event::Jobs { .. }
        | Event::TaskEnded { .. } => return None,
        Event::Verdict { progress, verdict, done, is_repeat } => {
            let mut lines: Vec<_> = done.iter().map(done_line).collect();
            if !is_repeat {
                lines.push(verdict_line(progress.iteration, verdict));
            }
            if lines.is_empty() {
                return None;
            }
            lines.join("\n")
        }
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
    let mut lines = vec![field("Agent:", &terms.agent), field("It may:", terms.rights)];
    lines.push(field("Sandbox:", &terms.sandbox.to_string()));
    lines.extend(terms.goal.iter().map(|goal| field("Goal:", &one_line(goal, 200))));
    let plan = if terms.has_plan_file { &terms.plan } else { "none" };
    lines.push(field("Plan:", &format!("{plan}{carrying_on}")));
    lines.extend(terms.checks.iter().map(|check| field("Check:", check)));
    if terms.checks.is_empty() {
        lines.push(field("Check:", "none, so nothing runs the work"));
    }
    lines.push(field("Judge:", &who_judges(terms.judge.as_ref())));
    lines.push(field("Limits:", &terms.limits.join(", ")));
    lines.join("\n") + "\n"
}

fn done_line(task: &TaskView) -> String {
    let text = one_line(&crate::sys::secrets().mask(&task.text), 80);
    format!("     {} {text} ({})", paint(GOOD, "done:"), rests_on(task))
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
    let mut lines = vec![format!("\n{}: {}", paint(style, &summary.outcome_name()), plain(&summary.text()))];
    if let Some(account) = &summary.account {
        lines.extend(account::terminal::for_ending(account, terminal::size().columns));
    }
    lines.push(field("Used:", &format!("{iterations} · {}", figures(&summary.progress))));
    if let Some(plan) = &summary.plan {
        lines.push(field("Plan:", plan));
    }
    if let Some(branch) = &summary.branch {
        lines.push(field("Branch:", &branch.name));
    }
    lines.extend(next_steps(summary).iter().map(|line| plain(line)));
    lines.join("\n")
}
