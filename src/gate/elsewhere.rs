//! A hook call in files that lack a run's work, as after `git switch main`.
//!
//! Such a call saves nothing. The loop's doubts would be lost, and the agent would be sent to do its tasks again.

use super::observe::Files;
use super::update::Update;
use super::verdict::{Unchecked, Verdict, WorkLeft};
use crate::state::{BegunBy, End};

impl Update<'_> {
    /// Before the files are read: the branch of the run whose loop this is, if that is unfinished and elsewhere.
    pub(super) fn unfinished_run_elsewhere(&self) -> Option<String> {
        if self.state.begun_by == BegunBy::Run { self.gate.work_elsewhere() } else { None }
    }

    /// The branch on which a run has done tasks that are open in these `files`, unless the person has moved on.
    pub(super) fn plan_done_elsewhere(&self, files: &Files) -> Option<String> {
        if self.state.has_begun() {
            return None;
        }
        let beside = self.gate.beside_if_latest().and_then(|store| store.load().ok()).map(|(state, _)| state);
        let state = beside.as_ref().unwrap_or(&self.state);
        let is_on_offer = state.ledger.branch.is_some() && state.end_of_previous() != Some(End::Cleared);
        if is_on_offer && state.ledger.has_done_part_of(files.plan()) {
            self.gate.work_elsewhere()
        } else {
            None
        }
    }
}

pub(super) fn verdict(branch: String, is_unfinished: bool) -> Verdict {
    let left = WorkLeft { plan: None, open: 0, blocked: 0, total: 0, failing: Vec::new(), doubts: 0 };
    Verdict::Unchecked { why: Unchecked::RunElsewhere { branch, is_unfinished }, left: Some(left) }
}
