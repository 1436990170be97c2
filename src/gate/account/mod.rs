//! The account of the work that is on offer: what each task has changed, and what it rests on.
//! The ledger says what was done, and the files how each task stands now. Every secret in it is masked.

mod judged;
mod offer;
mod rows;

use super::ledger::BranchState;
use super::observe::Files;
use super::update::Update;
use super::verdict::{Verdict, Work};
use crate::checks::CheckRecord;
use crate::finding::Finding;
use crate::state::{Branch, KeptFinding, Ledger, Loop, Outcome};
use crate::ticks::{self, AllChanges, Share};
use offer::Offer;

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
    /// For an update that is not saved. `fresh` is a verdict on these very files, in the place of the loop's last.
    pub(super) fn account(&mut self, files: &Files, fresh: Option<&Verdict>) -> Account {
        let facts = fresh.and_then(Verdict::facts);
        let mut work = facts.map_or_else(|| files.work(&self.state, &self.clock), |facts| facts.work.clone());
        if let Some(last) = self.state.last.as_ref().filter(|_| self.state.ledger.since.is_none()) {
            self.state.ledger.take_notes_of(last);
        }
        self.bring_ledger_up_to_date(&work);
        if fresh.is_some() {
            self.state.ledger.forget_verdict();
        } else {
            work.notes.extend(self.state.memory.checks.notes(&[], &files.secrets));
        }
        let offer = Offer::of(self.gate, &self.state.ledger);
        let branch = self.state.ledger.branch.clone().filter(|_| offer.branch != Some(BranchState::Gone));
        if offer.branch == Some(BranchState::Elsewhere) {
            // It tells of other files than these.
            self.state.ledger = Ledger::default();
        }

        let state = &self.state;
        let changes = AllChanges {
            files: files.work_files(&self.gate.root, &state.memory.checks),
            extent: offer.extent(),
            memory: &state.memory.ticks,
            earlier_works: &state.ledger.earlier_works,
            folder: self.gate.store.folder(),
        };
        let (rows, unowned) = rows::of(state, &work, &changes, &files.secrets);

        let judged = JudgedFiles::of(self, files, fresh.is_some(), &offer);
        let now = judged::verdict_now(state, files, &work);
        let (outcome, headline) = match (fresh, &state.last) {
            (Some(verdict), _) => (Some(verdict.outcome()), verdict.headline()),
            (None, Some(last)) if judged::still_holds(last.outcome, now.0, &judged) => {
                (Some(last.outcome), last.headline.clone())
            }
            _ => now.clone(),
        };
        let mask = |text: &str| files.secrets.mask_for_others(text);
        Account {
            outcome,
            headline: mask(&headline),
            now,
            judged,
            branch,
            question: state.ledger.question.as_deref().map(mask),
            doubts: doubts(state, &work.doubts).iter().map(|doubt| mask(doubt)).collect(),
            notes: notes(state, &work.notes, mask),
            checks: if outcome.is_some() {
                checks(state, facts.map(|facts| &facts.work), mask)
            } else {
                Vec::new()
            },
            rows,
            unowned,
        }
    }
}

/// Those of the files as they are, and those that the loop has ended with, which may have taken a run to find.
fn doubts(state: &Loop, now: &[Finding]) -> Vec<String> {
    let is_in_review = state.last.as_ref().is_some_and(|last| last.outcome == Outcome::Review);
    let is_another = |kept: &&KeptFinding| now.iter().all(|doubt| doubt.key.digest() != kept.key);
    let earlier = state.ledger.doubts.iter().filter(|_| is_in_review).filter(is_another);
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
