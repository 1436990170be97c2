//! The whole view.

use std::time::Duration;

use super::switch::OnOrOff;
use super::{ShownCheck, checks, the_loop};
use crate::cli::view::account::terminal::{all_tasks, needs_you};
use crate::cli::view::terminal::{BAD, BOLD, DIM, GOOD, NONE, WARN, bar, row, section, wrapped};
use crate::gate::{Account, Snapshot, quote_agent};
use crate::text::{Period, one_line};

/// The tasks are cut down if it would have more than `height` lines.
pub fn full(snapshot: &Snapshot, account: &Account, switch: &OnOrOff, width: usize, height: usize) -> String {
    let mut needs_you = needs_you(account, width);
    if let Some(words) = snapshot.state.last.as_ref().and_then(|last| last.closing_words.as_ref())
        && !account.doubts.is_empty()
    {
        needs_you.extend(wrapped(width, (DIM, "  "), &quote_agent(words)));
    }
    let top =
        [switch.lines(width), heading(snapshot, width), section("Needs you", needs_you, width)].concat();

    let notes = account.notes.iter().flat_map(|note| wrapped(width, (DIM, "  · "), &note.text)).collect();
    let warnings = warnings(snapshot).iter().flat_map(|text| wrapped(width, (WARN, "  ! "), text)).collect();
    let check_lines = checks(snapshot).iter().map(|check| check_line(check, width)).collect();
    let rest = [
        section("Notes", notes, width),
        section("Warnings", warnings, width),
        section("Checks", check_lines, width),
        section("Loop", the_loop::lines(snapshot, width), width),
    ]
    .concat();
    let room = height.saturating_sub(top.len() + rest.len() + 5).max(1);
    let tasks = section("Tasks", all_tasks(account, room, width), width);
    [top, tasks, rest].concat().join("\n")
}

fn heading(snapshot: &Snapshot, width: usize) -> Vec<String> {
    let work = &snapshot.work;
    let counts = work.counts();
    let (filled, empty) = bar(counts, (width / 4).clamp(5, 20));
    let name = if snapshot.plan_file.exists() { &work.plan } else { "no plan file" };
    let tally = format!(" {}/{} done", counts.done(), counts.total());
    let mut lines =
        vec![row(width, &[(GOOD, &filled), (DIM, &empty), (NONE, &tally), (DIM, "  "), (BOLD, name)])];
    if let Some(goal) = &work.goal {
        lines.push(row(width, &[(DIM, "goal: "), (NONE, goal)]));
    }
    lines
}

fn warnings(snapshot: &Snapshot) -> Vec<String> {
    let mut warnings = snapshot.warnings.clone();
    if let Some(why) = &snapshot.nothing_to_judge {
        warnings.push(format!("{}\nhint: {}", why.problem(), why.advice()));
    }
    warnings
}

fn check_line(check: &ShownCheck, width: usize) -> String {
    let name = one_line(&check.name, 50);
    let Some(record) = check.record else {
        return row(width, &[(DIM, "  · "), (NONE, &name), (DIM, "  no result yet")]);
    };
    let sign = if record.status.passed() { (GOOD, "  ✓ ") } else { (BAD, "  ✗ ") };
    let result = format!("  {} in {}", record.status, Period::rounded(Duration::from_millis(record.millis)));
    row(width, &[sign, (NONE, &name), (DIM, &result)])
}
