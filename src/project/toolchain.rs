//! The test command that a project most likely has.

use super::root::Root;
use crate::sys::files::{self, MIB};

const PYTHON_FILES: [&str; 6] =
    ["pytest.ini", "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "conftest.py"];

pub fn usual_check(root: &Root) -> Option<String> {
    let command = if has(root, "Cargo.toml") {
        "cargo test"
    } else if has_node_tests(root) {
        node_check(root)
    } else if PYTHON_FILES.iter().any(|name| has(root, name)) {
        python_check(root)
    } else if has(root, "go.mod") {
        "go test ./..."
    } else if has(root, "gradlew") {
        "./gradlew test"
    } else if has(root, "build.gradle") || has(root, "build.gradle.kts") {
        "gradle test"
    } else if has(root, "pom.xml") {
        "mvn -q test"
    } else {
        return make_check(root);
    };
    Some(command.into())
}

fn has_node_tests(root: &Root) -> bool {
    // `npm init` writes a test script that only prints this and fails.
    has(root, "package.json") && !text_of(root, "package.json").contains("no test specified")
}

fn node_check(root: &Root) -> &'static str {
    if is_locked_by(root, "pnpm-lock.yaml") {
        "pnpm test"
    } else if is_locked_by(root, "yarn.lock") {
        "yarn test"
    } else {
        "npm test"
    }
}

fn python_check(root: &Root) -> &'static str {
    if is_locked_by(root, "uv.lock") { "uv run pytest" } else { "pytest" }
}

fn make_check(root: &Root) -> Option<String> {
    let makefile = text_of(root, "Makefile");
    for target in ["test", "check"] {
        if makefile.lines().any(|line| line.split(':').next() == Some(target)) {
            return Some(format!("make {target}"));
        }
    }
    None
}

/// A package in a workspace has its lockfile further up.
fn is_locked_by(root: &Root, lockfile: &str) -> bool {
    let top = root.top().unwrap_or(&root.path);
    root.path
        .ancestors()
        .take_while(|folder| folder.starts_with(top))
        .any(|folder| folder.join(lockfile).exists())
}

fn has(root: &Root, name: &str) -> bool {
    root.path.join(name).exists()
}

/// A file that is missing or cannot be read counts as empty.
fn text_of(root: &Root, name: &str) -> String {
    let Ok(Some(bytes)) = files::read(&root.path.join(name), MIB, "file") else { return String::new() };
    String::from_utf8_lossy(&bytes).into_owned()
}
