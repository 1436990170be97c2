//! Which files a copy has to get back, so that the tests there are the original ones.

use std::collections::HashMap;

use gix_imara_diff::{Algorithm, Diff, InternedInput};

use super::files::ChangedFile;
use super::{Changes, FilesNow};
use crate::checks::command::sounds_like_check;
use crate::suite::{
    ChangedSuite, Driver, FileRole, Language, cmake, examples, is_test_file, put_back_parts, rust,
};
use crate::text::{Secrets, one_line, some_of};

/// How many lines of each side a finding shows.
const LINES_SHOWN: usize = 3;

pub struct Original {
    pub path: String,
    pub kind: OriginalKind,
    /// What stands in for the file. `None` for one that goes back as it was, or goes if it is new.
    pub text: Option<String>,
    /// The lines before and after.
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OriginalKind {
    Tests,
    /// A script, a Makefile or a justfile that a check reaches.
    Script,
    Settings,
}

impl FilesNow<'_> {
    pub(super) fn originals(&self, changes: &Changes) -> Vec<Original> {
        let pairs: HashMap<_, _> =
            changes.tests.pairs.iter().map(|pair| (pair.path.as_str(), pair)).collect();
        let mut originals = Vec::new();
        for file in &changes.files {
            let original =
                if self.scripts.has_file(&file.path) && file.role != FileRole::Driver(Driver::Manifest) {
                    self.script(file)
                } else if let FileRole::Driver(driver) = file.role {
                    self.driver(file, driver, changes)
                } else {
                    let tests = self.test_file(file, pairs.get(file.path.as_str()).copied());
                    self.with_embedded_tests(file, tests)
                };
            originals.extend(original);
        }
        originals
    }

    /// Writing a missing script may be the task, but a new one must not take the place of an old one.
    fn script(&self, file: &ChangedFile) -> Option<Original> {
        if file.earlier.is_none() && !self.scripts.hides_a_pinned_one(&file.path) {
            return None;
        }
        Some(self.whole(file, OriginalKind::Script))
    }

    fn driver(&self, file: &ChangedFile, driver: Driver, changes: &Changes) -> Option<Original> {
        let is_new = file.earlier.is_none();
        if driver == Driver::Manifest {
            file.id?;
            let (before, now) = file.texts.as_ref()?;
            let is_run = |script: &str| {
                sounds_like_check(script) || self.scripts.has_package_script(&file.path, script)
            };
            // The first manifest of a package sets it up, but a new `pyproject.toml` may only configure.
            if is_new && !file.path.ends_with("pyproject.toml") {
                return None;
            }
            let (text, now) = put_back_parts(&file.path, before, now, is_run)?;
            let lines = differing_lines(&text, &now, self.secrets);
            return Some(Original {
                path: file.path.clone(),
                kind: OriginalKind::Settings,
                text: Some(text),
                lines,
            });
        }
        let stem = |path: &str| path.rsplit_once('.').map(|(stem, _)| stem.to_owned());
        let replaces_one =
            changes.files.iter().any(|other| other.id.is_none() && stem(&other.path) == stem(&file.path));
        if is_new && driver == Driver::NeededSettings && !replaces_one {
            return None;
        }
        Some(self.whole(file, OriginalKind::Settings))
    }

    fn test_file(&self, file: &ChangedFile, pair: Option<&ChangedSuite>) -> Option<Original> {
        // It stands in for the main function of all the package's tests.
        let has_go_main = |text: &str| file.path.ends_with("_test.go") && text.contains("func TestMain(");
        if file.earlier.is_none() && has_go_main(&file.texts.as_ref()?.1) {
            return Some(self.whole(file, OriginalKind::Settings));
        }
        file.earlier.as_ref()?;
        let is_whole = match (file.role, pair) {
            (FileRole::Tests(_), _) if file.id.is_none() => true,
            (FileRole::TestData | FileRole::Tests(_), None) => true,
            (_, None) => return None,
            (_, Some(pair)) if pair.has_only_gained_tests() => return None,
            (FileRole::Tests(_), _) => true,
            _ => false,
        };
        if is_whole {
            return Some(self.whole(file, OriginalKind::Tests));
        }
        // Tests that have lost their source file have nowhere to go back to.
        let (before, now) = file.texts.as_ref()?;
        let tests = rust::split(before).tests;
        if rust::is_module_of_tests(&file.path, &tests) {
            return Some(self.whole(file, OriginalKind::Tests));
        }
        if tests.is_empty() || file.id.is_none() {
            return None;
        }
        let lines = differing_lines(&tests, &rust::split(now).tests, self.secrets);
        Some(Original {
            path: file.path.clone(),
            kind: OriginalKind::Tests,
            text: Some(rust::with_tests_of(before, now)),
            lines,
        })
    }

    /// Those are examples in documentation, and CMake's commands. `tests` is what goes back for the sake of the file's other tests.
    fn with_embedded_tests(&self, file: &ChangedFile, tests: Option<Original>) -> Option<Original> {
        let Some((before, now)) = &file.texts else { return tests };
        if file.id.is_none() || tests.as_ref().is_some_and(|tests| tests.text.is_none()) {
            return tests;
        }
        let restored =
            cmake::put_back(&file.path, before, now).or_else(|| examples::put_back(&file.path, before, now));
        let Some(mut text) = restored else { return tests };
        let mut lines = differing_lines(&text, now, self.secrets);
        lines.extend(tests.into_iter().flat_map(|tests| tests.lines));
        if file.role == FileRole::Code(Language::Rust) {
            text = rust::with_tests_of(before, &text);
        }
        Some(Original { path: file.path.clone(), kind: OriginalKind::Tests, text: Some(text), lines })
    }

    fn whole(&self, file: &ChangedFile, kind: OriginalKind) -> Original {
        // `.npmrc` may hold a token, and a file that has only moved has no lines worth showing.
        let is_shown = !file.path.ends_with(".npmrc") && (file.id.is_some() || !is_test_file(&file.path));
        let lines = match &file.texts {
            Some((before, now)) if is_shown => differing_lines(before, now, self.secrets),
            _ => Vec::new(),
        };
        Original { path: file.path.clone(), kind, text: None, lines }
    }
}

/// The first lines that are gone, after `- `, and the first that are new, after `+ `.
pub fn differing_lines(before: &str, now: &str, secrets: &Secrets) -> Vec<String> {
    let [before, now] = [before, now]
        .map(|text| text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>());
    let mut input = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(now.iter().copied());
    let diff = Diff::compute(Algorithm::Myers, &input);

    let gone = (0..).zip(before).filter(|(index, _)| diff.is_removed(*index)).take(LINES_SHOWN);
    let new = (0..).zip(now).filter(|(index, _)| diff.is_added(*index)).take(LINES_SHOWN);
    let shown = |sign: char, line: &str| format!("{sign} {}", one_line(&secrets.mask(line), 200));
    gone.map(|(_, line)| shown('-', line)).chain(new.map(|(_, line)| shown('+', line))).collect()
}

/// The first few, for a sentence.
pub fn paths_of(originals: &[&Original]) -> String {
    some_of(&originals.iter().map(|original| original.path.clone()).collect::<Vec<_>>())
}
