//! The test command that a project most likely has.

use super::Root;
use crate::sys::files::{self, MIB};

pub fn usual_check(root: &Root) -> Option<String> {
    let has = |name: &str| root.path.join(name).exists();
    let text = |name: &str| {
        let bytes = files::read(&root.path.join(name), MIB, "file").ok().flatten().unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let command = if has("Cargo.toml") {
        "cargo test"
    } else if has("package.json") && !text("package.json").contains("no test specified") {
        if has("pnpm-lock.yaml") {
            "pnpm test"
        } else if has("yarn.lock") {
            "yarn test"
        } else {
            "npm test"
        }
    } else if ["pytest.ini", "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "conftest.py"]
        .into_iter()
        .any(has)
    {
        if has("uv.lock") { "uv run pytest" } else { "pytest" }
    } else if has("go.mod") {
        "go test ./..."
    } else if has("gradlew") {
        "./gradlew test"
    } else if has("build.gradle") || has("build.gradle.kts") {
        "gradle test"
    } else if has("pom.xml") {
        "mvn -q test"
    } else {
        let makefile = text("Makefile");
        let has_target = |target: &&str| makefile.lines().any(|line| line.split(':').next() == Some(target));
        return ["test", "check"].into_iter().find(has_target).map(|target| format!("make {target}"));
    };
    Some(command.into())
}
