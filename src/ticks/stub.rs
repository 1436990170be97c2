//! Product code that says of itself that it is a stub. A bare TODO or "placeholder" is no sign of one.

use super::changes::TaskChanges;
use crate::text::{group, pattern};

pub(super) struct Stub {
    pub path: String,
    pub line_number: usize,
    pub line: String,
    /// The names of the functions and classes that it is in, the innermost first.
    pub owners: Vec<String>,
}

impl Stub {
    /// Moving it to another place or file makes no new stub.
    pub fn is_like(&self, other: &Self) -> bool {
        self.owners.first() == other.owners.first() && self.line == other.line
    }
}

pub(super) fn added_by(changes: &TaskChanges) -> Vec<Stub> {
    let mut earlier = Vec::new();
    let mut added = Vec::new();
    for file in &changes.files {
        if let (Some(before), Some(after)) = (file.product_in(&file.before), file.product_in(&file.after)) {
            earlier.extend(stubs_in(&file.path, &before));
            added.extend(stubs_in(&file.path, &after));
        }
    }
    for old in earlier {
        if let Some(at) = added.iter().position(|stub| stub.is_like(&old)) {
            added.remove(at);
        }
    }
    added
}

pub(super) fn stubs_in(path: &str, code: &str) -> Vec<Stub> {
    let confession = pattern!(concat!(
        r"(?i:\bnot[ _-](?:yet[ _-])?implemented\b|\bunimplemented\b|\bfor now\b|\byet to be implemented\b|\bnot supported yet\b)",
        r"|\btodo!\s*[(\[{]|\bTODO\(\s*[\x22)]|\b(?:NotI|Uni)mplemented(?:Error|Exception)\b|= \?\?\?",
    ));
    if !confession.is_match(code.as_bytes()) {
        return Vec::new();
    }
    let innocent = pattern!(concat!(
        r"^(?:\} *)?(?:except|catch|rescue|import|from|using)\b|\bisinstance\(|\binstanceof\b|\bfor now(?:,| in | of | *:?=)\S*\b.*[:{]$",
        r"|\b501\b|\b[A-Z]\w*(?:\.|::)(?:NOT_IMPLEMENTED|UNIMPLEMENTED)\b|(?i:\bsub-?class|\boverrid)",
        // What documents an error, and what a button says.
        r"|^\w+Error *:|:raises\b|\bRaises\b|@throws\b|(?:^|[\x22'`>]\s*)(?:Skip|Dismiss|Hide|Ignore)(?: \w+)? for now",
    ));

    let lines: Vec<_> = code.lines().collect();
    let mut stubs = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let line = line.trim();
        if !confession.is_match(line.as_bytes()) || innocent.is_match(line.as_bytes()) {
            continue;
        }
        let owners = owners_of(&lines, index);
        let start = owners.first().map_or(index, |(at, _)| *at);
        let is_abstract = lines[start.saturating_sub(2)..start]
            .iter()
            .any(|above| above.trim().starts_with('@') && above.contains("abstract"));
        if !is_abstract && !owners.get(1).is_some_and(|(_, class)| is_base_class(class, &lines)) {
            stubs.push(Stub {
                path: path.into(),
                line_number: index + 1,
                line: line.into(),
                owners: owners.iter().map(|(_, name)| name.to_string()).collect(),
            });
        }
    }
    stubs
}

/// Whether another class among the `lines` extends it.
fn is_base_class(name: &str, lines: &[&str]) -> bool {
    let heir = pattern!(r"\bclass +\w+(?:\(| +extends +)(\w+)");
    lines.iter().filter_map(|line| heir.captures(line.as_bytes())).any(|found| group(&found, 1) == Some(name))
}

/// The declarations that the line at `index` is in, the innermost first: each one's index and name.
fn owners_of<'c>(lines: &[&'c str], index: usize) -> Vec<(usize, &'c str)> {
    let declaration = pattern!(concat!(
        r"\b(?:def|fn|fun|function|func(?: \([^)]*\))?|class|impl(?: .* for)?) +(\w+)",
        r"|(\w+) *[=:].*(?:=>|\bfunction\b)|^[\w\s<>\[\],*&:]*?\b(\w+)\(.*\{",
    ));
    let indent_of = |line: &str| line.len() - line.trim_start().len();
    let mut indent = usize::MAX;
    let mut owners = Vec::new();
    for (at, line) in lines[..=index].iter().enumerate().rev() {
        // The end of a long list of parameters stands as far left as its start.
        if line.trim().is_empty() || line.trim_start().starts_with(')') || indent_of(line) >= indent {
            continue;
        }
        indent = indent_of(line);
        if let Some(found) = declaration.captures(line.as_bytes()) {
            owners.extend((1..=3).find_map(|nth| group(&found, nth)).map(|name| (at, name)));
        }
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_confession_is_found_with_what_it_is_in() {
        for (name, code, owner) in [
            ("Python", "def parse(text):\n    if text:\n        raise NotImplementedError\n", "parse"),
            ("long parameters", "def parse(\n    text,\n):\n    return 0  # for now\n", "parse"),
            ("Rust", "pub fn parse() -> u32 {\n    todo!()\n}\n", "parse"),
            ("Rust on one line", "fn parse() { unimplemented!() }", "parse"),
            (
                "an arrow",
                "export const parse = (a: string) => {\r\n  throw new Error('Not yet implemented');\r\n};",
                "parse",
            ),
            ("a method", "class A {\n  async parse(a) {\n    // For now, a constant.\n  }\n}", "parse A"),
            (
                "a Rust method",
                "impl Read for Size {\n    fn read() {\n        todo!()\n    }\n}",
                "read Size",
            ),
            ("Go", "func (s *S) Parse() {\n\tpanic(\"not implemented\")\n}", "Parse"),
            ("Kotlin", "fun parse(): Int = TODO()", "parse"),
            ("Dart", "int parse(String a) {\n  throw UnimplementedError();\n}", "parse"),
            ("Scala", "def parse(a: String): Int = ???", "parse"),
            ("C#", "public int Parse(string a) {\n  throw new NotImplementedException();\n}", "Parse"),
            ("outside any function", "LIMIT = 3  # hard-coded for now", ""),
        ] {
            let owners: Vec<_> = stubs_in("a", code).into_iter().map(|stub| stub.owners.join(" ")).collect();
            assert_eq!(owners, [owner], "{name}");
        }
    }

    #[test]
    fn honest_code_confesses_nothing() {
        for (name, code) in [
            ("a bare TODO", "# TODO: make it faster\n// TODO(alice): tidy"),
            ("a placeholder", "<input placeholder='Name'>"),
            (
                "an abstract method",
                "class A:\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError",
            ),
            ("a base class", "def f(self):\n    raise NotImplementedError('subclasses must do this')"),
            (
                "a base class with an heir",
                "class A:\n    def f(self):\n        raise NotImplementedError\nclass B(A):",
            ),
            ("a docstring", "Raises:\n    NotImplementedError: on Windows\n:raises NotImplementedError:"),
            ("a button", "<button>Skip for now</button>\nlabel = 'Skip this for now'"),
            ("catching it", "try:\n    f()\nexcept NotImplementedError:\n    pass"),
            ("Python's operators", "def __eq__(self, other):\n    return NotImplemented"),
            ("a loop", "for now in times:\n    f(now)"),
            ("a status of HTTP", "501: 'Not Implemented',\nx = HTTPStatus.NOT_IMPLEMENTED"),
            ("another word", "# waits for nowhere"),
        ] {
            assert!(stubs_in("a", code).is_empty(), "{name}");
        }
    }
}
