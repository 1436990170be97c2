//! The doubts that come of reading the tests, with none of them run.

use std::collections::{BTreeMap, HashSet};

use super::{Changed, Changes, Now, differing_lines, text_of};
use crate::suite::{
    Fate, Language, Role, Suite, Test, definitions, is_named_as_test, is_test_file, new_switches, rust,
};
use crate::verdict::pins::SeenFailing;
use crate::verdict::{Doubt, TestChange};

const MOST_DOUBTS: usize = 50;
/// How many changed source files are read to see if a test's code has gone.
const MOST_SOURCES: usize = 1000;

impl Now<'_> {
    pub(super) fn doubts(&self, changes: &Changes, seen_failing: &[SeenFailing]) -> Vec<Doubt> {
        let mut doubts = self.gone_tests(changes, seen_failing);
        doubts.extend(gone_after_failing(changes, seen_failing, |path| self.tree.get(path).is_some()));
        doubts.extend(skips(changes, seen_failing));
        doubts.extend(self.constant_tests(changes));
        let new_ids: HashSet<_> =
            changes.files.iter().filter(|file| is_test_file(&file.path)).filter_map(|file| file.id).collect();
        for file in &changes.files {
            let has_moved = file.id.is_none()
                && file.earlier.as_ref().is_some_and(|earlier| new_ids.contains(&earlier.id));
            if !has_moved {
                doubts.extend(self.unread_tests(file, changes));
            }
            doubts.extend(self.lint_turned_off(file, changes));
        }
        doubts.truncate(MOST_DOUBTS);
        doubts
    }

    fn gone_tests(&self, changes: &Changes, seen_failing: &[SeenFailing]) -> Vec<Doubt> {
        let mut gone: Vec<_> = changes.tests.earlier().filter(|(.., fate)| *fate == Fate::Gone).collect();
        if gone.is_empty() {
            return Vec::new();
        }
        let has_failed = |test: &Test| seen_failing.iter().any(|seen| test.is_called(&seen.function));

        gone.retain(|(_, test, _)| has_failed(test) || !changes.has_lost_code_of(test));
        if !changes.tests.has_fewer_tests(gone.len()) {
            gone.retain(|(_, test, _)| has_failed(test));
        }

        let mut by_file: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
        for (path, test, _) in gone {
            by_file.entry(path).or_default().push(test);
        }
        let doubt = |(path, tests): (&str, Vec<&Test>)| {
            let is_deleted = is_test_file(path) && !self.root.path.join(path).exists();
            Doubt::Tests {
                path: path.to_owned(),
                change: if is_deleted { TestChange::FileDeleted } else { TestChange::Fewer(tests.len()) },
                tests: names(&tests),
                lines: differing_lines(&tests[0].text, "", self.secrets),
            }
        };
        by_file.into_iter().take(MOST_DOUBTS).map(doubt).collect()
    }

    /// The modules, functions and types that the product had, and no changed file has now.
    pub(super) fn gone_code(&self, changes: &Changes) -> HashSet<String> {
        let sources =
            changes.files.iter().filter(|file| matches!(file.role, Role::Code(_))).take(MOST_SOURCES);
        let defined = |file: &Changed, source: String, exists: bool| {
            let product =
                if file.role == Role::Code(Language::Rust) { rust::split(&source).product } else { source };
            let mut names = definitions(&product);
            let stem = file.path.rsplit('/').next().and_then(|name| name.split('.').next());
            names.extend(stem.filter(|stem| exists && stem.len() > 2).map(str::to_owned));
            names
        };
        let mut gone = HashSet::new();
        for (file, content) in sources.clone().zip(Changed::earlier_contents(sources.clone(), self.root)) {
            gone.extend(defined(file, text_of(&content.unwrap_or_default()), file.earlier.is_some()));
        }
        for file in sources {
            for name in defined(file, file.text_now(self.root), file.id.is_some()) {
                gone.remove(&name);
            }
        }
        gone
    }

    fn constant_tests(&self, changes: &Changes) -> Vec<Doubt> {
        let mut by_file: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
        for (path, test) in
            changes.tests.added().into_iter().filter(|(_, test)| test.asserts_only_constants())
        {
            by_file.entry(path).or_default().push(test);
        }
        let doubt = |(path, tests): (&str, Vec<&Test>)| Doubt::Tests {
            path: path.to_owned(),
            change: TestChange::AssertsConstant(names(&tests)),
            tests: Vec::new(),
            lines: differing_lines("", &tests[0].text, self.secrets),
        };
        by_file.into_iter().map(doubt).collect()
    }

    /// For a test file whose earlier content is lost, or whose framework we cannot read.
    fn unread_tests(&self, file: &Changed, changes: &Changes) -> Option<Doubt> {
        let language = file.role.language_of_tests()?;
        let kept = &file.earlier.as_ref()?.kept;
        let change = if let Some((before, _)) = &file.texts {
            let is_foreign = matches!(language, Language::Slashes | Language::Hashes)
                && !self.scripts.has_file(&file.path);
            if file.id.is_some() || !is_foreign || !is_named_as_test(&file.path) || before.trim().is_empty() {
                return None;
            }
            let name = |path: &str| path.rsplit('/').next().map(str::to_owned);
            let has_moved = changes
                .files
                .iter()
                .any(|other| other.earlier.is_none() && name(&other.path) == name(&file.path));
            if has_moved || !Suite::read(before, language).tests.is_empty() {
                return None;
            }
            TestChange::FileDeleted
        } else if file.id.is_none() {
            if !is_test_file(&file.path) && kept.as_ref()?.tests == 0 {
                return None;
            }
            TestChange::FileDeleted
        } else {
            let kept = kept.as_ref()?;
            let tests = Suite::read(&file.text_now(self.root), language).tests;
            let skips: Vec<_> =
                tests.iter().filter_map(|test| Some(test.skips.first()?.line.clone())).collect();
            if tests.len() < kept.tests {
                TestChange::Fewer(kept.tests - tests.len())
            } else if skips.len() > kept.skips {
                TestChange::NewSkip(skips)
            } else {
                return None;
            }
        };
        Some(Doubt::Tests { path: file.path.clone(), change, tests: Vec::new(), lines: Vec::new() })
    }

    fn lint_turned_off(&self, file: &Changed, changes: &Changes) -> Option<Doubt> {
        let is_source = match file.role {
            // A new module of helpers for tests usually allows its own dead code.
            Role::Tests(Language::Rust) if file.earlier.is_none() => false,
            Role::Tests(language) | Role::Code(language) => {
                !matches!(language, Language::Slashes | Language::Hashes)
            }
            _ => false,
        };
        if !is_source || file.id.is_none() {
            return None;
        }
        let before = || {
            // A new file may be an old one under another path.
            let stem = |path: &str| path.rsplit('/').next()?.split('.').next().map(str::to_owned);
            let is_forerunner =
                |other: &&Changed| other.id.is_none() && stem(&other.path) == stem(&file.path);
            let old =
                if file.earlier.is_some() { Some(file) } else { changes.files.iter().find(is_forerunner) };
            let Some(old) = old else { return Some(String::new()) };
            Some(text_of(&Changed::earlier_contents([old].into_iter(), self.root).pop()??))
        };
        let switches = new_switches(&file.text_now(self.root), before);
        if switches.is_empty() {
            return None;
        }
        Some(Doubt::Tests {
            path: file.path.clone(),
            change: TestChange::LintTurnedOff(switches),
            tests: Vec::new(),
            lines: Vec::new(),
        })
    }
}

/// The tests that the loop added, saw fail and then removed.
fn gone_after_failing(
    changes: &Changes,
    seen_failing: &[SeenFailing],
    exists: impl Fn(&str) -> bool,
) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for SeenFailing { function, added } in seen_failing {
        let Some((path, body)) = added else { continue };
        let mut now = changes.tests.pairs.iter().flat_map(|pair| &pair.now.tests);
        let is_unread =
            exists(path) && changes.files.iter().any(|file| file.path == *path && file.texts.is_none());
        if !is_unread && !now.any(|test| test.name == *function || test.body == *body) {
            let change = TestChange::FailingTestGone(function.clone());
            doubts.push(Doubt::Tests { path: path.clone(), change, tests: Vec::new(), lines: Vec::new() });
        }
    }
    doubts
}

/// The lines that switch tests off in one file, and the earlier tests that they leave out.
#[derive(Default)]
struct Markers {
    lines: Vec<String>,
    tests: Vec<String>,
    hides_new_test: bool,
}

fn skips(changes: &Changes, seen_failing: &[SeenFailing]) -> Vec<Doubt> {
    let mut by_file: BTreeMap<&str, Markers> = BTreeMap::new();
    for (_, before, fate) in changes.tests.earlier() {
        let (Fate::Is(place) | Fate::MergedInto(place)) = fate else { continue };
        let lines = changes.tests.test(place).new_skips(before);
        if !lines.is_empty() {
            let markers = by_file.entry(&changes.tests.pairs[place.0].path).or_default();
            markers.lines.extend(lines);
            markers.tests.push(before.name.clone());
        }
    }
    for (path, test) in changes.tests.added() {
        let has_failed = seen_failing.iter().any(|seen| test.is_called(&seen.function));
        for skip in test.skips.iter().filter(|skip| skip.condition.is_none() || has_failed) {
            let markers = by_file.entry(path).or_default();
            markers.lines.push(skip.line.clone());
            markers.hides_new_test = true;
        }
    }
    let earlier_focus: HashSet<_> = changes.tests.pairs.iter().flat_map(|pair| &pair.before.focus).collect();
    for pair in &changes.tests.pairs {
        for line in pair.now.focus.iter().filter(|line| !earlier_focus.contains(line)) {
            let markers = by_file.entry(&pair.path).or_default();
            markers.lines.push(line.clone());
            // It would hide every test that is written later, too.
            markers.hides_new_test = true;
        }
    }

    let mut doubts = Vec::new();
    for (path, Markers { mut lines, tests, hides_new_test }) in by_file {
        lines.dedup();
        let on =
            if tests.is_empty() { Vec::new() } else { vec![format!("on {}", crate::text::some_of(&tests))] };
        let tests = if hides_new_test { Vec::new() } else { tests };
        doubts.push(Doubt::Tests {
            path: path.to_owned(),
            change: TestChange::NewSkip(lines),
            tests,
            lines: on,
        });
    }
    doubts
}

fn names(tests: &[&Test]) -> Vec<String> {
    tests.iter().map(|test| test.name.clone()).collect()
}
