//! Pinned contents of named things: protected files and the scripts behind checks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Author;
use crate::text::Digest;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watchlist(BTreeMap<String, Watched>);

/// `None` is a thing that does not exist.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Watched {
    pinned: Option<Digest>,
    seen: Option<Digest>,
    /// A check writes it, so its changes are nobody's fault.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Edited,
    Deleted,
}

impl Watchlist {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Takes note of all that is watched `now`. What is left out is no longer watched.
    pub fn observe(&mut self, now: BTreeMap<String, Option<Digest>>, author: Author) {
        let note = |(name, seen): (String, Option<Digest>)| {
            let old = self.0.get(&name).copied().unwrap_or_default();
            let pinned = if author == Author::Person && seen != old.seen { seen } else { old.pinned };
            (pinned.is_some() || seen.is_some()).then_some((name, Watched { pinned, seen, ..old }))
        };
        self.0 = now.into_iter().filter_map(note).collect();
    }

    /// Pins what was added, as it is now.
    pub fn admit(&mut self) {
        self.0.values_mut().for_each(|watched| watched.pinned = watched.pinned.or(watched.seen));
    }

    pub fn mark_as_output(&mut self, name: &str) {
        self.0.get_mut(name).into_iter().for_each(|watched| watched.is_output = true);
    }

    pub fn changes(&self) -> impl Iterator<Item = (&str, Change)> {
        self.0.iter().filter_map(|(name, watched)| match (watched.pinned, watched.seen) {
            (pinned, seen) if pinned == seen || watched.is_output => None,
            (None, _) => Some((name.as_str(), Change::Added)),
            (_, None) => Some((name, Change::Deleted)),
            _ => Some((name, Change::Edited)),
        })
    }
}
