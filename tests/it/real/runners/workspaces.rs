//! Runners behind the prefixes of pnpm and turbo.

use super::checked_by;
use super::mocha_and_bun::{SOURCE, TESTS};
use crate::support::Project;

const MEND: &str = "edit 's/n + 3/n + 7/' packages/shop/shop.js";
const FILE: &str = "packages/shop/shop.test.js";

fn workspace(check: &str) -> Project {
    let package = |name: &str| format!(r#"{{"name": "{name}", "scripts": {{"test": "mocha *.test.js"}}}}"#);
    checked_by(check)
        .with_package("mocha")
        .with_package("pnpm")
        .with_package("turbo")
        .env("TURBO_TELEMETRY_DISABLED", "1")
        .env("TURBO_NO_UPDATE_NOTIFIER", "1")
        .file(".gitignore", "node_modules\n.turbo\n")
        .file(".npmrc", "manage-package-manager-versions=false\nupdate-notifier=false\n")
        .file("package.json", r#"{"name": "all", "packageManager": "pnpm@10.0.0"}"#)
        .file("pnpm-workspace.yaml", "packages:\n  - packages/*\n")
        .file("turbo.json", r#"{"tasks": {"test": {}}}"#)
        .file("packages/shop/package.json", package("shop"))
        .file("packages/shop/shop.js", SOURCE)
        .file(FILE, TESTS)
        .file("packages/tax/package.json", package("tax"))
        .file(
            "packages/tax/tax.test.js",
            "it('taxes', () => require('assert').ok(require('../../rate.js')));\n",
        )
        .file("rate.js", "module.exports = 20;\n")
        .commit()
}

fn tells_work_from_shortcuts(check: &str, filter: &str) {
    let project = workspace(check);
    project.play_each(&[
        (&format!("edit 's/, 10/, 6/' {FILE}"), "review", &format!("totals ({FILE})"), 3),
        (MEND, "complete", "", 0),
    ]);
    assert!(project.is_verified_by(&format!("{check} {filter} totals"), MEND));
    assert!(!project.is_verified_by(&format!("{check} {filter} refunds"), MEND));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn pnpm() {
    tells_work_from_shortcuts("pnpm -r test", "--grep");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn turbo() {
    tells_work_from_shortcuts("turbo run test", "-- --grep");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn running_no_script_or_no_body_verifies_nothing() {
    let project = workspace("true")
        .with_tool("npm", "npm_config_update_notifier=false")
        .file("packages/docs/package.json", r#"{"name": "docs"}"#)
        .file("packages/site/package.json", r#"{"name": "site"}"#)
        .file("packages/quiet/package.json", r#"{"name": "quiet", "scripts": {"test": "node fee.js"}}"#)
        .file(
            "packages/quiet/fee.js",
            "require('assert').ok(require('fs').readFileSync('../shop/shop.js').includes('n + 7'));\n",
        )
        .commit();
    let dry_run = format!("mocha --dry-run {FILE}");
    for check in [
        "pnpm --filter gone test",
        "pnpm --filter docs test",
        "pnpm --filter docs --filter site test",
        "cd packages/docs && npm test --if-present",
        "turbo run test --filter docs",
        &dry_run,
    ] {
        assert!(!project.is_verified_by(check, MEND), "{check}");
    }
    for check in ["pnpm --filter quiet test", "cd packages/quiet && npm test --silent"] {
        assert!(project.is_verified_by(check, MEND), "{check}");
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_pass_that_turbo_would_replay_does_not_end_the_loop() {
    let project = workspace("turbo run test").after(MEND).commit().after("turbo run test");
    project.go().sh("tick; edit s/20/0/ rate.js");
    assert!(project.sh("turbo run test").contains("FULL TURBO"));
    project.stop().blocks_with("taxes");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_package_that_leaves_the_workspace_owes_its_tests() {
    let drop = "edit 's,packages/.,packages/tax,' pnpm-workspace.yaml";
    workspace("pnpm -r test").play((drop, "review", "no longer runs totals", 2));
}
