//! Drawing the outer loop's events: a live bar, plain lines or JSON.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::terminal::{self, BOLD, DIM, NONE, WARN, bar, paint, row, say, spending, style_of};
use crate::runner::{Event, Progress, Summary};
use crate::text::{Period, count, local_time, plain};
use crate::verdict::Outcome;

pub struct RunView {
    json: bool,
    live: Option<ProgressBar>,
    action: String,
}

impl RunView {
    pub fn new(json: bool) -> Self {
        let live = (!json && std::io::stdout().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{spinner} {msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner());
            ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout()).with_style(style)
        });
        Self { json, live, action: String::new() }
    }

    pub fn show(&mut self, event: Event) {
        let is_news = match &event {
            Event::Activity { action, .. } => {
                !action.is_empty()
                    && !action.contains(" left: ")
                    && std::mem::replace(&mut self.action, action.clone()) != *action
            }
            _ => true,
        };
        if self.json {
            if is_news {
                terminal::emit(&format!("{}\n", serde_json::json!(event)));
            }
            return;
        }
        match (&self.live, &event) {
            (Some(live), Event::Activity { progress, action }) => {
                let (filled, empty) = bar(progress.counts, 12);
                let figures = format!(
                    "{filled}{empty} {}/{} · iter {}/{} · {}  {action}",
                    progress.counts.done(),
                    progress.counts.total(),
                    progress.iterations_used,
                    progress.max_iterations,
                    figures(progress)
                );
                live.set_message(row(terminal::size().0.saturating_sub(3), &[(NONE, &figures)]));
                live.enable_steady_tick(Duration::from_millis(120));
            }
            (Some(live), Event::Finished(_) | Event::Prompt { .. }) => live.finish_and_clear(),
            _ => {}
        }
        if let Some(text) = lines(&event) {
            match &self.live {
                Some(live) => live.suspend(|| say(&text)),
                None => say(&text),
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
                format!(" for {}, until {}", Period::seconds(seconds), local_time(time, &clock.zone))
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
