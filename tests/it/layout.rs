//! The rules of docs/architecture.md that a search can hold.

use std::path::Path;

const LAYERS: [&str; 19] = [
    "cli", "view", "setup", "runner", "host", "gate", "evidence", "agent", "workcopy", "store", "project",
    "sys", "machine", "verdict", "results", "suite", "plan", "config", "text",
];

/// The code under `folder`, less its tests.
fn code(folder: &Path) -> String {
    let of = |entry: std::fs::DirEntry| match entry.path() {
        path if path.is_dir() => code(&path),
        path if path.ends_with("tests.rs") => String::new(),
        path if path.extension().is_some_and(|extension| extension == "rs") => std::fs::read_to_string(path)
            .unwrap()
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .to_owned(),
        _ => String::new(),
    };
    folder.read_dir().unwrap().flatten().map(of).collect()
}

#[test]
fn imports_point_down_and_the_core_does_no_io() {
    for (depth, layer) in LAYERS.iter().enumerate() {
        let code = code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        assert!(!code.is_empty());
        for above in &LAYERS[..depth] {
            assert!(!code.contains(&format!("crate::{above}::")), "{layer} imports {above}");
        }
        for io in ["std::fs", "std::env", "std::process", "fs_err", "::now()", "TimeZone::system"]
            .iter()
            .filter(|_| depth >= 12)
        {
            assert!(!code.contains(io), "{layer} uses {io}");
        }
    }
}
