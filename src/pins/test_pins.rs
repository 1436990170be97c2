//! The files as they were pinned, which the original tests come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::sys::files::{self, MIB};
use crate::text::Digest;

/// The listing of the files is as long as the project, so it has a file of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TestPins {
    pub listing: Digest,
    /// The listing itself, until it has been saved.
    #[serde(skip)]
    pub unsaved: Option<Arc<[u8]>>,
    /// The first release listed only the files that may hold tests.
    pub lists_all: bool,
    /// The tree that the listing was made from, if it holds nothing older.
    pub taken_from: Option<Digest>,
    /// The listing was renewed after the loop's work had begun.
    pub includes_work: bool,
    /// The files that stay pinned as they were until the person touches them, each as it was last seen.
    #[serde(rename = "doubted")]
    pub held: BTreeMap<String, Option<Digest>>,
    pub seen_failing: Vec<SeenFailing>,
}

impl TestPins {
    /// The listing, if it is whole. `folder` is where the loop is kept.
    pub fn read_listing(&self, folder: &Path) -> Option<Vec<u8>> {
        if let Some(listing) = &self.unsaved {
            return Some(listing.to_vec());
        }
        let bytes = files::try_read(&self.listing_path(folder), 512 * MIB)?;
        if Digest::of(&bytes) == self.listing { Some(bytes) } else { None }
    }

    /// Saves a new listing, then calls `save_pins`, and then removes the earlier ones.
    /// In this order, no saved pins ever name a listing that is not there.
    pub fn save_listing_with(&self, folder: &Path, save_pins: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(listing) = &self.unsaved else { return save_pins() };
        let own_path = self.listing_path(folder);
        files::replace_own(&own_path, listing)?;
        save_pins()?;
        for path in files::paths_in(folder) {
            if path.extension().is_some_and(|end| end == "tests") && path != own_path {
                let _ = std::fs::remove_file(path);
            }
        }
        Ok(())
    }

    /// For a loop that moves from one folder to another.
    pub fn copy_listing(&self, from: &Path, to: &Path) -> Result<()> {
        match self.read_listing(from) {
            Some(listing) => files::replace_own(&self.listing_path(to), &listing),
            None => Ok(()),
        }
    }

    fn listing_path(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.tests", self.listing))
    }
}

/// A test that has failed in this loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "(String, Option<(String, Digest)>)")]
pub struct SeenFailing {
    pub function: String,
    /// Its file and its body, if the loop has added it and it has not passed since.
    pub added: Option<(String, Digest)>,
}

impl From<SeenFailing> for (String, Option<(String, Digest)>) {
    fn from(test: SeenFailing) -> Self {
        (test.function, test.added)
    }
}
