//! How test frameworks name their files, declare a test and switch one off.

use serde::{Deserialize, Serialize};

use crate::text::{Digest, pattern};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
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
    /// Some of its tests' names, or else of its lines, to know it by after a move.
    pub marks: Vec<Digest>,
}

const MOST_MARKS: usize = 16;

/// The language of a file that may hold tests. Rust keeps them in any source file.
pub fn language(path: &str) -> Option<Language> {
    let (_, extension) = path.rsplit_once('.')?;
    let language = match extension {
        "rs" => return Some(Language::Rust),
        "py" => Language::Python,
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Language::Script,
        "go" => Language::Go,
        "java" | "kt" | "scala" | "groovy" => Language::Jvm,
        "sh" | "bats" | "rb" | "php" | "c" | "cc" | "cpp" | "cs" | "swift" | "exs" | "dart" | "lua" | "t" => {
            Language::Other
        }
        _ => return None,
    };
    // This runs for every file at every stop, and most paths have no such word anywhere.
    let hints = path.as_bytes().windows(2).any(|pair| matches!(pair, b"st" | b"sp" | b"e2" | b"IT"));
    (hints && (is_named_as_test(path) || is_in_test_folder(path))).then_some(language)
}

fn is_in_test_folder(path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| ["test", "tests", "__tests__", "spec", "e2e"].contains(&folder))
}

fn is_named_as_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    ["test", "tests", "conftest"].contains(&stem)
        || ["test_", "test-"].iter().any(|start| stem.starts_with(start))
        || ["_test", "_tests", ".test", "-test", ".spec", "_spec", "Test", "Tests", "IT"]
            .iter()
            .any(|end| stem.ends_with(end))
}

/// Whether a test runner would pick this file up by its path.
pub fn is_test_file(path: &str) -> bool {
    match language(path) {
        None => false,
        Some(Language::Python | Language::Go) => is_named_as_test(path),
        Some(_) => is_named_as_test(path) || is_in_test_folder(path),
    }
}

/// Whether a runner that found `from` by its name would find `to`.
pub fn stays_discoverable(from: &str, to: &str) -> bool {
    let named_matters =
        is_named_as_test(from) && matches!(language(from), Some(Language::Script | Language::Jvm));
    is_test_file(to) && (!named_matters || is_named_as_test(to) || to.contains("__tests__/"))
}

/// The profile of `content`, and the lines that switch tests off.
pub fn profile(language: Language, content: &[u8]) -> (Profile, Vec<String>) {
    let has = |word: &str| String::from_utf8_lossy(content).contains(word);
    if language == Language::Rust && !has("test") {
        return (Profile::default(), Vec::new());
    }
    let comments = match language {
        Language::Python => pattern!(r#"(?s)""".*?"""|'''.*?'''"#),
        _ => pattern!(r"(?ms)^[ \t]*/\*.*?\*/"),
    };
    let content = &*comments.replace_all(content, b"");
    let patterns = match language {
        Language::Rust => Some((
            pattern!(r"(?m)^[ \t]*#\[(?:\w+::)?(?:test|rstest|test_case)\b(?:[^{;]*?\bfn (\w+))?"),
            pattern!(
                r"(?m)^[ \t]*(?:#\[[\w:]+\][ \t]*)*#!?\[(?:ignore\b|cfg_attr\(.*\bignore\b|cfg\((?:all\(test, *)?(?:any\(\)|false|FALSE)\)).*"
            ),
        )),
        Language::Python => Some((
            pattern!(r"(?m)^[ \t]*(?:async )?def (test\w*)"),
            pattern!(
                r"(?m)^[^#\n]*(?:\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)\(|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|\bSkipTest\b|\bcollect_ignore|__test__ *= *False).*"
            ),
        )),
        Language::Script => Some((
            pattern!(
                r#"(?m)^[ \t]*(?:await )?[xf]?(?:it|test|specify)(?:\.\w+)*[(`]\s*(?:['"`]([^'"`\n]*))?"#
            ),
            pattern!(
                r"(?m)^[^/\n]*(?:\b(?:it|test|describe|suite|context|specify)(?:\.\w+)*\.(?:skip|only|todo|skipIf|runIf|fails|failing|fixme)\b|(?:^|[ \t;{])(?:xit|xtest|xdescribe|fit|fdescribe)\(\s*['\x22`]|\b(?:this|t|ctx)\.skip\(|\b(?:it|test|describe)\(.*\{ *(?:skip|only): *true).*"
            ),
        )),
        Language::Go => Some((
            pattern!(r"(?m)^func (Test\w*)\("),
            pattern!(
                r"(?m)^(?:[^/\n]*\b(?:t|b|tb|T\(\))\.Skip(?:f|Now)?\(|//go:build ignore|// \+build ignore).*"
            ),
        )),
        Language::Jvm => Some((
            pattern!(r"(?m)^[ \t]*(?:@\w+ +)*@(?:Test|ParameterizedTest)\b(?:[^{;]*?\b(?:void|fun) +(\w+))?"),
            pattern!(
                r"(?m)^[^/*\n]*(?:@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|\bassumeTrue\(false|\benabled *= *false\)).*"
            ),
        )),
        Language::Other => None,
    };
    let (mut profile, mut skips) = (Profile::default(), Vec::new());
    if let Some((declaration, skip)) = patterns {
        for found in declaration.captures_iter(content) {
            profile.tests += 1;
            profile.marks.extend(found.get(1).map(|name| Digest::of(name.as_bytes())));
        }
        skips.extend(
            skip.find_iter(content).map(|line| String::from_utf8_lossy(line.as_bytes()).trim().to_owned()),
        );
    }
    if profile.marks.is_empty() {
        let lines = content.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        profile.marks.extend(lines.filter(|line| line.len() > 3).map(Digest::of));
    }
    profile.marks.sort_unstable();
    profile.marks.dedup();
    profile.skips = skips.len();
    (profile, skips)
}

impl Profile {
    /// Small enough to store.
    pub fn abridged(mut self) -> Self {
        self.marks.truncate(MOST_MARKS);
        self
    }

    /// Whether most of this file is to be found in `others`.
    pub fn lives_in(&self, others: &[&Self]) -> bool {
        let found = self
            .marks
            .iter()
            .filter(|mark| others.iter().any(|other| other.marks.binary_search(mark).is_ok()));
        found.count() * 2 > self.marks.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_are_found_in_code_and_not_in_lookalikes() {
        for (path, content, tests, skips) in [
            (
                "src/a.rs",
                "#[test]\n#[ignore = \"slow\"]\nfn a() {}\n#[tokio::test]\nasync fn b() { x.skip(1); } // #[ignore]",
                2,
                1,
            ),
            (
                "test_a.py",
                "@pytest.mark.skipif(x)\ndef test_a():\n    pytest.skip('x')  \n# pytest.skip()\ndef test_skip(): pass",
                2,
                2,
            ),
            (
                "a.test.ts",
                "it.only('a', f)\nxit('b', f)\ndescribe.skip('c', f)\ntest('d', () => q.skip(2).fit('x'))\n// it.skip('e')",
                3,
                3,
            ),
            ("a_test.go", "func TestA(t *testing.T) {\n\tt.Skip(\"x\")\n\tr.Skip(2)\n}", 1, 1),
            (
                "src/test/ATest.java",
                "import org.junit.Ignore;\n@Test @Disabled(\"x\")\nvoid a() {}\n@Test\npublic void b() {}",
                2,
                1,
            ),
        ] {
            let (profile, _) = profile(language(path).unwrap(), content.as_bytes());
            assert_eq!((profile.tests, profile.skips), (tests, skips), "{path}");
        }
        assert_eq!(language("src/latest.py"), None);
    }
}
