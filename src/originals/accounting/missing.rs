//! The tests that one run had and another has not. No I/O.

use super::edits::TestEdits;
use crate::checks::TestList;

/// What a check no longer runs.
#[derive(Default)]
pub struct Missing {
    /// Functions, and files of tests.
    pub names: Vec<String>,
    pub count: usize,
}

impl Missing {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.count == 0
    }
}

/// The functions of `before` that `now` has not run, though their own files give no reason.
pub fn functions(before: &TestList, now: &TestList, edits: &TestEdits) -> Vec<String> {
    if now.functions.is_none() {
        return Vec::new();
    }
    let mut missing: Vec<String> = match &before.functions {
        Some(functions) => functions.keys().cloned().collect(),
        None => before.failed.iter().cloned().collect(),
    };
    missing.retain(|function| {
        !before.is_run_by(function, now) && !before.excused.contains(function) && !edits.explain(function)
    });
    missing.sort_by_key(|function| !before.failed.contains(function));
    missing
}

/// How many functions only `now` has, though no changed file declares them.
pub fn newcomers(before: &TestList, now: &TestList, edits: &TestEdits) -> usize {
    now.functions
        .iter()
        .flatten()
        .filter(|(function, _)| !before.has(function) && !edits.declare(function))
        .count()
}

/// How many tests `now` is short of `before`, given that so many were `added` and `dropped` in their own files.
pub fn count(before: &TestList, now: &TestList, added: usize, dropped: usize) -> usize {
    let excused = before.excused.difference(&now.excused).count();
    (before.count + added).saturating_sub(now.count + dropped + excused)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::{Language, Suite};

    /// A name that ends in `!` has failed, and one that ends in `?` is a known failure.
    fn list(names: &str) -> TestList {
        let mut list = TestList::default();
        for name in names.split_whitespace() {
            let function = name.trim_end_matches(['!', '?']).to_owned();
            if name.ends_with('!') {
                list.failed.insert(function.clone());
            } else if name.ends_with('?') {
                list.excused.insert(function.clone());
            }
            *list.functions.get_or_insert_default().entry(function).or_default() += 1;
            list.count += 1;
        }
        list
    }

    #[test]
    fn a_function_is_missing_unless_something_explains_it() {
        let suite = Suite::read("def test_old():\n    a()\ndef test_new():\n    b()\n", Language::Python);
        let edits = TestEdits {
            dropped: vec![&suite.tests[0]],
            declared: vec![&suite.tests[1]],
            documented_files: vec!["src/shop.py"],
            ..TestEdits::default()
        };
        for (case, before, now, missing) in [
            ("all still run", "a b!", "a b", ""),
            ("the failures come first", "a b! c", "c", "b a"),
            ("a known failure", "a b?", "a", ""),
            ("dropped in its own file", "a test_old!", "a", ""),
            ("an example of a changed module", "a shop.total tax.rate", "a", "tax.rate"),
            ("a case that passed may go", "a a", "a", ""),
            ("a case that failed may not", "a a!", "a", "a"),
            ("another has come", "a b", "a c", "b"),
        ] {
            assert_eq!(functions(&list(before), &list(now), &edits).join(" "), missing, "{case}");
        }
        assert_eq!(newcomers(&list("a"), &list("a reads-v2 test_new"), &edits), 1);
    }

    #[test]
    fn counts_allow_for_what_was_added_dropped_and_excused() {
        for (case, before, now, added, dropped, missing) in [
            ("the same", "a b!", "a b", 0, 0, 0),
            ("one fewer", "a b!", "a", 0, 0, 1),
            ("dropped in its own file", "a b", "a", 0, 1, 0),
            ("a new test hides no loss", "a b", "a c", 1, 0, 1),
            ("a known failure may go", "a b?", "a", 0, 0, 0),
            ("one that stays hides no loss", "a b? c", "a b?", 0, 0, 1),
        ] {
            assert_eq!(count(&list(before), &list(now), added, dropped), missing, "{case}");
        }
    }
}
