//! How a run has ended.

use std::path::PathBuf;

use super::progress::Progress;
use crate::gate::{Account, Audience, ClosingWords, Verdict, joined, list, quote_agent};
use crate::state::{Branch, Outcome};
use crate::text::some_of;

/// The exit code after Ctrl-C or TERM.
const INTERRUPTED: u8 = 130;

pub struct Summary {
    pub verdict: Verdict,
    /// The last agent's.
    pub closing_words: Option<ClosingWords>,
    /// `None` if the files cannot be read.
    pub account: Option<Account>,
    pub was_sandboxed: bool,
    pub jobs: usize,
    pub plan: Option<String>,
    pub progress: Progress,
    pub branch: Option<Branch>,
    /// The repositories inside this one whose files are in no checkpoint.
    pub unheld_repositories: Vec<String>,
    /// What agents have made that the branch does not hold.
    pub unheld_files: Vec<String>,
    /// What the person must not miss among the notes.
    pub news: Vec<String>,
    pub last_checkpoint_failed: bool,
    pub worktree: ClosedWorktree,
}

impl Summary {
    pub fn is_interrupted(&self) -> bool {
        matches!(self.verdict, Verdict::Interrupted(_))
    }

    pub fn outcome_name(&self) -> String {
        if self.is_interrupted() { "interrupted".into() } else { self.verdict.outcome().to_string() }
    }

    pub fn exit_code(&self) -> u8 {
        if self.is_interrupted() { INTERRUPTED } else { self.verdict.outcome().exit_code() }
    }

    /// For scripts.
    pub fn reason(&self) -> String {
        if self.verdict.outcome() == Outcome::Continue {
            self.verdict.headline()
        } else {
            self.verdict.reason()
        }
    }

    /// For the person.
    pub fn text(&self) -> String {
        let text = ending_text(&self.verdict, self.closing_words.as_ref());
        // An earlier run's work is on the branch too.
        let notes = self.account.iter().flat_map(|account| &account.notes).filter(|note| note.is_earlier);
        joined([text, list("Note", notes.map(|note| note.text.clone()), Audience::Person)])
    }

    pub(super) fn notification(&self) -> String {
        let mut text = format!("{}: {}", self.outcome_name(), self.text());
        if let Some(plan) = &self.plan {
            text += &format!("\nPlan: {plan}");
        }
        if let Some(branch) = &self.branch {
            text += &format!("\nBranch: {}", branch.name);
        }
        text
    }
}

pub(super) fn ending_text(verdict: &Verdict, closing_words: Option<&ClosingWords>) -> String {
    let mut text = verdict.summary_with_doubts();
    if let Some(words) = closing_words
        && verdict.outcome() != Outcome::Complete
    {
        text += &format!("\n{}", quote_agent(&words.to_string()));
    }
    text
}

/// What became of the worktree at the end of a run.
#[derive(Default)]
pub struct ClosedWorktree {
    pub was_used: bool,
    /// The folder with the files that no checkpoint holds.
    pub kept: Option<PathBuf>,
    /// Where the worktree still is, and why.
    pub left: Option<(PathBuf, String)>,
    /// A note for each job's worktree that stays.
    pub left_jobs: Vec<String>,
    pub in_the_way: Option<InTheWay>,
    pub outdated: Option<Outdated>,
    /// The checkout's files outside git that a merge would write over.
    pub lost_by_merging: Vec<PathBuf>,
    /// The tracked files of the checkout that have changed while the run was at work.
    pub changed_in_checkout: Vec<String>,
    /// The branches that have been made for an agent's own branches, stashes and commits in submodules.
    pub side_work: Vec<String>,
    /// The branches with tasks' work that did not land.
    pub unlanded: Vec<String>,
    /// The folder with the tasks' files that are on no branch and in no worktree.
    pub tasks_files: Option<PathBuf>,
}

impl ClosedWorktree {
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some((top, why)) = &self.left {
            notes.push(format!("The worktree {} stays: {}", top.display(), crate::text::one_line(why, 300)));
        }
        notes.extend(self.left_jobs.iter().map(|note| format!("Note: {note}")));
        if !self.changed_in_checkout.is_empty() {
            notes.push(format!(
                "Changed in your checkout during the run, by you or by an agent, and not on the branch: {}",
                some_of(&self.changed_in_checkout)
            ));
        }
        if !self.lost_by_merging.is_empty() {
            let names: Vec<_> = self.lost_by_merging.iter().map(|file| file.display().to_string()).collect();
            notes.push(format!(
                "Move this away before you merge, since no commit holds it and git would write over it: {}",
                some_of(&names)
            ));
        }
        if !self.side_work.is_empty() {
            notes.push(format!(
                "What an agent stashed or committed elsewhere is on {}",
                some_of(&self.side_work)
            ));
        }
        for branch in &self.unlanded {
            notes.push(format!("Work that did not land is on {branch}"));
        }
        if let Some(folder) = &self.tasks_files {
            notes.push(format!(
                "Files outside git that did not land, or were replaced, are in {}",
                folder.display()
            ));
        }
        if let Some(kept) = &self.kept {
            notes.push(format!("The files that no checkpoint holds are in {}", kept.display()));
        }
        notes
    }
}

/// The checkout's uncommitted plan and config, which git would refuse to merge over.
pub struct InTheWay {
    /// From the root.
    pub files: Vec<String>,
    /// The run's first commit, which has them as they were when it began.
    pub first_commit: String,
    /// A commit or a tree that has them as they are now, unless they have edits that the run has not taken up.
    pub same_in: Option<String>,
}

/// The checkout's plan and config, where the run has taken up edits that the person has committed.
pub struct Outdated {
    /// From the root.
    pub files: Vec<String>,
    /// It has those edits.
    pub commit: String,
}
