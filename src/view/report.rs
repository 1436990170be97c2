//! `report`: one self-contained page about the latest loop. The template escapes all text.

use anyhow::{Context, Result};
use askama::Template;
use jiff::tz::TimeZone;

use super::log::Iteration;
use crate::gate::Snapshot;
use crate::text::{Period, local_time, thousands};
use crate::verdict::{CheckStatus, Outcome, TaskState, TaskView};

/// The grid of checks shows this many of the last iterations.
const GRID_COLUMNS: usize = 120;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    project: String,
    last: &'a Iteration,
    /// What is left, less the doubts, which have a place of their own.
    reason: &'a str,
    doubts: Vec<String>,
    figures: Vec<(&'static str, String)>,
    bars: Vec<Bar>,
    most_open: usize,
    columns: &'a [Iteration],
    grid: Vec<(&'a str, Vec<Cell>)>,
    left: Vec<&'a TaskView>,
    rows: Vec<Row<'a>>,
    commits: Vec<(&'a str, &'a str)>,
}

/// Heights in percent.
struct Bar {
    number: u32,
    open: usize,
    open_height: usize,
    blocked_height: usize,
}

struct Cell {
    class: &'static str,
    sign: &'static str,
    title: String,
}

struct Row<'a> {
    iteration: &'a Iteration,
    time: String,
    tokens: String,
    cost: String,
}

/// `snapshot` is how the files stand now, if they can be read.
pub fn html(
    project: String,
    iterations: &[Iteration],
    snapshot: Option<&Snapshot>,
    zone: &TimeZone,
) -> Result<String> {
    let (first, last) = iterations
        .first()
        .zip(iterations.last())
        .context("no loop has been judged here yet\nhint: `ralph-gate run` or a hooked session makes one")?;
    let most_open =
        iterations.iter().map(|one| one.record.counts.open + one.record.counts.blocked).max().unwrap_or(0);
    let bar = |one: &Iteration| {
        let (counts, height) = (one.record.counts, |tasks: usize| tasks * 100 / most_open.max(1));
        Bar {
            number: one.number,
            open: counts.open,
            open_height: height(counts.open),
            blocked_height: height(counts.blocked),
        }
    };

    let (mut rows, mut before, mut total) = (Vec::new(), (0, 0.0), (0, 0.0));
    for iteration in iterations {
        let now = (iteration.record.tokens, iteration.record.cost);
        // The journal has running totals, which start again when a count is renewed.
        let own = (
            now.0.checked_sub(before.0).unwrap_or(now.0),
            if now.1 < before.1 { now.1 } else { now.1 - before.1 },
        );
        (before, total) = (now, (total.0 + own.0, total.1 + own.1));
        let (tokens, cost) = spent(own);
        rows.push(Row { iteration, time: local_time(iteration.at, zone)[5..].to_owned(), tokens, cost });
    }
    let (counts, (tokens, cost)) = (last.record.counts, spent(total));
    let seconds = last.at.duration_since(first.at).as_secs().max(0).unsigned_abs();
    let columns = &iterations[iterations.len().saturating_sub(GRID_COLUMNS)..];
    let doubts = snapshot
        .into_iter()
        .flat_map(|snapshot| &snapshot.work.doubts)
        .filter(|doubt| !last.record.doubts.contains(doubt));
    let tasks = snapshot.into_iter().flat_map(|snapshot| &snapshot.work.tasks);
    let page = Page {
        project,
        last,
        reason: match last.record.outcome {
            Outcome::Continue | Outcome::Review => last.headline(),
            _ => last.record.reason.split("\nDoubts:").next().unwrap_or_default(),
        },
        doubts: last.record.doubts.iter().chain(doubts).map(ToString::to_string).collect(),
        figures: vec![
            ("tasks done", format!("{} of {}", counts.done(), counts.total())),
            ("verified", counts.verified.to_string()),
            ("iterations", last.number.to_string()),
            ("time", Period::seconds(seconds).to_string()),
            ("tokens", tokens),
            ("cost", cost),
        ],
        bars: iterations.iter().map(bar).collect(),
        most_open,
        columns,
        grid: grid(columns),
        left: tasks.filter(|task| !matches!(task.state, TaskState::Claimed | TaskState::Verified)).collect(),
        rows,
        commits: iterations
            .iter()
            .flat_map(|one| &one.commits)
            .map(|(commit, subject)| (crate::text::head(commit, 8), subject.as_str()))
            .collect(),
    };
    Ok(crate::text::plain(&page.render()?))
}

fn spent((tokens, cost): (u64, f64)) -> (String, String) {
    (
        if tokens > 0 { thousands(tokens) } else { "–".into() },
        if cost > 0.0 { format!("${cost:.2}") } else { "–".into() },
    )
}

fn grid(columns: &[Iteration]) -> Vec<(&str, Vec<Cell>)> {
    let mut names: Vec<&str> = Vec::new();
    for check in columns.iter().flat_map(|one| &one.record.checks) {
        if !names.contains(&check.name.as_str()) {
            names.push(&check.name);
        }
    }
    let cell = |name: &str, one: &Iteration| {
        let status = one.record.checks.iter().find(|check| check.name == name).map(|check| check.status);
        let (class, sign) = match status {
            None => ("none", ""),
            Some(CheckStatus::Reused) => ("reused", "✓"),
            Some(CheckStatus::Passed) => ("pass", "✓"),
            Some(_) => ("fail", "✗"),
        };
        Cell {
            class,
            sign,
            title: format!(
                "iteration {}: {}",
                one.number,
                status.map_or("not run".into(), |status| status.to_string())
            ),
        }
    };
    names.into_iter().map(|name| (name, columns.iter().map(|one| cell(name, one)).collect())).collect()
}
