//! Changes to the tests since they were pinned.

mod changes;
mod listing;

use std::collections::BTreeMap;

use super::authors::Authors;
use super::tree::{File, Tree};
use crate::machine;
use crate::project::Root;
use crate::store::Store;
use crate::text::Digest;
use crate::verdict::pins::{Author, TestPins};
use crate::verdict::{Doubt, Incident};
use changes::Changes;

const MOST_DOUBTS: usize = 50;

/// The files that may hold tests, now.
pub struct TestFiles<'a> {
    pub root: &'a Root,
    pub store: &'a Store,
    pub tree: &'a Tree,
    pub digest: Digest,
}

impl TestFiles<'_> {
    /// Brings `pins` up to date, and returns the doubts about the tests.
    pub fn observe(&self, pins: &mut TestPins, authors: Authors) -> Vec<Doubt> {
        // What the agent did before it was interrupted has not been seen yet, and stays in doubt.
        if let machine::Changes::SplitBy(_) = authors.changes {
            let seen_before = pins.doubted.clone();
            self.compare(pins);
            pins.doubted
                .retain(|path, now| seen_before.get(path) == Some(now) || authors.of(path) == Author::Agent);
        }
        if authors.end_with_person() && pins.taken_from != Some(self.digest) {
            self.pin(pins);
        }
        self.compare(pins)
    }

    fn compare(&self, pins: &mut TestPins) -> Vec<Doubt> {
        // A scan that missed files would make them look deleted.
        let has_nothing_to_compare = pins.taken_from == Some(self.digest) || self.tree.gap.is_some();
        if has_nothing_to_compare {
            pins.doubted.clear();
            return Vec::new();
        }
        let Some(listing) = self.store.read_listing(pins) else {
            pins.doubted.clear();
            return vec![Doubt::Incident(Incident::StateLost)];
        };
        let findings = Changes::between(&listing::parse(&listing), self.tree, self.root).findings();
        pins.doubted = findings.iter().map(|(path, _)| (path.clone(), self.digest_of(path))).collect();
        findings.into_iter().take(MOST_DOUBTS).map(|(path, change)| Doubt::Tests { path, change }).collect()
    }

    fn digest_of(&self, path: &str) -> Option<Digest> {
        self.tree.get(path).map(File::digest)
    }

    /// Lists the tree anew, except for doubted files that the person has not touched.
    fn pin(&self, pins: &mut TestPins) {
        let mut held: BTreeMap<_, _> = std::mem::take(&mut pins.doubted);
        held.retain(|path, seen| self.digest_of(path) == *seen);
        let earlier = if held.is_empty() { None } else { self.store.read_listing(pins) }.unwrap_or_default();
        let mut lines = listing::parse(&earlier);
        lines.retain(|line| held.contains_key(line.path));
        for file in watched(self.tree) {
            if !held.contains_key(&file.path) {
                lines.push(listing::Line::of(file, self.root));
            }
        }
        lines.sort_by_key(|line| line.path);
        let listing = listing::write(&lines);

        pins.taken_from = if held.is_empty() { Some(self.digest) } else { None };
        let digest = Digest::of(&listing);
        if pins.listing != digest || self.store.read_listing(pins).is_none() {
            pins.listing = digest;
            pins.unsaved = Some(listing.into());
        }
    }
}

fn watched(tree: &Tree) -> impl Iterator<Item = &File> {
    tree.files.iter().filter(|file| file.may_hold_tests)
}
