//! Merges that were left half done.

use crate::originals::{ChangedFile, Changes};
use crate::project::Root;
use crate::project::tree::{self, Tree};
use crate::suite::{FileRole, role_of};
use crate::text::pattern;

/// Whether the file at `path` has conflict markers that are not meant.
pub fn is_left_in_conflict(path: &str, bytes: &[u8]) -> bool {
    has_conflict_markers(bytes)
        && !is_of_tests(role_of(path))
        && !(path.ends_with(".md") && is_only_in_fences(&String::from_utf8_lossy(bytes)))
}

/// A test of a tool that merges has markers on purpose, and any other test fails with them.
fn is_of_tests(role: FileRole) -> bool {
    matches!(role, FileRole::Tests(_) | FileRole::TestData)
}

fn has_conflict_markers(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"<<<<<<< ").is_some()
        && pattern!(r"(?m)^<{7} ").is_match(bytes)
        && pattern!(r"(?m)^>{7} ").is_match(bytes)
}

/// The files that git has as unmerged, and those that have gained conflict markers.
pub(super) fn find(root: &Root, tree: &Tree, changes: &Changes) -> Vec<String> {
    let has_markers = |file: &&ChangedFile| match &file.texts {
        Some((_, now)) => is_left_in_conflict(&file.path, now.as_bytes()),
        None => tree::read(&root.path.join(&file.path))
            .is_some_and(|bytes| is_left_in_conflict(&file.path, &bytes)),
    };
    // A test's files need not be read.
    let candidates = changes.files.iter().filter(|file| !is_of_tests(file.role));
    let marked: Vec<_> = candidates.filter(has_markers).collect();
    let mut paths = tree.unmerged.clone();
    for (file, earlier) in marked.iter().zip(ChangedFile::earlier_contents(marked.iter().copied(), root)) {
        if !earlier.is_some_and(|earlier| has_conflict_markers(&earlier)) {
            paths.push(file.path.clone());
        }
    }
    paths.sort();
    paths.dedup();
    paths
}

/// As in a page that explains them.
fn is_only_in_fences(markdown: &str) -> bool {
    !markdown
        .split("```")
        .step_by(2)
        .any(|prose| prose.contains("\n<<<<<<< ") || prose.starts_with("<<<<<<< "))
}
