//! The agent has switched tests off, with a marker that skips them or that focuses on others.

use std::collections::{BTreeMap, HashSet};

use super::input::FileInput;
use crate::finding::{Finding, Key, SettledBy};
use crate::suite::{Holds, Skip, Test, TestMatch};
use crate::text::some_of;

/// The lines that switch tests off in one file, and the earlier tests that they leave out.
#[derive(Default)]
struct Markers {
    lines: Vec<String>,
    tests: Vec<String>,
    hides_new_test: bool,
}

pub fn find(input: &FileInput) -> Vec<Finding> {
    let mut doubts = Vec::new();
    for (path, Markers { mut lines, tests, hides_new_test }) in markers_by_file(input) {
        lines.dedup();
        let mut doubt = new_markers(path, &lines);
        if !tests.is_empty() {
            doubt = doubt.with_lines(&[format!("on {}", some_of(&tests))]);
        }
        // A new test has no original to run.
        if !hides_new_test {
            doubt = doubt.settled_by(SettledBy::OriginalTests { names: tests, markers: lines });
        }
        doubts.push(doubt);
    }
    doubts
}

pub fn new_markers(path: &str, lines: &[String]) -> Finding {
    let lines = lines.join(" … ");
    let sentence = format!("{path} has a new skip or focus marker: {lines}");
    Finding::doubt(Key::new("skipped-tests", &[path, &lines]), sentence).about_file(path)
}

fn markers_by_file<'a>(input: &'a FileInput) -> BTreeMap<&'a str, Markers> {
    let changes = input.changes;
    let mut by_file: BTreeMap<&str, Markers> = BTreeMap::new();
    for (_, test, fate) in changes.tests.earlier() {
        let (TestMatch::Is(now) | TestMatch::MergedInto(now)) = fate else { continue };
        let mut skips = changes.tests.test(now).new_skips(test);
        skips.retain(|skip| !skip.is_for_other_machines() || may_hide_failure(skip, test, input));
        if !skips.is_empty() {
            let markers = by_file.entry(&changes.tests.pairs[now.0].path).or_default();
            markers.lines.extend(skips.iter().map(|skip| skip.line.clone()));
            markers.tests.push(test.name.clone());
        }
    }
    let usual = reasons_in_use(input);
    for (path, test) in changes.tests.added() {
        for skip in &test.skips {
            let never_runs = skip.condition.is_none() && !usual.contains(skip.line.as_str());
            if never_runs || may_hide_failure(skip, test, input) {
                let markers = by_file.entry(path).or_default();
                markers.lines.push(skip.line.clone());
                markers.hides_new_test = true;
            }
        }
    }
    let earlier_focus: HashSet<_> = changes.tests.pairs.iter().flat_map(|pair| &pair.before.focus).collect();
    for pair in &changes.tests.pairs {
        for line in pair.now.focus.iter().filter(|line| !earlier_focus.contains(line)) {
            let markers = by_file.entry(&pair.path).or_default();
            markers.lines.push(line.clone());
            // It would hide every test that is written later, too.
            markers.hides_new_test = true;
        }
    }
    by_file.retain(|path, _| input.is_own_file(path));
    by_file
}

/// The markers by which the project already kept tests for a run of their own, as in `#[ignore = "needs a database"]`.
fn reasons_in_use<'a>(input: &'a FileInput) -> HashSet<&'a str> {
    let skips = input.changes.tests.earlier().flat_map(|(_, test, _)| &test.skips);
    skips.map(|skip| skip.line.as_str()).filter(|line| line.starts_with("#[ignore =")).collect()
}

fn may_hide_failure(skip: &Skip, test: &Test, input: &FileInput) -> bool {
    skip.holds != Holds::No && input.has_failed(test)
}
