//! Which tests a skip marker switches off: its own, those of its block, or those that use its alias.

use std::ops::Range;

use super::outline::Outline;
use super::paths::Language;
use super::patterns;
use super::test::{Skip, Test};
use super::tokens::{tokens, words};
use crate::text::{Digest, group, one_line, pattern};

pub(super) fn mark(tests: &mut [Test], outline: &Outline, source: &str, language: Language) {
    if tests.is_empty() {
        return;
    }
    for found in patterns::skip(language).find_iter(outline.bare.as_bytes()) {
        let indent = found.as_bytes().len() - found.as_bytes().trim_ascii_start().len();
        let line = outline.line_at(found.start() + indent);
        if !outline.text(line).starts_with("#[cfg(test)]") && !outline.text(line).starts_with("#![cfg(test)]")
        {
            apply(&skip_at(line, outline), line, tests, outline);
        }
    }
    let build_tag = pattern!(r"(?m)^// ?(?:go:build|\+build) .*").find(source.as_bytes());
    if let Some(tag) = build_tag
        && language == Language::Go
    {
        let skip = Skip::of(&source[tag.range()], "");
        add(&skip, tests, &(0..outline.lines.len()));
    }
    for test in tests {
        let first_statement =
            test.lines.clone().find(|&line| !outline.is_annotation(line)).map(|own| own + 1);
        if let Some(line) = first_statement.filter(|line| line + 1 < test.lines.end)
            && matches!(outline.text(line), "return" | "return;")
        {
            test.skips.push(Skip { line: "return".into(), condition: None });
        }
    }
}

impl Skip {
    /// `guard` is the `if` that it stands under.
    fn of(marker: &str, guard: &str) -> Self {
        let reason = pattern!(r#"\breason *=.*|(?:ignore|Skip) *= *".*|\bSkip\w*\(.*|\.skip\(.*"#);
        let text = format!("{guard} {marker}");
        let text = String::from_utf8_lossy(&reason.replace_all(text.as_bytes(), b"")).into_owned();
        let is_conditional = patterns::condition().is_match(text.as_bytes())
            && !patterns::sure_condition().is_match(text.as_bytes());
        let condition = if is_conditional { Some(Digest::of_all(tokens(&text))) } else { None };
        Self { line: one_line(marker, 200), condition }
    }
}

fn skip_at(line: usize, outline: &Outline) -> Skip {
    let code = |line: usize| outline.code[outline.lines[line].range.clone()].trim();
    let mut marker = code(line).to_owned();
    // A formatter puts the arguments of a long marker on lines of their own.
    if marker.ends_with('(') {
        marker = one_line(&outline.code[outline.bytes(&(line..outline.end_of(line)))], 400);
    }
    let is_branch = |parent: &usize| {
        pattern!(r"^(?:\} *)?(?:if|elif|else|except|catch|unless|case)\b")
            .is_match(outline.text(*parent).as_bytes())
    };
    let guard = outline
        .parents(line)
        .find(is_branch)
        .map(|parent| format!("if {}", code(parent).trim_start_matches("if ")));
    let mut skip = Skip::of(&marker, &guard.unwrap_or_default());
    // A title may have the word "if".
    if !patterns::condition().is_match(outline.text(line).as_bytes())
        && !outline.parents(line).any(|parent| is_branch(&parent))
        && !code(line).ends_with('(')
    {
        skip.condition = None;
    }
    skip
}

fn apply(skip: &Skip, line: usize, tests: &mut [Test], outline: &Outline) {
    // The tests are in the order of their lines.
    let before = tests.partition_point(|test| test.lines.start <= line);
    if let Some(test) = tests[..before].last_mut().filter(|test| test.lines.contains(&line)) {
        return test.skips.push(skip.clone());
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
