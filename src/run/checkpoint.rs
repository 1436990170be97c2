//! The run's branch, and the checkpoint after each iteration.

use anyhow::Result;
use jiff::Timestamp;

use super::event::Event;
use super::repository::{Committed, Repository};
use super::{Runner, plan_copies};
use crate::gate::Verdict;
use crate::state::{Checkpoint, Happening, PlanCopy};

impl Runner<'_> {
    /// Makes the branch when the first agent is about to start, so that a run with nothing to do leaves none.
    pub(super) fn enter_branch(&mut self, verdict: &Verdict) -> Result<()> {
        let title = self.title(verdict);
        if self.repository.as_ref().is_some_and(|repository| repository.branch.is_none()) {
            self.note_failures_in_fresh_copy();
        }
        let Some(repository) = self.repository.as_mut().filter(|repository| repository.branch.is_none())
        else {
            return Ok(());
        };
        // A heartbeat may have been up for hours before its first task.
        if self.run.every.is_some() && !self.run.allow_dirty {
            repository.ensure_clean(&self.current, &self.gate.root)?;
        }
        let branch = repository.enter(self.run.branch.0, &title, self.current.branch.as_ref())?;
        self.note(format!("checkpoints go to {}", branch.name));
        self.change(|current, _| current.branch = Some(branch.clone()))?;
        if self.current.number == 0 {
            plan_copies::remove_all(&self.gate.store);
        }
        self.checkpoint("the plan and the tree before the first iteration")
    }

    /// What a branch is named after: the loop's goal, the first open task, or else the plan's goal.
    fn title(&self, verdict: &Verdict) -> String {
        let first_open = verdict.facts().and_then(|facts| facts.work.next_task());
        let goal = &self.current.pins.plan.goal;
        let prose = goal.lines().find(|line| !line.starts_with('#')).unwrap_or(goal);
        self.current.goal.as_deref().or(first_open.map(|task| task.text.as_str())).unwrap_or(prose).to_owned()
    }

    /// Commits the tree. A commit that fails is said and tried again next time; the work is still there.
    pub(super) fn checkpoint(&mut self, subject: &str) -> Result<()> {
        let Some(repository) = self.repository.as_mut().filter(|repository| repository.branch.is_some())
        else {
            return Ok(());
        };
        if let Err(error) = repository.ensure_on_branch() {
            self.name_omissions();
            return Err(error);
        }
        let iteration = self.current.number;
        let subject = if iteration == 0 {
            format!("ralph-start: {subject}")
        } else {
            format!("ralph-iter-{iteration}: {subject}")
        };
        let committed = repository.commit(&subject);
        let handed_over = repository.hand_over();
        self.name_omissions();
        self.checkpoint_fault =
            committed.as_ref().err().or(handed_over.as_ref().err()).map(|error| format!("{error:#}"));
        if let Err(error) = handed_over {
            self.note(format!("{error:#}"));
        }
        self.show_jobs_the_branch();
        match committed {
            Ok(Committed::New(commit)) => {
                self.send(Event::Checkpoint { iteration, commit: &commit });
                self.journal_checkpoint(commit, subject);
            }
            Ok(Committed::NoChangeSince(commit)) => self.journal_checkpoint(commit, String::new()),
            Ok(Committed::NothingYet) => {}
            Err(error) => self.note(format!("no checkpoint, so the work is not committed: {error:#}")),
        }
        Ok(())
    }

    fn name_omissions(&mut self) {
        let omissions = self.repository.as_mut().map(Repository::take_omissions).unwrap_or_default();
        if !omissions.is_empty() {
            self.send(Event::LeftOut(&omissions));
        }
    }

    fn journal_checkpoint(&self, commit: String, subject: String) {
        self.journal(Happening::Checkpoint(Checkpoint { commit, subject, plan: self.copy_plan() }));
    }

    /// The history is a convenience; the loop goes on without it.
    pub(super) fn journal(&self, what: Happening) {
        let store = &self.gate.store;
        let _ =
            store.lock_state().and_then(|_lock| store.record(&self.current.entry(what, Timestamp::now())));
    }

    fn copy_plan(&self) -> Option<PlanCopy> {
        let name = self.current.pins.plan.file.clone()?;
        let bytes = self.gate.root.read_plan(&name).ok()??;
        Some(PlanCopy { name, digest: plan_copies::save(&self.gate.store, &bytes).ok()? })
    }
}
