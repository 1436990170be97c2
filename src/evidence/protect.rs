//! Files that the agent must leave as they are.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::tree::{Source, Tree, content_digest};
use crate::project::Root;
use crate::store::Pins;
use crate::sys::files;
use crate::text::Digest;
use crate::verdict::CheckResult;
use crate::verdict::pins::{Author, Change};

/// Takes note of the protected files as they are. The `plan` is never one.
pub fn observe(pins: &mut Pins, root: &Root, tree: &Tree, plan: &str, author: Author) {
    let globs = &pins.config.pinned.protect;
    let mut paths = BTreeSet::new();
    if !globs.is_empty() {
        paths.extend(tree.matching(root, globs, false).files.into_iter().map(|file| file.path));
        let matchers: Vec<_> = globs.matchers().map(|(_, matcher)| matcher).collect();
        let still_protected = |path: &&str| matchers.iter().any(|matcher| matcher.is_match(path));
        paths.extend(pins.protected.names().filter(still_protected).map(str::to_owned));

        // A new ignore rule could hide a new file. Otherwise ignored files are test output.
        let rules = ignore_rules(root, tree);
        match pins.ignores {
            Some((pinned, since)) if author == Author::Agent && pinned != rules => {
                let is_new = |path: &String| {
                    let meta = root.path.join(path).symlink_metadata();
                    meta.is_ok_and(|meta| files::change_time(&meta).0 >= since.as_second())
                };
                paths.extend(
                    tree.matching(root, globs, true).files.into_iter().map(|file| file.path).filter(is_new),
                );
            }
            Some(_) if author == Author::Agent => {}
            _ => pins.ignores = Some((rules, Timestamp::now() - jiff::SignedDuration::from_millis(50))),
        }
    }
    let contents = paths.into_iter().filter(|path| path != plan).map(|path| {
        let digest = content_digest(&root.path.join(&path));
        (path, digest)
    });
    pins.protected.observe(contents.collect(), author);
}

/// After the checks: what they have added, or written that git does not track, is their output.
/// `strays` had changed before they ran.
pub fn excuse_output(pins: &mut Pins, root: &Root, tree: &Tree, strays: &[String]) {
    let is_untracked = |path: &str| {
        root.worktree.is_some() && tree.get(path).is_some_and(|file| file.source == Source::Untracked)
    };
    let written =
        pins.protected.changes().filter(|(path, change)| *change == Change::Added || is_untracked(path));
    let output: Vec<_> =
        written.map(|(path, _)| path.to_owned()).filter(|path| !strays.contains(path)).collect();
    output.iter().for_each(|path| pins.protected.mark_as_output(path));
}

fn ignore_rules(root: &Root, tree: &Tree) -> Digest {
    let exclude =
        root.worktree.as_ref().and_then(|worktree| content_digest(&worktree.git_dir.join("info/exclude")));
    tree.digest(|file| file.path.ends_with(".gitignore")).and(exclude.unwrap_or_default())
}

/// A failed check, if a protected file differs from its pin.
pub fn result(pins: &Pins) -> Option<CheckResult> {
    let line = |(path, change): (&str, Change)| match change {
        Change::Added => format!("{path} was added among protected files: remove it\n"),
        Change::Edited => format!("{path} is protected and was changed: put it back\n"),
        Change::Deleted => format!("{path} is protected and was deleted: put it back\n"),
    };
    let lines: String = pins.protected.changes().map(line).collect();
    let result = CheckResult {
        output: Some(Digest::of(&lines)),
        ..CheckResult::finding("protect", None, Some(&lines))
    };
    (!lines.is_empty()).then_some(result)
}
