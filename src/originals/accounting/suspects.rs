//! The changed files that could keep a test from running, other than the tests' own.

use crate::originals::changes::{ChangedFile, Changes, OriginalKind};
use crate::project::Root;
use crate::suite::{FileRole, settings};

/// How many changed source files are read.
const MOST_SOURCES: usize = 1000;

pub fn find(changes: &Changes, root: &Root) -> Vec<String> {
    let mut paths: Vec<_> =
        changes.files.iter().filter(|file| file.has_new_settings()).map(|file| file.path.clone()).collect();
    let scripts = changes.originals.iter().filter(|original| original.kind != OriginalKind::Tests);
    paths.extend(scripts.map(|original| original.path.clone()));

    let is_source = |file: &&ChangedFile| file.id.is_some() && matches!(file.role, FileRole::Code(_));
    let sources = changes.files.iter().filter(is_source).take(MOST_SOURCES);
    for (file, before) in sources.clone().zip(ChangedFile::earlier_contents(sources, root)) {
        let before = before.unwrap_or_default();
        if settings::may_cut_tests_off(&String::from_utf8_lossy(&before), &file.text_now(root)) {
            paths.push(file.path.clone());
        }
    }
    paths.sort();
    paths.dedup();
    paths
}
