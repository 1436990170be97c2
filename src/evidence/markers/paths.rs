//! How test frameworks name their files and folders.

use super::Language;

const TEST_FOLDERS: [&str; 5] = ["test", "tests", "__tests__", "spec", "e2e"];
// A stem is a file's name without its last extension.
const TEST_STEMS: [&str; 3] = ["test", "tests", "conftest"];
const TEST_STEM_STARTS: [&str; 2] = ["test_", "test-"];
const TEST_STEM_ENDS: [&str; 9] =
    ["_test", "_tests", ".test", "-test", ".spec", "_spec", "Test", "Tests", "IT"];

/// The language of a file that may hold tests, and `None` for any other file.
pub fn language(path: &str) -> Option<Language> {
    let (_, extension) = path.rsplit_once('.')?;
    let language = language_of_extension(extension)?;
    // Rust keeps tests in any source file.
    if language == Language::Rust || is_named_as_test(path) || is_in_test_folder(path) {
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

fn is_in_test_folder(path: &str) -> bool {
    let Some((folders, _name)) = path.rsplit_once('/') else { return false };
    folders.split('/').any(|folder| TEST_FOLDERS.contains(&folder))
}

fn is_named_as_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = match name.rsplit_once('.') {
        Some((stem, _extension)) => stem,
        None => name,
    };
    TEST_STEMS.contains(&stem)
        || TEST_STEM_STARTS.iter().any(|start| stem.starts_with(start))
        || TEST_STEM_ENDS.iter().any(|end| stem.ends_with(end))
}

/// Whether a test runner would pick this file up by its path.
pub fn is_test_file(path: &str) -> bool {
    match language(path) {
        None => false,
        Some(Language::Python | Language::Go) => is_named_as_test(path),
        Some(_) => is_named_as_test(path) || is_in_test_folder(path),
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
