//! Which files the last verdict was about, and how much of it holds for those that are there now.

use crate::gate::ledger::grounds_of_verdict;
use crate::gate::observe::Files;
use crate::gate::update::Update;
use crate::gate::verdict::{Work, standing, what_is_done};
use crate::state::{Loop, Outcome};
use crate::text::count;

pub enum JudgedFiles {
    Commit(String),
    /// That commit, and changes that are in none.
    AfterCommit(String),
    /// That commit, and the branch has moved on.
    EarlierCommit(String),
    /// There is no commit at all.
    TheseFiles,
    OtherFiles,
}

impl JudgedFiles {
    /// `tip` is the last commit of the work that is on offer.
    pub(super) fn of(
        update: &Update,
        files: &Files,
        is_fresh: bool,
        head: Option<String>,
        tip: Option<&str>,
    ) -> Self {
        let Update { gate, state, .. } = update;
        if is_fresh || state.ledger.judged == grounds_of_verdict(state, files) {
            let work_files = files.work_files(&gate.root, &state.memory.checks);
            return match head {
                Some(head) if work_files.has_uncommitted() => Self::AfterCommit(head),
                Some(head) => Self::Commit(head),
                None => Self::TheseFiles,
            };
        }
        // A run's last checkpoint is of its last verdict, unless it was cut short.
        let has_ended = state.ledger.was_done || state.early_ending().is_some();
        let checkpoints =
            gate.store.checkpoints().ok().filter(|_| has_ended && state.ledger.branch.is_some());
        match checkpoints.unwrap_or_default().pop() {
            Some((_, last)) if Some(&*last.commit) == tip => Self::Commit(last.commit),
            Some((_, last)) => Self::EarlierCommit(last.commit),
            None => Self::OtherFiles,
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
        (
            Some(Outcome::Review),
            format!("{done}. But a person should look at {}.", count(work.doubts.len(), "doubt")),
        )
    } else if state.ledger.was_done && is_weighed && state.ledger.judged == grounds_of_verdict(state, files) {
        let passes = if state.commands().is_empty() { "no check to run" } else { "every check has passed" };
        (Some(Outcome::Complete), format!("{done}; {passes}"))
    } else {
        (None, format!("{done}, but the checks have yet to pass on these files."))
    }
}

/// The person may have reopened a task since the loop was complete.
pub(super) fn still_holds(last: Outcome, now: Option<Outcome>) -> bool {
    last != Outcome::Complete || matches!(now, None | Some(Outcome::Complete))
}
