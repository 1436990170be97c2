//! Changes to the tests since they were pinned.
//!
//! The baseline lists each file that may hold tests with its blob id. A clean file is
//! not read until it changes, and its old content then comes from git.

use std::collections::BTreeMap;
use std::time::Duration;

use super::markers::{self, Profile};
use super::tree::{self, BlobId, File, Source, Tree};
use crate::project::Root;
use crate::store::{Baseline, Store};
use crate::sys::git::Git;
use crate::text::{Digest, count};
use crate::verdict::Doubt;
use crate::verdict::pins::Author;

const MOST_DOUBTS: usize = 50;

/// A line of the listing: `id path NUL profile LF`. The profile is empty if git has the content.
#[derive(Clone, Copy)]
struct Pinned<'a> {
    id: &'a BlobId,
    path: &'a str,
    profile: &'a [u8],
}

fn parse(mut listing: &[u8]) -> Vec<Pinned<'_>> {
    let next = || {
        let (id, rest) = listing.split_first_chunk()?;
        let (path, rest) = rest.split_at(rest.iter().position(|&byte| byte == 0)?);
        let (profile, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
        listing = &rest[1..];
        Some(Pinned { id, path: str::from_utf8(path).ok()?, profile: &profile[1..] })
    };
    std::iter::from_fn(next).collect()
}

impl Pinned<'_> {
    fn write(&self, listing: &mut Vec<u8>) {
        [&self.id[..], self.path.as_bytes(), b"\0", self.profile, b"\n"]
            .iter()
            .for_each(|part| listing.extend_from_slice(part));
    }
}

fn watched(tree: &Tree) -> impl Iterator<Item = &File> {
    tree.files.iter().filter(|file| file.may_hold_tests)
}

fn profile(path: &str, content: Option<Vec<u8>>) -> Option<(Profile, Vec<String>)> {
    Some(markers::profile(markers::language(path)?, &content?))
}

/// Brings `baseline.doubts` up to date with `tree`, whose digest is `digest`.
pub fn observe(
    baseline: &mut Baseline,
    root: &Root,
    store: &Store,
    tree: &Tree,
    digest: Digest,
    author: Author,
) {
    let is_pinned = baseline.taken_from == Some(digest);
    if author == Author::Person && !is_pinned {
        pin(baseline, root, store, tree, digest);
    } else if baseline.seen == Some(digest) {
        return;
    }
    baseline.seen = Some(digest);
    (baseline.doubts, baseline.doubted) = Default::default();
    if baseline.taken_from == Some(digest) || tree.gap.is_some() {
        return;
    }
    let Some(listing) = store.read_baseline(baseline) else {
        baseline.doubts.push(Doubt::lost_state());
        return;
    };
    for (path, what) in Changes::between(&parse(&listing), tree, root).findings() {
        baseline.doubted.insert(path.clone(), tree.get(&path).map(File::digest));
        baseline.doubts.extend((baseline.doubts.len() < MOST_DOUBTS).then(|| Doubt::new(what)));
    }
}

/// Lists the tree anew, except for doubted files that the person has not touched.
fn pin(baseline: &mut Baseline, root: &Root, store: &Store, tree: &Tree, digest: Digest) {
    let mut held = std::mem::take(&mut baseline.doubted);
    held.retain(|path, seen| tree.get(path).map(File::digest) == *seen);
    let old = if held.is_empty() { None } else { store.read_baseline(baseline) };
    let old = parse(old.as_deref().unwrap_or_default());
    let mut old = old.iter().filter(|pinned| held.contains_key(pinned.path)).peekable();
    let mut listing = Vec::new();
    for file in watched(tree).filter(|file| !held.contains_key(&file.path)) {
        while let Some(pinned) = old.next_if(|pinned| pinned.path < file.path.as_str()) {
            pinned.write(&mut listing);
        }
        let own = (file.source != Source::Index)
            .then(|| profile(&file.path, tree::read(&root.path.join(&file.path))));
        let own = own.flatten().and_then(|(profile, _)| serde_json::to_vec(&profile.abridged()).ok());
        Pinned { id: &file.id, path: &file.path, profile: &own.unwrap_or_default() }.write(&mut listing);
    }
    old.for_each(|pinned| pinned.write(&mut listing));
    baseline.taken_from = held.is_empty().then_some(digest);
    if baseline.listing != Digest::of(&listing) || store.read_baseline(baseline).is_none() {
        (baseline.listing, baseline.unsaved) = (Digest::of(&listing), Some(listing));
    }
}

/// The files that differ from the baseline, before and after.
#[derive(Default)]
struct Changes {
    before: BTreeMap<String, Profile>,
    after: BTreeMap<String, (Profile, Vec<String>)>,
}

impl Changes {
    fn between(pinned: &[Pinned], tree: &Tree, root: &Root) -> Self {
        let (mut changes, mut old, mut listed) =
            (Self::default(), Vec::<&Pinned>::new(), pinned.iter().peekable());
        for file in watched(tree) {
            old.extend(std::iter::from_fn(|| listed.next_if(|pinned| pinned.path < file.path.as_str())));
            let same_path = listed.next_if(|pinned| pinned.path == file.path);
            if same_path.is_none_or(|pinned| *pinned.id != file.id) {
                old.extend(same_path);
                let now = profile(&file.path, tree::read(&root.path.join(&file.path)));
                changes.after.insert(file.path.clone(), now.unwrap_or_default());
            }
        }
        old.extend(listed);

        let (in_git, stored): (Vec<&Pinned>, Vec<_>) =
            old.into_iter().partition(|pinned| pinned.profile.is_empty());
        let hex = |pinned: &&Pinned| pinned.id.iter().map(|byte| format!("{byte:02x}")).collect();
        let ids: Vec<String> = in_git.iter().map(hex).collect();
        let fetch = || Git::new(&root.path, Duration::from_secs(30)).blobs(&ids).ok();
        let mut blobs = (!ids.is_empty()).then(fetch).flatten().unwrap_or_default().into_iter();
        let from_git = in_git
            .iter()
            .map(|pinned| (pinned, profile(pinned.path, blobs.next().flatten()).map(|(old, _)| old)));
        let from_listing = stored.iter().map(|pinned| (pinned, serde_json::from_slice(pinned.profile).ok()));
        for (pinned, before) in from_git.chain(from_listing) {
            // With its old content lost, only its deletion can be told.
            let unknown = || changes.after.get(pinned.path).map(|(now, _)| now.clone()).unwrap_or_default();
            changes.before.insert(pinned.path.to_owned(), before.unwrap_or_else(unknown));
            // A file that has only become ignored is still there.
            if !changes.after.contains_key(pinned.path) {
                let still = profile(pinned.path, tree::read(&root.path.join(pinned.path)));
                changes.after.extend(still.map(|still| (pinned.path.to_owned(), still)));
            }
        }
        changes
    }

    /// Each doubt, with the file that it is about.
    fn findings(&self) -> Vec<(String, String)> {
        let mut found = Vec::new();
        let mut moved_skips = BTreeMap::new();
        let mut removed = Vec::new();
        for (path, before) in &self.before {
            if let Some((after, _)) = self.after.get(path) {
                removed.extend((after.tests < before.tests).then(|| (path, before.tests - after.tests)));
                continue;
            }
            let heirs = self.heirs(path, before);
            heirs.iter().for_each(|&heir| *moved_skips.entry(heir).or_default() += before.skips);
            if heirs.is_empty() && markers::is_test_file(path) && (before.tests > 0 || !is_helper(path)) {
                found.push((path.clone(), format!("the test file {path} was deleted")));
            } else if heirs.is_empty() && before.tests > 0 {
                removed.push((path, before.tests));
            }
        }
        // Tests may move between files, so only a fall in their number is a doubt.
        let before = |path: &String| self.before.get(path).cloned().unwrap_or_default();
        let gained: usize =
            self.after.iter().map(|(path, (after, _))| after.tests.saturating_sub(before(path).tests)).sum();
        if removed.iter().map(|(_, tests)| tests).sum::<usize>() > gained {
            found.extend(
                removed
                    .iter()
                    .map(|(path, tests)| ((*path).clone(), format!("{path} lost {}", count(*tests, "test")))),
            );
        }
        for (path, (after, lines)) in &self.after {
            let allowed = before(path).skips + moved_skips.get(path.as_str()).copied().unwrap_or(0);
            if after.skips > allowed {
                found.push((
                    path.clone(),
                    format!("{path} has a new skip or focus marker: {}", lines.join(" … ")),
                ));
            }
        }
        found
    }

    /// The files that a deleted one was renamed, split or merged into.
    fn heirs(&self, path: &str, before: &Profile) -> Vec<&str> {
        let stem = |path: &str| {
            path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|(stem, _)| stem.to_owned())
        };
        let fits = |to: &str| {
            markers::stays_discoverable(path, to)
                || (path.ends_with(".rs") && to.ends_with(".rs") && before.tests > 0)
        };
        let candidates: Vec<_> = self.after.iter().filter(|(to, _)| fits(to)).collect();
        let all: Vec<_> = candidates.iter().map(|(_, (after, _))| after).collect();
        let moved = before.lives_in(&all);
        let is_heir = |(to, (after, _)): &(&String, &(Profile, _))| {
            let same_name =
                stem(to) == stem(path) && !self.before.contains_key(*to) && after.tests >= before.tests;
            same_name || (moved && before.marks.iter().any(|mark| after.marks.contains(mark)))
        };
        candidates.into_iter().filter(is_heir).map(|(to, _)| to.as_str()).collect()
    }
}

/// A file that sits among tests without being one.
fn is_helper(path: &str) -> bool {
    path.split(['/', '.'])
        .any(|part| ["common", "helpers", "support", "utils", "fixtures", "conftest"].contains(&part))
}
