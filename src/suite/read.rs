//! The tests that one file declares.

use std::ops::Range;

use super::outline::Outline;
use super::paths::Language;
use super::patterns;
use super::skips::{self, Skip};
use super::tokens::{is_within, tokens, words};
use crate::text::{Digest, pattern};

#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The lines that make a runner leave out all other tests.
    pub focus: Vec<String>,
    pub(super) imports: String,
    /// All other code, less what only groups tests.
    pub(super) support: String,
}

#[derive(Clone, Debug, Default)]
pub struct Test {
    /// Its function or its title.
    pub name: String,
    /// Of the lines that open the blocks around it.
    pub(super) scope: Digest,
    /// Its source with its annotations, and without comments.
    pub text: String,
    /// Of the tokens after its name, so that it stays the same under another.
    pub body: Digest,
    pub skips: Vec<Skip>,
    pub(super) is_empty: bool,
    /// Each assertion's statement, with its strings blanked.
    assertions: Vec<String>,
    pub(super) lines: Range<usize>,
}

impl Suite {
    pub fn read(source: &str, language: Language) -> Self {
        let outline = Outline::of(source, language);
        let mut tests: Vec<Test> = Vec::new();
        for found in patterns::test(language).captures_iter(outline.bare.as_bytes()) {
            let Some(whole) = found.get(0) else { continue };
            let name = found.name("name").or(found.name("function")).map(|name| name.range());
            tests.extend(read_test(&outline, whole.range(), name));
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

    /// A file that no runner looks for tests in.
    pub fn of_helpers(source: &str, language: Language) -> Self {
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

/// `declaration` and `name` are ranges of bytes. Without a name, the test has a title.
fn read_test(outline: &Outline, declaration: Range<usize>, name: Option<Range<usize>>) -> Option<Test> {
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

    let filler = ["pass", "self", "t", "testing", "T", "async", "function", "None", "f"];
    let scopes = outline.parents(first_line).map(|parent| &outline.code[outline.lines[parent].range.clone()]);
    Some(Test {
        name: own_name,
        scope: Digest::of_all(scopes.flat_map(tokens)),
        text: outline.code[bytes].to_owned(),
        body: Digest::of_all(tokens(&outline.code[after_name.clone()])),
        skips: Vec::new(),
        is_empty: words(&outline.bare[after_name.clone()]).all(|word| filler.contains(&word)),
        assertions: assertions_in(outline, after_name),
        lines,
    })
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

fn assertions_in(outline: &Outline, bytes: Range<usize>) -> Vec<String> {
    let mut assertions = Vec::new();
    for found in patterns::assertion().find_iter(outline.bare[bytes.clone()].as_bytes()) {
        let start = bytes.start + found.start();
        let line = outline.line_at(start);
        let end = outline.bytes(&(line..outline.end_of(line))).end.min(bytes.end);
        // What a template puts into a string is no constant.
        let template = if outline.code[start..end].contains("${") { " template" } else { "" };
        assertions.push(format!("{}{template}", &outline.bare[start..end]));
    }
    assertions
}

impl Test {
    /// Whether it has assertions, and none that the code could make fail.
    pub fn asserts_only_constants(&self) -> bool {
        let known = pattern!(concat!(
            r"^(?:(?:XCT)?[aA]ssert\w*|expect|\d\w*|[tT]rue|None|null|undefined|to[A-Z]\w*|to|be|is|not|ok|t|self",
            r"|(?:strict|deep|deepStrict)?[eE]qual|is[A-Z]\w*|IsTrue)$",
        ));
        let is_constant = |assertion: &String| {
            let falses = words(assertion).filter(|word| word.eq_ignore_ascii_case("false")).count();
            // A lone `assert False` marks a place that must not be reached.
            let must_not_be_reached =
                falses == 1 && !assertion.contains("assertFalse") && !assertion.contains("not");
            !must_not_be_reached
                && words(assertion)
                    .all(|word| word.eq_ignore_ascii_case("false") || known.is_match(word.as_bytes()))
        };
        !self.assertions.is_empty() && self.assertions.iter().all(is_constant)
    }

    /// Whether it has lost an assertion, an exact value or a case that `earlier` had.
    pub fn asserts_less_than(&self, earlier: &Self) -> bool {
        let exact = |test: &Self| {
            test.assertions.iter().filter(|one| patterns::equality().is_match(one.as_bytes())).count()
        };
        let excuses = |test: &Self| patterns::excuse().find_iter(test.text.as_bytes()).count();
        let has_only_lost_cases = earlier.is_parametrized()
            && is_within(&self.text, &earlier.text)
            && !is_within(&earlier.text, &self.text);
        self.assertions.len() < earlier.assertions.len()
            || exact(self) < exact(earlier)
            || (self.asserts_only_constants() && !earlier.asserts_only_constants())
            || has_only_lost_cases
            || excuses(self) > excuses(earlier)
    }

    pub(super) fn is_parametrized(&self) -> bool {
        patterns::parameters().is_match(self.text.as_bytes())
    }

    /// The markers that `earlier` did not have. A marker's reason may be reworded.
    pub fn new_skips(&self, earlier: &Self) -> Vec<String> {
        if earlier.skips.iter().any(|skip| skip.condition.is_none()) {
            return Vec::new();
        }
        let is_new = |skip: &&Skip| earlier.skips.iter().all(|old| old.condition != skip.condition);
        self.skips.iter().filter(is_new).map(|skip| skip.line.clone()).collect()
    }

    /// Whether a runner's name for a test is this one's. A title may have placeholders.
    pub fn is_called(&self, function: &str) -> bool {
        match self.name.find(['%', '$']) {
            Some(at @ 1..) => function.starts_with(&self.name[..at]),
            _ => self.name == function,
        }
    }
}
