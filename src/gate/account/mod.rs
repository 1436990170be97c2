//! The account of the work that is on offer: what each task has changed, and what it rests on.
//! The ledger says what was done, and the files how each task stands now. Every secret in it is masked.

mod judged;
mod rows;

use std::time::Duration;

use super::ledger::BranchState;
use super::observe::Files;
use super::update::Update;
use super::verdict::{Verdict, Work};
use crate::checks::CheckRecord;
use crate::finding::Finding;
use crate::state::{BegunBy, Branch, KeptFinding, Ledger, Loop, Outcome};
use crate::sys::git::Git;
use crate::ticks::{self, AllChanges, Extent, Share};

pub use judged::JudgedFiles;
pub use rows::Row;

pub struct Account {
    /// `None` if only running the checks could tell.
    pub outcome: Option<Outcome>,
    pub headline: String,
    /// The same, by the files as they are and not by how the loop has ended.
    pub now: (Option<Outcome>, String),
    pub judged: JudgedFiles,
    /// That of the run whose work this is, while it is there.
    pub branch: Option<Branch>,
    /// One that the agent has closed with, and not written in the plan.
    pub question: Option<String>,
    pub doubts: Vec<String>,
    pub notes: Vec<Note>,
    pub checks: Vec<CheckRecord>,
    /// The plan's tasks, and then the finished ones that have left it.
    pub rows: Vec<Row>,
    /// The changes that belong to no task.
    pub unowned: Share,
}

pub struct Note {
    pub text: String,
    /// Then its task's row has it too.
    pub is_about_a_tick: bool,
    /// The last verdict did not have it.
    pub is_earlier: bool,
}

impl Update<'_> {
    /// `fresh` is a verdict on these very files, in the place of the loop's last.
    pub(super) fn account(&mut self, files: &Files, fresh: Option<&Verdict>) -> Account {
        let facts = fresh.and_then(Verdict::facts);
        let mut work = facts.map_or_else(|| files.work(&self.state, &self.clock), |facts| facts.work.clone());
        if let Some(last) = self.state.last.as_ref().filter(|_| self.state.ledger.since.is_none()) {
            self.state.ledger.take_notes_of(last);
        }
        self.bring_ledger_up_to_date(&work);
        if self.state.memory.checks.last_checked != Some(files.digests.tree_and_tasks()) {
            self.state.ledger.doubts.clear();
        }
        if fresh.is_some() {
            self.state.ledger.note_findings(&[], &[]);
        } else {
            work.notes.extend(self.state.memory.checks.notes(&[], &files.secrets));
        }

        let mut branch = self.state.ledger.branch.clone();
        let branch_state = branch.as_ref().map(|branch| self.state_of(branch));
        if branch_state == Some(BranchState::Elsewhere) {
            // It tells of other files than these.
            self.state.ledger = Ledger::default();
        }
        // A run that is at its first iteration has not noted its branch yet.
        if self.state.begun_by == BegunBy::Run && self.state.number > 0 {
            branch.clone_from(&self.state.branch);
        }
        let branch = branch.filter(|_| branch_state != Some(BranchState::Gone));

        let ledger = &self.state.ledger;
        let git = Git::new(&self.gate.root.path, Duration::from_secs(30));
        let head = self.gate.root.worktree.as_ref().and_then(|_| git.commit_of("HEAD"));
        let merged = branch.as_ref().filter(|_| branch_state == Some(BranchState::Merged));
        let merged_tip = merged.and_then(|branch| git.commit_of(&format!("refs/heads/{}", branch.name)));
        let tip = merged_tip.or(head.clone());
        let own_base =
            ledger.branch.as_ref().filter(|_| branch.is_some()).and_then(|branch| branch.base.as_deref());
        let extent = match (self.gate.since.as_deref().or(own_base), &tip) {
            (Some(base), Some(tip)) if Some(tip) != head.as_ref() => Extent::Commits { base, tip },
            (Some(base), _) => Extent::Since(base),
            (None, _) => Extent::Recorded,
        };
        let changes = AllChanges {
            files: files.work_files(&self.gate.root, &self.state.memory.checks),
            extent,
            memory: &self.state.memory.ticks,
            earlier_works: &ledger.earlier_works,
            folder: self.gate.store.folder(),
        };
        let (rows, unowned) = rows::of(&self.state, &work, &changes, &files.secrets);

        let mask = |text: &str| files.secrets.mask_for_others(text);
        let now = judged::verdict_now(&self.state, files, &work);
        let (outcome, headline) = match (fresh, &self.state.last) {
            (Some(verdict), _) => (Some(verdict.outcome()), verdict.headline()),
            (None, Some(last)) if judged::still_holds(last.outcome, now.0) => {
                (Some(last.outcome), last.headline.clone())
            }
            _ => now.clone(),
        };
        Account {
            outcome,
            headline: mask(&headline),
            now,
            judged: JudgedFiles::of(self, files, fresh.is_some(), head, tip.as_deref()),
            branch,
            question: ledger.question.as_deref().filter(|_| fresh.is_none()).map(mask),
            doubts: doubts(ledger, &work.doubts).iter().map(|doubt| mask(doubt)).collect(),
            notes: notes(&self.state, &work.notes, mask),
            checks: checks(&self.state, facts.map(|facts| &facts.work), mask),
            rows,
            unowned,
        }
    }

    /// A copy is made of the branch, and has no branches of its own.
    fn state_of(&self, branch: &Branch) -> BranchState {
        if self.gate.copy.is_some() {
            BranchState::CheckedOut
        } else {
            BranchState::of(branch, &self.gate.root)
        }
    }
}

/// Those of the files as they are, and those that only the last verdict's runs could find.
fn doubts(ledger: &Ledger, now: &[Finding]) -> Vec<String> {
    let earlier = ledger.doubts.iter().filter(|kept| now.iter().all(|doubt| doubt.key.digest() != kept.key));
    now.iter().map(Finding::in_full).chain(earlier.map(|kept| kept.text.clone())).collect()
}

/// One that has a name of its own is shown with its command.
fn checks(state: &Loop, fresh: Option<&Work>, mask: impl Fn(&str) -> String) -> Vec<CheckRecord> {
    let mut records =
        fresh.map_or_else(|| state.check_results.clone(), |work| CheckRecord::of_all(&work.checks));
    let configured = state.checks();
    for record in &mut records {
        if let Some(check) =
            configured.iter().find(|check| check.name() == record.name && check.run != record.name)
        {
            record.name += &format!(": {}", check.run);
        }
        record.name = mask(&record.name);
    }
    records
}

fn notes(state: &Loop, now: &[Finding], mask: impl Fn(&str) -> String) -> Vec<Note> {
    let ledger = &state.ledger;
    let last = state.last.as_ref().map_or(&[][..], |last| &last.notes);
    let mut of_ticks = Vec::new();
    for task in &ledger.tasks {
        of_ticks.extend(task.causes.iter().map(|cause| ticks::key_of(cause, &task.text).digest()));
    }
    let describe = |note: KeptFinding| Note {
        text: mask(&note.text),
        is_about_a_tick: of_ticks.contains(&note.key),
        is_earlier: last.iter().all(|text| *text != note.text),
    };
    ledger.notes_with(now).into_iter().map(describe).collect()
}
