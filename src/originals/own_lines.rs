//! The lines that a finding about one test shows: what has changed in it, and in its own part of other files.

use std::collections::BTreeSet;
use std::path::Path;

use super::changes::{ChangedFile, differing_lines};
use super::trial::Trial;
use crate::checks::{FailedTest, is_same_file};
use crate::project::credential_files::is_credential;
use crate::project::tree;
use crate::suite::examples::{self, documentation_of};
use crate::suite::{FileRole, KnownTest, Suite, Test, TestMatch, role_of};

const MOST_PARTS: usize = 3;

impl Trial<'_> {
    /// `declared` is the test as it was, if its own file has changed.
    pub fn own_lines(&self, failure: &FailedTest, declared: Option<(&str, &Test, TestMatch)>) -> Vec<String> {
        let secrets = crate::sys::secrets();
        let mut lines = Vec::new();
        let (file, text) = match declared {
            Some((path, test, fate)) => {
                lines = differing_lines(&test.text, self.text_now(fate), &secrets);
                (path.to_owned(), test.text.clone())
            }
            None => self
                .unchanged_test(failure)
                .unwrap_or((failure.file.clone().unwrap_or_default(), String::new())),
        };
        if text.is_empty() {
            lines = self.lines_of_example(failure).unwrap_or_default();
        }
        // A runner that says which snapshot has failed does so in quotes.
        let text = if text.is_empty() { &failure.assertion } else { &text };
        let test = KnownTest { file: &file, title: failure.title(), function: &failure.function, text };

        let source = self.source_of(&file);
        let put_back = self.test_files();
        let changed =
            self.changes.files.iter().filter(|file| put_back.iter().any(|back| back.path == file.path));
        let parts = changed.filter_map(|other| {
            let [before, now] = self.part_of(other, &test, &source)?;
            let lines = differing_lines(&before, &now, &secrets);
            if lines.is_empty() { None } else { Some([vec![format!("in {}:", other.path)], lines].concat()) }
        });
        lines.extend(parts.take(MOST_PARTS).flatten());
        lines
    }

    /// For a doctest, whose text is the documentation that it stands in.
    fn lines_of_example(&self, failure: &FailedTest) -> Option<Vec<String>> {
        let is_its_file = |file: &&ChangedFile| match &failure.file {
            Some(printed) => is_same_file(printed, &file.path),
            None => failure.name.contains(&file.path),
        };
        let file = self.changes.files.iter().find(is_its_file)?;
        let sources = [file.text_before(self.root)?, file.text_now(self.root)];
        let [before, now] =
            sources.each_ref().map(|source| documentation_of(&failure.name, &file.path, source));
        if examples::count(&file.path, before) == 0 {
            return None;
        }
        Some(differing_lines(before, now, &crate::sys::secrets()))
    }

    fn text_now(&self, fate: TestMatch) -> &str {
        match fate {
            TestMatch::Is(place) | TestMatch::MergedInto(place) => &self.changes.tests.test(place).text,
            TestMatch::Gone => "",
        }
    }

    /// Before and now. `source` is all of the test's own file.
    fn part_of(&self, file: &ChangedFile, test: &KnownTest, source: &str) -> Option<[String; 2]> {
        if file.role != FileRole::TestData {
            let pair = self.changes.tests.pairs.iter().find(|pair| pair.path == file.path)?;
            if !test.reaches(&file.path, source) {
                return None;
            }
            return Some([&pair.before, &pair.now].map(|suite| test.part_of_code(&suite.support)));
        }
        if !test.may_have_part_of(&file.path) || is_credential(&self.root.path.join(&file.path)) {
            return None;
        }
        let texts = [file.text_before(self.root)?, file.text_now(self.root)];
        let is_binary = texts.iter().any(|text| text.contains('\0'));
        if is_binary {
            return None;
        }
        Some(texts.map(|text| test.part_of_data(&file.path, &text)))
    }

    /// Its path and its text. A runner names a file from its package, which is looked for around the changed files.
    fn unchanged_test(&self, failure: &FailedTest) -> Option<(String, String)> {
        let printed = failure.file.as_ref()?;
        let folders =
            self.originals.iter().flat_map(|original| Path::new(&original.path).ancestors().skip(1));
        let folders: BTreeSet<_> = folders.collect();
        folders.into_iter().find_map(|folder| {
            let path = folder.join(printed).to_string_lossy().replace('\\', "/");
            let suite = Suite::of_file(&path, &self.source_of(&path));
            let tests = suite.tests.into_iter().filter(|test| test.is_called(&failure.function));
            Some((path, tests.min_by_key(|test| test.distance_from(failure.title()))?.text))
        })
    }

    fn source_of(&self, path: &str) -> String {
        let bytes = role_of(path).language_of_tests().and_then(|_| tree::read(&self.root.path.join(path)));
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    }
}
