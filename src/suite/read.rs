//! The tests that one file declares.

use std::ops::Range;

use super::outline::Outline;
use super::paths::{FileRole, Language, is_test_file, role_of};
use super::test::{Assertion, Test};
use super::tokens::{tokens, words};
use super::{constants, patterns, rust, skips};
use crate::text::{Digest, group, pattern};

#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The lines that make a runner leave out all other tests.
    pub focus: Vec<String>,
    pub(super) imports: String,
    /// All other code, less what only groups tests.
    pub support: String,
}

impl Suite {
    pub fn read(source: &str, language: Language) -> Self {
        let outline = Outline::of(source, language);
        let mut tests: Vec<Test> = Vec::new();
        for found in patterns::test(language).captures_iter(outline.bare.as_bytes()) {
            let Some(whole) = found.get(0) else { continue };
            let name = found.name("name").or(found.name("function")).map(|name| name.range());
            tests.extend(read_test(&outline, language, whole.range(), name));
        }
        if language == Language::Script {
            tests.extend(declared_by_aliases(&outline));
            tests.sort_by_key(|test| test.lines.start);
        }
        skips::mark(&mut tests, &outline, source, language);
        let mut focus = Vec::new();
        for found in
            patterns::focus(language).into_iter().flat_map(|focus| focus.find_iter(outline.bare.as_bytes()))
        {
            focus.push(
                outline.code[outline.lines[outline.line_at(found.end() - 1)].range.clone()].trim().to_owned(),
            );
        }
        let mut suite = Self { tests, focus, ..Self::default() };
        suite.read_the_rest(&outline);
        suite
    }

    /// What the file at `path` has of tests, which is nothing unless its role allows for any.
    pub fn of_file(path: &str, source: &str) -> Self {
        match role_of(path) {
            FileRole::Code(Language::Rust) if source.contains("test") => {
                let tests = rust::split(source).tests;
                let is_all_tests = rust::is_module_of_tests(path, &tests);
                Self::read(if is_all_tests { source } else { &tests }, Language::Rust)
            }
            FileRole::Tests(language) if is_test_file(path) => Self::read(source, language),
            FileRole::Tests(language) => Self::of_helpers(source, language),
            _ => Self::default(),
        }
    }

    /// A file that no runner looks for tests in.
    fn of_helpers(source: &str, language: Language) -> Self {
        let mut suite = Self::default();
        suite.read_the_rest(&Outline::of(source, language));
        suite
    }

    fn read_the_rest(&mut self, outline: &Outline) {
        let mut is_taken = vec![false; outline.lines.len()];
        for test in &self.tests {
            is_taken[test.lines.clone()].fill(true);
        }
        let grouping = pattern!(
            r"^(?:[\])};, ]*|end|\#\[cfg\(test\)\]|(?:pub )?mod \w+ *\{|describe\(.*\{|class \w+.*[:{])$"
        );
        let mut import_end = 0;
        for (index, line) in outline.lines.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
            let bare = outline.text(index).as_bytes();
            if index >= import_end && patterns::import().is_match(bare) {
                import_end = outline.end_of(index);
            }
            if index < import_end {
                self.imports += &outline.code[line.range.clone()];
            } else if !grouping.is_match(bare) {
                self.support += &outline.code[line.range.clone()];
            }
        }
    }
}

/// The tests that are declared with a name such as the one from `const itOnUnix = isWindows ? it.skip : it`.
fn declared_by_aliases(outline: &Outline) -> Vec<Test> {
    let bare = outline.bare.as_bytes();
    let definition =
        pattern!(r"\bconst (\w+) =\s*(?:[^;=\n]|==|[!<>]=|\n\s*[?:])*?\b(?:it|test)\.(?:skip|runIf)");
    let mut tests = Vec::new();
    for alias in definition.captures_iter(bare).filter_map(|found| group(&found, 1)) {
        for (start, call) in outline.bare.match_indices(&format!("{alias}(")) {
            if outline.text(outline.line_at(start)).starts_with(call) && !["it", "test"].contains(&alias) {
                tests.extend(read_test(outline, Language::Script, start..start + call.len(), None));
            }
        }
    }
    tests
}

/// `declaration` and `name` are ranges of bytes. Without a name, the test has a title.
fn read_test(
    outline: &Outline,
    language: Language,
    declaration: Range<usize>,
    name: Option<Range<usize>>,
) -> Option<Test> {
    let declared = &outline.bare[declaration.clone()];
    let start = declaration.end - declared.trim_start_matches([';', '{', ' ', '\t', '\n']).len();
    let first_line = outline.line_at(start);
    let mut lines = outline.item_at(first_line);
    let name = match name {
        Some(name) => name,
        None => title_of(outline, declaration, outline.bytes(&lines).end)?,
    };
    lines.end = lines.end.max(outline.line_at(name.start) + 1);
    let bytes = outline.bytes(&lines);
    let after_name = name.end..bytes.end;
    let own_name = outline.code[name].trim().to_owned();
    if own_name == "TestMain" {
        return None;
    }

    let signature = patterns::end_of_signature(language).find(outline.bare[after_name.clone()].as_bytes());
    let body = after_name.start + signature.map_or(0, |found| found.end())..after_name.end;
    let groups: String = outline
        .parents(first_line)
        .map(|parent| &outline.code[outline.lines[parent].range.clone()])
        .collect();
    Some(Test {
        name: own_name,
        scope: Digest::of_all(tokens(&groups)),
        groups,
        text: outline.code[bytes].to_owned(),
        body: Digest::of_all(tokens(&outline.code[after_name.clone()])),
        skips: Vec::new(),
        is_empty: is_empty(&outline.bare[body.clone()]),
        asserts_only_constants: constants::are_only_asserted(outline, body.clone()),
        assertions: assertions_in(outline, body),
        lines,
    })
}

/// `body` has its comments and strings blanked.
fn is_empty(body: &str) -> bool {
    let filler = ["pass", "return", "None", "Ok", "end"];
    // A time limit may follow the body.
    words(body).all(|word| filler.contains(&word) || word.starts_with(|c: char| c.is_ascii_digit()))
}

/// The inside of the title's string. `None` for a group or a hook, such as `test.describe`.
fn title_of(outline: &Outline, declaration: Range<usize>, end: usize) -> Option<Range<usize>> {
    let declared = outline.bare[declaration.clone()].as_bytes();
    if pattern!(r"\.(?:describe|before|after|use|step|extend|set|slow)").is_match(declared) {
        return None;
    }
    let from = declaration.end - 1;
    // In `each(table)(title, …)` the title comes second.
    let takes_table = pattern!(r"\.(?:each|for|skipIf|runIf)\b").is_match(declared);
    let title = if takes_table { pattern!(r#"[)"]\s*\(\s*"( *)""#) } else { pattern!(r#"^\(?\s*"( *)""#) };
    let inside = title.captures(outline.bare.get(from..end)?.as_bytes())?.get(1)?;
    Some(from + inside.start()..from + inside.end())
}

fn assertions_in(outline: &Outline, bytes: Range<usize>) -> Vec<Assertion> {
    let mut assertions = Vec::new();
    for found in patterns::assertion().find_iter(outline.bare[bytes.clone()].as_bytes()) {
        let start = bytes.start + found.start();
        let line = outline.line_at(start);
        let end = outline.bytes(&(line..outline.end_of(line))).end.min(bytes.end);
        // In `open().expect("a file")`, what is asserted stands before the word, perhaps on an earlier line.
        let statement = outline.lines[line].range.start.max(bytes.start)..end;
        let continues_chain = outline.text(line).starts_with('.');
        assertions.push(Assertion {
            is_exact: patterns::equality().is_match(&outline.bare.as_bytes()[start..end]),
            is_constant: !continues_chain && constants::are_only_asserted(outline, statement),
        });
    }
    assertions
}
