//! Whether a boolean expression in a source file holds on this machine.

use std::ops::Range;

use super::machine::{self, Holds};
use super::outline::Outline;
use crate::text::pattern;

/// A longer one is not read, which also bounds how deep it nests.
const MOST_BYTES: usize = 600;

#[derive(Clone)]
pub(super) struct Expression<'a> {
    outline: &'a Outline,
    bytes: Range<usize>,
    names: Names,
}

/// What a name in an expression stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Names {
    /// Rust's `cfg` options and Go's build tags. One that a project has made up is off unless it is asked for.
    BuildFlags,
    /// What the file has assigned to it.
    Variables,
    /// Only what it says, since this is a variable's value already.
    Themselves,
}

impl<'a> Expression<'a> {
    pub fn new(outline: &'a Outline, bytes: Range<usize>, names: Names) -> Self {
        let text = &outline.bare[bytes.clone()];
        let start = bytes.end - text.trim_start().len();
        Self { outline, bytes: start..start + text.trim().len(), names }
    }

    /// From `start` to the first of the `ends` outside brackets, or to the bracket that closes around it.
    pub fn up_to(outline: &'a Outline, start: usize, ends: &[u8], names: Names) -> Self {
        let rest = &outline.bare.as_bytes()[start..];
        let is_end = |at: &usize| ends.contains(&rest[*at]) && !rest[*at..].starts_with(b":=");
        let mut length = rest.len();
        for at in outside_brackets(rest) {
            if is_end(&at) || b")]}".contains(&rest[at]) {
                length = at;
                break;
            }
        }
        Self::new(outline, start..start + length, names)
    }

    pub fn code(&self) -> &'a str {
        &self.outline.code[self.bytes.clone()]
    }

    /// With its strings blanked.
    pub fn bare(&self) -> &'a str {
        &self.outline.bare[self.bytes.clone()]
    }

    /// `within` counts from its own start.
    pub fn part(&self, within: Range<usize>) -> Self {
        Self::new(self.outline, self.bytes.start + within.start..self.bytes.start + within.end, self.names)
    }

    /// Its parts between the `separators` that stand outside brackets.
    pub fn split(&self, separators: &[&str]) -> Vec<Self> {
        let bare = self.bare().replace('\n', " ").into_bytes();
        let mut parts = Vec::new();
        let mut start = 0;
        for at in outside_brackets(&bare) {
            let separator = separators.iter().find(|separator| bare[at..].starts_with(separator.as_bytes()));
            if let Some(separator) = separator
                && at >= start
            {
                parts.push(self.part(start..at));
                start = at + separator.len();
            }
        }
        parts.push(self.part(start..bare.len()));
        parts.retain(|part| !part.bytes.is_empty());
        parts
    }

    pub fn holds(&self) -> Holds {
        let bare = self.bare();
        if bare.len() > MOST_BYTES {
            return Holds::Unknown;
        }
        if let [condition, then, otherwise] = &self.split(&[" ? ", " : "])[..] {
            let condition = condition.holds();
            return condition.and(then.holds()).or((!condition).and(otherwise.holds()));
        }
        if let parts @ [_, _, ..] = &self.split(&["||", " or "])[..] {
            return any(parts);
        }
        if let parts @ [_, _, ..] = &self.split(&["&&", " and "])[..] {
            return all(parts);
        }
        if let Some(not) = pattern!(r"^(?:!|not\b)").find(bare.as_bytes()) {
            return !self.part(not.end()..bare.len()).holds();
        }
        if let Some(opening) = pattern!(r"^(?:all|any|cfg!)?\(").find(bare.as_bytes())
            && outside_brackets(&bare.as_bytes()[opening.end()..]).last()
                == bare.len().checked_sub(opening.end() + 1)
            && bare.ends_with(')')
        {
            let parts = self.part(opening.end()..bare.len() - 1).split(&[","]);
            return if bare.starts_with("any") { any(&parts) } else { all(&parts) };
        }
        self.holds_as_term()
    }

    fn holds_as_term(&self) -> Holds {
        let code = self.code();
        // Python takes a condition in a string too. Any other string is a reason.
        let is_reason = pattern!(r#"^f?" *"$"#).is_match(self.bare().as_bytes())
            && !pattern!(r"^.(?:sys|os|platform)\.").is_match(code.as_bytes());
        if is_reason || ["true", "True", "1"].contains(&code) {
            return Holds::Yes;
        }
        if ["false", "False", "0", "None", "null", "undefined"].contains(&code) {
            return Holds::No;
        }
        let by_words = machine::holds(code);
        match self.names {
            Names::BuildFlags if by_words == Holds::Unknown => {
                Holds::from(["test", "debug_assertions"].contains(&code))
            }
            Names::Variables => self.holds_by_value(by_words),
            _ => by_words,
        }
    }

    /// For a term that begins with a variable of the file, as `WIN` and `err != nil` do.
    fn holds_by_value(&self, by_words: Holds) -> Holds {
        let Some(name) = pattern!(r"^\w+").find(self.bare().as_bytes()) else { return by_words };
        let name = &self.bare()[name.range()];
        let Some((line, value)) = self.last_assignment(name) else { return by_words };
        let parent = self.outline.lines[line].parent.map_or("", |parent| self.outline.text(parent));
        if pattern!(r"^(?:\} *)?(?:try|except|catch)\b").is_match(parent.as_bytes()) {
            // That is how an optional import is looked for.
            return Holds::ByToolchain;
        }
        let by_value = value.holds();
        let is_only_value = !pattern!(r"^(?:\} *)?(?:if|elif|else)\b").is_match(parent.as_bytes());
        if name == self.bare() && is_only_value && by_value != Holds::Unknown {
            by_value
        } else if by_words == Holds::Unknown && machine::holds(value.code()) == Holds::ByToolchain {
            Holds::ByToolchain
        } else {
            by_words
        }
    }

    /// The nearest line above that assigns to `name`, and the value.
    fn last_assignment(&self, name: &str) -> Option<(usize, Self)> {
        let assignments = self.outline.assignments().get(name)?;
        let own_line = self.outline.line_at(self.bytes.start);
        let above = assignments.partition_point(|assignment| assignment.line < own_line);
        let last = assignments[..above].last()?;
        Some((last.line, Self::up_to(self.outline, last.value_start, b";\n", Names::Themselves)))
    }
}

fn any(parts: &[Expression]) -> Holds {
    parts.iter().map(Expression::holds).fold(Holds::No, Holds::or)
}

fn all(parts: &[Expression]) -> Holds {
    parts.iter().map(Expression::holds).fold(Holds::Yes, Holds::and)
}

/// The offsets at which no bracket is open. It ends with a bracket that closes one from before `bare`.
fn outside_brackets(bare: &[u8]) -> impl Iterator<Item = usize> {
    let mut open = 0_isize;
    let depths = bare.iter().map(move |byte| {
        let before = open;
        open += isize::from(b"([{".contains(byte)) - isize::from(b")]}".contains(byte));
        before
    });
    depths.take_while(|depth| *depth >= 0).enumerate().filter(|(_, depth)| *depth == 0).map(|(at, _)| at)
}
