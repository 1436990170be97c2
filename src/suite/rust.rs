//! Rust keeps tests inside the files of the product.

use super::outline::Outline;
use super::paths::Language;
use super::patterns;
use crate::text::pattern;

/// A source file in two.
#[derive(Default)]
pub struct Parts {
    pub product: String,
    /// Its `#[cfg(test)]` modules, and the test functions outside them.
    pub tests: String,
}

pub fn split(source: &str) -> Parts {
    if !source.contains("test") {
        return Parts { product: source.to_owned(), tests: String::new() };
    }
    let outline = Outline::of(source, Language::Rust);
    let test_module = pattern!(r"^(?:\s*\#\[[^\n]*\])*?\s*\#\[cfg\((?:all\()?test\b[^;{]*?\bmod \w+\s*[;{]");
    let mut parts = Parts::default();
    let mut copied_to = 0;
    let mut line = 0;
    while line < outline.lines.len() {
        let item = line..outline.item_at(line).end;
        line = item.end;
        let bytes = outline.bytes(&item);
        let bare = outline.bare[bytes.clone()].as_bytes();
        let header = bare.split(|&byte| byte == b'{').next().unwrap_or(bare);
        if test_module.is_match(bare) || patterns::test(Language::Rust).is_match(header) {
            // A doc comment must not be left with nothing below it.
            let above = if item.start == 0 { 0 } else { outline.lines[item.start - 1].range.end };
            let has_doc = source[above..bytes.start].trim_start().starts_with("///");
            let start = if has_doc { above } else { bytes.start };
            parts.product += &source[copied_to..start];
            parts.tests += &source[start..bytes.end];
            parts.tests.push('\n');
            copied_to = bytes.end;
        }
    }
    parts.product += &source[copied_to..];
    parts
}

/// The product of `now` with the tests of `before`.
pub fn with_tests_of(before: &str, now: &str) -> String {
    format!("{}\n\n{}\n", split(now).product.trim_end(), split(before).tests.trim_end())
}

/// Whether `path`, which has these `tests`, is the file of a `#[cfg(test)] mod tests;`. Its helpers are tests' too.
pub fn is_module_of_tests(path: &str, tests: &str) -> bool {
    let is_named_so = path.split(['/', '.', '_']).any(|part| part == "tests" || part == "test");
    is_named_so && !tests.is_empty() && !tests.contains("#[cfg(")
}
