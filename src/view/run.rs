//! Drawing the outer loop's events: a live bar, plain lines or JSON.

use std::io::IsTerminal;

use super::terminal::{self, BOLD, DIM, GOOD, NONE, WARN, bar, paint, row, spending, style_of};
use crate::runner::{Event, Progress, Summary};
use crate::text::{Period, count, local_time, plain};
use crate::verdict::Outcome;

pub enum RunView {
    /// With the last action that was printed.
    Json(String),
    Live,
    Plain,
}

impl RunView {
    pub fn new(json: bool) -> Self {
        let can_redraw =
            std::io::stdout().is_terminal() && crate::sys::variable("TERM").as_deref() != Some("dumb");
        match (json, can_redraw) {
            (true, _) => Self::Json(String::new()),
            (false, true) => Self::Live,
            (false, false) => Self::Plain,
        }
    }

    /// The loop did not start. A program still gets its last event.
    pub fn refused(&self, error: &anyhow::Error) {
        if let Self::Json(_) = self {
            let (outcome, reason) = (Outcome::Error, format!("{error:#}"));
            let event = serde_json::json!({"event": "finished", "outcome": outcome, "reason": reason, "exit_code": outcome.exit_code()});
            terminal::emit(&format!("{event}\n"));
        }
    }

    pub fn show(&mut self, event: Event) {
        match (&mut *self, &event) {
            (Self::Json(last), Event::Activity { action, .. }) if action == last || action.is_empty() => {}
            (Self::Json(last), _) => {
                if let Event::Activity { action, .. } = &event {
                    last.clone_from(action);
                }
                terminal::emit(&format!("{}\n", serde_json::json!(event)));
            }
            (Self::Live, Event::Activity { progress, action, seconds_left }) => {
                let Progress { counts, iterations_used, max_iterations, .. } = progress;
                let (filled, empty) = bar(*counts, 12);
                let (done, total) = (counts.done(), counts.total());
                let figures = format!(
                    " {done}/{total} · iter {iterations_used}/{max_iterations} · {}  ",
                    figures(progress)
                );
                let countdown =
                    seconds_left.map(|left| format!("{} left: ", Period::seconds(left))).unwrap_or_default();
                let parts =
                    [(GOOD, &*filled), (DIM, &empty), (NONE, &figures), (WARN, &countdown), (DIM, action)];
                terminal::overwrite(&row(terminal::size().0.saturating_sub(1), &parts));
            }
            (view, _) => {
                let Some(text) = lines(&event) else { return };
                if matches!(view, Self::Live) {
                    terminal::overwrite("");
                }
                terminal::say(&text);
            }
        }
    }
}

fn figures(progress: &Progress) -> String {
    format!("{}{}", Period::seconds(progress.seconds), spending(progress.tokens, progress.cost))
}

fn lines(event: &Event) -> Option<String> {
    let width = terminal::size().0;
    let field = |name: &str, value: &str| format!("{} {}", paint(DIM, &format!("{name:<8}")), plain(value));
    Some(match event {
        Event::Started { agent, rights, plan, checks, judge, limits, carries_on } => {
            let mut lines = vec![field("Agent:", agent), field("It may:", rights)];
            lines.push(field("Plan:", &format!("{plan}{}", if *carries_on { " (carrying on)" } else { "" })));
            lines.extend(checks.iter().map(|check| field("Check:", check)));
            lines.extend(judge.iter().map(|judge| field("Judge:", judge)));
            lines.extend(
                (checks.is_empty() && judge.is_none())
                    .then(|| field("Check:", "none, so a tick rests on the agent's word alone")),
            );
            lines.push(field("Limits:", &limits.join(", ")));
            lines.join("\n") + "\n"
        }
        Event::Prompt { text } => {
            format!("{}\n{}", paint(BOLD, "The first prompt, before any check has run:"), plain(text))
        }
        Event::Note { text } => format!("{} {}", paint(WARN, "note:"), plain(text)),
        Event::Iteration { review: true, .. } => paint(DIM, "     a fresh agent reviews the whole change"),
        Event::Iteration { .. } | Event::Activity { .. } | Event::Checkpoint { .. } => return None,
        Event::Verdict { progress, outcome, reason } => {
            let failing = reason
                .lines()
                .skip(1)
                .find(|line| line.starts_with("Check "))
                .map(|line| format!(" · {}", line.trim_end_matches(". Its output, as data:")));
            let text =
                format!(" {}{}", reason.lines().next().unwrap_or_default(), failing.unwrap_or_default());
            row(
                width,
                &[
                    (DIM, &format!("{:>3}  ", progress.iteration)),
                    (style_of(*outcome), &format!("{outcome:<8}")),
                    (NONE, &text),
                ],
            )
        }
        Event::Waiting { reason, until } => {
            let clock = crate::gate::clock();
            let wait = until.map(|time| {
                let seconds = time.duration_since(clock.now).as_secs_f64().round().max(0.0) as u64;
                format!(" for {}, until {}", Period::seconds(seconds), local_time(time, &clock.zone()))
            });
            paint(DIM, &format!("     waiting{}: {reason}", wait.unwrap_or_default()))
        }
        Event::Finished(Summary { outcome, reason, progress, branch, next, .. }) => {
            let style =
                serde_json::from_value::<Outcome>(outcome.as_str().into()).map_or(WARN.bold(), style_of);
            let mut lines = vec![format!("\n{}: {}", paint(style, outcome), plain(reason))];
            lines.push(field(
                "Used:",
                &format!("{} · {}", count(progress.iterations_used as usize, "iteration"), figures(progress)),
            ));
            lines.extend(branch.iter().map(|branch| field("Branch:", branch)));
            lines.extend(next.iter().map(|line| plain(line)));
            lines.join("\n")
        }
    })
}
