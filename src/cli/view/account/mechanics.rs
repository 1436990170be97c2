//! The end of the page: how the loop went, iteration by iteration. The template escapes all text.

use askama::Template;
use jiff::tz::TimeZone;

use crate::checks::CheckStatus;
use crate::cli::view::log::{self, Commit, Iteration};
use crate::state::{JournalEntry, JournalEvent, TaskRun, Uncounted};
use crate::text::{Period, local_time, thousands, time_between};

/// The grid of checks shows this many of the last iterations.
const GRID_COLUMNS: usize = 120;

#[derive(Template)]
#[template(path = "account/mechanics.html")]
pub struct Mechanics<'a> {
    last: &'a Iteration,
    figures: Vec<(&'static str, String)>,
    bars: Vec<Bar>,
    most_open: usize,
    columns: &'a [Iteration],
    grid: Vec<(&'a str, Vec<Cell>)>,
    rows: Vec<IterationRow<'a>>,
    tries: Vec<TimelineTry>,
    commits: Vec<&'a Commit>,
}

/// Heights in percent.
struct Bar {
    number: u32,
    open: usize,
    open_height: usize,
    blocked_height: usize,
}

/// One job's try at a task. Its place on the time line is in percent.
struct TimelineTry {
    run: TaskRun,
    ran: String,
    ended: String,
    left: f64,
    agent_width: f64,
    landing_width: f64,
}

struct Cell {
    class: &'static str,
    sign: &'static str,
    title: String,
}

struct IterationRow<'a> {
    iteration: &'a Iteration,
    time: String,
    spending: Spending,
}

#[derive(Clone, Copy, Default)]
struct Spending {
    tokens: u64,
    cost: f64,
}

impl Spending {
    fn tokens_text(&self) -> String {
        if self.tokens > 0 { thousands(self.tokens) } else { "–".into() }
    }

    fn cost_text(&self) -> String {
        if self.cost > 0.0 { format!("${:.2}", self.cost) } else { "–".into() }
    }
}

impl<'a> Mechanics<'a> {
    /// `None` if there are no `iterations`.
    pub fn of(iterations: &'a [Iteration], history: &[JournalEntry], zone: &TimeZone) -> Option<Self> {
        let last = iterations.last()?;
        let most_open =
            iterations.iter().map(|one| one.record.counts.open + one.record.counts.blocked).max()?;
        let rows = rows(iterations, zone);
        let columns = &iterations[iterations.len().saturating_sub(GRID_COLUMNS)..];
        Some(Self {
            last,
            figures: figures(iterations, last, &rows),
            bars: iterations.iter().map(|one| bar(one, most_open)).collect(),
            most_open,
            columns,
            grid: grid(columns),
            rows,
            tries: tries(history, zone),
            commits: iterations.iter().flat_map(|one| &one.commits).collect(),
        })
    }
}

fn figures(all: &[Iteration], last: &Iteration, rows: &[IterationRow]) -> Vec<(&'static str, String)> {
    let counts = last.record.counts;
    let loops = || log::by_loop(all).filter_map(|of_loop| of_loop.first().zip(of_loop.last()));
    let seconds = loops().map(|(first, last)| time_between(first.at, last.at).as_secs()).sum();
    let uncounted = Uncounted {
        tokens: rows.iter().any(|row| row.iteration.record.uncounted.tokens),
        cost: rows.iter().any(|row| row.iteration.record.uncounted.cost),
    };
    let total = Spending {
        tokens: rows.iter().map(|row| row.spending.tokens).sum(),
        cost: rows.iter().map(|row| row.spending.cost).sum(),
    };
    vec![
        ("tasks done", format!("{} of {}", counts.done(), counts.total())),
        ("verified", counts.verified.to_string()),
        ("iterations", loops().map(|(_, last)| last.number).sum::<u32>().to_string()),
        ("time", Period::seconds(seconds).to_string()),
        (
            "tokens",
            if uncounted.tokens {
                format!("at least {}", thousands(total.tokens))
            } else {
                total.tokens_text()
            },
        ),
        ("cost", if uncounted.cost { format!("at least ${:.2}", total.cost) } else { total.cost_text() }),
    ]
}

fn bar(iteration: &Iteration, most_open: usize) -> Bar {
    let counts = iteration.record.counts;
    let height = |tasks: usize| tasks * 100 / most_open.max(1);
    Bar {
        number: iteration.number,
        open: counts.open,
        open_height: height(counts.open),
        blocked_height: height(counts.blocked),
    }
}

fn rows<'a>(iterations: &'a [Iteration], zone: &TimeZone) -> Vec<IterationRow<'a>> {
    let mut rows = Vec::new();
    let mut before = Spending::default();
    for (nth, iteration) in log::by_loop(iterations).flat_map(|of_loop| of_loop.iter().enumerate()) {
        if nth == 0 {
            before = Spending::default();
        }
        let now = Spending { tokens: iteration.record.tokens, cost: iteration.record.cost };
        // The journal has running totals, which start again when a count is renewed.
        let spending = Spending {
            tokens: now.tokens.checked_sub(before.tokens).unwrap_or(now.tokens),
            cost: if now.cost < before.cost { now.cost } else { now.cost - before.cost },
        };
        before = now;
        rows.push(IterationRow { iteration, time: local_time(iteration.at, zone)[5..].to_owned(), spending });
    }
    rows
}

fn tries(history: &[JournalEntry], zone: &TimeZone) -> Vec<TimelineTry> {
    let mut runs = Vec::new();
    for entry in history {
        if let JournalEvent::Task(run) = &entry.what {
            runs.push((run, entry.at));
        }
    }
    runs.sort_by_key(|(run, _)| run.started);
    let (Some((first, _)), Some(end)) = (runs.first(), runs.iter().map(|(_, ended)| *ended).max()) else {
        return Vec::new();
    };
    let whole = time_between(first.started, end).as_secs_f64().max(0.001);
    let percent = |from, to| (time_between(from, to).as_secs_f64() * 1000.0 / whole).round() / 10.0;
    let clock = |time| zone.to_datetime(time).strftime("%H:%M:%S").to_string();
    let one = |&(run, ended): &(&TaskRun, _)| TimelineTry {
        run: run.clone(),
        ran: format!("{} to {}", clock(run.started), clock(run.agent_ended)),
        ended: clock(ended),
        left: percent(first.started, run.started),
        agent_width: percent(run.started, run.agent_ended),
        landing_width: percent(run.agent_ended, ended),
    };
    runs.iter().map(one).collect()
}

/// A row for each check, with a cell for each of `columns`.
fn grid(columns: &[Iteration]) -> Vec<(&str, Vec<Cell>)> {
    let mut names: Vec<&str> = Vec::new();
    for check in columns.iter().flat_map(|one| &one.record.checks) {
        if !names.contains(&check.name.as_str()) {
            names.push(&check.name);
        }
    }
    names.into_iter().map(|name| (name, columns.iter().map(|one| cell(name, one)).collect())).collect()
}

fn cell(name: &str, iteration: &Iteration) -> Cell {
    let status = iteration.record.checks.iter().find(|check| check.name == name).map(|check| check.status);
    let result = status.map_or("not run".into(), |status| status.to_string());
    let title = format!("iteration {}: {result}", iteration.number);
    match status {
        None => Cell { class: "none", sign: "", title },
        Some(CheckStatus::Reused) => Cell { class: "reused", sign: "✓", title },
        Some(CheckStatus::Passed | CheckStatus::Excused { .. }) => Cell { class: "pass", sign: "✓", title },
        Some(_) => Cell { class: "fail", sign: "✗", title },
    }
}
