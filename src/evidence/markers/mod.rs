//! Recognising test files, and counting the tests in them and the lines that switch tests off.

mod paths;
mod patterns;

use serde::{Deserialize, Serialize};

pub use paths::{is_test_file, language, stays_discoverable};

use crate::text::Digest;

const MAX_STORED_MARKS: usize = 16;
/// A shorter line, such as `}`, is in every file and so identifies none.
const SHORTEST_MARKED_LINE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    /// JavaScript or TypeScript.
    Script,
    Go,
    Jvm,
    /// Only the file's existence is watched.
    Other,
}

/// What a file holds in the way of tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub tests: usize,
    pub skips: usize,
    /// Sorted digests of its tests' names, or else of its lines. They identify the file after a move.
    pub marks: Vec<Digest>,
}

/// The profile of `content`, and the lines that switch tests off.
pub fn profile(language: Language, content: &[u8]) -> (Profile, Vec<String>) {
    // Every Rust source file comes here, and one that has no tests needs no marks.
    if language == Language::Rust && !String::from_utf8_lossy(content).contains("test") {
        return (Profile::default(), Vec::new());
    }
    let code = patterns::block_comment(language).replace_all(content, b"");

    let mut tests = 0;
    let mut marks = Vec::new();
    let mut skip_lines = Vec::new();
    if let Some(patterns) = patterns::of(language) {
        for declaration in patterns.test.captures_iter(&code) {
            tests += 1;
            if let Some(name) = declaration.get(1) {
                marks.push(Digest::of(name.as_bytes()));
            }
        }
        for line in patterns.skip.find_iter(&code) {
            skip_lines.push(String::from_utf8_lossy(line.as_bytes()).trim().to_owned());
        }
    }

    if marks.is_empty() {
        marks = line_digests(&code);
    }
    marks.sort_unstable();
    marks.dedup();
    (Profile { tests, skips: skip_lines.len(), marks }, skip_lines)
}

fn line_digests(code: &[u8]) -> Vec<Digest> {
    let mut digests = Vec::new();
    for line in code.split(|&byte| byte == b'\n') {
        let line = line.trim_ascii();
        if line.len() >= SHORTEST_MARKED_LINE {
            digests.push(Digest::of(line));
        }
    }
    digests
}

impl Profile {
    /// The same profile with only as many marks as we store.
    pub fn abridged(mut self) -> Self {
        self.marks.truncate(MAX_STORED_MARKS);
        self
    }

    /// Whether more than half of this file's marks are found in `others`.
    pub fn lives_in(&self, others: &[&Self]) -> bool {
        let mut found = 0;
        for mark in &self.marks {
            if others.iter().any(|other| other.has_mark(mark)) {
                found += 1;
            }
        }
        found * 2 > self.marks.len()
    }

    fn has_mark(&self, mark: &Digest) -> bool {
        self.marks.binary_search(mark).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Case {
        name: &'static str,
        path: &'static str,
        content: &'static str,
        tests: usize,
        skips: usize,
    }

    #[test]
    fn markers_are_found_in_code_and_not_in_lookalikes() {
        let cases = [
            Case {
                name: "Rust, with `ignore` in a comment",
                path: "src/a.rs",
                content: "#[test]\n#[ignore = \"slow\"]\nfn a() {}\n#[tokio::test]\nasync fn b() { x.skip(1); } // #[ignore]",
                tests: 2,
                skips: 1,
            },
            Case {
                name: "Python, with a test that has `skip` in its name",
                path: "test_a.py",
                content: "@pytest.mark.skipif(x)\ndef test_a():\n    pytest.skip('x')  \n# pytest.skip()\ndef test_skip(): pass",
                tests: 2,
                skips: 2,
            },
            Case {
                name: "TypeScript, with methods named `skip` and `fit`",
                path: "a.test.ts",
                content: "it.only('a', f)\nxit('b', f)\ndescribe.skip('c', f)\ntest('d', () => q.skip(2).fit('x'))\n// it.skip('e')",
                tests: 3,
                skips: 3,
            },
            Case {
                name: "Go, with `Skip` on another receiver",
                path: "a_test.go",
                content: "func TestA(t *testing.T) {\n\tt.Skip(\"x\")\n\tr.Skip(2)\n}",
                tests: 1,
                skips: 1,
            },
            Case {
                name: "Java, with an import of `Ignore`",
                path: "src/test/ATest.java",
                content: "import org.junit.Ignore;\n@Test @Disabled(\"x\")\nvoid a() {}\n@Test\npublic void b() {}",
                tests: 2,
                skips: 1,
            },
        ];
        for case in cases {
            let language = language(case.path).expect(case.name);
            let (profile, _) = profile(language, case.content.as_bytes());
            assert_eq!(profile.tests, case.tests, "tests in {}", case.name);
            assert_eq!(profile.skips, case.skips, "skips in {}", case.name);
        }
    }

    #[test]
    fn a_name_that_only_ends_in_test_is_not_a_test_file() {
        assert_eq!(language("src/latest.py"), None);
    }
}
