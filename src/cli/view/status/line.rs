//! `status --line`, for a status line.

use anyhow::Result;

use super::checks;
use crate::cli::view::terminal::{BAD, DIM, GOOD, NONE, WARN, bar, row, spending, style_of};
use crate::gate::{Snapshot, Standing};
use crate::state::Phase;
use crate::text::count;

/// Empty where there is neither a plan nor a loop.
pub fn line(snapshot: Result<Snapshot>, width: usize) -> String {
    let snapshot = match snapshot {
        Ok(snapshot) => snapshot,
        Err(error) => return row(width, &[(BAD, &format!("ralph: {error:#}"))]),
    };
    if snapshot.standing == Standing::NotBegun && snapshot.nothing_to_judge.is_some() {
        return String::new();
    }
    let state = &snapshot.state;
    let counts = snapshot.work.counts();
    let (filled, empty) = bar(counts, 8);
    let tasks = format!(" {}/{} · ", counts.done(), counts.total());
    let is_idle = state.turn.is_none() && state.phase != Phase::Paused;
    let (style, word) = match &state.last {
        Some(last) if last.outcome.may_stop() && is_idle => {
            (style_of(last.outcome), last.outcome.to_string())
        }
        _ => (NONE, snapshot.standing.to_string()),
    };
    let results = checks(&snapshot).into_iter().filter_map(|check| check.record);
    let failing = match results.filter(|record| !record.status.passed()).count() {
        0 => String::new(),
        failing => format!(" · {failing} failing"),
    };
    let doubts = match snapshot.work.doubts.len() {
        0 => String::new(),
        doubts => format!(" · {}", count(doubts, "doubt")),
    };
    let used = format!(
        " · iter {}/{}{}",
        state.tally.iterations,
        state.limits().iterations,
        spending(state.tally.tokens, state.tally.cost, state.tally.uncounted)
    );
    row(
        width,
        &[
            (DIM, "ralph "),
            (GOOD, &filled),
            (DIM, &empty),
            (NONE, &tasks),
            (style, &word),
            (BAD, &failing),
            (WARN, &doubts),
            (DIM, &used),
        ],
    )
}
