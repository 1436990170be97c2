//! Which commits the account is about.

use std::time::Duration;

use crate::gate::Gate;
use crate::gate::ledger::BranchState;
use crate::state::{Branch, Ledger};
use crate::sys::git::Git;
use crate::ticks::Extent;

#[derive(Default)]
pub(super) struct Offer {
    /// The one that a run has put the work on, while it is there.
    pub branch: Option<Branch>,
    /// HEAD lacks that work.
    pub is_elsewhere: bool,
    pub head: Option<String>,
    /// The last commit of the work. After a merge that is not HEAD.
    pub tip: Option<String>,
    /// The commit before the work, if `tip` comes from that.
    base: Option<String>,
}

impl Offer {
    pub(super) fn of(gate: &Gate, ledger: &Ledger) -> Self {
        if gate.root.worktree.is_none() {
            return Self { branch: ledger.branch.clone(), ..Self::default() };
        }
        let git = Git::new(&gate.root.path, Duration::from_secs(30));
        let tip_of = |name: &str| git.commit_of(&format!("refs/heads/{name}"));
        let head = git.commit_of("HEAD");
        let state = ledger.branch.as_ref().map(|branch| BranchState::of(branch, &gate.root));

        let mut tip = head.clone();
        let mut base = gate.since.clone().or(ledger.base.clone());
        match (&ledger.branch, state) {
            (Some(branch), Some(BranchState::Merged)) => tip = tip_of(&branch.name),
            // What has been merged in from the origin meanwhile is not on offer.
            (Some(branch), Some(BranchState::CheckedOut)) => {
                let origin = branch.origin.as_deref();
                let upstream = origin.and_then(|origin| git.commit_of(&format!("{origin}@{{upstream}}")));
                let others: Vec<_> = origin.and_then(tip_of).into_iter().chain(upstream).collect();
                let mut arguments = vec!["merge-base", "HEAD"];
                arguments.extend(others.iter().map(String::as_str));
                base = git.text(&arguments).ok().or(base);
            }
            (_, Some(BranchState::Elsewhere)) => base = None,
            _ => {}
        }
        let leads_to_tip = |base: &String| tip.as_ref().is_some_and(|tip| git.is_ancestor(base, tip));
        let branch = if state == Some(BranchState::Gone) { None } else { ledger.branch.clone() };
        let is_elsewhere = state == Some(BranchState::Elsewhere);
        Self { branch, is_elsewhere, head, base: base.filter(leads_to_tip), tip }
    }

    pub(super) fn extent(&self) -> Extent<'_> {
        match (&self.base, &self.tip) {
            (Some(base), Some(tip)) if self.tip != self.head => Extent::Commits { base, tip },
            (Some(base), _) => Extent::Since(base),
            (None, _) => Extent::Recorded,
        }
    }
}
