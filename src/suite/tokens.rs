//! Source code as a formatter cannot change it.

use std::collections::{HashMap, HashSet};

use crate::text::{group, pattern};

/// Its words and operators, without spaces, quotes, commas, semicolons and round brackets.
pub fn tokens(code: &str) -> impl Iterator<Item = &str> {
    let mut rest = code;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"'`,;()\\".contains(c));
        let first = rest.chars().next()?;
        let length =
            if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let (token, after) = rest.split_at(length);
        rest = after;
        Some(token)
    })
}

pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `part` has no token more often than `whole` has.
pub(super) fn is_within(part: &str, whole: &str) -> bool {
    let mut left: HashMap<&str, i64> = HashMap::new();
    for token in tokens(whole) {
        *left.entry(token).or_default() += 1;
    }
    tokens(part).all(|token| {
        let count = left.entry(token).or_default();
        *count -= 1;
        *count >= 0
    })
}

/// The names of the functions and types that `code` defines, in any language.
pub fn definitions(code: &str) -> HashSet<String> {
    let definition = pattern!(concat!(
        r"(?m)\b(?:def|fn|fun|function|func(?: \([^)\n]*\))?|class|struct|enum|trait|interface) +(\w+)",
        r"|^(?:export )?const (\w+)|^(?:module\.)?exports\.(\w+) *=",
    ));
    let names = definition
        .captures_iter(code.as_bytes())
        .filter_map(|found| (1..=3).find_map(|nth| group(&found, nth)));
    names.map(str::to_owned).collect()
}
