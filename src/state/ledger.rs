//! What has been done that the person has yet to deal with. No I/O.
//!
//! The pins forget a task when it is unticked or leaves the plan, and a loop's findings end with it.
//! The ledger keeps both until new work begins, so the account can cover several loops.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::journal::LastVerdict;
use super::tally::Spent;
use super::the_loop::Branch;
use crate::finding::Finding;
use crate::pins::{Cause, EvidenceKind, PlanPins, TaskPin, TickStage};
use crate::plan::{Mark, Plan};
use crate::text::{Digest, is_default};
use crate::ticks;

const MOST_FINDINGS: usize = 500;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// When its first loop began.
    pub since: Option<Timestamp>,
    /// Its last loop has ended. The next one's first verdict decides whether it goes on.
    pub has_ended: bool,
    /// The commit that its first loop began at.
    pub base: Option<String>,
    /// Where a run has put the work.
    pub branch: Option<Branch>,
    /// The ids of the records of work of the loops that have ended, the oldest first.
    pub earlier_works: Vec<Digest>,
    pub tasks: Vec<LedgerTask>,
    /// Of the files and the commands that the last verdict was about.
    pub judged: Digest,
    /// Nothing but doubts kept that verdict from `complete`.
    pub was_done: bool,
    /// What the agent has asked, if that has ended the loop.
    pub question: Option<String>,
    /// These two are of the last verdict.
    pub doubts: Vec<KeptFinding>,
    notes: Vec<KeptFinding>,
    /// The notes of the loops that have ended, and the doubts that the person has settled.
    earlier_notes: Vec<KeptFinding>,
}

/// A task that has been worked on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LedgerTask {
    /// As it was pinned.
    pub text: String,
    /// What it rested on when it was last ticked. `None` if it never was, or that tick was refused.
    pub evidence: Option<EvidenceKind>,
    /// The ids of its records of work, those that the person has rejected included.
    pub work: Vec<Digest>,
    /// What was held against its last tick.
    #[serde(skip_serializing_if = "is_default")]
    pub causes: Vec<Cause>,
    #[serde(skip_serializing_if = "is_default")]
    pub judges_reason: Option<String>,
    /// The agent's `because`.
    #[serde(skip_serializing_if = "is_default")]
    pub answer: Option<String>,
    pub spent: Spent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptFinding {
    pub key: Digest,
    pub text: String,
}

impl Ledger {
    /// `works` are those of the loop that ends.
    pub fn for_next_loop(&self, works: &[Digest]) -> Self {
        let mut next = Self { has_ended: true, ..self.clone() };
        next.earlier_works.extend(works);
        next.settle_doubts("cleared");
        next
    }

    /// The pins are about to forget what the findings are about. `how` is what the person has done.
    pub fn settle_doubts(&mut self, how: &str) {
        let doubts = std::mem::take(&mut self.doubts).into_iter();
        self.notes
            .extend(doubts.map(|doubt| KeptFinding { text: format!("({how}) {}", doubt.text), ..doubt }));
        self.earlier_notes = self.notes_with(&[]);
        self.notes.clear();
    }

    /// After a rollback, or for a fresh verdict.
    pub fn forget_verdict(&mut self) {
        self.has_ended = false;
        self.was_done = false;
        self.question = None;
        self.note_findings(&[], &[]);
    }

    pub fn note_findings(&mut self, doubts: &[Finding], notes: &[Finding]) {
        self.doubts = kept(doubts);
        self.notes = kept(notes);
    }

    /// For a loop that was saved before there were ledgers.
    pub fn take_notes_of(&mut self, last: &LastVerdict) {
        self.notes =
            last.notes.iter().map(|text| KeptFinding { key: Digest::of(text), text: text.clone() }).collect();
    }

    /// Every note once, the oldest first. `now` are those of the files as they are.
    pub fn notes_with(&self, now: &[Finding]) -> Vec<KeptFinding> {
        let mut all: Vec<KeptFinding> = Vec::new();
        for note in self.earlier_notes.iter().chain(&self.notes).cloned().chain(kept(now)) {
            if all.iter().all(|other| other.text != note.text) {
                all.push(note);
            }
        }
        all.drain(..all.len().saturating_sub(MOST_FINDINGS));
        all
    }

    /// The place of the task's entry, which is made if there is none.
    pub fn entry_of(&mut self, pin: &mut TaskPin) -> usize {
        if let Some(place) = pin.ledger_entry.filter(|place| *place < self.tasks.len()) {
            return place;
        }
        self.tasks.push(LedgerTask { text: pin.text.clone(), ..LedgerTask::default() });
        *pin.ledger_entry.insert(self.tasks.len() - 1)
    }

    /// The places of the entries that none of the `pins` has.
    pub fn orphans(&self, pins: &[TaskPin]) -> Vec<usize> {
        let taken: HashSet<_> = pins.iter().filter_map(|pin| pin.ledger_entry).collect();
        (0..self.tasks.len()).filter(|place| !taken.contains(place)).collect()
    }

    /// Gives a task its entry again if it has been pinned anew, as after `clear`.
    pub fn find_pins_again(&self, pins: &mut PlanPins) {
        for place in self.orphans(&pins.tasks) {
            let is_its_own = |pin: &TaskPin| pin.ledger_entry.is_none() && pin.text == self.tasks[place].text;
            if let Some(index) = pins.tasks.iter().position(is_its_own) {
                pins.tasks_mut()[index].ledger_entry = Some(place);
            }
        }
    }

    /// Whether a task that is open in `plan` has been done, by this record.
    pub fn has_done_part_of(&self, plan: &Plan) -> bool {
        let done: HashSet<_> =
            self.tasks.iter().filter(|task| task.evidence.is_some()).map(|task| &task.text).collect();
        plan.tasks.iter().any(|task| task.mark == Mark::Open && done.contains(&task.text))
    }

    /// Brings the entry at `place` up to date with its task's `pin`. Says whether it has new work or a new tick.
    pub fn follow(&mut self, place: usize, pin: &TaskPin) -> bool {
        let task = &mut self.tasks[place];
        let before = (task.work.len(), task.evidence.is_some());
        for id in &pin.tick.work {
            if !task.work.contains(id) {
                task.work.push(*id);
            }
        }
        if pin.tick.stage == TickStage::NotRequested {
            if pin.refusal.is_some() {
                task.evidence = None;
            }
            return task.work.len() > before.0;
        }

        // What was noted of an earlier tick is no longer true.
        for cause in &task.causes {
            let key = ticks::key_of(cause, &task.text).digest();
            self.earlier_notes.retain(|note| note.key != key);
        }
        task.text.clone_from(&pin.text);
        task.evidence = Some(pin.evidence());
        task.causes = [&pin.tick.doubts[..], &pin.tick.notes[..]].concat();
        task.judges_reason.clone_from(&pin.tick.judges_reason);
        task.answer.clone_from(&pin.tick.answer);
        before != (task.work.len(), true)
    }
}

fn kept(findings: &[Finding]) -> Vec<KeptFinding> {
    let keep = |finding: &Finding| KeptFinding { key: finding.key.digest(), text: finding.in_full() };
    findings.iter().take(MOST_FINDINGS).map(keep).collect()
}
