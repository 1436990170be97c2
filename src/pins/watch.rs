//! Pinned contents of named things: protected files and the scripts behind checks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Author;
use crate::text::{Digest, is_default};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watchlist(BTreeMap<String, Watched>);

/// `None` is a thing that does not exist.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Watched {
    pub pinned: Option<Digest>,
    pub seen: Option<Digest>,
    /// A check writes it, so its changes are nobody's fault.
    #[serde(skip_serializing_if = "is_default")]
    pub is_output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WatchedChange {
    Added,
    Edited,
    Deleted,
}

impl Watched {
    fn change(&self) -> Option<WatchedChange> {
        if self.pinned == self.seen || self.is_output {
            None
        } else if self.pinned.is_none() {
            Some(WatchedChange::Added)
        } else if self.seen.is_none() {
            Some(WatchedChange::Deleted)
        } else {
            Some(WatchedChange::Edited)
        }
    }
}

impl Watchlist {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Takes note of all that is watched `now`. What is left out is no longer watched.
    pub fn observe(&mut self, now: BTreeMap<String, Option<Digest>>, author_of: impl Fn(&str) -> Author) {
        let earlier = std::mem::take(&mut self.0);
        for (name, seen) in now {
            let mut watched = earlier.get(&name).copied().unwrap_or_default();
            if seen != watched.seen && author_of(&name) == Author::Person {
                watched.pinned = seen;
            }
            watched.seen = seen;
            if watched.pinned.is_some() || watched.seen.is_some() {
                self.0.insert(name, watched);
            }
        }
    }

    /// Pins what was added, as it is now.
    pub fn pin_additions(&mut self) {
        for watched in self.0.values_mut() {
            watched.pinned = watched.pinned.or(watched.seen);
        }
    }

    /// Pins one thing as it was last seen.
    pub fn pin(&mut self, name: &str) {
        if let Some(watched) = self.0.get_mut(name) {
            watched.pinned = watched.seen;
        }
    }

    pub fn is_pinned(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|watched| watched.pinned.is_some())
    }

    pub fn mark_as_output(&mut self, name: &str) {
        if let Some(watched) = self.0.get_mut(name) {
            watched.is_output = true;
        }
    }

    pub fn changes(&self) -> impl Iterator<Item = (&str, WatchedChange)> {
        self.0.iter().filter_map(|(name, watched)| Some((name.as_str(), watched.change()?)))
    }
}
