//! Keeping the ledger up to date at each verdict, and deciding when new work begins.

use std::time::Duration;

use super::conclude::Circumstances;
use super::mention::is_finished;
use super::observe::Files;
use super::update::Update;
use super::verdict::{Decision, Work};
use crate::pins::{TaskPin, TaskState, TickStage};
use crate::project::Root;
use crate::state::{BegunBy, Branch, Ledger, Loop, Spent};
use crate::sys::git::Git;
use crate::text::Digest;

/// How the branch of an earlier run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BranchState {
    CheckedOut,
    /// HEAD lacks its work.
    Elsewhere,
    Merged,
    Gone,
}

impl BranchState {
    pub(super) fn of(branch: &Branch, root: &Root) -> Self {
        let git = Git::new(&root.path, Duration::from_secs(30));
        let reference = format!("refs/heads/{}", branch.name);
        let is_merged_into = |origin: &String| git.has_work_of(&reference, &format!("refs/heads/{origin}"));
        if git.commit_of(&reference).is_none() {
            Self::Gone
        } else if branch.origin.as_ref().is_some_and(is_merged_into) {
            Self::Merged
        } else if git.is_ancestor(&reference, "HEAD") {
            Self::CheckedOut
        } else if git.has_squash_of(&reference, "HEAD") {
            Self::Merged
        } else {
            Self::Elsewhere
        }
    }
}

/// What a loop finds to do when it begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ToDo {
    Nothing,
    /// Some of the ledger's tasks again, while others of them stay done.
    Rework,
    NewWork,
}

/// `branch` is the state of the one that the ledger's work is offered on, if there is one.
fn goes_on(branch: Option<BranchState>, to_do: ToDo) -> bool {
    match branch {
        Some(BranchState::CheckedOut) => true,
        Some(_) => to_do == ToDo::Nothing,
        None => to_do != ToDo::NewWork,
    }
}

fn to_do(pins: &[TaskPin], work: &Work) -> ToDo {
    if work.tasks.is_empty() {
        return ToDo::NewWork;
    }
    let is_rejected = |pin: &TaskPin| pin.why_rejected().is_some() && pin.tick.stage != TickStage::Closed;
    if pins.iter().any(is_rejected) {
        return ToDo::Rework;
    }
    let (mut is_reworked, mut stays_done) = (false, false);
    for (pin, task) in pins.iter().zip(&work.tasks) {
        let is_taken_up = task.state == TaskState::Open || has_live_tick(pin);
        match (pin.ledger_entry, is_taken_up) {
            (None, true) => return ToDo::NewWork,
            (Some(_), true) => is_reworked = true,
            (Some(_), false) => stays_done = true,
            (None, false) => {}
        }
    }
    if !is_reworked {
        ToDo::Nothing
    } else if stays_done {
        ToDo::Rework
    } else {
        ToDo::NewWork
    }
}

fn has_live_tick(pin: &TaskPin) -> bool {
    pin.tick.is_pending() || pin.tick.stage == TickStage::Weighed
}

/// Of all that a verdict is about, but for the plan's boxes.
pub(super) fn grounds_of_verdict(state: &Loop, files: &Files) -> Digest {
    files.digests.tree.and(Digest::of_all(state.commands()))
}

/// Whether the files are still those on which the last loop was complete.
pub(super) fn is_as_completed(state: &Loop, files: &Files) -> bool {
    is_finished(state, files)
        && state.ledger.judged == grounds_of_verdict(state, files)
        && !state.pins.plan.tasks.iter().any(has_live_tick)
}

impl Update<'_> {
    /// Notes a verdict on `work`, and puts what its iteration has spent down to the tasks that it was for.
    pub(super) fn note_in_ledger(
        &mut self,
        files: &Files,
        work: &Work,
        decision: Decision,
        circumstances: &Circumstances,
    ) {
        let advanced = self.bring_ledger_up_to_date(work);
        let Loop { ledger, pins, memory, tally, .. } = &mut self.state;
        ledger.note_findings(&work.doubts, &work.notes);
        ledger.question = if decision == Decision::Asked { circumstances.stop.question() } else { None };
        ledger.was_done = matches!(decision, Decision::Complete | Decision::Review | Decision::Challenge);

        let mut spent = tally.take_unassigned(&self.clock);
        let mut place_of = |id| {
            let index = pins.plan.index_of(id)?;
            Some(ledger.entry_of(&mut pins.plan.tasks_mut()[index]))
        };
        let places = if let Some(tried) = &circumstances.job_try {
            // Other jobs have run at the same time.
            spent.time = tried.time;
            Vec::from_iter(place_of(tried.task.id))
        } else if advanced.is_empty() {
            if !circumstances.after_agent {
                spent.time = Duration::ZERO;
            }
            match memory.stops.given {
                Some(given) if spent != Spent::default() => Vec::from_iter(place_of(given.id)),
                _ => Vec::new(),
            }
        } else {
            advanced
        };
        for place in places {
            ledger.tasks[place].spent.add(spent);
        }
        self.state.ledger.judged = grounds_of_verdict(&self.state, files);
    }

    /// Returns the places of the entries that have new work or a new tick.
    pub(super) fn bring_ledger_up_to_date(&mut self, work: &Work) -> Vec<usize> {
        self.state.ledger.find_pins_again(&mut self.state.pins.plan);
        if self.state.has_begun() {
            self.go_on_with_ledger_or_begin_anew(work);
        }
        let Loop { ledger, pins, branch, begun_by, number, .. } = &mut self.state;
        // Until its first iteration, a run has the branch of the one before.
        if *begun_by == BegunBy::Run && *number > 0 && branch.is_some() {
            ledger.branch.clone_from(branch);
        }

        let mut advanced = Vec::new();
        for index in 0..pins.plan.tasks.len() {
            let pin = &pins.plan.tasks[index];
            let has_open_work = pin.tick.stage == TickStage::NotRequested && !pin.tick.work.is_empty();
            if has_live_tick(pin) || has_open_work || pin.refusal.is_some() {
                let place = ledger.entry_of(&mut pins.plan.tasks_mut()[index]);
                if ledger.follow(place, &pins.plan.tasks[index]) {
                    advanced.push(place);
                }
            }
        }
        advanced
    }

    fn go_on_with_ledger_or_begin_anew(&mut self, work: &Work) {
        let Loop { ledger, pins, began, .. } = &mut self.state;
        if std::mem::take(&mut ledger.has_ended) {
            let offered = ledger.branch.as_ref().filter(|branch| branch.origin.is_some());
            let branch = offered.map(|branch| BranchState::of(branch, &self.gate.root));
            if !goes_on(branch, to_do(&pins.plan.tasks, work)) {
                *ledger = Ledger::default();
                for pin in pins.plan.tasks_mut() {
                    pin.ledger_entry = None;
                }
            }
        }
        if ledger.since.is_none() {
            ledger.since = Some(*began);
            ledger.base.clone_from(&pins.judge_base);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::BranchState::*;
    use super::ToDo::*;
    use super::*;

    #[test]
    fn the_ledger_goes_on_while_its_work_is_on_offer() {
        for (name, branch, to_do, want) in [
            ("more tasks on the same branch", Some(CheckedOut), NewWork, true),
            ("a question after the merge", Some(Merged), Nothing, true),
            ("a task reopened after the merge", Some(Merged), Rework, false),
            ("the same plan again, on another branch", Some(Elsewhere), Rework, false),
            ("the branch was thrown away", Some(Gone), NewWork, false),
            ("a question under the hook", None, Nothing, true),
            ("a rejected task under the hook", None, Rework, true),
            ("a new task under the hook", None, NewWork, false),
        ] {
            assert_eq!(goes_on(branch, to_do), want, "{name}");
        }
    }
}
