//! What the changes to the tests' own files explain.

use crate::checks::is_same_file;
use crate::originals::changes::{ChangedFile, Changes, OriginalKind};
use crate::suite::{FileRole, Test, TestMatch, cmake, examples, is_test_file};

#[derive(Default)]
pub struct TestEdits<'a> {
    /// The earlier tests that are gone, merged or skipped.
    pub dropped: Vec<&'a Test>,
    pub renamed: Vec<&'a Test>,
    /// The new tests that nothing skips.
    pub added: Vec<&'a Test>,
    /// All that the changed files have now, and that nothing skips.
    pub declared: Vec<&'a Test>,
    /// The changed files that had examples in their documentation.
    pub documented_files: Vec<&'a str>,
    /// The deleted files that were each a test as a whole, as under ctest.
    pub deleted_programs: Vec<&'a str>,
    /// The tests that CMake now declares under another name.
    pub renamed_programs: Vec<&'a str>,
    /// How many tests have no place to be put back in: examples, and those of a source file that is gone.
    pub homeless: usize,
    /// An earlier test or its helper has changed, so the originals are run.
    pub has_changed_tests: bool,
}

impl<'a> TestEdits<'a> {
    pub fn of(changes: &'a Changes) -> Self {
        let tests = &changes.tests;
        let mut edits = Self::default();
        for (_, test, fate) in tests.earlier() {
            let TestMatch::Is(place) = fate else {
                edits.dropped.push(test);
                continue;
            };
            let now = tests.test(place);
            let pair = &tests.pairs[place.0];
            if now.skips.len() > test.skips.len() || pair.now.focus.len() > pair.before.focus.len() {
                edits.dropped.push(test);
            } else if now.name != test.name {
                edits.renamed.push(test);
            }
        }
        edits.added = tests.added().into_iter().map(|(_, test)| test).collect();
        edits.added.retain(|test| test.skips.is_empty());
        edits.declared = tests.pairs.iter().flat_map(|pair| &pair.now.tests).collect();
        edits.declared.retain(|test| test.skips.is_empty());
        edits.has_changed_tests =
            changes.originals.iter().any(|original| original.kind == OriginalKind::Tests);
        for file in &changes.files {
            edits.note_what_is_inside(file, changes);
            if file.id.is_none()
                && is_test_file(&file.path)
                && tests.earlier().all(|(path, ..)| path != file.path)
            {
                edits.deleted_programs.push(&file.path);
            }
        }
        edits
    }

    /// The tests that a file of the product has inside it.
    fn note_what_is_inside(&mut self, file: &'a ChangedFile, changes: &Changes) {
        let Some((before, now)) = &file.texts else { return };
        self.renamed_programs.extend(cmake::renamed(&file.path, before, now));
        let examples_before = examples::count(&file.path, before);
        if examples_before > 0 {
            self.documented_files.push(&file.path);
            self.homeless += examples_before.saturating_sub(examples::count(&file.path, now));
        }
        if file.id.is_none() && matches!(file.role, FileRole::Code(_)) {
            self.homeless += changes.tests.earlier().filter(|(path, ..)| *path == file.path).count();
        }
    }

    /// Whether they explain that no test of this name runs.
    pub fn explain(&self, function: &str) -> bool {
        self.dropped.iter().chain(&self.renamed).any(|test| test.is_called(function))
            || self.renamed_programs.contains(&function)
            || self.deleted_programs.iter().any(|path| is_program_of(path, function))
            || self.documented_files.iter().any(|path| is_example_in(path, function))
    }

    pub fn declare(&self, function: &str) -> bool {
        self.declared.iter().any(|test| test.is_called(function))
    }

    pub fn are_none(&self) -> bool {
        !self.has_changed_tests && self.added.is_empty()
    }

    /// How many fewer tests they leave, not counting the new ones.
    pub fn lost(&self) -> usize {
        self.dropped.len() + self.homeless
    }
}

/// ctest usually calls `tests/test_total.c` by the name `total` or `test_total`.
fn is_program_of(path: &str, function: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.contains(function))
}

/// Cargo calls an example `src/lib.rs - total`, and pytest `shop.total` or `README.md`.
fn is_example_in(path: &str, function: &str) -> bool {
    let module = path.trim_end_matches(".py").trim_end_matches("/__init__").rsplit('/').next();
    function.split(" -").next().is_some_and(|file| is_same_file(file, path))
        || function.split('.').any(|part| Some(part) == module)
}
