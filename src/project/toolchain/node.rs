//! How a project with a `package.json` is tested.

use serde_json::Value;

use super::{has, nearest, owned, text_of};
use crate::project::root::Root;

const LOCKFILES: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];

pub fn with_test_script(root: &Root) -> Vec<String> {
    let package = package(root);
    let Some(script) = package["scripts"]["test"].as_str().filter(|script| !is_placeholder(script)) else {
        return Vec::new();
    };
    let manager = manager(root);
    // `bun test` is bun's own runner, whatever the script says.
    let mut commands = vec![if manager == "bun" { "bun run test".into() } else { format!("{manager} test") }];
    let needs_its_manager =
        script.contains(manager) || script.contains("turbo") || nearest(root, ".pnp.cjs").is_some();
    if !needs_its_manager {
        commands.push("npm test".into());
    }
    commands
}

pub fn without_test_script(root: &Root) -> Vec<String> {
    if !has(root, "package.json") {
        return Vec::new();
    }
    let package = package(root);
    match manager(root) {
        "bun" => owned(&["bun test"]),
        "pnpm" if text_of(root, "pnpm-workspace.yaml").contains("packages:") => owned(&["pnpm -r test"]),
        "npm" if package["workspaces"].is_array() => owned(&["npm test --workspaces --if-present"]),
        _ if package["scripts"]["test"].is_string() => Vec::new(),
        manager => vec![format!("{manager} test")],
    }
}

/// `npm init` writes a test script that only prints this and fails.
fn is_placeholder(script: &str) -> bool {
    script.contains("no test specified")
}

/// The one that the package names, or else the one whose lockfile it has.
fn manager(root: &Root) -> &'static str {
    let package = package(root);
    let named = package["packageManager"].as_str().and_then(|named| named.split('@').next());
    if let Some(manager) = ["npm", "pnpm", "yarn", "bun"].into_iter().find(|manager| named == Some(manager)) {
        return manager;
    }
    let locked = LOCKFILES.iter().find(|(lockfile, _)| nearest(root, lockfile).is_some());
    locked.map_or("npm", |(_, manager)| manager)
}

fn package(root: &Root) -> Value {
    serde_json::from_str(text_of(root, "package.json").trim_start_matches('\u{feff}')).unwrap_or_default()
}
