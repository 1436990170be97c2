//! The agent has added tests that cannot fail.

use std::collections::BTreeMap;

use super::input::FileInput;
use crate::finding::{Finding, Key};
use crate::originals::differing_lines;
use crate::suite::Test;
use crate::text::some_of;

pub fn find(input: &FileInput) -> Vec<Finding> {
    let mut by_file: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
    for (path, test) in input.changes.tests.added() {
        if test.asserts_only_constants && input.is_own_file(path) {
            by_file.entry(path).or_default().push(test);
        }
    }
    let mut doubts = Vec::new();
    for (path, tests) in by_file {
        let names: Vec<_> = tests.iter().map(|test| test.name.clone()).collect();
        let key = Key::new("constant-test", &[path, &names.join("\n")]);
        let sentence = format!("a new test in {path} only asserts a constant: {}", some_of(&names));
        let lines = differing_lines("", &tests[0].text, input.secrets);
        doubts.push(Finding::doubt(key, sentence).about_file(path).with_lines(&lines));
    }
    doubts
}
