//! Which tests a skip marker switches off: its own, those of its block, or those that use its alias.

use std::ops::Range;

use super::condition::Condition;
use super::machine::Holds;
use super::outline::Outline;
use super::paths::Language;
use super::patterns;
use super::test::{Skip, Test};
use super::tokens::words;
use crate::text::{group, one_line, pattern};

pub(super) fn mark(tests: &mut [Test], outline: &Outline, source: &str, language: Language) {
    if tests.is_empty() {
        return;
    }
    for found in patterns::skip(language).find_iter(outline.bare.as_bytes()) {
        let indent = found.as_bytes().len() - found.as_bytes().trim_ascii_start().len();
        let marker = found.start() + indent..found.end();
        let line = outline.line_at(marker.start);
        let skip = Skip::new(&marker_at(line, outline), &Condition::of_marker(outline, marker, language));
        // `#[cfg(test)]` is one that holds nowhere.
        if skip.condition.is_some() || skip.holds != Holds::No {
            apply(&skip, line, tests, outline);
        }
    }
    if language == Language::Go
        && let Some(found) = pattern!(r"(?m)^// ?(?:go:build|\+build) (.*)").captures(source.as_bytes())
        && let (Some(line), Some(tags)) = (group(&found, 0), group(&found, 1))
    {
        add(&Skip::new(line, &Condition::of_build_tags(tags)), tests, &(0..outline.lines.len()));
    }
    for test in tests {
        let first_statement =
            test.lines.clone().find(|&line| !outline.is_annotation(line)).map(|own| own + 1);
        if let Some(line) = first_statement.filter(|line| line + 1 < test.lines.end)
            && matches!(outline.text(line), "return" | "return;")
        {
            test.skips.push(Skip::new("return", &Condition::always()));
        }
    }
}

impl Skip {
    fn new(marker: &str, condition: &Condition) -> Self {
        Self { line: one_line(marker, 200), condition: condition.digest(), holds: condition.holds }
    }
}

fn marker_at(line: usize, outline: &Outline) -> String {
    // A formatter puts the arguments of a long marker on lines of their own.
    let end = if outline.text(line).ends_with('(') { outline.end_of(line) } else { line + 1 };
    outline.code[outline.bytes(&(line..end))].trim().to_owned()
}

fn apply(skip: &Skip, line: usize, tests: &mut [Test], outline: &Outline) {
    // The tests are in the order of their lines.
    let before = tests.partition_point(|test| test.lines.start <= line);
    if let Some(test) = tests[..before].last_mut().filter(|test| test.lines.contains(&line)) {
        // Inside a test, a `cfg` chooses between statements.
        let is_in_body = outline.lines[line].depth > outline.lines[test.lines.start].depth;
        if !(is_in_body && skip.line.starts_with("#[cfg") && skip.condition.is_some()) {
            test.skips.push(skip.clone());
        }
        return;
    }
    if add(skip, tests, &outline.item_at(line)) {
        return;
    }
    // An attribute on a helper or an import is about that item.
    if outline.is_annotation(line) {
        return;
    }
    if let Some(alias) = alias_at(line, outline) {
        for test in tests.iter_mut().filter(|test| words(&test.text).any(|word| word == alias)) {
            test.skips.push(skip.clone());
        }
    } else if !outline.parents(line).any(|parent| add(skip, tests, &outline.item_at(parent))) {
        add(skip, tests, &(0..outline.lines.len()));
    }
}

/// Adds `skip` to the tests in `lines`, and says if there are any.
fn add(skip: &Skip, tests: &mut [Test], lines: &Range<usize>) -> bool {
    let mut has_any = false;
    for test in tests.iter_mut().filter(|test| lines.contains(&test.lines.start)) {
        test.skips.push(skip.clone());
        has_any = true;
    }
    has_any
}

/// The variable or the helper that the marker is in, unless the framework applies that to every test.
fn alias_at(line: usize, outline: &Outline) -> Option<&str> {
    if outline.text(line).contains("importorskip") {
        return None;
    }
    let definition =
        pattern!(r"^(?:(?:async |export )?(?:def|func|function|const|let|var) +(\w+)|(\w+) *=[^=])");
    for line in std::iter::once(line).chain(outline.parents(line)) {
        let Some(found) = definition.captures(outline.text(line).as_bytes()) else { continue };
        let name = group(&found, 1).or(group(&found, 2))?;
        let is_automatic = ["pytestmark", "__test__", "TestMain"].contains(&name)
            || name.to_lowercase().starts_with("setup")
            || outline.bare[outline.bytes(&outline.item_at(line))].contains("autouse");
        return if is_automatic { None } else { Some(name) };
    }
    None
}
