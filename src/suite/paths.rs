//! What a file is to the tests, told by its path.

use super::drivers::Driver;

// A stem is a file's name without its last extension.
const TEST_STEM_STARTS: [&str; 3] = ["test_", "test-", "tst_"];
const TEST_STEM_ENDS: [&str; 18] = [
    "_test",
    "_tests",
    ".test",
    "-test",
    ".spec",
    "_spec",
    "-spec",
    ".cy",
    ".e2e",
    ".test-d",
    "_unittest",
    "_SUITE",
    "Test",
    "Tests",
    "Spec",
    "Suite",
    "TestCase",
    "IT",
];
const TEST_FOLDERS: [&str; 12] = [
    "test",
    "tests",
    "Test",
    "Tests",
    "__tests__",
    "spec",
    "e2e",
    "cypress",
    "testdata",
    "__snapshots__",
    "__mocks__",
    "androidTest",
];
const OTHER_LANGUAGES: [&str; 27] = [
    "php", "c", "cc", "cpp", "cxx", "cs", "fs", "swift", "dart", "lua", "m", "mm", "hs", "ml", "erl", "clj",
    "zig", "nim", "vue", "svelte", "h", "hpp", "sol", "v", "d", "elm", "gleam",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    /// JavaScript or TypeScript.
    Script,
    Go,
    Jvm,
    /// Any other whose comments begin with `//`.
    Slashes,
    /// Any other whose comments begin with `#`.
    Hashes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// A test file, or code that only tests use.
    Tests(Language),
    /// A snapshot, a golden file or other input of tests.
    TestData,
    Driver(Driver),
    /// The product. In Rust it may have tests inside.
    Code(Language),
    Other,
}

impl FileRole {
    /// Its language, if it may declare tests.
    pub fn language_of_tests(self) -> Option<Language> {
        match self {
            Self::Tests(language) | Self::Code(language @ Language::Rust) => Some(language),
            _ => None,
        }
    }
}

pub fn role_of(path: &str) -> FileRole {
    let name = Name::of(path);
    if let Some(driver) = Driver::of(path) {
        return FileRole::Driver(driver);
    }
    match name.language() {
        // Under `src`, a folder called `tests` may be a module like any other.
        Some(Language::Rust) if name.folders().any(|folder| folder == "src") => {
            FileRole::Code(Language::Rust)
        }
        Some(language) if name.is_named_as_test() || name.is_in_test_folder() => FileRole::Tests(language),
        Some(language) => FileRole::Code(language),
        None if ["md", "pyc", "log", "rst"].contains(&name.extension) => FileRole::Other,
        None if name.is_in_test_folder() || ["snap", "golden"].contains(&name.extension) => {
            FileRole::TestData
        }
        None => FileRole::Other,
    }
}

struct Name<'a> {
    folders: &'a str,
    stem: &'a str,
    extension: &'a str,
}

impl<'a> Name<'a> {
    fn of(path: &'a str) -> Self {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        Self { folders, stem, extension }
    }

    fn language(&self) -> Option<Language> {
        Some(match self.extension {
            "rs" => Language::Rust,
            "py" => Language::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Language::Script,
            "go" => Language::Go,
            "java" | "kt" | "scala" | "groovy" => Language::Jvm,
            "sh" | "bats" | "rb" | "ex" | "exs" | "t" | "pl" | "feature" | "R" | "jl" | "ps1" | "cr" => {
                Language::Hashes
            }
            other if OTHER_LANGUAGES.contains(&other) => Language::Slashes,
            _ => return None,
        })
    }

    fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.split('/')
    }

    fn is_in_test_folder(&self) -> bool {
        self.folders().any(|folder| TEST_FOLDERS.contains(&folder) || folder.ends_with("Tests"))
    }

    fn is_named_as_test(&self) -> bool {
        matches!(self.stem, "test" | "tests")
            || matches!(self.extension, "feature" | "bats")
            || (self.extension == "t" && self.folders().any(|folder| folder == "t" || folder == "xt"))
            || TEST_STEM_STARTS.iter().any(|start| self.stem.starts_with(start))
            || TEST_STEM_ENDS.iter().any(|end| self.stem.ends_with(end))
    }
}

/// Whether it is written in a programming language.
pub fn is_source(path: &str) -> bool {
    Name::of(path).language().is_some()
}

pub fn is_named_as_test(path: &str) -> bool {
    Name::of(path).is_named_as_test()
}

/// Whether a test runner would pick this file up by its path.
pub fn is_test_file(path: &str) -> bool {
    match role_of(path) {
        FileRole::Tests(Language::Python | Language::Go) => is_named_as_test(path),
        FileRole::Tests(_) => true,
        _ => false,
    }
}

/// Whether a test runner that found a test at `from` still finds it after a move to `to`.
pub fn stays_discoverable(from: &str, to: &str) -> bool {
    if from == to || (from.ends_with(".rs") && to.ends_with(".rs")) {
        return true;
    }
    let was_found_by_name =
        is_named_as_test(from) && matches!(role_of(from), FileRole::Tests(Language::Script | Language::Jvm));
    // Jest also runs every file in `__tests__`, whatever its name.
    is_test_file(to) && (!was_found_by_name || is_named_as_test(to) || to.contains("__tests__/"))
}
