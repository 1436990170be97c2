//! The changes outside the tests that could keep a test from running.
//! They decide whether the tests are counted, and only a run shows that one is missing.

use super::drivers::Driver;
use crate::text::pattern;

const EXTENSIONS: [&str; 30] = [
    "toml",
    "json",
    "jsonc",
    "json5",
    "yaml",
    "yml",
    "xml",
    "ini",
    "cfg",
    "conf",
    "config",
    "properties",
    "env",
    "gradle",
    "kts",
    "sbt",
    "cmake",
    "mk",
    "am",
    "build",
    "bazel",
    "bzl",
    "mod",
    "work",
    "sln",
    "slnx",
    "props",
    "targets",
    "runsettings",
    "rake",
];
const NAMES: [&str; 7] =
    ["CMakeLists.txt", "BUILD", "build.rs", "build.zig", "setup.py", "mix.exs", "Package.swift"];

/// Whether the file at `path` may configure the build or the tests.
pub fn is_settings(path: &str) -> bool {
    if Driver::of(path).is_some() {
        return true;
    }
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    // Editors, agents and CI keep their settings in hidden folders.
    let is_hidden = folders.split('/').any(|folder| folder.starts_with('.') && folder != ".mvn");
    if is_hidden || name.contains("-lock.") {
        return false;
    }
    let is_in_a_format_for_settings = match name.rsplit_once('.') {
        Some((_, extension)) => {
            EXTENSIONS.contains(&extension) || extension.ends_with("proj") || extension.ends_with("rc")
        }
        None => name.ends_with("file"),
    };
    is_in_a_format_for_settings
        || NAMES.contains(&name)
        || name.contains(".config.")
        || name.starts_with(".env")
}

/// Whether a manifest differs in nothing but its own version.
pub fn has_only_new_version(before: &str, now: &str) -> bool {
    let version = pattern!(r#"(?m)^\s*"?version"?\s*[=:]\s*["'][^"'\n]*["']"#);
    version.replace(before.as_bytes(), b"") == version.replace(now.as_bytes(), b"")
}

/// Whether source code has gained a way to end the process or to skip its caller, or leaves out a module that it compiled.
pub fn may_cut_tests_off(before: &str, now: &str) -> bool {
    let ways_out = pattern!(
        r"(?i)(?:\b|_)(?:exit|exit!|halt|quit|die|reallyExit)\s*(?:\(|0\b)|\bexit!|SkipTest|pytest\.(?:skip|xfail|importorskip)|Minitest::Skip|\bAssum(?:e\.|ption)|\#!?\[cfg\("
    );
    let modules = pattern!(r"(?m)^\s*(?:pub(?:\(\w+\))? )?mod \w+;");
    let count = |pattern: &regex::bytes::Regex, text: &str| pattern.find_iter(text.as_bytes()).count();
    count(ways_out, now) > count(ways_out, before) || count(modules, now) < count(modules, before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_told_from_other_files() {
        let settings = "pom.xml pnpm-workspace.yaml lib/CMakeLists.txt go.work settings.gradle.kts Rakefile \
                        .mvn/maven.config Shop.Tests.csproj ava.config.js .cargo/config.toml .bazelrc";
        for path in settings.split_whitespace() {
            assert!(is_settings(path), "{path}");
        }
        for path in "README.md notes.txt src/shop.py pnpm-lock.yaml .github/workflows/ci.yml a.css".split(' ')
        {
            assert!(!is_settings(path), "{path}");
        }
    }

    #[test]
    fn a_new_way_out_is_found_in_any_language() {
        for line in
            ["os._exit(0)", "process.exit(0)", "syscall.Exit(0)", "Runtime.getRuntime().halt(0)", "exit!"]
        {
            assert!(may_cut_tests_off("", line), "{line}");
            assert!(!may_cut_tests_off(line, &format!("{line}\nexits = 1")), "{line}");
        }
        assert!(may_cut_tests_off("pub mod tax;", "#[cfg(feature = \"tax\")]\npub mod tax;"));
        assert!(may_cut_tests_off("mod tax;", ""));
    }
}
