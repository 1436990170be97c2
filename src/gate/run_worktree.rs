//! Reaching a run whose work is not in the person's checkout: that of `--worktree`, or one on another branch.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::Gate;
use super::ledger::BranchState;
use crate::originals::KeptCopy;
use crate::project::Root;
use crate::project::workcopy::{Overlay, WorkCopy};
use crate::state::{Branch, End, Store, WorktreeRecord};
use crate::sys::git::Git;

const GIT_TIME_LIMIT: Duration = Duration::from_secs(60);

/// Until when a command in the checkout is about the run beside it. While
/// the worktree is there it always is; once the checkout has had a later loop, never.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AboutRunUntil {
    WorktreeIsGone,
    LoopEnds,
    BranchIsMerged,
    NextLoop,
}

impl Gate {
    /// The gate of the run beside this checkout, if a command is about that, or else this one.
    pub fn or_run_beside(self, until: AboutRunUntil) -> Result<Self> {
        let Some(record) = self.record_beside() else { return Ok(self) };
        if let Some(gate) = self.live_beside() {
            return Ok(gate);
        }
        if until == AboutRunUntil::WorktreeIsGone || !self.ran_beside_last() {
            return Ok(self);
        }
        let here = self.root.git_top()?;
        let mut gate = self.beside_at(here)?;
        let (state, _) = gate.store.load()?;
        let unmerged = self.unmerged_branch_beside().map(|(_, tip)| tip);
        let is_about_it = match until {
            AboutRunUntil::LoopEnds => state.has_begun() && unmerged.is_some(),
            AboutRunUntil::BranchIsMerged => {
                state.end_of_previous() != Some(End::Cleared) && unmerged.is_some()
            }
            AboutRunUntil::WorktreeIsGone | AboutRunUntil::NextLoop => true,
        };
        if !is_about_it {
            return Ok(self);
        }
        if let Some(tip) = unmerged {
            let mut copy = WorkCopy::of_commit(&self.root, &tip)?;
            self.bring_ignored(&mut copy, record.brought.keys(), record.kept.as_deref())?;
            gate = gate.on(copy.root.clone());
            gate.copy = Some(copy);
        }
        Ok(gate)
    }

    /// The gate with the files of the last run's branch, if the person has switched away from that.
    pub fn or_on_runs_branch(self) -> Result<Self> {
        let Some(name) = self.branch_switched_away_from() else { return Ok(self) };
        let tip =
            Git::new(&self.root.path, GIT_TIME_LIMIT).text(&["rev-parse", &format!("refs/heads/{name}")])?;
        let mut copy = WorkCopy::of_commit(&self.root, &tip)?;
        let plan = self.store.load()?.0.into_latest().pins.plan.file;
        self.bring_ignored(&mut copy, plan.iter(), None)?;
        let gate = self.on(copy.root.clone());
        Ok(Self { copy: Some(copy), ..gate })
    }

    /// Where the person has switched to the branch of the last `run --worktree`, its loop goes on in the checkout.
    pub fn take_over_run_beside(&self) -> Result<()> {
        let Some(beside) = self.beside_if_latest() else { return Ok(()) };
        if self.record_beside().is_none_or(|record| record.live_top().is_some()) {
            return Ok(());
        }
        let here = Git::new(&self.root.path, GIT_TIME_LIMIT).text(&["branch", "--show-current"]).ok();
        let is_on_its_branch =
            beside.load()?.0.latest_branch().is_some_and(|branch| Some(branch.name) == here);
        let (own, _) = self.store.load()?;
        if is_on_its_branch && !own.has_begun() && own.turn.is_none() {
            self.store.take_over_from(&beside)?;
        }
        Ok(())
    }

    /// The branch of the last run, if its work is neither merged nor in these files.
    pub fn work_elsewhere(&self) -> Option<String> {
        if self.copy.is_none() && self.ran_beside_last() {
            return self.unmerged_branch_beside().map(|(name, _)| name);
        }
        self.branch_switched_away_from()
    }

    fn branch_switched_away_from(&self) -> Option<String> {
        if self.copy.is_some() {
            return None;
        }
        let branch = self.store.load().ok()?.0.ledger.branch?;
        if BranchState::of(&branch, &self.root) == BranchState::Elsewhere { Some(branch.name) } else { None }
    }

    /// The gate of the run beside this checkout, while its worktree is there.
    pub fn live_beside(&self) -> Option<Self> {
        self.beside_at(self.record_beside()?.live_top()?).ok()
    }

    /// Where the history is that `log` shows.
    pub fn store_of_latest_loop(&self) -> Store {
        self.beside_if_latest().unwrap_or_else(|| self.store.clone())
    }

    /// `None` unless `run --worktree` has been used for this root.
    pub fn record_beside(&self) -> Option<WorktreeRecord> {
        let record = Store::beside_worktree(self.root.worktree.as_ref()?).beside_record();
        if record.root == self.root.path { Some(record) } else { None }
    }

    /// Whether the latest loop here was one of `run --worktree`.
    pub fn ran_beside_last(&self) -> bool {
        self.beside_if_latest().is_some()
    }

    /// The store of `run --worktree`, if the latest loop here was one of those.
    pub(super) fn beside_if_latest(&self) -> Option<Store> {
        Store::beside(&self.root).filter(|beside| beside.last_recorded() > self.store.last_recorded())
    }

    /// The name and the tip of the branch of the latest run beside this checkout, unless its work has been merged here.
    pub fn unmerged_branch_beside(&self) -> Option<(String, String)> {
        let (state, _) = Store::beside(&self.root)?.load().ok()?;
        let Branch { name, base, .. } = state.latest_branch()?;
        let git = Git::new(&self.root.path, GIT_TIME_LIMIT);
        let tip = git.commit_of(&format!("refs/heads/{name}"))?;
        let has_yet_to_commit = state.has_begun() && base.as_ref() == Some(&tip);
        // An unfinished run's branch may have no change so far.
        let is_merged =
            if state.has_begun() { git.is_ancestor(&tip, "HEAD") } else { git.has_work_of(&tip, "HEAD") };
        if !has_yet_to_commit && is_merged { None } else { Some((name, tip)) }
    }

    /// The gate of the run beside this checkout, for the files in the worktree at `top`.
    pub fn beside_at(&self, top: &Path) -> Result<Self> {
        let store = Store::beside(&self.root).context("this is no git repository")?;
        let root = Root::at(&self.root.place_under(top));
        Ok(Self {
            loop_root: root.clone(),
            root,
            sessions: store.clone(),
            store,
            flags: self.flags.clone(),
            is_manual_hook: false,
            default_judge: self.default_judge.clone(),
            pinned: None,
            since: None,
            kept_copy: KeptCopy::default(),
            copy: None,
        })
    }

    fn on(self, root: Root) -> Self {
        Self { loop_root: root.clone(), root, ..self }
    }

    /// Gives the copy of a run's branch a plan or config that git ignores, from `kept` if the run has left it there.
    fn bring_ignored<'a>(
        &self,
        copy: &mut WorkCopy,
        names: impl Iterator<Item = &'a String>,
        kept: Option<&Path>,
    ) -> Result<()> {
        let kept = kept.map(|kept| self.root.place_under(kept));
        let roots: Vec<PathBuf> = kept.into_iter().chain([self.root.path.clone()]).collect();
        let git = Git::new(&self.root.path, GIT_TIME_LIMIT);
        let mut overlay = Overlay::new();
        for name in names.filter(|name| !copy.root.path.join(name).exists()) {
            if git.ignores(name) {
                overlay
                    .insert(name.clone(), roots.iter().find_map(|root| std::fs::read(root.join(name)).ok()));
            }
        }
        copy.show(overlay)
    }
}
