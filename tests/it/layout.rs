//! The rules of ARCHITECTURE.md that a search can hold.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Each may import only those after it.
const MODULES: [&str; 18] = [
    "cli",
    "hosts",
    "run",
    "gate",
    "state",
    "doubts",
    "ticks",
    "judge",
    "originals",
    "pins",
    "checks",
    "agents",
    "plan",
    "project",
    "suite",
    "sys",
    "finding.rs",
    "text",
];

const WITHOUT_IO: [&str; 10] = [
    "gate/turn.rs",
    "gate/verdict",
    "run/orders.rs",
    "state/the_loop.rs",
    "checks/runners",
    "project/config",
    "plan/markdown.rs",
    "suite",
    "finding.rs",
    "text",
];

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The code at or under `path`, less its tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    if path.ends_with("tests.rs") || path.extension().is_none_or(|extension| extension != "rs") {
        return String::new();
    }
    let text = std::fs::read_to_string(path).unwrap();
    text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()
}

#[test]
fn every_module_has_its_place_in_the_order() {
    let names = src().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let known = MODULES.iter().chain(&["lib.rs", "main.rs", "fuzz.rs"]).map(|name| name.to_string());
    assert_eq!(names.collect::<BTreeSet<_>>(), known.collect());
}

#[test]
fn imports_point_down() {
    for (depth, module) in MODULES.iter().enumerate() {
        let code = code(&src().join(module));
        for above in &MODULES[..depth] {
            let above = above.trim_end_matches(".rs");
            assert!(!code.contains(&format!("crate::{above}")), "{module} imports {above}");
        }
        // Imports are not grouped under `crate`, where this search would miss them.
        let grouped = code.split("use crate::{").skip(1).map(|rest| rest.split(';').next().unwrap());
        assert_eq!(grouped.collect::<Vec<_>>(), [""; 0], "{module}");
    }
}

#[test]
fn the_rules_do_no_io() {
    for module in WITHOUT_IO {
        let code = code(&src().join(module));
        for io in
            ["std::fs", "std::env", "std::process", "fs_err", "crate::sys", "::now()", "TimeZone::system"]
        {
            assert!(!code.contains(io), "{module} uses {io}");
        }
    }
}
