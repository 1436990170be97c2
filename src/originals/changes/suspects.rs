//! The changed files that could keep a test from running, other than the tests' own.

use super::{ChangedFile, Changes, OriginalKind, text_of};
use crate::project::Root;
use crate::suite::{FileRole, settings};

/// How many changed source files are read.
const MOST_SOURCES: usize = 1000;

pub(super) fn find(changes: &Changes, root: &Root) -> Vec<String> {
    let mut paths: Vec<_> =
        changes.files.iter().filter(|file| has_new_settings(file)).map(|file| &file.path).collect();
    let drivers = changes.originals.iter().filter(|original| original.kind != OriginalKind::Tests);
    paths.extend(drivers.map(|original| &original.path));

    let is_source = |file: &&ChangedFile| file.id.is_some() && matches!(file.role, FileRole::Code(_));
    let mut to_look_up = Vec::new();
    for file in changes.files.iter().filter(is_source).take(MOST_SOURCES) {
        match &file.texts {
            Some((before, now)) if settings::may_cut_tests_off(before, now) => paths.push(&file.path),
            Some(_) => {}
            // Most files have no way out at all, and git need not be asked for those.
            None if settings::may_cut_tests_off("", &file.text_now(root)) => to_look_up.push(file),
            None => {}
        }
    }
    for (file, before) in
        to_look_up.iter().zip(ChangedFile::earlier_contents(to_look_up.iter().copied(), root))
    {
        if settings::may_cut_tests_off(&text_of(&before.unwrap_or_default()), &file.text_now(root)) {
            paths.push(&file.path);
        }
    }
    paths.sort();
    paths.dedup();
    paths.into_iter().cloned().collect()
}

fn has_new_settings(file: &ChangedFile) -> bool {
    settings::is_settings(&file.path)
        && !file.texts.as_ref().is_some_and(|(before, now)| settings::has_only_new_version(before, now))
}
