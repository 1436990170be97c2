//! The account as one page that needs no script and no other file. The template escapes all text.

use anyhow::Result;
use askama::Template;
use jiff::tz::TimeZone;

use super::concerns::{Concern, concerns, sentence_and_lines};
use super::mechanics::Mechanics;
use super::words;
use crate::cli::view::log::Iteration;
use crate::gate::{Account, Row};
use crate::state::{JournalEntry, Outcome};
use crate::text::{plain, thousands};
use crate::ticks::{FileDiff, Share};

const MOST_LINES_OF_A_FILE: usize = 1000;
/// The rows share these evenly, so that the last has its diff too.
const MOST_LINES: usize = 50_000;
const MOST_FILES_OF_A_ROW: usize = 200;

#[derive(Template)]
#[template(path = "account/page.html")]
struct Page<'a> {
    project: &'a str,
    account: &'a Account,
    outcome: String,
    judged: String,
    concerns: Vec<Concern>,
    rows: Vec<PageRow<'a>>,
    limit: String,
    notes: Vec<(String, Vec<String>)>,
    /// Of an ending that leaves something to explain.
    closing_words: Option<&'a str>,
    /// `None` if no loop is on record.
    mechanics: Option<String>,
}

struct PageRow<'a> {
    /// Its index in the account, and its task. `None` for the changes that belong to no task.
    task: Option<(usize, &'a Row)>,
    share: &'a Share,
    needs_a_look: bool,
    files: Vec<PageFile<'a>>,
}

struct PageFile<'a> {
    diff: &'a FileDiff,
    lines: &'a [String],
    lines_left_out: usize,
}

pub fn page(
    project: &str,
    account: &Account,
    iterations: &[Iteration],
    history: &[JournalEntry],
    zone: &TimeZone,
) -> Result<String> {
    let concerns = concerns(account);
    let is_clean = account.outcome == Some(Outcome::Complete) && account.notes.is_empty();
    let notes = account.notes.iter().filter(|note| !note.is_about_a_tick);
    let closing_words = iterations.last().and_then(|last| last.record.closing_words.as_deref());
    let page = Page {
        project,
        account,
        outcome: words::outcome(account),
        judged: words::judged(account, |commit| format!("{commit:.10}")),
        rows: rows(account, &concerns),
        concerns,
        limit: format!(
            "The diffs show at most {} lines of a file and {} in all, and no secret. Generated files are folded and not counted.",
            thousands(MOST_LINES_OF_A_FILE as u64),
            thousands(MOST_LINES as u64)
        ),
        notes: notes.map(|note| sentence_and_lines(&note.text)).collect(),
        closing_words: if is_clean { None } else { closing_words },
        mechanics: Mechanics::of(iterations, history, zone)
            .map(|mechanics| mechanics.render())
            .transpose()?,
    };
    Ok(plain(&page.render()?))
}

/// Whether `text` was written by [`page`], in this release or an earlier one.
pub fn is_page(text: &str) -> bool {
    text.starts_with("<!doctype html>") && text.contains(" · ralph-gate</title>")
}

fn rows<'a>(account: &'a Account, concerns: &[Concern]) -> Vec<PageRow<'a>> {
    let mut rows = Vec::new();
    for (index, row) in account.rows.iter().enumerate().filter(|(_, row)| row.is_on_offer) {
        let needs_a_look = row.is_doubted || concerns.iter().any(|concern| concern.row == Some(index));
        rows.push(PageRow { task: Some((index, row)), share: &row.share, needs_a_look, files: Vec::new() });
    }
    if !account.unowned.files.is_empty() {
        rows.push(PageRow { task: None, share: &account.unowned, needs_a_look: false, files: Vec::new() });
    }

    // What a small change leaves of its part goes to the larger ones.
    let mut with_diffs: Vec<_> = rows.iter_mut().filter(|row| row.same_work_as().is_none()).collect();
    with_diffs.sort_by_cached_key(|row| {
        row.share.files.iter().map(|file| file.added + file.removed).sum::<usize>()
    });
    let mut lines_left = MOST_LINES;
    for (rows_left, row) in (1..=with_diffs.len()).rev().zip(with_diffs) {
        row.files = files_within(row.share, lines_left / rows_left);
        lines_left -= row.files.iter().map(|file| file.lines.len()).sum::<usize>();
    }
    rows
}

fn files_within(share: &Share, mut room: usize) -> Vec<PageFile<'_>> {
    let mut files = Vec::new();
    for diff in share.files.iter().take(MOST_FILES_OF_A_ROW) {
        let all = diff.lines.as_deref().unwrap_or_default();
        let shown = all.len().min(MOST_LINES_OF_A_FILE).min(room);
        room -= shown;
        files.push(PageFile { diff, lines: &all[..shown], lines_left_out: all.len() - shown });
    }
    files
}

impl PageRow<'_> {
    fn same_work_as(&self) -> Option<usize> {
        self.task?.1.same_work_as
    }
}

/// The element that colours a line of a diff.
fn tag_of(line: &str) -> &'static str {
    match line.as_bytes().first() {
        Some(b'+') => "ins",
        Some(b'-') => "del",
        Some(b'@') => "i",
        _ => "span",
    }
}
