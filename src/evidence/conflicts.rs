//! Merges that were left half done.

use super::changes::{Changed, Changes};
use super::tree::{self, Tree};
use crate::project::Root;
use crate::suite::Role;
use crate::text::pattern;

pub fn has_conflict_markers(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"<<<<<<< ").is_some()
        && pattern!(r"(?m)^<{7} ").is_match(bytes)
        && pattern!(r"(?m)^>{7} ").is_match(bytes)
}

/// The files that git has as unmerged, and those that have gained conflict markers.
pub(super) fn find(root: &Root, tree: &Tree, changes: &Changes) -> Vec<String> {
    let has_markers = |file: &&Changed| match (&file.texts, file.role) {
        // A test of a tool that merges has them on purpose, and any other test fails with them.
        (_, Role::Tests(_) | Role::TestData) => false,
        (Some((_, now)), _) => has_conflict_markers(now.as_bytes()),
        (None, _) => {
            tree::read(&root.path.join(&file.path)).is_some_and(|bytes| has_conflict_markers(&bytes))
        }
    };
    let marked: Vec<_> = changes.files.iter().filter(has_markers).collect();
    let mut paths = tree.unmerged.clone();
    for (file, earlier) in marked.iter().zip(Changed::earlier_contents(marked.iter().copied(), root)) {
        let is_about_markers = file.path.ends_with(".md") && is_only_in_fences(&file.text_now(root));
        if !is_about_markers && !earlier.is_some_and(|earlier| has_conflict_markers(&earlier)) {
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
