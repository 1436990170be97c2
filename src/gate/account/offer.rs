//! Which commits the account is about.

use std::time::Duration;

use crate::gate::Gate;
use crate::gate::ledger::BranchState;
use crate::state::Ledger;
use crate::sys::git::Git;
use crate::ticks::Extent;

#[derive(Default)]
pub(super) struct Offer {
    /// How the branch stands that a run has put the work on, if one has.
    pub branch: Option<BranchState>,
    pub head: Option<String>,
    /// The last commit of the work. After a merge that is not HEAD.
    pub tip: Option<String>,
    /// The commit before the work, if `tip` comes from that.
    base: Option<String>,
}

impl Offer {
    pub(super) fn of(gate: &Gate, ledger: &Ledger) -> Self {
        if gate.root.worktree.is_none() {
            return Self::default();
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
                let arguments = ["merge-base", "HEAD"].into_iter().chain(others.iter().map(String::as_str));
                base = git.text(&Vec::from_iter(arguments)).ok().or(base);
            }
            (_, Some(BranchState::Elsewhere)) => base = None,
            _ => {}
        }
        let leads_to_tip = |base: &String| tip.as_ref().is_some_and(|tip| git.is_ancestor(base, tip));
        Self { branch: state, head, base: base.filter(leads_to_tip), tip }
    }

    pub(super) fn extent(&self) -> Extent<'_> {
        match (&self.base, &self.tip) {
            (Some(base), Some(tip)) if self.tip != self.head => Extent::Commits { base, tip },
            (Some(base), _) => Extent::Since(base),
            (None, _) => Extent::Recorded,
        }
    }
}
