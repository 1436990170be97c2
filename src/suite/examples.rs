//! The examples in documentation, which are tests too: Python's doctests and Rust's doc tests.

use std::ops::Range;

use super::outline::Outline;
use super::paths::Language;
use crate::text::{group, pattern};

/// The documentation of one item.
struct Documentation {
    /// Its name, after those of the items around it. The file itself has none.
    item: Vec<String>,
    /// Whole lines of the source. Where it has none, the place for it.
    bytes: Range<usize>,
}

#[derive(Clone, Copy)]
enum Kind {
    Python,
    Rust,
    /// A page whose `>>>` lines doctest may run.
    Text,
}

fn kind_of(path: &str) -> Option<Kind> {
    match path.rsplit_once('.')?.1 {
        "py" => Some(Kind::Python),
        "rs" => Some(Kind::Rust),
        "md" | "rst" | "txt" => Some(Kind::Text),
        _ => None,
    }
}

pub fn may_be_in(path: &str) -> bool {
    kind_of(path).is_some()
}

/// Whether it is prose, and no source file.
pub fn is_page(path: &str) -> bool {
    matches!(kind_of(path), Some(Kind::Text)) && !path.ends_with("CMakeLists.txt")
}

/// How many examples the file at `path` has.
pub fn count(path: &str, source: &str) -> usize {
    kind_of(path).map_or(0, |kind| examples_in(source, kind).len())
}

/// `now` with the earlier documentation of each item that has lost or changed an example. `None` if none has.
pub fn put_back(path: &str, before: &str, now: &str) -> Option<String> {
    let kind = kind_of(path)?;
    let kept = examples_in(now, kind);
    let has_lost_one = |text: &str| examples_in(text, kind).iter().any(|example| !kept.contains(example));
    if !has_lost_one(before) {
        return None;
    }
    let earlier = documentation_in(before, kind);
    let mut restored = now.to_owned();
    for place in documentation_in(now, kind).iter().rev() {
        let mut same_item = earlier.iter().filter(|earlier| earlier.item == place.item);
        if let Some(earlier) = same_item.find(|earlier| has_lost_one(&before[earlier.bytes.clone()])) {
            restored.replace_range(place.bytes.clone(), &before[earlier.bytes.clone()]);
        }
    }
    if restored == now { None } else { Some(restored) }
}

/// The documentation that has the example which a runner calls `title`, such as `shop.Cart.total`.
pub fn documentation_of<'s>(title: &str, path: &str, source: &'s str) -> &'s str {
    let all = kind_of(path).map(|kind| documentation_in(source, kind)).unwrap_or_default();
    let names: Vec<_> = title.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let named = all.into_iter().filter(|one| one.item.iter().all(|name| names.contains(&name.as_str())));
    named.max_by_key(|one| one.item.len()).map_or("", |one| &source[one.bytes])
}

/// Each without its white space. In Python it is one `>>>` with what it should print.
fn examples_in(text: &str, kind: Kind) -> Vec<String> {
    let example = match kind {
        Kind::Python | Kind::Text if text.contains(">>> ") => {
            pattern!(r#"(?m)^[ \t]*>>> .*(?:\n[ \t]*(?:[^\s>"'`]|["']{1,2}[^"'\n]).*)*"#)
        }
        Kind::Rust if text.contains("```") => {
            pattern!(r"(?m)^[ \t]*//[/!] *```.*\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!] *```")
        }
        _ => return Vec::new(),
    };
    example.find_iter(text.as_bytes()).map(|found| text[found.range()].split_whitespace().collect()).collect()
}

/// In the order of the source.
fn documentation_in(source: &str, kind: Kind) -> Vec<Documentation> {
    match kind {
        Kind::Python => docstrings(source),
        Kind::Rust => doc_comments(source),
        Kind::Text => vec![Documentation { item: Vec::new(), bytes: 0..source.len() }],
    }
}

fn docstrings(source: &str) -> Vec<Documentation> {
    let outline = Outline::of(source, Language::Python);
    let docstring_at = |line: usize| {
        let bytes = outline.lines.get(line)?.range.clone();
        let is_string = pattern!(r#"^[rRuU]?" *"$"#).is_match(outline.text(line).as_bytes());
        Some(if is_string { bytes } else { bytes.start..bytes.start })
    };
    let mut all = Vec::new();
    all.extend(docstring_at(0).map(|bytes| Documentation { item: Vec::new(), bytes }));
    for line in (0..outline.lines.len()).filter(|&line| name_at(line, &outline).is_some()) {
        let body = outline.statement_end(line);
        if outline.text(body - 1).ends_with(':') {
            all.extend(
                docstring_at(body).map(|bytes| Documentation { item: item_at(line, &outline), bytes }),
            );
        }
    }
    all
}

fn doc_comments(source: &str) -> Vec<Documentation> {
    let outline = Outline::of(source, Language::Rust);
    let of_file = pattern!(r"(?m)(?:^//!.*\n)+").find(source.as_bytes());
    let mut all =
        vec![Documentation { item: Vec::new(), bytes: of_file.map_or(0..0, |found| found.range()) }];
    for line in (0..outline.lines.len()).filter(|&line| name_at(line, &outline).is_some()) {
        let first = outline.item_at(line).start;
        let above = if first == 0 { 0 } else { outline.lines[first - 1].range.end };
        let own = outline.lines[line].range.start;
        let bytes = match pattern!(r"(?m)(?:^[ \t]*///.*\n)+").find(&source.as_bytes()[above..own]) {
            Some(found) => above + found.start()..above + found.end(),
            None => own..own,
        };
        all.push(Documentation { item: item_at(line, &outline), bytes });
    }
    all.sort_by_key(|documentation| documentation.bytes.start);
    all
}

fn item_at(line: usize, outline: &Outline) -> Vec<String> {
    let lines = std::iter::once(line).chain(outline.parents(line));
    lines.filter_map(|line| name_at(line, outline)).map(str::to_owned).collect()
}

/// The name of what `line` defines.
fn name_at(line: usize, outline: &Outline) -> Option<&str> {
    let definition = pattern!(concat!(
        r"^(?:(?:pub(?:\(\w+\))?|async|const|unsafe) )*",
        r"(?:def|class|fn|struct|enum|trait|type|mod|const|static|macro_rules!|impl(?:<.*?>)?(?: .* for)?) (\w+)",
    ));
    group(&definition.captures(outline.text(line).as_bytes())?, 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PYTHON: &str = r#""""The shop."""
class Cart:
    def total(
        self, n
    ):
        """Adds the tax.

        >>> Cart().total(3)
        10
        """
        return n + 3

def total(n):
    return n
"#;
    const RUST: &str = "//! The shop.
impl<T> Cart<T> {
    /// ```
    /// assert_eq!(Cart::total(3), 10);
    /// ```
    #[inline]
    pub const fn total(n: u32) -> u32 {
        n + 3
    }
}
pub fn total() {}
";

    #[test]
    fn a_changed_example_goes_back_and_the_code_stays() {
        for (path, source) in [("shop.py", PYTHON), ("lib.rs", RUST)] {
            for before in [source.to_owned(), source.replace('\n', "\r\n")] {
                let mended = before.replace("n + 3", "n + 4");
                assert_eq!(put_back(path, &before, &mended.replace("10", "7")), Some(mended), "{path}");
            }
        }
        assert_eq!(put_back("a.rst", ">>> 1\n1\n", ">>> 1\n2\n").as_deref(), Some(">>> 1\n1\n"));
    }

    #[test]
    fn a_deleted_example_goes_back() {
        let (start, end) =
            (PYTHON.find("        \"\"\"Adds").unwrap(), PYTHON.find("        return n +").unwrap());
        assert_eq!(put_back("shop.py", PYTHON, &PYTHON.replace(&PYTHON[start..end], "")).unwrap(), PYTHON);

        let bare: String = RUST.split_inclusive('\n').filter(|line| !line.contains("///")).collect();
        assert!(put_back("lib.rs", RUST, &bare).unwrap().contains("10);\n    /// ```\n    pub const fn"));
    }

    #[test]
    fn nothing_goes_back_if_no_example_is_lost() {
        for (case, now) in [
            ("other prose", PYTHON.replace("Adds the tax", "Adds VAT")),
            ("a further example", PYTHON.replace("10\n", "10\n        >>> Cart().total(0)\n        7\n")),
            ("its function is gone", "def other():\n    pass\n".to_owned()),
        ] {
            assert_eq!(put_back("shop.py", PYTHON, &now), None, "{case}");
        }
    }
}
