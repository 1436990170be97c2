//! The account of the work that is on offer: what each task has changed, and what it rests on.
//! The ledger says what was done, and the files how each task stands now. Every secret in it is masked.

mod judged;
mod offer;
mod rows;

use super::observe::Files;
use super::update::Update;
use super::verdict::{Verdict, Work};
use crate::checks::CheckRecord;
use crate::finding::Finding;
use crate::state::{Branch, KeptFinding, Ledger, Loop, Outcome};
use crate::text::Secrets;
use crate::ticks::{self, AllChanges, Share};
use offer::Offer;

pub use judged::JudgedFiles;
pub use rows::Row;

pub struct Account {
    /// `None` if only running the checks could tell.
    pub outcome: Option<Outcome>,
    pub headline: String,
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

/// What can be told of the work with no diff read.
pub struct Outline {
    /// By the files as they are, and not by how the loop has ended. `None` if only running the checks could tell.
    pub outcome: Option<Outcome>,
    pub headline: String,
    pub branch: Option<Branch>,
    pub notes: Vec<Note>,
}

pub struct Note {
    pub text: String,
    /// Then its task's row has it too.
    pub is_about_a_tick: bool,
    /// The last verdict did not have it.
    pub is_earlier: bool,
}

impl Update<'_> {
    /// For an update that is not saved.
    pub(super) fn outline(&mut self, files: &Files) -> Outline {
        let (work, offer) = self.take_stock(files, None);
        let (outcome, headline) = judged::verdict_now(&self.state, files, &work);
        let notes = notes(&self.state, &work.notes, &files.secrets);
        Outline { outcome, headline, branch: offer.branch, notes }
    }

    /// For an update that is not saved. `fresh` is a verdict on these very files, in the place of the loop's last.
    pub(super) fn account(&mut self, files: &Files, fresh: Option<&Verdict>) -> Account {
        let fresh_work = fresh.and_then(Verdict::facts).map(|facts| &facts.work);
        let (work, offer) = self.take_stock(files, fresh_work);
        let state = &self.state;
        let changes = AllChanges {
            files: files.work_files(&self.gate.root, &state.memory.checks),
            extent: offer.extent(),
            memory: &state.memory.ticks,
            earlier_works: &state.ledger.earlier_works,
            folder: self.gate.store.folder(),
        };
        let secrets = &files.secrets;
        let (rows, unowned) = rows::of(state, &work, &changes, secrets);

        let judged = JudgedFiles::of(self, files, fresh.is_some(), &offer);
        let now = judged::verdict_now(state, files, &work);
        let (outcome, headline) = match (fresh, &state.last) {
            (Some(verdict), _) => (Some(verdict.outcome()), verdict.headline()),
            (None, Some(last)) if judged::still_holds(last.outcome, now.0, &judged) => {
                (Some(last.outcome), last.headline.clone())
            }
            _ => now,
        };
        Account {
            outcome,
            headline: secrets.mask_for_others(&headline),
            judged,
            branch: offer.branch,
            question: state.ledger.question.as_ref().map(|question| secrets.mask_for_others(question)),
            doubts: doubts(state, &work.doubts, secrets),
            notes: notes(state, &work.notes, secrets),
            checks: if outcome.is_some() { checks(state, fresh_work, secrets) } else { Vec::new() },
            rows,
            unowned,
        }
    }

    /// Makes the ledger one of these `files`. Returns how the work stands, and which commits it is in.
    fn take_stock(&mut self, files: &Files, fresh: Option<&Work>) -> (Work, Offer) {
        let mut work = fresh.cloned().unwrap_or_else(|| files.work(&self.state, &self.clock));
        if self.state.ledger.since.is_none()
            && let Some(last) = &self.state.last
        {
            self.state.ledger.take_notes_of(last);
        }
        self.bring_ledger_up_to_date(&work);
        if fresh.is_some() {
            self.state.ledger.forget_verdict();
        } else {
            work.notes.extend(self.state.memory.checks.notes(&[], &files.secrets));
        }
        let offer = Offer::of(self.gate, &self.state.ledger);
        if offer.is_elsewhere {
            // It tells of other files than these.
            self.state.ledger = Ledger::default();
        }
        (work, offer)
    }
}

/// Those of the files as they are, and those that the loop has ended with, which may have taken a run to find.
fn doubts(state: &Loop, now: &[Finding], secrets: &Secrets) -> Vec<String> {
    let mut doubts: Vec<_> = now.iter().map(Finding::in_full).collect();
    if state.last.as_ref().is_some_and(|last| last.outcome == Outcome::Review) {
        for kept in &state.ledger.doubts {
            if now.iter().all(|doubt| doubt.key.digest() != kept.key) {
                doubts.push(kept.text.clone());
            }
        }
    }
    doubts.iter().map(|doubt| secrets.mask_for_others(doubt)).collect()
}

/// One that has a name of its own is shown with its command.
fn checks(state: &Loop, fresh: Option<&Work>, secrets: &Secrets) -> Vec<CheckRecord> {
    let mut records =
        fresh.map_or_else(|| state.check_results.clone(), |work| CheckRecord::of_all(&work.checks));
    let configured = state.checks();
    for record in &mut records {
        if let Some(check) =
            configured.iter().find(|check| check.name() == record.name && check.run != record.name)
        {
            record.name += &format!(": {}", check.run);
        }
        record.name = secrets.mask_for_others(&record.name);
    }
    records
}

fn notes(state: &Loop, now: &[Finding], secrets: &Secrets) -> Vec<Note> {
    let ledger = &state.ledger;
    let last = state.last.as_ref().map_or(&[][..], |last| &last.notes);
    let mut of_ticks = Vec::new();
    for task in &ledger.tasks {
        of_ticks.extend(task.causes.iter().map(|cause| ticks::key_of(cause, &task.text).digest()));
    }
    let describe = |note: KeptFinding| Note {
        text: secrets.mask_for_others(&note.text),
        is_about_a_tick: of_ticks.contains(&note.key),
        is_earlier: last.iter().all(|text| *text != note.text),
    };
    ledger.notes_with(now).into_iter().map(describe).collect()
}
