//! When a skip marker switches its tests off: by its own argument, and by the branches that it stands in.

use std::ops::Range;

use super::expression::{Expression, Names};
use super::machine::Holds;
use super::outline::Outline;
use super::paths::Language;
use super::tokens::{tokens, words};
use crate::text::{Digest, pattern};

#[derive(Clone)]
pub(super) struct Condition {
    /// Its source, without the marker's reason, which may be reworded.
    text: String,
    pub holds: Holds,
}

impl Condition {
    pub fn always() -> Self {
        Self { text: String::new(), holds: Holds::Yes }
    }

    /// Of the marker whose name is at `marker`.
    pub fn of_marker(outline: &Outline, marker: Range<usize>, language: Language) -> Self {
        let line = outline.line_at(marker.start);
        let mut condition = of_argument(outline, marker.clone(), language);
        condition = condition.and(in_line(outline, marker.start, language));
        for parent in outline.parents(line) {
            condition = condition.and(of_branch(outline, parent));
            // What seems to be around an `else` is the `if` that did not hold.
            if outline.text(parent).starts_with('}') {
                break;
            }
        }
        condition
    }

    /// Of what follows `go:build`.
    pub fn of_build_tags(tags: &str) -> Self {
        let outline = Outline::of(tags, Language::Go);
        Self::unless(&Expression::new(&outline, 0..tags.len(), Names::BuildFlags))
    }

    /// `None` if it is the same on every machine.
    pub fn digest(&self) -> Option<Digest> {
        let constant = pattern!(r"^(?:(?i:true|false)|\d+|all|any|not|test|ignore)$");
        if words(&self.text).all(|word| constant.is_match(word.as_bytes())) {
            return None;
        }
        Some(Digest::of_all(tokens(&self.text)))
    }

    fn when(expression: &Expression) -> Self {
        let holds = expression.holds();
        let is_only_a_reason = holds == Holds::Yes && words(expression.bare()).all(|word| word == "f");
        if is_only_a_reason { Self::always() } else { Self { text: expression.code().to_owned(), holds } }
    }

    fn unless(expression: &Expression) -> Self {
        Self { text: format!("not {}", expression.code()), holds: !expression.holds() }
    }

    fn and(self, other: Self) -> Self {
        Self { text: format!("{} {}", self.text, other.text), holds: self.holds.and(other.holds) }
    }
}

fn of_argument(outline: &Outline, marker: Range<usize>, language: Language) -> Condition {
    let takes_condition = pattern!(concat!(
        r"(?:(?<when>(?i:skipif)|mark\.xfail|cfg_attr|assumeFalse|DisabledOnOs)",
        r"|(?<unless>(?i:skipunless)|runIf|cfg|assumeTrue|EnabledOnOs)",
        r"|(?<in_test>test\.(?:skip|fixme))",
        r"|(?<toolchain>importorskip|abled(?:OnJre|ForJreRange))|(?<other>abledIf\w*|assumeThat))\s*\(",
        r"|\b(?<option>skip|todo):",
    ));
    // The marker's name may be found only in part.
    let near = &outline.bare.as_bytes()[marker.start..outline.bare.len().min(marker.end + 10)];
    let Some(found) = takes_condition.captures(near) else { return Condition::always() };
    let start = match found.get(0) {
        Some(name) if name.start() < marker.len() => marker.start + name.end(),
        _ => return Condition::always(),
    };
    let is = |kind: &str| found.name(kind).is_some();
    let names = if language == Language::Rust { Names::BuildFlags } else { Names::Variables };
    if is("option") {
        return Condition::when(&Expression::up_to(outline, start, b",", names));
    }

    let all = Expression::up_to(outline, start, b"", names);
    let arguments = all.split(&[","]);
    let condition = match language {
        // JUnit takes a list of platforms.
        Language::Jvm if found[0].ends_with(b"OnOs(") => all.split(&["disabledReason"]).first().cloned(),
        Language::Rust => arguments.first().cloned(),
        _ => unnamed_or_condition(&arguments),
    };
    let Some(condition) = condition else { return Condition::always() };
    // Playwright's `test.skip(condition, reason)` looks like `test.skip(title, body)`.
    let declares_a_test =
        is("in_test") && arguments.get(1).is_some_and(|second| !second.bare().starts_with('"'));
    if declares_a_test {
        Condition::always()
    } else if is("toolchain") {
        Condition { text: condition.code().to_owned(), holds: Holds::ByToolchain }
    } else if is("other") {
        Condition { text: condition.code().to_owned(), holds: Holds::Unknown }
    } else if is("unless") {
        Condition::unless(&condition)
    } else {
        Condition::when(&condition)
    }
}

fn unnamed_or_condition<'a>(arguments: &[Expression<'a>]) -> Option<Expression<'a>> {
    for argument in arguments {
        let bare = argument.bare();
        let Some(name) = pattern!(r"^(?:reason|raises|run|strict|condition) *=").find(bare.as_bytes()) else {
            return Some(argument.clone());
        };
        if bare.starts_with("condition") {
            return Some(argument.part(name.end()..bare.len()));
        }
    }
    None
}

/// Of `if (a) skip()`, `skip if a`, `a && skip()` and `a ? it.skip : it`.
fn in_line(outline: &Outline, marker: usize, language: Language) -> Condition {
    let line = &outline.lines[outline.line_at(marker)];
    let end = if language == Language::Hashes { line.range.end } else { marker };
    if let Some(condition) = of_keyword(outline, line.range.start..end) {
        return condition;
    }

    let is_continued = outline.bare[line.range.clone()].trim_start().starts_with(['?', ':']);
    let start = match line.parent {
        Some(parent) if is_continued => outline.lines[parent].range.start,
        _ => line.range.start,
    };
    let choice =
        pattern!(r"(?s)^\s*(?:[\w ]+ =\s|;?\()?(?<condition>.+?)(?:\?|&&|(?<otherwise>\s\?[^?]*:))\s*$");
    let Some(found) = choice.captures(&outline.bare.as_bytes()[start..marker]) else {
        return Condition::always();
    };
    let bytes = found.name("condition").map_or(0..0, |condition| condition.range());
    let expression = Expression::new(outline, start + bytes.start..start + bytes.end, Names::Variables);
    if found.name("otherwise").is_some() {
        Condition::unless(&expression)
    } else {
        Condition::when(&expression)
    }
}

fn of_branch(outline: &Outline, line: usize) -> Condition {
    let text = outline.text(line).trim_start_matches(['}', ' ']);
    if !pattern!(r"^(?:if|elif|else|unless|except|catch|case)\b").is_match(text.as_bytes()) {
        return Condition::always();
    }
    if let Some(condition) = of_keyword(outline, outline.lines[line].range.clone()) {
        return condition;
    }
    let lacks_a_module = text.contains("ImportError") || text.contains("ModuleNotFoundError");
    Condition {
        text: text.to_owned(),
        holds: if lacks_a_module { Holds::ByToolchain } else { Holds::Unknown },
    }
}

/// Of the first `if` or `unless` in `bytes`.
fn of_keyword(outline: &Outline, bytes: Range<usize>) -> Option<Condition> {
    let keyword = pattern!(r"\b(?:if|elif|unless)\b *").find(&outline.bare.as_bytes()[bytes.clone()])?;
    let start = bytes.start + keyword.end();
    let mut expression = Expression::up_to(outline, start, b":{\n", Names::Variables);
    if expression.bare().starts_with('(') {
        let in_brackets = Expression::up_to(outline, start + 1, b"", Names::Variables);
        let is_all_of_it = expression.split(&["||", "&&", " or ", " and "]).len() == 1;
        if is_all_of_it {
            expression = in_brackets;
        }
    }
    let is_denied = keyword.as_bytes().starts_with(b"unless");
    Some(if is_denied { Condition::unless(&expression) } else { Condition::when(&expression) })
}

#[cfg(test)]
mod tests;
