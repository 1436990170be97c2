//! The whole view.

use std::time::Duration;

use super::switch::OnOrOff;
use super::{ShownCheck, checks, the_loop};
use crate::cli::view::terminal::{BAD, BOLD, DIM, GOOD, NONE, WARN, bar, row, wrapped};
use crate::finding::Finding;
use crate::gate::{Snapshot, end_of_round, quote_agent, rests_on};
use crate::pins::{TaskState, TaskView};
use crate::text::{Period, one_line};

/// The tasks are cut down if it would have more than `height` lines.
pub fn full(snapshot: &Snapshot, switch: &OnOrOff, width: usize, height: usize) -> String {
    let top = [switch.lines(width), heading(snapshot, width)].concat();
    let check_lines = checks(snapshot).iter().map(|check| check_line(check, width)).collect();
    let doubts: Vec<_> = snapshot.work.doubts.iter().map(Finding::in_full).collect();
    let mut doubts = in_full(&doubts, width);
    if let Some(words) = snapshot.state.last.as_ref().and_then(|last| last.closing_words.as_ref())
        && !doubts.is_empty()
    {
        doubts.extend(wrapped(width, (DIM, "  "), &quote_agent(words)));
    }
    let notes = snapshot.notes().iter().flat_map(|note| wrapped(width, (DIM, "  · "), note)).collect();
    let rest = [
        section("Checks", check_lines, width),
        section("Doubts", doubts, width),
        section("Notes", notes, width),
        section("Warnings", in_full(&warnings(snapshot), width), width),
        section("Loop", the_loop::lines(snapshot, width), width),
    ]
    .concat();
    let room = height.saturating_sub(top.len() + rest.len() + 4).max(1);
    let tasks = section("Tasks", task_lines(&snapshot.work.tasks, room, width), width);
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

/// Nothing, if there are no lines.
fn section(title: &str, lines: Vec<String>, width: usize) -> Vec<String> {
    if lines.is_empty() {
        return lines;
    }
    [vec![String::new(), row(width, &[(BOLD, title)])], lines].concat()
}

/// A doubt is of no use cut short.
fn in_full(items: &[String], width: usize) -> Vec<String> {
    items.iter().flat_map(|item| wrapped(width, (WARN, "  ! "), item)).collect()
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

fn task_lines(all: &[TaskView], room: usize, width: usize) -> Vec<String> {
    let mut tasks: Vec<_> = all.iter().collect();
    if tasks.len() > room {
        tasks.retain(|task| !task.state.is_done());
        tasks.truncate(room);
    }
    let mut lines: Vec<_> = tasks.iter().map(|task| task_line(task, width)).collect();
    if tasks.len() < all.len() {
        lines.push(row(width, &[(DIM, &format!("  and {} more", all.len() - tasks.len()))]));
    }
    lines
}

fn task_line(task: &TaskView, width: usize) -> String {
    let style = match task.state {
        TaskState::Open => NONE,
        TaskState::Claimed => GOOD,
        TaskState::Verified => GOOD.bold(),
        TaskState::Blocked => WARN,
        TaskState::Optional => DIM,
    };
    let mut remark = if task.state.is_done() { format!(" ({})", rests_on(task)) } else { String::new() };
    if let Some(until) = &task.until {
        remark += &format!(" (until {})", until.local_time);
    }
    if let Some(why) = end_of_round(task) {
        remark += &format!(" (set aside: {why})");
    }
    if let Some(branch) = &task.work_branch
        && !task.state.is_done()
    {
        remark += &format!(" (its work is on {branch})");
    }
    if let Some(why) = &task.why {
        remark += &format!(" ({why})");
    }
    row(
        width,
        &[
            (style, &format!("  {:<10}", task.state.word())),
            (DIM, &format!("{:>3} ", task.line)),
            (NONE, &one_line(&task.text, 300)),
            (DIM, &remark),
        ],
    )
}
