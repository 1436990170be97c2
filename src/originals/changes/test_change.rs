//! What has become of a test that was there when the files were pinned.
//! The doubts that come of reading and the outcomes of running the originals both go by this.

use std::collections::HashSet;

use super::files::ChangedFile;
use super::{Changes, text_of};
use crate::project::Root;
use crate::suite::{self, FileRole, Language, Test, TestMatch, definitions, rust, tokens};
use crate::text::{group, pattern};

/// How many changed source files are read to see if a test's code has gone.
const MOST_SOURCES: usize = 1000;

#[derive(Debug, PartialEq, Eq)]
pub enum TestChange<'a> {
    Gone,
    /// It or its file named a module, a function or a type that the product no longer has.
    GoneWithItsCode,
    /// By these new lines, in the file that it is in now. A marker for other machines is none.
    Skipped {
        file: &'a str,
        markers: Vec<String>,
    },
    /// Its file has a new marker that runs only some of its tests.
    MaybeOutOfFocus,
    AssertsLess,
    /// It was edited or moved.
    Rewritten,
    Unchanged,
}

impl Changes {
    /// `before` is the test as it was in the file at `path`. The first row that fits decides.
    pub fn what_became_of(&self, path: &str, before: &Test, fate: TestMatch) -> TestChange<'_> {
        let (TestMatch::Is(place) | TestMatch::MergedInto(place)) = fate else {
            let has_lost_its_code = suite::words(&before.text).any(|word| self.gone_code.contains(word))
                || module_tested_by(path).is_some_and(|module| self.gone_code.contains(module));
            return if has_lost_its_code { TestChange::GoneWithItsCode } else { TestChange::Gone };
        };
        let now = self.tests.test(place);
        let pair = &self.tests.pairs[place.0];
        let skips = now.new_skips(before).into_iter().filter(|skip| !skip.is_for_other_machines());
        let markers: Vec<_> = skips.map(|skip| skip.line.clone()).collect();
        let has_same_code = || now.text == before.text || tokens(&now.text).eq(tokens(&before.text));
        if !markers.is_empty() {
            TestChange::Skipped { file: &pair.path, markers }
        } else if pair.now.focus.len() > pair.before.focus.len() {
            TestChange::MaybeOutOfFocus
        } else if matches!(fate, TestMatch::Is(_)) && now.asserts_less_than(before) {
            TestChange::AssertsLess
        } else if pair.path != path || !has_same_code() {
            TestChange::Rewritten
        } else {
            TestChange::Unchanged
        }
    }
}

/// The `fax` of `test_fax.py`, `fax.test.ts` or `fax_test.go`.
fn module_tested_by(path: &str) -> Option<&str> {
    let name = pattern!(r"(?:^|/)(?:test_([\w-]+)|([\w-]+)(?:[._](?:test|spec)|Tests?))\.\w+$");
    let found = name.captures(path.as_bytes())?;
    group(&found, 1).or(group(&found, 2))
}

/// The modules, functions and types that the product had, and no changed file has now.
pub(super) fn gone_code(changes: &Changes, root: &Root) -> HashSet<String> {
    let sources =
        changes.files.iter().filter(|file| matches!(file.role, FileRole::Code(_))).take(MOST_SOURCES);
    let defined = |file: &ChangedFile, source: String, exists: bool| {
        let product =
            if file.role == FileRole::Code(Language::Rust) { rust::split(&source).product } else { source };
        let mut names = definitions(&product);
        let stem = file.path.rsplit('/').next().and_then(|name| name.split('.').next());
        names.extend(stem.filter(|stem| exists && stem.len() > 2).map(str::to_owned));
        names
    };
    let mut gone = HashSet::new();
    for (file, content) in sources.clone().zip(ChangedFile::earlier_contents(sources.clone(), root)) {
        gone.extend(defined(file, text_of(&content.unwrap_or_default()), file.earlier.is_some()));
    }
    for file in sources {
        for name in defined(file, file.text_now(root), file.id.is_some()) {
            gone.remove(&name);
        }
    }
    gone
}
