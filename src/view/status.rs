//! `status`, for people.

use std::time::Duration;

use super::terminal::{BAD, BOLD, DIM, GOOD, NONE, WARN, bar, row, spending, style_of};
use crate::gate::{Existence, Snapshot};
use crate::store::journal::CheckRecord;
use crate::store::{Kind, Phase};
use crate::text::{Period, count, local_time, one_line, thousands};
use crate::verdict::{TaskState, TaskView};

/// A word for how the loop stands.
pub fn phase(snapshot: &Snapshot) -> &'static str {
    let pid = snapshot.current.owner.as_ref().and_then(|owner| owner.pid);
    match (snapshot.existence, snapshot.current.phase) {
        (Existence::None, _) => "not begun",
        (_, Phase::Active)
            if snapshot.current.turn.is_some() && pid.is_some_and(|pid| !crate::sys::is_running(pid)) =>
        {
            "interrupted"
        }
        (_, Phase::Active) if snapshot.current.turn.is_some() => "at work",
        (_, Phase::Active | Phase::Dismissed) => "between turns",
        (_, Phase::Paused) => "paused",
        (_, Phase::Resting) => "resting",
        (_, Phase::Complete) => "complete",
        (_, Phase::Cleared) => "cleared",
    }
}

/// Each pinned check, then any other that the last verdict saw, with its last result.
pub fn checks(snapshot: &Snapshot) -> Vec<(String, Option<&CheckRecord>)> {
    let current = &snapshot.current;
    let records = current.last.as_ref().map_or(&[][..], |last| &last.checks);
    let secrets = crate::sys::secrets();
    let named = |command: &str| {
        let configured = current.pins.config.pinned.checks.iter().find(|check| check.run == command);
        one_line(&secrets.mask(configured.map_or(command, |check| check.name())), 200)
    };
    let names: Vec<_> = current.check_commands().into_iter().map(named).collect();
    let others: Vec<_> = records
        .iter()
        .filter(|record| !names.contains(&record.name))
        .map(|record| record.name.clone())
        .collect();
    names
        .into_iter()
        .chain(others)
        .map(|name| (name.clone(), records.iter().find(|record| record.name == name)))
        .collect()
}

/// The whole view, with the tasks cut down if it has more than `height` lines.
pub fn full(snapshot: &Snapshot, width: usize, height: usize) -> String {
    let (work, counts) = (&snapshot.work, snapshot.work.counts());
    let title = |text: &str| [String::new(), row(width, &[(BOLD, text)])];
    let (filled, empty) = bar(counts, (width / 4).clamp(5, 20));
    let name = if snapshot.has_plan { &work.plan } else { "no plan file" };
    let tally = format!(" {}/{} done", counts.done(), counts.total());
    let mut top =
        vec![row(width, &[(GOOD, &filled), (DIM, &empty), (NONE, &tally), (DIM, "  "), (BOLD, name)])];
    top.extend(work.goal.iter().map(|goal| row(width, &[(DIM, "goal: "), (NONE, goal)])));

    let mut rest = Vec::new();
    let checks = checks(snapshot);
    rest.extend(title("Checks").into_iter().filter(|_| !checks.is_empty()));
    for (name, record) in checks {
        let (style, sign, result) = match record {
            Some(record) => {
                let result = format!(
                    "  {} in {}",
                    record.status,
                    Period::rounded(Duration::from_millis(record.millis))
                );
                if record.status.passed() { (GOOD, "  ✓ ", result) } else { (BAD, "  ✗ ", result) }
            }
            None => (DIM, "  · ", "  no result yet".into()),
        };
        rest.push(row(width, &[(style, sign), (NONE, &one_line(&name, 50)), (DIM, &result)]));
    }
    let vacancy = snapshot.vacancy.iter().flat_map(|vacancy| vacancy.reason.lines().map(str::to_owned));
    let warnings: Vec<_> = snapshot
        .warnings
        .iter()
        .cloned()
        .chain(vacancy.filter(|line| !snapshot.warnings.contains(line)))
        .collect();
    for (heading, items) in
        [("Doubts", work.doubts.iter().map(ToString::to_string).collect()), ("Warnings", warnings)]
    {
        rest.extend(title(heading).into_iter().filter(|_| !items.is_empty()));
        rest.extend(items.iter().flat_map(|item: &String| wrapped(item, width)));
    }
    rest.extend(title("Loop"));
    rest.extend(loop_lines(snapshot, width));

    let room = height.saturating_sub(top.len() + rest.len() + 4).max(1);
    let mut tasks: Vec<_> = work.tasks.iter().collect();
    if tasks.len() > room {
        tasks.retain(|task| !matches!(task.state, TaskState::Claimed | TaskState::Verified));
        tasks.truncate(room);
    }
    top.extend(title("Tasks").into_iter().filter(|_| !work.tasks.is_empty()));
    top.extend(tasks.iter().map(|task| task_line(task, width)));
    top.extend(
        (tasks.len() < work.tasks.len())
            .then(|| row(width, &[(DIM, &format!("  and {} more", work.tasks.len() - tasks.len()))])),
    );
    [top, rest].concat().join("\n")
}

/// A doubt is of no use cut short.
fn wrapped(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut used) = (vec![String::new()], 0);
    for c in crate::text::plain(text).chars() {
        let columns = unicode_width::UnicodeWidthChar::width(c).unwrap_or(1);
        if used + columns > width.saturating_sub(4).max(2) {
            lines.push(String::new());
            used = 0;
        }
        used += columns;
        lines.last_mut().into_iter().for_each(|line| line.push(c));
    }
    lines
        .iter()
        .enumerate()
        .map(|(nth, line)| row(width, &[(WARN, if nth == 0 { "  ! " } else { "    " }), (NONE, line)]))
        .collect()
}

fn task_line(task: &TaskView, width: usize) -> String {
    let (style, state) = match task.state {
        TaskState::Open => (NONE, "  open      "),
        TaskState::Claimed => (GOOD, "  claimed   "),
        TaskState::Verified => (GOOD.bold(), "  verified  "),
        TaskState::Blocked => (WARN, "  blocked   "),
        TaskState::Optional => (DIM, "  optional  "),
    };
    let until = task.until.iter().map(|(_, time)| format!(" (until {time})"));
    let remark: String = until.chain(task.why.iter().map(|why| format!(" ({why})"))).collect();
    row(
        width,
        &[
            (style, state),
            (DIM, &format!("{:>3} ", task.line)),
            (NONE, &one_line(&task.text, 300)),
            (DIM, &remark),
        ],
    )
}

fn loop_lines(snapshot: &Snapshot, width: usize) -> Vec<String> {
    let (current, clock) = (&snapshot.current, &snapshot.clock);
    let field = |name: &str, style, value: &str, remark: &str| {
        row(width, &[(DIM, &format!("  {name:<11}")), (style, value), (DIM, remark)])
    };
    let (used, limits) = (current.used(clock), current.limits());
    let begun_by = match current.kind {
        _ if snapshot.existence == Existence::None => "",
        Kind::Auto => " (begun by the hook)",
        Kind::Started => " (begun by `start`)",
        Kind::Run => " (begun by `run`)",
    };
    let mut lines = vec![field("state", NONE, phase(snapshot), begun_by)];
    if let Some(last) = &current.last {
        lines.push(field(
            "last",
            style_of(last.outcome),
            &last.outcome.to_string(),
            &format!(" at {}", local_time(last.at, &clock.zone())),
        ));
        lines.push(field("", NONE, &last.headline, ""));
    }
    if let Some(owner) = current.owner.as_ref().filter(|owner| !owner.session.is_empty() && current.is_live())
    {
        lines.push(field(
            "owner",
            NONE,
            &owner.session,
            &owner.pid.map(|pid| format!(" (process {pid})")).unwrap_or_default(),
        ));
    }
    lines.extend(current.branch.iter().map(|branch| field("branch", NONE, &branch.name, "")));
    lines.extend(current.judge().map(|judge| field("judge", NONE, &judge.to_string(), "")));

    let origins = current.limit_origins();
    let time = if snapshot.existence == Existence::None { Duration::ZERO } else { used.time };
    let seconds = |time: Duration| Period::seconds(time.as_secs()).to_string();
    let spent = [
        (
            "iterations",
            used.iterations.to_string(),
            Some(limits.iterations.saturating_sub(used.iterations).to_string()),
            true,
        ),
        (
            "time",
            seconds(time),
            limits.time.map(|most| seconds(most.0.saturating_sub(time))),
            !time.is_zero(),
        ),
        (
            "tokens",
            thousands(used.tokens),
            limits.tokens.map(|most| thousands(most.saturating_sub(used.tokens))),
            used.tokens > 0,
        ),
        (
            "cost",
            format!("${:.2}", used.cost),
            limits.cost.map(|most| format!("${:.2}", (most - used.cost).max(0.0))),
            used.cost > 0.0,
        ),
    ];
    for (key, amount, left, is_news) in &spent {
        match origins.iter().find(|origin| origin.key == *key).zip(left.as_ref()) {
            Some((origin, left)) => lines.push(field(
                key,
                NONE,
                &format!("{amount} of {}, {left} left", origin.value),
                &format!(" ({})", origin.source),
            )),
            None if *is_news => lines.push(field(key, NONE, amount, "")),
            None => {}
        }
    }
    let others = origins.iter().filter(|origin| spent.iter().all(|(key, ..)| *key != origin.key));
    lines.extend(
        others.map(|origin| field(origin.key, NONE, &origin.value, &format!(" ({})", origin.source))),
    );
    lines
}

/// For a status line.
pub fn line(snapshot: &Snapshot, width: usize) -> String {
    let (current, counts) = (&snapshot.current, snapshot.work.counts());
    let (filled, empty) = bar(counts, 8);
    let last = current
        .last
        .as_ref()
        .filter(|last| last.outcome.may_stop() && current.turn.is_none() && current.phase != Phase::Paused);
    let (style, state) = last.map_or((NONE, phase(snapshot).to_owned()), |last| {
        (style_of(last.outcome), last.outcome.to_string())
    });
    let failing = checks(snapshot)
        .iter()
        .filter(|(_, record)| record.is_some_and(|record| !record.status.passed()))
        .count();
    let failing = if failing > 0 { format!(" · {failing} failing") } else { String::new() };
    let doubts = if snapshot.work.doubts.is_empty() {
        String::new()
    } else {
        format!(" · {}", count(snapshot.work.doubts.len(), "doubt"))
    };
    let tasks = format!(" {}/{} · ", counts.done(), counts.total());
    let used = format!(
        " · iter {}/{}{}",
        current.tally.iterations,
        current.limits().iterations,
        spending(current.tally.tokens, current.tally.cost)
    );
    row(
        width,
        &[
            (DIM, "ralph "),
            (GOOD, &filled),
            (DIM, &empty),
            (NONE, &tasks),
            (style, &state),
            (BAD, &failing),
            (WARN, &doubts),
            (DIM, &used),
        ],
    )
}
