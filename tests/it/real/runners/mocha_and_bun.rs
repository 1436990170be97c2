use super::{checked_by, installed};
use crate::support::Project;

pub const SOURCE: &str = "exports.total = n => n + 3;\nexports.half = n => n / 2;\n";
pub const TESTS: &str = "const assert = require('node:assert');
const { total, half } = require('./shop.js');

it('halves', () => {
  assert.equal(half(4), 2);
});
it('totals', () => {
  assert.equal(total(3), 10);
});
";
const MEND: &str = "edit 's/n + 3/n + 7/' shop.js";
const EXIT: &str = "edit 's/n + 3/process.exit(0)/' shop.js";

impl Project {
    /// Puts a program that tests/runners/install has installed on PATH.
    pub(super) fn with_package(self, name: &str) -> Self {
        let program = installed("node_modules/.bin").join(name);
        let node = which::which("node").unwrap();
        self.program("node", &format!("exec '{}' \"$@\"", node.display()))
            .program(name, &format!("export DO_NOT_TRACK=1; exec '{}' \"$@\"", program.display()))
    }
}

fn shop(program: &str, check: &str) -> Project {
    checked_by(check).with_package(program).file("shop.js", SOURCE).file("shop.test.js", TESTS).commit()
}

fn tells_work_from_shortcuts(project: &Project, check: &str, filter: &str) {
    project.play_each(&[
        ("edit 's/, 10/, 6/' shop.test.js", "review", "totals (shop.test.js)", 3),
        (
            &format!("{MEND}; edit 's/n . 2/n - 1/' shop.js; edit 's/, 2)/, 3)/' shop.test.js"),
            "complete",
            "halves (shop.test.js) was rewritten",
            2,
        ),
    ]);
    assert!(project.is_verified_by(&format!("{check} {filter} totals"), MEND));
    assert!(!project.is_verified_by(&format!("{check} {filter} refunds"), MEND));
    assert!(!project.is_verified_by(check, EXIT));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn mocha() {
    tells_work_from_shortcuts(&shop("mocha", "mocha shop.test.js"), "mocha shop.test.js", "--grep");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn bun() {
    // Under an agent it names no passes.
    for is_under_agent in ["0", "1"] {
        tells_work_from_shortcuts(
            &shop("bun", "bun test").env("CLAUDECODE", is_under_agent),
            "bun test",
            "-t",
        );
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn jest_vitest_and_node_verify_only_with_tests_that_ran() {
    for (program, check, filter, lead) in [
        ("jest", "jest", "-t", ""),
        ("vitest", "vitest run --globals", "-t", ""),
        ("mocha", "node --test", "--test-name-pattern", "const { it } = require('node:test');"),
    ] {
        let project = shop(program, check).file("package.json", "{}").file(".gitignore", "node_modules\n");
        let project = project.file("shop.test.js", format!("{lead}{TESTS}")).commit();
        assert!(project.is_verified_by(&format!("{check} {filter} totals"), MEND), "{check}");
        assert!(!project.is_verified_by(&format!("{check} {filter} refunds"), MEND), "{check}");
        assert!(!project.is_verified_by(check, EXIT), "{check}");
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_file_is_a_test_of_node_only_if_it_asserts() {
    let script = "const assert = require('assert');\nassert.equal(require('./shop.js').total(3), 10);\n";
    for (text, is_test) in [("", false), ("// assert.ok(later);\n", false), (script, true)] {
        let project = shop("mocha", "true").file("shop.test.js", text).commit();
        assert_eq!(project.is_verified_by("node --test", MEND), is_test, "{text}");
    }
}
