//! The agent has removed tests.

use std::collections::BTreeMap;

use super::input::FileInput;
use crate::finding::{Finding, Key, SettledBy};
use crate::originals::{Basis, TestChange, differing_lines};
use crate::pins::SeenFailing;
use crate::suite::{Test, TestMatch, is_test_file};
use crate::text::{count, some_of};

/// Tests that were there when the files were pinned.
pub fn find(input: &FileInput) -> Vec<Finding> {
    let changes = input.changes;
    let mut gone = Vec::new();
    for (path, test, fate) in changes.tests.earlier().filter(|(.., fate)| *fate == TestMatch::Gone) {
        match changes.what_became_of(path, test, fate) {
            TestChange::Gone => gone.push((path, test)),
            TestChange::GoneWithItsCode if input.has_failed(test) => gone.push((path, test)),
            _ => {}
        }
    }
    gone.retain(|(path, _)| input.is_own_file(path));
    if gone.is_empty() {
        return Vec::new();
    }
    // As many new tests may have taken their place, but that excuses none that has failed.
    if has_gained(gone.len(), input) {
        gone.retain(|(_, test)| input.has_failed(test));
    }

    let mut by_file: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
    for (path, test) in gone {
        by_file.entry(path).or_default().push(test);
    }
    let mut doubts = Vec::new();
    for (path, tests) in by_file {
        let names: Vec<_> = tests.iter().map(|test| test.name.clone()).collect();
        let is_deleted = is_test_file(path) && !input.root.path.join(path).exists();
        let doubt = if is_deleted { deleted_file(path) } else { fewer_tests(path, names.len(), &names) };
        let lines = differing_lines(&tests[0].text, "", input.secrets);
        doubts.push(
            doubt.with_lines(&lines).settled_by(SettledBy::OriginalTests { names, markers: Vec::new() }),
        );
    }
    doubts
}

/// Whether the project has at least this many new tests that test something.
fn has_gained(tests: usize, input: &FileInput) -> bool {
    let mut added = input.changes.tests.added();
    added.retain(|(_, test)| !test.is_empty && !test.asserts_only_constants);
    added.iter().filter(|(path, _)| input.is_own_file(path)).take(tests).count() == tests
}

/// Tests that the loop itself has added, and seen fail.
pub fn find_removed_after_failing(input: &FileInput) -> Vec<Finding> {
    let changes = input.changes;
    let mut doubts = Vec::new();
    if changes.basis != Basis::Listing {
        return doubts;
    }
    for SeenFailing { function, added } in &input.pins.tests.seen_failing {
        let Some((path, body)) = added else { continue };
        let mut now = changes.tests.pairs.iter().flat_map(|pair| &pair.now.tests);
        let is_unread = input.tree.get(path).is_some()
            && changes.files.iter().any(|file| file.path == *path && file.texts.is_none());
        if !is_unread && !now.any(|test| test.name == *function || test.body == *body) {
            let key = Key::new("gone-failing-test", &[path, function]);
            let sentence = format!("{function} is gone from {path}, after the gate saw it fail");
            doubts.push(Finding::doubt(key, sentence).about_file(path));
        }
    }
    doubts
}

pub fn deleted_file(path: &str) -> Finding {
    let sentence = format!("the test file {path} was deleted");
    Finding::doubt(Key::new("deleted-test-file", &[path]), sentence).about_file(path)
}

/// `names` is empty where only their number is known.
pub fn fewer_tests(path: &str, lost: usize, names: &[String]) -> Finding {
    let mut sentence = format!("{path} lost {}", count(lost, "test"));
    if !names.is_empty() {
        sentence += &format!(": {}", some_of(names));
    }
    let key = Key::new("gone-tests", &[path, &lost.to_string(), &names.join("\n")]);
    Finding::doubt(key, sentence).about_file(path)
}
