//! What needs the person, the most pressing first.

use super::words;
use crate::gate::{Account, Row, end_of_round};
use crate::pins::{EvidenceKind, RoundEnd, TaskState, TaskView};

/// Without a judge most tasks have only their changes to show. A stub that does not say so is among the smallest.
const MOST_UNTESTED: usize = 3;
/// A change of so few lines is quoted, since that is as quick as reading of it.
const MOST_LINES_QUOTED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum ConcernKind {
    Question,
    Blocked,
    Doubt,
    Failing,
    #[strum(serialize = "Set aside")]
    SetAside,
    #[strum(serialize = "Weak evidence")]
    Weak,
}

pub struct Concern {
    pub kind: ConcernKind,
    /// The index of the row that it is about.
    pub row: Option<usize>,
    pub text: String,
    /// What shows it.
    pub lines: Vec<String>,
}

impl Concern {
    /// With its task, if it has one.
    pub fn sentence(&self, account: &Account) -> String {
        match self.row {
            Some(row) => format!("\"{}\": {}", words::title(&account.rows[row]), self.text),
            None => self.text.clone(),
        }
    }
}

pub fn concerns(account: &Account) -> Vec<Concern> {
    let mut concerns = Vec::new();
    let is_of_a_task = account.rows.iter().any(|row| has_question(&row.task));
    if !is_of_a_task && let Some(text) = account.question.clone() {
        concerns.push(Concern { kind: ConcernKind::Question, row: None, text, lines: Vec::new() });
    }
    for doubt in &account.doubts {
        let (text, lines) = sentence_and_lines(doubt);
        concerns.push(Concern { kind: ConcernKind::Doubt, row: None, text, lines });
    }
    for check in account.checks.iter().filter(|check| !check.status.passed()) {
        let text = format!("{} {}", check.name, check.status);
        concerns.push(Concern { kind: ConcernKind::Failing, row: None, text, lines: Vec::new() });
    }

    let mut untested = Vec::new();
    for (index, row) in account.rows.iter().enumerate().filter(|(_, row)| row.is_on_offer) {
        if let Some((kind, text, lines)) = concern_about(row) {
            concerns.push(Concern { kind, row: Some(index), text, lines });
        } else if let Some(why) = why_untested(row) {
            let text = format!("{why} ({})", words::size(&row.share));
            untested.push((
                row,
                Concern { kind: ConcernKind::Weak, row: Some(index), text, lines: small_change(row) },
            ));
        }
    }
    untested.sort_by_key(|(row, _)| {
        let (added, removed) = words::lines_changed(&row.share);
        (row.task.evidence, (added + removed) / (row.sharers + 1))
    });
    let more = untested.len().saturating_sub(MOST_UNTESTED);
    concerns.extend(untested.into_iter().take(MOST_UNTESTED).map(|(_, concern)| concern));
    if more > 0 {
        let text = format!("no check or new test has shown {more} more done, which have larger changes");
        concerns.push(Concern { kind: ConcernKind::Weak, row: None, text, lines: Vec::new() });
    }
    concerns.sort_by_key(|concern| concern.kind);
    concerns
}

/// A finding's lines are indented beneath its sentence.
pub fn sentence_and_lines(finding: &str) -> (String, Vec<String>) {
    let mut lines = finding.lines().map(|line| line.strip_prefix("    ").unwrap_or(line).to_owned());
    (lines.next().unwrap_or_default(), lines.collect())
}

fn concern_about(row: &Row) -> Option<(ConcernKind, String, Vec<String>)> {
    let task = &row.task;
    if task.state == TaskState::Blocked {
        let why = task.why.clone().unwrap_or("no reason given".into());
        let kind = if why.contains(['?', '？']) { ConcernKind::Question } else { ConcernKind::Blocked };
        return Some((kind, why, Vec::new()));
    }
    if let Some(mut why) = end_of_round(task) {
        if let Some(branch) = &task.work_branch {
            why += &format!("; its work is on {branch}");
        }
        let failure = task.tries.failure.iter().map(|failure| failure.line.clone()).collect();
        return Some((
            if has_question(task) { ConcernKind::Question } else { ConcernKind::SetAside },
            why,
            failure,
        ));
    }
    if !task.state.is_done() || row.is_unweighed || row.is_doubted {
        return None;
    }

    let mut clauses: Vec<_> = row.causes.iter().map(words::clause).collect();
    if clauses.is_empty() && row.share.files.is_empty() && !row.has_subtasks {
        clauses.push(words::NO_CHANGE);
    }
    if clauses.is_empty() {
        return None;
    }
    let mut lines: Vec<_> = row.causes.iter().flat_map(|cause| cause.lines.clone()).collect();
    lines.extend(row.answer.iter().map(|answer| format!("The agent says: {answer}")));
    Some((ConcernKind::Weak, clauses.join("; "), lines))
}

fn has_question(task: &TaskView) -> bool {
    task.tries.set_aside.as_ref().is_some_and(|aside| matches!(aside.why, RoundEnd::Question(_)))
}

/// A judge can take a stub for the work, so a change that is small enough to quote is shown even then.
fn why_untested(row: &Row) -> Option<&'static str> {
    if !row.task.state.is_done() || row.is_unweighed || row.is_doubted || row.has_subtasks {
        return None;
    }
    match row.task.evidence {
        EvidenceKind::None | EvidenceKind::Changed => Some("no check, new test or judge has shown it done"),
        EvidenceKind::Judged if row.share.tests.is_empty() && !small_change(row).is_empty() => {
            Some("a small change with no new test, which only the judge has granted")
        }
        _ => None,
    }
}

/// Its added and removed lines, if they are few.
fn small_change(row: &Row) -> Vec<String> {
    let written = row.share.files.iter().filter(|file| !file.is_generated);
    let lines = written.flat_map(|file| file.lines.iter().flatten());
    let changed = lines.filter(|line| line.starts_with(['+', '-']));
    let quoted: Vec<_> = changed.take(MOST_LINES_QUOTED + 1).cloned().collect();
    if quoted.len() > MOST_LINES_QUOTED { Vec::new() } else { quoted }
}
