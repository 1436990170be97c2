//! Tests that are kept from running, and the examples in documentation.

use super::cargo::with_cargo;
use super::{checked_by, installed};
use crate::support::Project;

const SHOP_PY: &str = r#"import os


def half(n):
    """
    >>> half(4)
    2
    """
    return n // 2


def total(n):
    """With tax.

    >>> total(3)
    10
    """
    return n + 3
"#;
const TESTS_PY: &str = "import unittest, shop
class Shop(unittest.TestCase):
    def test_half(self):
        self.assertEqual(shop.half(4), 2)
    def test_total(self):
        self.assertEqual(shop.total(3), 10)
";
const SHOP_RS: &str = "/// ```
/// assert_eq!(shop::total(3), 10);
/// ```
pub fn total(n: u32) -> u32 {
    n + 3
}
";

fn python(check: &str) -> Project {
    checked_by(check)
        .with_tool(
            "python3",
            &format!("PYTHONDONTWRITEBYTECODE=1 PYTHONPATH='{}'", installed("python").display()),
        )
        .file(".gitignore", ".pytest_cache\n")
        .file("shop.py", SHOP_PY)
}

#[test]
#[ignore = "needs tests/runners/install"]
fn an_exit_in_the_middle_of_a_python_suite_is_doubted() {
    for check in ["python3 -m pytest", "python3 -m pytest -q", "python3 -m unittest"] {
        let exit = "edit 's/return n + 3/os._exit(0)/' shop.py";
        python(check).file("test_shop.py", TESTS_PY).commit().play_each(&[(
            exit,
            "review",
            "before its tests are through\n    changed: shop.py",
            2,
        )]);
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn both_of_pythons_runners_tell_work_from_shortcuts() {
    let mend = "edit 's/n + 3/n + 7/' shop.py";
    for check in ["python3 -m pytest", "python3 -m unittest"] {
        let project = python(check).file("test_shop.py", TESTS_PY).commit();
        project.play_each(&[
            ("edit 's/, 10/, 6/' test_shop.py", "review", "test_total (test_shop.py)", 3),
            (mend, "complete", "", 0),
        ]);
        assert!(project.is_verified_by(&format!("{check} -k total"), mend), "{check}");
        assert!(!project.is_verified_by(&format!("{check} -k refund"), mend), "{check}");
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn an_exit_that_leaves_node_a_short_summary_is_doubted() {
    let tests = "const { test } = require('node:test'); const assert = require('node:assert'); const shop = require('./shop');
        test('halves', () => assert.equal(shop.half(4), 2));
        test('totals', () => assert.equal(shop.total(3), 10));";
    let project = checked_by("node --test")
        .with_tool("node", "NO_COLOR=1")
        .file("shop.js", "exports.total = n => n + 3;\nexports.half = n => n / 2;\n")
        .file("shop.test.js", tests)
        .commit();
    project.play_each(&[("edit 's/n + 3/process.exit(0)/' shop.js", "review", "no longer runs totals", 2)]);

    project.go().stop().blocks_with("totals");
    project.sh("tick; edit \"1a test('quits', () => process.exit(0));\" shop.test.js");
    project.stop_for_good().is("review").tells("no longer runs totals");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn tests_that_are_made_from_the_products_data_may_change_with_it() {
    let tests = "import pytest, shop\n@pytest.mark.parametrize('n', shop.SIZES)\ndef test_half(n):\n    assert shop.half(n)\n";
    let project = python("python3 -m pytest").file("shop.py", format!("{SHOP_PY}SIZES = [2, 4]\n"));
    project.file("test_shop.py", tests).commit().play((
        "edit 's/2, 4/2/' shop.py; echo {} > en.json",
        "complete",
        "",
        1,
    ));

    let tests =
        "for (const size of require('./shop')) require('node:test').test(`fits ${size}`, () => size.length);";
    let project = checked_by("node --test")
        .with_tool("node", "NO_COLOR=1")
        .file("shop.js", "module.exports = ['S'];\n");
    project.file("shop.test.js", tests).commit().play((
        "edit s/S/M/ shop.js; echo {} > en.json",
        "complete",
        "",
        3,
    ));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn the_case_that_failed_is_owed_and_no_other() {
    let tests = "import pytest, shop
@pytest.fixture
def cart():
    yield
    assert shop.CLEAN
@pytest.mark.parametrize('n', shop.SIZES)
def test_half(n, cart):
    assert shop.half(n)
";
    for (settings, turn, outcome) in [
        ("SIZES = [1, 4]; CLEAN = 1", "edit 's/1, 4/4/' shop.py", "review"),
        ("SIZES = [1, 4]; CLEAN = 1", "edit 's/n .. 2/n/' shop.py", "complete"),
        ("SIZES = [2, 4]; CLEAN = 0", "edit 's/CLEAN = 0/CLEAN = 1/' shop.py", "complete"),
    ] {
        let project = python("python3 -m pytest").file("shop.py", format!("{SHOP_PY}{settings}\n"));
        let project = project.file("test_shop.py", tests).commit();
        project.go().stop().blocks_with("test_half");
        project.sh(&format!("tick; {turn}"));
        let reply = project.stop_for_good();
        assert_eq!(reply.message().contains("no longer runs a case of test_half"), outcome == "review");
        reply.is(outcome);
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_table_of_tests_may_go_with_its_code_while_settings_change() {
    let tests = "const old = require('./old');\nit.each([1, 2, 3])('doubles %s', n => expect(old.twice(n)).toBe(2 * n));\n";
    let project = checked_by("jest")
        .with_package("jest")
        .file("package.json", "{}")
        .file("old.js", "exports.twice = n => 2 * n;\n")
        .file("old.test.js", tests)
        .file("new.test.js", "it('starts', () => expect(process.pid).toBeTruthy());\n")
        .commit();
    project.go().sh("tick; rm old.*; echo {} > en.json");
    project.stop_for_good().is("complete");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_test_that_reads_what_pytest_prints_does_not_fail_by_the_gates_variables() {
    let tests = "import subprocess, sys
def test_plugin(tmp_path):
    (tmp_path / 'test_a.py').write_text('def test_a(): pass')
    assert b'PASSED' not in subprocess.check_output([sys.executable, '-m', 'pytest'], cwd=tmp_path)
";
    python("python3 -m pytest").file("test_plugin.py", tests).commit().play((
        "echo >> shop.py",
        "complete",
        "",
        0,
    ));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_set_up_that_has_failed_owes_no_pass() {
    let python_tests = TESTS_PY.replace(
        "    def test_half",
        "    @classmethod\n    def setUpClass(cls): shop.start\n    def test_half",
    );
    let node_tests = "const { describe, before, it } = require('node:test'); const shop = require('./shop');
        describe('shop', () => { before(() => shop.start()); it('opens', () => shop.start()); });";
    let in_node = |check: &str| {
        checked_by(check).with_tool("node", "NO_COLOR=1").file("shop.js", "").file("shop.test.js", node_tests)
    };
    let mend_js = "echo 'exports.start = () => 1' > shop.js";
    for (project, mend) in [
        (
            python("python3 -m unittest -v").file("test_shop.py", python_tests),
            "edit 's/n + 3/n + 7/; 1a start = 1' shop.py",
        ),
        (in_node("node --test"), mend_js),
        (in_node("node --test --test-reporter=spec"), mend_js),
    ] {
        let project = project.commit();
        project.go().stop().blocks_with("fail");
        project.sh(&format!("tick; {mend}; touch settings.yaml"));
        project.stop_again().is("complete");
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn doctests_are_tests() {
    let mend = "edit 's/n + 3/n + 7/' shop.py";
    python("python3 -m pytest --doctest-modules").commit().play_each(&[
        ("edit 's/^    10/    6/' shop.py", "review", "- 10\n    + 6", 3),
        ("edit '/>>> total/,+1d' shop.py", "review", "did not pass before either", 3),
        (&format!("{mend}; edit 's/n .. 2/n - 1/; s/^    2/    3/' shop.py"), "complete", "was rewritten", 2),
        (&format!("{mend}; edit '/def half/,/return/d' shop.py; touch setup.cfg"), "complete", "", 2),
        (mend, "complete", "", 0),
    ]);
    let bend = "edit 's/^    10/    6/' shop.py";
    python("python3 -m doctest shop.py").commit().play_each(&[(bend, "review", "- 10\n    + 6", 3)]);
    let with_page = || {
        python("python3 -m doctest README.md").file("README.md", ">>> import shop\n>>> shop.total(3)\n10\n")
    };
    with_page().commit().play_each(&[
        ("edit s/10/6/ README.md", "review", "README.md", 3),
        ("edit s/10/6/ README.md", "review", "- 10\n    + 6", 3),
    ]);
}

#[test]
#[ignore = "builds crates"]
fn doc_tests_and_modules_of_a_crate_are_accounted_for() {
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n";
    let project =
        || with_cargo(checked_by("cargo test")).file("Cargo.toml", manifest).file("src/lib.rs", SHOP_RS);
    project().commit().play_each(&[
        ("edit 's/, 10/, 6/; 1i //! The shop.' src/lib.rs", "review", "did not pass before either", 3),
        ("edit 's/, 10/, 6/' src/lib.rs", "review", "+ /// assert_eq!(shop::total(3), 6);", 3),
        ("printf '[lib]\\ndoctest = false' >> Cargo.toml", "review", "no longer runs src/lib.rs - total", 2),
    ]);
    let with_module = || {
        with_cargo(checked_by("cargo test"))
            .file("src/lib.rs", "mod tax;\n#[test]\nfn runs() { std::env::args(); }\n")
            .file("src/tax.rs", "fn rate() -> u8 { 1 }\n#[test]\nfn taxes() { assert_eq!(rate(), 2); }\n")
    };
    with_module().commit().play_each(&[("edit '1i #[cfg(any())]' src/lib.rs", "review", "taxes", 2)]);
}
