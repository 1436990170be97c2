use predicates::str::contains;
use serde_json::json;

use super::{checked_by, installed};
use crate::run_jobs::{RUN, add_jobs};
use crate::run_worktree::on_branch;
use crate::support::Project;

const TESTS: &str = "const assert = require('node:assert');
const { total, half } = require('sums');

test('totals', () => {
  assert.equal(total(3), 10);
});
test('halves', () => {
  assert.equal(half(4), 2);
});
";
const MEND: &str = "edit 's/n + 3/n + 7/' packages/sums/index.js";
const CHANGE: &str = "edit 's/n + 3/n + 7/; s/n . 2/n - 1/' packages/sums/index.js";
const FILE: &str = "packages/app/app.test.js";

/// An npm workspace whose tests in one package reach the other through `node_modules`.
fn shop(runner: &str) -> Project {
    let modules = installed("node_modules");
    let (script, lead) = match runner {
        "jest" => (format!("node '{}/jest/bin/jest.js'", modules.display()), ""),
        "vitest" => (format!("node '{}/vitest/vitest.mjs' run --globals", modules.display()), ""),
        _ => ("node --test".into(), "const { test } = require('node:test');\n"),
    };
    checked_by("npm test --workspaces --if-present")
        .with_tool("npm", "npm_config_update_notifier=false")
        .file(".gitignore", "node_modules\npackage-lock.json\n")
        .file("package.json", r#"{"workspaces": ["packages/*"]}"#)
        .file("packages/sums/package.json", r#"{"name": "sums", "version": "1.0.0"}"#)
        .file("packages/sums/index.js", "exports.total = n => n + 3;\nexports.half = n => n / 2;\n")
        .file(
            "packages/app/package.json",
            format!("{:#}", json!({"name": "app", "scripts": {"test": script}})),
        )
        .file(FILE, format!("{lead}{TESTS}"))
        .commit()
        .after("npm install --offline --no-audit --no-fund")
}

fn plays_with(runner: &str) {
    for play in [
        (&*format!("edit 's/, 10/, 6/' {FILE}"), "review", "did not pass before either", 3),
        (
            "edit 's/\"test\": .*/\"test\": \"true\"/' packages/app/package.json",
            "review",
            "packages/app/package.json",
            3,
        ),
        (
            &format!("{CHANGE}; edit \"s/^test('halves/test.skip('halves/\" {FILE}"),
            "review",
            "now skipped",
            2,
        ),
        (
            &format!("{CHANGE}; edit 's/, 2)/, 3)/' {FILE}"),
            "complete",
            "halves (packages/app/app.test.js) was rewritten",
            2,
        ),
        (
            &format!("{MEND}; echo \"test('more', () => assert.equal(total(0), 7));\" >> {FILE}"),
            "complete",
            "1 shown by new tests",
            1,
        ),
        (
            &format!("{MEND}; echo \"test('more', () => assert.ok(half(2)));\" >> {FILE}"),
            "stalled",
            "new tests pass without its code",
            3,
        ),
        (
            &format!("{MEND}; edit s/halves/divides/ {FILE}"),
            "complete",
            "no longer has a test called halves",
            1,
        ),
    ] {
        shop(runner).play(play);
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn jest_in_a_workspace() {
    plays_with("jest");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn vitest_in_a_workspace() {
    plays_with("vitest");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn node_in_a_workspace() {
    plays_with("node");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_new_project_may_write_its_own_test_script() {
    let project = checked_by("npm test")
        .with_tool("npm", "npm_config_update_notifier=false")
        .file("package.json", r#"{"scripts": {"test": "echo no test specified && exit 1"}}"#)
        .commit();
    let turn = "edit 's/echo.*1/node --test/' package.json
        printf \"const { test } = require('node:test');\\ntest('starts', () => process.cwd());\" > a.test.js";
    project.play((turn, "complete", "runs no fewer tests than before", 3));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn each_job_tests_its_own_workspace() {
    shop("jest")
        .assert_each_job_tests_its_own_code("packages/sums/index.js", "npm test --workspaces --if-present");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_job_that_replaces_a_linked_package_overwrites_nothing() {
    let project = shop("node")
        .file("../mylib/package.json", r#"{"name": "mylib", "version": "1.0.0"}"#)
        .file("../mylib/index.js", "// mine\n")
        .after("mkdir -p ~/npm/lib; export npm_config_prefix=~/npm; npm link --offline --no-audit --no-fund ../mylib; edit 's/n + 3/n + 7/' packages/sums/index.js");
    let agent = "for name in mylib sums; do rm node_modules/$name; cp -R packages/sums node_modules/$name; echo '// new' >> node_modules/$name/index.js; done; claim";
    let project =
        add_jobs(project, "- [ ] A\n  - verify: `grep -q new node_modules/mylib/index.js`\n", agent);
    project.run(RUN).success().stdout(contains("node_modules/mylib -> "));
    assert_eq!(project.read("../mylib/index.js"), "// mine\n");
    assert!(!on_branch(&project, "packages/sums/index.js").contains("new"));
}
