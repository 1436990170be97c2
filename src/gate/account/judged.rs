//! Which files the last verdict was about, and how much of it holds for those that are there now.

use super::offer::Offer;
use crate::gate::ledger::grounds_of_verdict;
use crate::gate::observe::Files;
use crate::gate::update::Update;
use crate::gate::verdict::{Work, standing, what_is_done};
use crate::state::{Loop, Outcome};
use crate::text::count;

pub enum JudgedFiles {
    Commit(String),
    /// That commit, together with changes that are in none.
    CommitWithChanges(String),
    /// That commit, without the changes that are in none.
    CommitLessChanges(String),
    /// There is no commit at all.
    TheseFiles,
    /// Others than those on offer, which are those of this commit if it is known.
    OtherFiles(Option<String>),
}

impl JudgedFiles {
    pub(super) fn of(update: &Update, files: &Files, is_fresh: bool, offer: &Offer) -> Self {
        let Update { gate, state, .. } = update;
        let has_uncommitted = || files.work_files(&gate.root, &state.memory.checks).has_uncommitted();
        if is_fresh || state.ledger.judged == grounds_of_verdict(state, files) {
            return match offer.head.clone() {
                Some(head) if has_uncommitted() => Self::CommitWithChanges(head),
                Some(head) => Self::Commit(head),
                None => Self::TheseFiles,
            };
        }
        match gate.store.checkpoint_of_last_verdict() {
            Some(commit) if offer.tip.as_ref() != Some(&commit) => Self::OtherFiles(Some(commit)),
            Some(commit) if offer.tip == offer.head && has_uncommitted() => Self::CommitLessChanges(commit),
            Some(commit) => Self::Commit(commit),
            None => Self::OtherFiles(None),
        }
    }
}

/// What can be told of `work` with no check run.
pub(super) fn verdict_now(state: &Loop, files: &Files, work: &Work) -> (Option<Outcome>, String) {
    let counts = work.counts();
    if counts.open > 0 {
        return (Some(Outcome::Continue), standing(work));
    }
    if counts.blocked > 0 {
        return (Some(Outcome::Blocked), standing(work));
    }
    let done = if counts.total() > 0 { what_is_done(work) } else { "No task is open".into() };
    let is_weighed = state.pins.plan.tasks.iter().all(|pin| !pin.tick.is_pending());
    if !work.doubts.is_empty() {
        let doubts = count(work.doubts.len(), "doubt");
        (Some(Outcome::Review), format!("{done}. But a person should look at {doubts}."))
    } else if state.ledger.was_done && is_weighed && state.ledger.judged == grounds_of_verdict(state, files) {
        let passes = if state.commands().is_empty() { "no check to run" } else { "every check has passed" };
        (Some(Outcome::Complete), format!("{done}; {passes}"))
    } else {
        (None, format!("{done}, but the checks have yet to pass on these files."))
    }
}

/// Since the loop was complete, the person may have reopened a task or committed more.
pub(super) fn still_holds(last: Outcome, now: Option<Outcome>, judged: &JudgedFiles) -> bool {
    if last != Outcome::Complete {
        return true;
    }
    match now {
        Some(now) => now == Outcome::Complete,
        None => !matches!(judged, JudgedFiles::OtherFiles(_)),
    }
}
