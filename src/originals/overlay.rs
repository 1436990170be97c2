//! How the copy differs from the project for each run.

use std::collections::HashMap;

use super::changes::{ChangedFile, Changes, Original, OriginalKind};
use super::test_copy::CopyError;
use crate::project::Root;
use crate::project::workcopy::Overlay;
use crate::suite::{FileRole, Language, Suite, is_test_file, rust};
use crate::text::file_name;

/// The new code with `originals` put back. With any original test, the new tests are left out.
pub(super) fn with_originals(
    originals: &[&Original],
    changes: &Changes,
    line: &str,
    root: &Root,
) -> Result<Overlay, CopyError> {
    let has_tests = originals.iter().any(|original| original.kind == OriginalKind::Tests);
    let overlay = if has_tests { without_any_new_test(changes, line) } else { Overlay::new() };
    put_back(overlay, originals, changes, root)
}

/// The new code and the new settings, with the tests that there were and no others.
pub(super) fn with_only_original_tests(
    changes: &Changes,
    line: &str,
    root: &Root,
) -> Result<Overlay, CopyError> {
    let tests: Vec<_> =
        changes.originals.iter().filter(|original| original.kind == OriginalKind::Tests).collect();
    put_back(without_any_new_test(changes, line), &tests, changes, root)
}

fn without_any_new_test(changes: &Changes, line: &str) -> Overlay {
    let mut overlay = Overlay::new();
    for file in &changes.files {
        overlay.extend(without_new_tests(file, line).map(|content| (file.path.clone(), content)));
    }
    overlay
}

fn put_back(
    mut overlay: Overlay,
    originals: &[&Original],
    changes: &Changes,
    root: &Root,
) -> Result<Overlay, CopyError> {
    let by_path: HashMap<_, _> =
        originals.iter().map(|original| (original.path.as_str(), original)).collect();
    let files = changes.files.iter().filter(|file| by_path.contains_key(file.path.as_str()));
    for (file, earlier) in files.clone().zip(ChangedFile::earlier_contents(files, root)) {
        let content = by_path[file.path.as_str()].text.clone().map(String::into_bytes).or(earlier);
        if content.is_none() && file.earlier.is_some() {
            return Err(CopyError::CannotRun(format!(
                "the original of {} was never committed\nhint: commit it before the work begins",
                file.path
            )));
        }
        overlay.insert(file.path.clone(), content);
    }
    Ok(overlay)
}

/// What stands in for a file that has gained tests. They may need helpers that the originals lack.
fn without_new_tests(file: &ChangedFile, line: &str) -> Option<Option<Vec<u8>>> {
    file.id?;
    let (before, now) = file.texts.as_ref()?;
    match file.role {
        FileRole::Code(Language::Rust) => {
            let tests = rust::split(now).tests;
            if rust::is_module_of_tests(&file.path, &tests) {
                return Some(Some(before.clone().into_bytes()));
            }
            // Without its `mod tests;`, a module of helpers would be missed by the other tests.
            if tests.contains("#[test]") {
                Some(Some(rust::with_tests_of(before, now).into_bytes()))
            } else {
                None
            }
        }
        FileRole::Tests(_) if !is_test_file(&file.path) => None,
        FileRole::Tests(_) if file.earlier.is_some() => Some(Some(before.clone().into_bytes())),
        // A build file names it, and it may have its program's `main`.
        FileRole::Tests(_) if [".c", ".cc", ".cpp", ".cxx"].iter().any(|end| file.path.ends_with(end)) => {
            None
        }
        // A file that something names must be there, but need hold nothing.
        FileRole::Tests(language) => {
            let name = file_name(&file.path);
            let has_tests = !Suite::read(now, language).tests.is_empty();
            if !has_tests {
                None
            } else if language == Language::Rust || line.contains(name) {
                Some(Some(Vec::new()))
            } else {
                Some(None)
            }
        }
        _ => None,
    }
}

/// Every file as it was pinned. One whose content was not kept stays as it is now.
pub(super) fn old_code(changes: &Changes, root: &Root) -> Overlay {
    let mut overlay = Overlay::new();
    for (file, content) in changes.files.iter().zip(ChangedFile::earlier_contents(changes.files.iter(), root))
    {
        if content.is_some() || file.earlier.is_none() {
            overlay.insert(file.path.clone(), content);
        }
    }
    overlay
}
