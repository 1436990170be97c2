//! The phrases that every form of the account shares.

use crate::cli::view::terminal::spending;
use crate::gate::{Account, JudgedFiles, Row, end_of_round, rests_on};
use crate::pins::{Cause, CauseKind, EvidenceKind};
use crate::text::{Period, count, one_line};
use crate::ticks::{FileDiff, Share, clause_of};

pub const NO_CHANGE: &str = "no file has changed for it";
pub const NO_TASK: &str = "Changes that belong to no finished task";

pub fn outcome(account: &Account) -> String {
    account.outcome.map_or("not judged".into(), |outcome| outcome.to_string())
}

/// A sentence, in which `name` writes the id of a commit.
pub fn judged(account: &Account, name: impl Fn(&str) -> String) -> String {
    let verify = "`ralph-gate verify` judges these files, and with `--markdown` prints their account.";
    match &account.judged {
        JudgedFiles::OtherFiles(Some(commit)) => {
            format!(
                "The last verdict was on commit {}, and the branch has changed since. {verify}",
                name(commit)
            )
        }
        JudgedFiles::OtherFiles(None) => format!("The files have changed since the last verdict. {verify}"),
        _ if account.outcome.is_none() => verify.into(),
        JudgedFiles::Commit(commit) => format!("The verdict is on commit {}.", name(commit)),
        JudgedFiles::CommitWithChanges(commit) => {
            format!("The verdict is on commit {} together with changes that are not committed.", name(commit))
        }
        JudgedFiles::CommitLessChanges(commit) => {
            format!(
                "The verdict is on commit {}. The changes that are not committed were not judged.",
                name(commit)
            )
        }
        JudgedFiles::TheseFiles => "The verdict is on the files as they are.".into(),
    }
}

/// What a finished task rests on, or how an unfinished one stands.
pub fn standing(row: &Row) -> String {
    let task = &row.task;
    if row.is_unweighed {
        "ticked, and not looked at yet".into()
    } else if task.state.is_done() && row.has_subtasks && task.evidence <= EvidenceKind::Changed {
        "by its subtasks".into()
    } else if task.state.is_done() {
        rests_on(task).into()
    } else if end_of_round(task).is_some() {
        "set aside".into()
    } else {
        task.state.word()
    }
}

/// What is held against a tick.
pub fn clause(cause: &Cause) -> &'static str {
    if cause.kind == CauseKind::NothingChanged { NO_CHANGE } else { clause_of(cause.kind) }
}

/// All else that is known of a task in words, each with its label.
pub fn remarks(row: &Row) -> Vec<(&'static str, String)> {
    let task = &row.task;
    let mut remarks = Vec::new();
    if task.evidence == EvidenceKind::Check {
        remarks.extend(task.checks.iter().map(|command| ("Its check", command.clone())));
    }
    remarks.extend(task.why_rejected.iter().map(|why| ("Rejected before", why.clone())));
    remarks.extend(row.causes.iter().map(|cause| ("But", clause(cause).to_owned())));
    remarks.extend(row.judges_reason.iter().map(|why| ("The judge says", why.clone())));
    remarks.extend(row.answer.iter().map(|why| ("The agent says", why.clone())));
    remarks.extend(end_of_round(task).map(|why| ("Set aside", why)));
    remarks.extend(task.why.iter().map(|why| ("Why not", why.clone())));
    remarks.extend(task.until.iter().map(|until| ("Not before", until.local_time.clone())));
    if !task.state.is_done() {
        remarks.extend(task.work_branch.iter().map(|branch| ("Its work is on", branch.clone())));
    }
    if row.sharers > 0 {
        let others = count(row.sharers, "other task");
        remarks.push((
            "Shared",
            format!("ticked together with {others}, so the changes, time and cost are of them all"),
        ));
    }
    remarks
}

/// Lines added and removed, less those of generated files.
pub fn lines_changed(share: &Share) -> (usize, usize) {
    let written = || share.files.iter().filter(|file| !file.is_generated);
    (written().map(|file| file.added).sum(), written().map(|file| file.removed).sum())
}

/// "2 files +30 −2"
pub fn size(share: &Share) -> String {
    if share.files.is_empty() {
        return "no file".into();
    }
    let mut paths: Vec<_> = share.files.iter().map(|file| &file.path).collect();
    paths.dedup();
    let (added, removed) = lines_changed(share);
    format!("{} +{added} −{removed}", count(paths.len(), "file"))
}

/// "+30 −2, new"
pub fn size_of_file(file: &FileDiff) -> String {
    let mut parts = vec![match file.lines {
        Some(_) => format!("+{} −{}", file.added, file.removed),
        None => "not shown".into(),
    }];
    if file.kind != "changed" {
        parts.push(file.kind.into());
    }
    if file.is_generated {
        parts.push("generated".into());
    }
    parts.join(", ")
}

/// "4m 10s · 1,200 tokens · $0.40". Empty where no loop has seen the work being done.
pub fn spent(row: &Row) -> String {
    let spent = &row.spent;
    if spent.time.is_zero() && spent.tokens == 0 {
        return String::new();
    }
    format!("{}{}", Period::rounded(spent.time), spending(spent.tokens, spent.cost, spent.uncounted))
}

/// What the words for the evidence mean, for a reader who has no manual.
pub fn legend(account: &Account) -> String {
    let done = || account.rows.iter().filter(|row| row.is_on_offer && row.task.state.is_done());
    let mut sentences = Vec::new();
    for (kind, sentence) in [
        (
            EvidenceKind::Check,
            "\"By its own check\": the command that the plan gives for the task has passed.",
        ),
        (EvidenceKind::Judged, "\"Judged\": a second model has read the task with its changes, and agrees."),
        (EvidenceKind::Tested, "\"Shown by new tests\": they pass, and fail without the task's code."),
        (
            EvidenceKind::Changed,
            "\"With changes only\": files have changed, which does not show that it works.",
        ),
        (EvidenceKind::None, "\"With no change\": there is only the agent's word."),
    ] {
        if done().any(|row| row.task.evidence == kind) {
            sentences.push(sentence);
        }
    }
    if done().all(|row| row.task.evidence != EvidenceKind::Judged && row.judges_reason.is_none()) {
        sentences.push("No judge, which is a second model, has granted any of it.");
    }
    sentences.join(" ")
}

/// Of the tasks that have no row, if there are any.
pub fn done_before(account: &Account) -> Option<String> {
    match account.rows.iter().filter(|row| !row.is_on_offer).count() {
        0 => None,
        tasks => Some(format!("Done before this work began, or ticked by you: {}.", count(tasks, "task"))),
    }
}

pub fn title(row: &Row) -> String {
    one_line(&row.task.text, 100)
}
