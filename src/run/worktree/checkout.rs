//! How the person's checkout stands when the run ends, and what a merge has to allow for.

use super::{RunWorktree, bring};
use crate::run::summary::{InTheWay, Outdated};
use crate::state::Branch;
use crate::text::Digest;

impl RunWorktree<'_> {
    pub(super) fn changed_in_checkout(&self) -> Vec<String> {
        let Some((head, before)) = &self.at_start else { return Vec::new() };
        let now = self.repository.changes_since(head);
        let mut names: Vec<_> = now
            .keys()
            .chain(before.keys())
            .filter(|name| now.get(*name) != before.get(*name))
            .cloned()
            .collect();
        names.sort();
        names.dedup();
        let root = &self.checkout.root;
        let taken_up: Vec<_> = self.taken_up().map(|name| root.path.join(name)).collect();
        names.retain(|name| !taken_up.contains(&self.checkout_top().join(name)));
        names
    }

    /// The checkout's plan and config, where the run has had all that they now say.
    fn taken_up(&self) -> impl Iterator<Item = &String> {
        let brought = self.record.brought.iter();
        brought
            .filter(|(name, digest)| bring::digest(self.checkout, name) == Some(**digest))
            .map(|(name, _)| name)
    }

    pub(super) fn in_the_way_of(&self, branch: &Branch) -> Option<InTheWay> {
        let root = &self.checkout.root;
        let files = self.repository.uncommitted_among(root, self.record.brought.keys());
        if files.is_empty() {
            return None;
        }
        let paths: Vec<_> = files.iter().map(|name| root.path.join(name)).collect();
        let (first_commit, mut same_in) = self.repository.commits_with(branch, &paths)?;
        if same_in.is_none() && files.iter().all(|name| self.taken_up().any(|other| other == name)) {
            same_in = self.repository.snapshot(&paths).ok();
        }
        Some(InTheWay { files, first_commit, same_in })
    }

    /// Git would find a conflict between an edit that the person has committed and the ticks beside it.
    pub(super) fn outdated_by(&self, branch: &Branch) -> Option<Outdated> {
        let head = self.repository.head()?;
        let base = branch.base.as_ref()?;
        let tip = self.repository.tip_of(&branch.name)?;
        let is_outdated = |name: &&String| {
            let path = self.checkout.root.path.join(name);
            let [at_base, at_head, at_tip] =
                [base, &head, &tip].map(|commit| self.repository.file_in(commit, &path));
            let is_committed = at_head.as_ref().map(Digest::of) == bring::digest(self.checkout, name);
            is_committed && at_head != at_base && at_head != at_tip && at_tip.is_some()
        };
        let files: Vec<_> = self.taken_up().filter(is_outdated).cloned().collect();
        if files.is_empty() { None } else { Some(Outdated { files, commit: head }) }
    }
}
