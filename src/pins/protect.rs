//! Files that the agent must leave as they are.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

use super::authors::Authors;
use super::watch::WatchedChange;
use super::{Author, IgnoreRules, Pins};
use crate::project::Root;
use crate::project::tree::{FileSource, Tree, content_digest};
use crate::suite::tokens;
use crate::sys::files;
use crate::text::Digest;

/// Takes note of the protected files as they are. The `plan` is never one.
pub fn observe(pins: &mut Pins, tree: &Tree, plan: &str, authors: Authors) {
    let root = authors.root;
    let mut contents = BTreeMap::new();
    if !pins.config.pinned.protect.is_empty() {
        for path in protected_paths(pins, tree, authors) {
            if path != plan {
                let digest = content_digest(&root.path.join(&path));
                contents.insert(path, digest);
            }
        }
        if authors.end_with_person() || pins.ignore_rules.is_none() {
            // The times of files come from a coarser clock.
            let pinned_at = Timestamp::now() - SignedDuration::from_millis(50);
            pins.ignore_rules = Some(IgnoreRules { digest: ignore_rules(root, tree), pinned_at });
        }
    }
    pins.protected.observe(contents, |path| authors.of(path));
}

fn protected_paths(pins: &Pins, tree: &Tree, authors: Authors) -> BTreeSet<String> {
    let root = authors.root;
    let globs = &pins.config.pinned.protect;
    let mut paths: BTreeSet<_> =
        tree.matching(root, globs, false).files.into_iter().map(|file| file.path).collect();
    let matchers: Vec<_> = globs.matchers().map(|(_, matcher)| matcher).collect();
    for path in pins.protected.names() {
        if matchers.iter().any(|matcher| matcher.is_match(path)) {
            paths.insert(path.to_owned());
        }
    }
    // A new ignore rule could hide a new file. Otherwise ignored files are test output.
    if let Some(rules) = pins.ignore_rules
        && authors.of(".gitignore") == Author::Agent
        && rules.digest != ignore_rules(root, tree)
    {
        for file in tree.matching(root, globs, true).files {
            let meta = root.path.join(&file.path).symlink_metadata();
            if meta.is_ok_and(|meta| files::change_time(&meta).0 >= rules.pinned_at.as_second()) {
                paths.insert(file.path);
            }
        }
    }
    paths
}

/// Of each protected file, the words and operators of its code, in any order and case.
pub fn code_of_each(pins: &Pins, root: &Root) -> BTreeMap<String, Digest> {
    let mut digests = BTreeMap::new();
    for path in pins.protected.names() {
        let Ok(Some(bytes)) = files::read(&root.path.join(path), files::MIB, "file") else { continue };
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        let code = text
            .lines()
            .filter(|line| !["# ", "//"].iter().any(|comment| line.trim_start().starts_with(comment)));
        let mut tokens: Vec<_> = code.flat_map(tokens).filter(|token| !["{", "}"].contains(token)).collect();
        tokens.sort_unstable();
        digests.insert(path.to_owned(), Digest::of_all(tokens));
    }
    digests
}

/// After the checks: what they have formatted is pinned anew. What they have added, or written
/// that git does not track, is their output.
pub fn excuse_output(
    pins: &mut Pins,
    before: &Pins,
    root: &Root,
    tree: &Tree,
    is_only_formatted: impl Fn(&str) -> bool,
) {
    let changed_before: BTreeSet<_> = before.protected.changes().map(|(path, _)| path).collect();
    let by_checks = pins.protected.changes().filter(|(path, _)| !changed_before.contains(path));
    for (path, change) in by_checks.map(|(path, change)| (path.to_owned(), change)).collect::<Vec<_>>() {
        let is_untracked = root.worktree.is_some()
            && tree.get(&path).is_some_and(|file| file.source == FileSource::Untracked);
        if is_only_formatted(&path) {
            pins.protected.pin(&path);
        } else if change == WatchedChange::Added || is_untracked {
            pins.protected.mark_as_output(&path);
        }
    }
}

fn ignore_rules(root: &Root, tree: &Tree) -> Digest {
    let exclude = root
        .worktree
        .as_ref()
        .and_then(|worktree| content_digest(&worktree.common_dir().join("info/exclude")));
    tree.digest(|file| file.path.ends_with(".gitignore")).and(exclude.unwrap_or_default())
}
