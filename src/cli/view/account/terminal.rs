//! The account in a terminal.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::concerns::{Concern, ConcernKind, concerns};
use super::words;
use crate::cli::view::terminal::{BOLD, DIM, GOOD, NONE, WARN, row, section, style_of, wrapped};
use crate::gate::{Account, Row, end_of_round};
use crate::pins::TaskState;
use crate::text::{count, one_line, some_of};
use crate::ticks::Share;

/// The short form of so many tasks fits a screen.
const TASKS_ON_A_SCREEN: usize = 20;
const MOST_WEAK_IN_SHORT: usize = 4;
const MOST_FILES: usize = 12;
/// For the state and the line before a task's text, and the size and the evidence after it.
const COLUMNS_BESIDE_TEXT: usize = 48;

/// For `report`.
pub fn in_full(account: &Account, width: usize) -> String {
    let style = account.outcome.map_or(BOLD, style_of);
    let mut lines = wrapped(width, (style, &format!("{}: ", words::outcome(account))), &account.headline);
    lines.extend(wrapped(width, (DIM, ""), &words::judged(account, |commit| format!("{commit:.8}"))));
    let needs_you =
        concerns(account).into_iter().flat_map(|concern| with_its_lines(&concern, account, width));
    lines.extend(section("Needs you", needs_you.collect(), width));

    let mut tasks = Vec::new();
    for one in account.rows.iter().filter(|one| one.is_on_offer) {
        tasks.extend(task_in_full(one, account, width));
    }
    if !account.unowned.files.is_empty() {
        tasks.push(row(width, &[(NONE, "  "), (NONE, words::NO_TASK)]));
        tasks.extend(files(&account.unowned, width));
    }
    tasks.extend(words::done_before(account).map(|text| row(width, &[(DIM, "  "), (DIM, &text)])));
    lines.extend(section("Tasks", tasks, width));

    let notes = account.notes.iter().filter(|note| !note.is_about_a_tick);
    lines.extend(section(
        "Notes",
        notes.flat_map(|note| wrapped(width, (DIM, "  · "), &note.text)).collect(),
        width,
    ));
    lines.join("\n")
}

fn task_in_full(one: &Row, account: &Account, width: usize) -> Vec<String> {
    let lead = format!("  {:<8} ", one.task.state.word());
    let mut lines = wrapped(width, (style_of_task(one), &lead), &one_line(&one.task.text, 2000));
    let mut say = |text: &str| lines.extend(wrapped(width, (NONE, INDENT), text));
    let mut facts: Vec<_> = one.share.commits.iter().map(|commit| format!("{commit:.8}")).collect();
    facts = vec![some_of(&facts), words::spent(one)];
    if one.task.state.is_done() {
        facts.insert(0, words::standing(one));
    }
    facts.retain(|fact| !fact.is_empty());
    if !facts.is_empty() {
        say(&facts.join(" · "));
    }
    for (label, text) in words::remarks(one) {
        say(&format!("{label}: {}", one_line(&text, 600)));
    }
    if let Some(first) = one.same_work_as {
        say(&format!("The changes are those of \"{}\".", words::title(&account.rows[first])));
        return lines;
    }
    if !one.share.tests.is_empty() {
        say(&format!("New tests: {}", some_of(&one.share.tests)));
    }
    lines.extend(files(&one.share, width));
    lines
}

const INDENT: &str = "           ";

fn files(share: &Share, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for file in share.files.iter().take(MOST_FILES) {
        lines.push(row(
            width,
            &[(NONE, INDENT), (NONE, &file.path), (DIM, "  "), (DIM, &words::size_of_file(file))],
        ));
    }
    if let more @ 1.. = share.files.len().saturating_sub(MOST_FILES) {
        lines.push(row(width, &[(NONE, INDENT), (DIM, &format!("and {}", count(more, "more file")))]));
    }
    lines
}

fn with_its_lines(concern: &Concern, account: &Account, width: usize) -> Vec<String> {
    let lines: String = concern.lines.iter().map(|line| format!("\n    {line}")).collect();
    wrapped(width, (WARN, "  ! "), &format!("{}: {}{lines}", concern.kind, concern.sentence(account)))
}

/// The short form of what needs the person. A doubt is of no use cut short.
pub fn needs_you(account: &Account, width: usize) -> Vec<String> {
    let (weak, pressing) = weak_and_pressing(account);
    let mut lines: Vec<_> =
        pressing.iter().flat_map(|concern| with_its_lines(concern, account, width)).collect();
    lines.extend(weakest(&weak, account, (WARN, "  ! "), width));
    lines
}

fn weak_and_pressing(account: &Account) -> (Vec<Concern>, Vec<Concern>) {
    concerns(account).into_iter().partition(|concern| concern.kind == ConcernKind::Weak)
}

/// Names the tasks with the weakest evidence, the weakest first.
fn weakest(weak: &[Concern], account: &Account, lead: (Style, &str), width: usize) -> Vec<String> {
    let named = weak.iter().filter_map(|concern| concern.row).take(MOST_WEAK_IN_SHORT);
    let titles: Vec<_> =
        named.map(|index| format!("\"{}\"", one_line(&account.rows[index].task.text, 32))).collect();
    if titles.is_empty() {
        return Vec::new();
    }
    let more = if weak.len() > titles.len() { " and more" } else { "" };
    wrapped(width, lead, &format!("Weakest evidence: {}{more}", titles.join(", ")))
}

/// For the ending of `run`, whose own words have the doubts and what is left.
pub fn for_ending(account: &Account, width: usize) -> Vec<String> {
    let rows = account.rows.iter().filter(|one| one.is_on_offer).collect();
    let tasks =
        tasks(rows, &account.unowned, TASKS_ON_A_SCREEN, width.min(120), |one| one.task.state.is_done());
    let (weak, _) = weak_and_pressing(account);
    [weakest(&weak, account, (NONE, ""), width), tasks].concat()
}

/// For `status`, which has `room` lines for them.
pub fn all_tasks(account: &Account, room: usize, width: usize) -> Vec<String> {
    tasks(account.rows.iter().collect(), &account.unowned, room, width, |one| !one.task.state.is_done())
}

/// A line for each. If there is no `room` for all, those come first that are `wanted`.
fn tasks(
    all: Vec<&Row>,
    unowned: &Share,
    room: usize,
    width: usize,
    wanted: fn(&Row) -> bool,
) -> Vec<String> {
    let mut shown = all.clone();
    if shown.len() > room {
        shown.sort_by_key(|one| !wanted(one));
        shown.truncate(room);
    }
    let longest = shown.iter().map(|one| one_line(&one.task.text, 300).width()).max().unwrap_or(0);
    let text_width = longest.min(width.saturating_sub(COLUMNS_BESIDE_TEXT).max(20));

    let mut lines: Vec<_> = shown.iter().map(|one| task_line(one, text_width, width)).collect();
    if shown.len() < all.len() {
        lines.push(row(width, &[(DIM, &format!("  and {} more", all.len() - shown.len()))]));
    }
    if !unowned.files.is_empty() {
        lines.push(row(width, &[(DIM, &format!("  {}: {}", words::NO_TASK, words::size(unowned)))]));
    }
    lines
}

fn task_line(one: &Row, text_width: usize, width: usize) -> String {
    let task = &one.task;
    let text = row(text_width, &[(NONE, &one_line(&task.text, 300))]);
    let padding = " ".repeat(text_width.saturating_sub(text.width()).min(60));
    let (added, removed) = words::lines_changed(&one.share);
    let size = if one.share.files.is_empty() { String::new() } else { format!("+{added} −{removed}") };

    let mut remarks = Vec::new();
    if task.state.is_done() {
        remarks.push(words::standing(one));
    } else {
        remarks.extend(task.until.iter().map(|until| format!("until {}", until.local_time)));
        remarks.extend(end_of_round(task).map(|why| format!("set aside: {why}")));
        remarks.extend(task.work_branch.iter().map(|branch| format!("its work is on {branch}")));
        remarks.extend(task.why_rejected.iter().map(|why| format!("you rejected it: {why}")));
        remarks.extend(task.why.clone());
    }
    let remarks: String = remarks.iter().map(|remark| format!(" ({remark})")).collect();
    let line = if task.line == 0 { "–".into() } else { format!("L{}", task.line) };
    let rest = format!("{padding}  {size:<9}{remarks}");
    let state = format!("  {:<9}", task.state.word());
    row(
        width,
        &[(style_of_task(one), &state), (DIM, &format!("{line:>4} ")), (NONE, &text), (DIM, rest.trim_end())],
    )
}

fn style_of_task(one: &Row) -> Style {
    match one.task.state {
        TaskState::Open => NONE,
        TaskState::Claimed => GOOD,
        TaskState::Verified => GOOD.bold(),
        TaskState::Blocked => WARN,
        TaskState::Optional => DIM,
    }
}
