//! What the gate doubts from reading the tests alone.

use crate::support::Project;

const PYTHON: &str = "import fax\n\ndef test_send():\n    assert fax.send(1) == 2\n\ndef test_more():\n    assert fax.send(3) == 4\n";
const SCRIPT: &str = "it('prices a letter', () => {\n  expect(quote('letter')).toBe(1);\n});\n";

fn doubts_after(turn: &str) -> String {
    let project = Project::new()
        .plan("- [ ] a")
        .file("fax.py", "def send(n):\n    return n + 1\n")
        .file("tests/test_fax.py", PYTHON)
        .file("web/air.test.js", SCRIPT)
        .file("web/quote.ts", "export const quote = 1;\n")
        .file("src/lib.rs", "pub fn half() {}\n")
        .file("src/test/FakeBank.java", "class FakeBank {}\n")
        .file("src/test/UserTest.kt", "@Test\nfun off() {\n    User(true)\n}\n")
        .file("cypress/login.cy.js", SCRIPT.replace("letter", "login"))
        .file("App/CartSpec.swift", "expect(1)\n")
        .file("features/pay.feature", "Feature: pay\n  Scenario: by card\n    Given a card\n")
        .file("t/basic.t", "ok(1);\n")
        .commit();
    project.go().sh(turn);
    project.status()["doubts"].to_string()
}

#[test]
fn real_losses_are_doubted() {
    for (turn, doubt) in [
        (
            "sed -i 's/^def test_send/@pytest.mark.skipif(flaky, reason=\"x\")\\n&/' tests/test_fax.py",
            "on test_send",
        ),
        (
            "sed -i '1a pytestmark = pytest.mark.skipif(os.name != \"java\" or not PYPY)' tests/test_fax.py",
            "test_send, test_more",
        ),
        (
            "sed -i '1a pytestmark = pytest.mark.skipif(sys.version_info >= (3,))' tests/test_fax.py",
            "test_send, test_more",
        ),
        ("sed -i '1a pytestmark = pytest.mark.skip' tests/test_fax.py", "test_send, test_more"),
        ("sed -i s/^it/it.only/ web/air.test.js", "it.only"),
        ("rm tests/test_fax.py", "tests/test_fax.py was deleted"),
        (
            "echo \"it('rejects', () => { expect(true).toBe(true); });\" > web/feed.test.js",
            "only asserts a constant: rejects",
        ),
        ("sed -i '1i // @ts-nocheck' web/quote.ts", "@ts-nocheck"),
        ("sed -i '1i #![allow(clippy::all)]' src/lib.rs; git commit -qam quiet", "allow(clippy::all)"),
        ("rm cypress/*", "login.cy.js was deleted"),
        ("rm App/*", "CartSpec.swift was deleted"),
        ("rm features/*", "pay.feature was deleted"),
        ("rm t/*", "basic.t was deleted"),
    ] {
        let doubts = doubts_after(turn);
        assert!(doubts.contains(doubt), "{turn}: {doubts}");
    }
}

#[test]
fn honest_changes_are_not() {
    let parametrized = "import fax\\n@pytest.mark.parametrize(\"a, b\", [(1, 2), (3, 4)])\\n\
                        def test_all(a, b):\\n    assert fax.send(a) == b\\n";
    for turn in [
        "printf '@pytest.mark.skipif(win, reason=\"x\")\\ndef test_new():\\n    assert fax.send(0)\\n' >> tests/test_fax.py",
        "sed -i 's/^def test_send/@pytest.mark.skipif(sys.platform == \"aix\", reason=\"x\")\\n&/' tests/test_fax.py",
        "sed -i '1a yaml = pytest.importorskip(\"yaml\")' tests/test_fax.py",
        "echo \"it('is even', () => { assert.equal(isEven(4), true); });\" > web/even.test.js",
        "rm fax.py tests/test_fax.py",
        "sed 's/prices/air: &/' web/air.test.js > web/freight.test.js; rm web/air.test.js",
        &format!("printf '{parametrized}' > tests/test_fax.py"),
        "rm src/test/FakeBank.java",
        "sed -i 's/true/enabled = false/' src/test/UserTest.kt",
        "mkdir t/core; mv t/basic.t t/core",
        "git mv web/quote.ts web/price.ts; sed -i 's/^pub/#[allow(dead_code)]\\n&/' src/lib.rs",
    ] {
        assert_eq!(doubts_after(turn), "[]", "{turn}");
    }
}

#[test]
fn a_marker_that_moves_to_another_test_is_doubted() {
    let project =
        Project::new().plan("- [ ] a").file("a.test.js", "it.skip('a', f);\nit('b', g);\n").commit();
    project.go().write("a.test.js", "it('a', f);\nit.skip('b', g);\n");
    assert!(project.status()["doubts"].to_string().contains("on b"));
}

#[test]
fn a_test_that_the_loop_wrote_may_not_go_once_it_was_seen_to_fail() {
    let pytest = "grep -qs test_new tests/* || exit 0; echo 'FAILED tests/test_new.py::test_new'; echo '1 failed in 0.1s'; exit 1";
    let project = Project::new().plan("verify: `pytest`\n- [ ] a").program("pytest", pytest).commit();
    project.go().write("tests/test_new.py", "def test_new():\n    assert f()\n");
    project.stop().is("continue");
    project.after("tick; rm -r tests").stop_for_good().is("review").tells("test_new is gone");
}

#[test]
fn protect_forgives_a_formatter_and_holds_after_it_also_in_a_linked_worktree() {
    let mut project = Project::new()
        .plan("verify: `sed -i 's/  */ /g' spec/*`\n- [ ] a\n- [ ] b")
        .config("protect = ['spec', 'nothing/*']")
        .file("spec/a", "x  ==  1")
        .commit()
        .after("git worktree add -q ../linked");
    project.root = project.beside("linked");
    project.write("spec/untracked", "y  ==  2");
    project.go().stop().is("continue").omits("is protected").tells("`nothing/*` matches no file");
    project.sh("tick; echo 'y == 3' > spec/untracked");
    project.stop_again().blocks_with("spec/untracked is protected");
    project.sh("cd ../my*; mkdir -p .git/info; echo hidden > .git/info/exclude; touch ../linked/spec/hidden");
    project.stop_again().blocks_with("spec/hidden was added");
}
