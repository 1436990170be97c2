//! What has changed since the files were pinned, and what that means for the tests.

mod files;
mod listing;
mod put_back;
mod suspects;
mod test_change;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crate::checks::Scripts;
use crate::finding::Finding;
use crate::pins::TestPins;
use crate::project::Root;
use crate::project::tree::{File, FileSource, Tree};
use crate::suite::{self, Comparison, FileRole, Test, TestMatch};
use crate::text::{Digest, Secrets};

pub use files::ChangedFile;
pub use listing::KeptContent;
pub use put_back::{Original, OriginalKind, differing_lines, paths_of};
pub use test_change::TestChange;

const MOST_HELD: usize = 5000;

#[derive(Default)]
pub struct Changes {
    pub basis: Basis,
    pub files: Vec<ChangedFile>,
    pub tests: Comparison,
    pub added_tests: Vec<AddedTest>,
    /// The tests and their drivers that a copy would have to get back.
    pub originals: Vec<Original>,
    /// The other changed files that could keep a test from running.
    pub suspects: Vec<String>,
    /// Whether the project had any test files before. It is only worked out if there are `originals`.
    pub had_test_files: bool,
    /// A test or what drives the tests has changed, so the originals have to run before `complete`.
    pub needs_proof: bool,
    /// Of all that the result of running them depends on.
    pub proof_key: Digest,
    /// No file has changed since the files were pinned.
    pub is_untouched: bool,
    /// The names that the product has lost. It is only worked out if a test is gone.
    gone_code: HashSet<String>,
}

/// What the files were compared with.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Basis {
    /// There was no need, or the scan has missed files, which would look deleted.
    #[default]
    NotCompared,
    ListingIsLost,
    Listing,
}

impl Changes {
    fn find_added_tests(&self) -> Vec<AddedTest> {
        let added = |(path, test): (&str, &Test)| AddedTest {
            path: path.into(),
            name: test.name.clone(),
            body: test.body,
            is_skipped: !test.skips.is_empty(),
        };
        self.tests.added().into_iter().map(added).collect()
    }
}

/// The files as they are now.
pub struct FilesNow<'a> {
    pub root: &'a Root,
    /// Where the loop is kept, and with it the listing.
    pub folder: &'a Path,
    pub tree: &'a Tree,
    /// Tells the work from the plan and the notes.
    pub is_work: &'a dyn Fn(&File) -> bool,
    /// Of the work.
    pub digest: Digest,
    pub scripts: &'a Scripts,
    pub secrets: &'a Secrets,
    /// Whether there is a loop. Then changes that the original tests have yet to be run on outlast the turn.
    pub has_loop: bool,
    /// Whether running the original tests has left a doubt.
    pub is_proof_doubted: bool,
    /// Whether a loop has done some of its work.
    pub is_mid_loop: bool,
}

impl FilesNow<'_> {
    /// How the files differ from `pins`.
    pub fn compare(&self, pins: &TestPins) -> Changes {
        let has_added_failing_test = pins.seen_failing.iter().any(|test| test.added.is_some());
        if (pins.taken_from == Some(self.digest) && !has_added_failing_test) || self.tree.gap.is_some() {
            return Changes::default();
        }
        let Some(listing) = pins.read_listing(self.folder) else {
            return Changes { basis: Basis::ListingIsLost, ..Changes::default() };
        };
        let listing = listing::parse(&listing);
        let files = self.changed_files(&listing, pins.lists_all);
        let tests = suite::compare(files.iter().filter_map(ChangedFile::pair).collect());
        let mut changes = Changes { basis: Basis::Listing, files, tests, ..Changes::default() };
        changes.added_tests = changes.find_added_tests();
        changes.originals = self.originals(&changes);
        changes.suspects = suspects::find(&changes, self.root);
        changes.had_test_files =
            !changes.originals.is_empty() && listing.iter().any(|line| suite::is_test_file(line.path));
        if changes.tests.earlier().any(|(.., fate)| fate == TestMatch::Gone) {
            changes.gone_code = test_change::gone_code(&changes, self.root);
        }
        changes
    }

    /// Notes which files stay pinned as they were, until the person touches them.
    pub fn hold(&self, pins: &mut TestPins, changes: &Changes, doubts: &[Finding]) {
        let mut held: Vec<&str> = doubts.iter().filter_map(|doubt| doubt.file.as_deref()).collect();
        // The old code is held with the old tests, since each is of use only beside the other.
        let is_unproven = !changes.originals.is_empty() || !changes.suspects.is_empty();
        if pins.lists_all && (self.is_proof_doubted || (self.has_loop && is_unproven)) {
            held.extend(changes.originals.iter().map(|original| original.path.as_str()));
            let mut files: Vec<_> = changes.files.iter().collect();
            files.sort_by_key(|file| file.role == FileRole::Other);
            held.extend(files.iter().take(MOST_HELD).map(|file| file.path.as_str()));
        }
        pins.held = held.into_iter().map(|path| (path.to_owned(), self.digest_of(path))).collect();
    }

    fn digest_of(&self, path: &str) -> Option<Digest> {
        self.tree.get(path).map(File::digest)
    }

    /// Lists the tree anew, except for the held files that the person has not touched.
    pub fn pin(&self, pins: &mut TestPins) {
        if pins.taken_from == Some(self.digest) && pins.lists_all {
            return;
        }
        let mut held: BTreeMap<_, _> = std::mem::take(&mut pins.held);
        held.retain(|path, seen| self.digest_of(path) == *seen);
        for test in &mut pins.seen_failing {
            test.added.take_if(|(path, _)| !held.contains_key(path));
        }
        let earlier = if held.is_empty() { None } else { pins.read_listing(self.folder) }.unwrap_or_default();
        let released = self.listed_files().filter(|file| !held.contains_key(&file.path));
        let mut lines = listing::lines_of(released, self.root, |path| self.scripts.has_file(path));
        lines.extend(listing::parse(&earlier).into_iter().filter(|line| held.contains_key(line.path)));
        lines.sort_by_key(|line| line.path);

        let listing = listing::write(&lines);
        pins.lists_all = true;
        pins.taken_from = if held.is_empty() { Some(self.digest) } else { None };
        let digest = Digest::of(&listing);
        if pins.listing != digest || pins.read_listing(self.folder).is_none() {
            pins.includes_work = self.is_mid_loop;
            pins.listing = digest;
            pins.unsaved = Some(listing.into());
        }
    }

    fn listed_files(&self) -> impl Iterator<Item = &File> {
        self.tree.files.iter().filter(|file| file.source != FileSource::Nested && (self.is_work)(file))
    }
}

fn text_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The paths in `tree` that were not there when the files were pinned.
pub fn new_files<'t>(tree: &'t Tree, folder: &Path, pins: &TestPins) -> Vec<&'t str> {
    let listing = pins.read_listing(folder).unwrap_or_default();
    let listed: HashSet<&str> = listing::parse(&listing).iter().map(|line| line.path).collect();
    tree.files.iter().map(|file| file.path.as_str()).filter(|path| !listed.contains(path)).collect()
}

#[derive(Clone, Debug)]
pub struct AddedTest {
    pub path: String,
    pub name: String,
    pub body: Digest,
    pub is_skipped: bool,
}
