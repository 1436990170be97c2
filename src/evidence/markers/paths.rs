//! How test frameworks name their files and folders.

use super::Language;

// A stem is a file's name without its last extension.
const TEST_STEM_STARTS: [&[u8]; 2] = [b"test_", b"test-"];
const TEST_STEM_ENDS: [&[u8]; 9] =
    [b"_test", b"_tests", b".test", b"-test", b".spec", b"_spec", b"Test", b"Tests", b"IT"];

/// The language of a file that may hold tests, and `None` for any other file.
pub fn language(path: &str) -> Option<Language> {
    let name = Name::of(path);
    let language = language_of_extension(name.extension)?;
    // Rust keeps tests in any source file.
    if language == Language::Rust || name.is_named_as_test() || name.is_in_test_folder() {
        return Some(language);
    }
    None
}

fn language_of_extension(extension: &str) -> Option<Language> {
    match extension {
        "rs" => Some(Language::Rust),
        "py" => Some(Language::Python),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Language::Script),
        "go" => Some(Language::Go),
        "java" | "kt" | "scala" | "groovy" => Some(Language::Jvm),
        "sh" | "bats" | "rb" | "php" | "c" | "cc" | "cpp" | "cs" | "swift" | "exs" | "dart" | "lua" | "t" => {
            Some(Language::Other)
        }
        _ => None,
    }
}

/// A path in its parts. They are bytes, since every file of the project is looked at in each scan.
struct Name<'a> {
    folders: &'a [u8],
    stem: &'a [u8],
    extension: &'a str,
}

impl<'a> Name<'a> {
    fn of(path: &'a str) -> Self {
        let start = path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1);
        let (folders, name) = path.split_at(start);
        let (stem, extension) = match name.bytes().rposition(|byte| byte == b'.') {
            Some(dot) => (&name[..dot], &name[dot + 1..]),
            None => (name, ""),
        };
        Self { folders: folders.as_bytes(), stem: stem.as_bytes(), extension }
    }

    fn is_in_test_folder(&self) -> bool {
        let mut folders = self.folders.split(|&byte| byte == b'/');
        folders.any(|folder| matches!(folder, b"test" | b"tests" | b"__tests__" | b"spec" | b"e2e"))
    }

    fn is_named_as_test(&self) -> bool {
        let stem = self.stem;
        matches!(stem, b"test" | b"tests" | b"conftest")
            || TEST_STEM_STARTS.iter().any(|start| stem.first() == start.first() && stem.starts_with(start))
            || TEST_STEM_ENDS.iter().any(|end| stem.last() == end.last() && stem.ends_with(end))
    }
}

fn is_named_as_test(path: &str) -> bool {
    Name::of(path).is_named_as_test()
}

/// Whether a test runner would pick this file up by its path.
pub fn is_test_file(path: &str) -> bool {
    match language(path) {
        None => false,
        Some(Language::Python | Language::Go) => is_named_as_test(path),
        Some(_) => is_named_as_test(path) || Name::of(path).is_in_test_folder(),
    }
}

/// Whether a test runner that found the file at `from` still finds it after a move to `to`.
pub fn stays_discoverable(from: &str, to: &str) -> bool {
    if !is_test_file(to) {
        return false;
    }
    let was_found_by_name =
        is_named_as_test(from) && matches!(language(from), Some(Language::Script | Language::Jvm));
    if was_found_by_name {
        // Jest also runs every file in `__tests__`, whatever its name.
        return is_named_as_test(to) || to.contains("__tests__/");
    }
    true
}
