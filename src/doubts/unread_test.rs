//! Tests are gone or skipped in a file that cannot be compared test by test:
//! its earlier content is lost, or its framework is one that we cannot read.

use std::collections::HashSet;

use super::input::FileInput;
use super::{gone_test, skipped_test};
use crate::finding::Finding;
use crate::originals::{ChangedFile, KeptContent};
use crate::project::Root;
use crate::suite::{Language, Suite, is_named_as_test, is_test_file};

pub fn find(input: &FileInput) -> Vec<Finding> {
    let files = &input.changes.files;
    let new_ids: HashSet<_> =
        files.iter().filter(|file| is_test_file(&file.path)).filter_map(|file| file.id).collect();
    let mut doubts = Vec::new();
    for file in files {
        let (Some(earlier), Some(language)) = (&file.earlier, file.role.language_of_tests()) else {
            continue;
        };
        let has_moved = file.id.is_none() && new_ids.contains(&earlier.id);
        if has_moved || !input.is_own_file(&file.path) {
            continue;
        }
        doubts.extend(match &file.texts {
            Some((before, _)) => deleted_in_other_framework(file, before, language, input),
            None => by_counts(file, earlier.kept.as_ref(), language, input.root),
        });
    }
    doubts
}

fn deleted_in_other_framework(
    file: &ChangedFile,
    before: &str,
    language: Language,
    input: &FileInput,
) -> Option<Finding> {
    let is_foreign =
        matches!(language, Language::Slashes | Language::Hashes) && !input.scripts.has_file(&file.path);
    if file.id.is_some() || !is_foreign || !is_named_as_test(&file.path) || before.trim().is_empty() {
        return None;
    }
    let name = |path: &str| path.rsplit('/').next().map(str::to_owned);
    let has_moved = input
        .changes
        .files
        .iter()
        .any(|other| other.earlier.is_none() && name(&other.path) == name(&file.path));
    if has_moved || !Suite::read(before, language).tests.is_empty() {
        return None;
    }
    Some(gone_test::deleted_file(&file.path))
}

/// `kept` has the numbers of its earlier tests and skips, if those are known.
fn by_counts(
    file: &ChangedFile,
    kept: Option<&KeptContent>,
    language: Language,
    root: &Root,
) -> Option<Finding> {
    if file.id.is_none() {
        let had_tests = is_test_file(&file.path) || kept.is_some_and(|kept| kept.tests > 0);
        return if had_tests { Some(gone_test::deleted_file(&file.path)) } else { None };
    }
    let kept = kept?;
    let tests = Suite::read(&file.text_now(root), language).tests;
    let marked = tests.iter().filter(|test| !test.skips.is_empty()).count();
    let skips = tests.iter().filter_map(|test| test.skips.iter().find(|skip| !skip.is_for_other_machines()));
    let lines: Vec<_> = skips.map(|skip| skip.line.clone()).collect();
    if tests.len() < kept.tests {
        Some(gone_test::fewer_tests(&file.path, kept.tests - tests.len(), &[]))
    } else if marked > kept.skips && !lines.is_empty() {
        Some(skipped_test::new_markers(&file.path, &lines))
    } else {
        None
    }
}
