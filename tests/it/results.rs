//! What the gate makes of a runner's output.

use predicates::str::contains;

use crate::support::{Project, fixture};

/// A project whose `pytest` prints a captured output and exits with `code`.
fn printing(name: &str, code: u8) -> Project {
    Project::new().program(
        "pytest",
        &format!("cat '{}'; exit {code}", fixture(&format!("runners/{name}.txt")).display()),
    )
}

#[test]
fn a_check_that_ran_no_test_verifies_nothing() {
    for runner in ["cargo", "go", "jest", "node-20", "node-24", "pytest", "unittest", "vitest"] {
        let project = printing(&format!("{runner}-nomatch"), 0)
            .plan("- [x] a (verify: `pytest --test-name-pattern=a`)");
        project.stop().blocks_with("its name filter matched no test");
    }
    let project = printing("unittest-nomatch", 0).plan("- [x] a (verify: `pytest`)");
    project.stop().is("complete").tells("Note: `pytest` ran no test").tells("taken as done");
    assert!(
        !project.read("PROMPT.md").contains("verified")
            && project.status()["notes"].to_string().contains("ran no test")
    );
    printing("cargo-nomatch", 0)
        .plan("verify: `pytest -k a`\n- [x] a")
        .stop()
        .is("complete")
        .says("ran no test");
}

#[test]
fn the_runners_summary_outweighs_an_exit_code_of_0() {
    for (command, more, outcome) in [
        ("pytest | cat", "", "continue"),
        ("! pytest", "", "complete"),
        ("pytest | cat", "tests = false", "complete"),
    ] {
        let config = format!("[[check]]\nrun = '{command}'\n{more}");
        printing("pytest-default", 1).plan("- [x] a").config(&config).stop().is(outcome);
    }
}

#[test]
fn checks_run_in_bash() {
    Project::new().plan("verify: `false &> /dev/null`").stop().is("continue");
    Project::new().plan("verify: `source ./env && [[ $A ]]`").file("env", "A=1").stop().is("complete");
}

#[test]
fn a_check_that_cannot_fail_is_warned_of_before_the_work() {
    for (check, warning) in [("make || true", "cannot fail"), ("lint; true && make", "ignores a failure")] {
        let project = || Project::new().plan(&format!("verify: `{check}`\n- [ ] a")).program("agent", "tick");
        project().run("start").stdout(contains(warning));
        project().run("run --agent-command agent --step").stdout(contains(warning));
        project().stop().tells(warning);
    }
}

#[test]
fn known_failures_excuse_those_tests_and_no_others() {
    for (command, known, outcome, text) in [
        ("pytest", "test_fails", "complete", "but for 1 known failure"),
        ("pytest", "tests/test_a.py::test_fails", "complete", "but for 1 known failure"),
        ("pytest", "tests/test_b.py::test_fails", "stalled", "tests/test_a.py::test_fails"),
        ("pytest", "fails", "stalled", "tests/test_a.py::test_fails"),
        ("sh ci.sh", "test_fails", "stalled", "the command stops at them"),
        ("pytest && lint", "test_fails", "stalled", "the command stops at them"),
    ] {
        let config = format!("[[check]]\nrun = '{command}'\nknown_failures = ['{known}']");
        printing("pytest-default", 1)
            .file("ci.sh", "set -e\npytest\nruff check")
            .plan("- [x] a")
            .config(&config)
            .stop_for_good()
            .is(outcome)
            .tells(text);
    }
}

#[test]
fn run_calls_a_failure_that_it_began_with_old() {
    let project =
        printing("pytest-default", 1).plan("verify: `pytest`\n- [ ] a").program("agent", "tick").commit();
    let lines = "[[check]]\nrun = \"pytest\"\nknown_failures = [\"tests/test_a.py::test_fails\"]";
    project
        .run("run --agent-command agent")
        .code(5)
        .stdout(contains("failed before the work too"))
        .stdout(contains(lines));
}

#[test]
fn a_failure_that_passes_on_the_same_files_is_noted_as_flaky() {
    let project = printing("pytest-default", 1).plan("verify: `test -f ../lucky || pytest`\n- [x] a");
    project.stop().is("continue");
    project.after("touch ../lucky").stop_again().is("complete").tells("test_fails failed and then passed");
}

#[test]
fn one_failure_is_shown_once() {
    let project = printing("pytest-default", 1).plan("verify: `pytest`\n- [x] a (verify: `pytest -k fails`)");
    let reply = project.stop().blocks_with("the same failure as above").says("test session starts");
    assert_eq!(reply.reason().matches("E   assert (1 + 1) == 3").count(), 1);
}

#[test]
fn only_a_report_that_was_written_during_the_run_counts() {
    let write = format!(
        "mkdir -p target/out; cp \"{}\" target/out/a.xml",
        fixture("runners/node-20-junit.xml").display()
    );
    let config = |command: &str| format!("[[check]]\nrun = '{command}'\nreport = 'target/**/*.xml'");
    let project = Project::new().plan("- [x] a").file(".gitignore", "target").config(&config(&write));
    project.stop_for_good().is("stalled").tells("test.fails");
    project.config(&config("test 1")).stop().is("complete").tells("wrote no file that matches");
}

#[test]
fn checks_run_once_more_after_a_later_one_has_changed_the_files() {
    let plan = "verify: `echo >> ../runs; grep -q good f`\nverify: `sed -i s/good/$TO/ f`\n- [x] a";
    for (to, outcome, runs) in [("good", "complete", 1), ("good2", "complete", 2), ("bad", "continue", 2)] {
        let project = Project::new().plan(plan).file("f", "good").commit().env("TO", to);
        project.stop().is(outcome);
        assert_eq!(project.lines("../runs"), runs, "{to}");
    }
}

#[test]
fn only_a_filter_that_is_seen_to_miss_fails_its_check() {
    let passes = "echo '1 passed, 2 deselected in 0.1s'";
    for (check, second, has_missed) in [
        ("pytest -k rate && mocha --grep rate", "  1 passing (2ms)", false),
        ("pytest -k rate && mocha --grep rate", "  0 passing (2ms)", true),
        ("pytest -k rate && mocha -R json --grep rate", "{}", false),
        ("pytest -k rate && bats --filter rate", "ok 1 rate", false),
        ("pytest -k rate && pytest -k tax > /dev/null", "", false),
        ("mocha -g rate && mocha -g tax", "  0 passing (2ms)", true),
        ("pnpm -r test -t rate", "a test:   0 passing (2ms)\nb test:   1 passing (2ms)", false),
        ("pnpm -r test -t rate", "a test:   0 passing (2ms)\nb test:   0 passing (2ms)", true),
        ("pnpm --filter a test", "  0 passing (2ms)", false),
    ] {
        let mut project =
            Project::new().plan(&format!("- [x] a (verify: `{check}`)")).program("pytest", passes);
        for name in ["mocha", "bats", "pnpm"] {
            project = project.program(name, &format!("echo '{second}'"));
        }
        if has_missed {
            project.stop().blocks_with("its name filter matched no test");
        } else {
            project.stop().is("complete");
        }
    }
}

#[test]
fn a_run_that_was_cut_short_verifies_nothing() {
    let project = printing("pytest-exit", 0).plan("- [x] a (verify: `pytest -k a`)");
    let reply = project.stop();
    assert!(!reply.message().contains("ran no test"), "{}", reply.message());
    assert!(!project.read("PROMPT.md").contains("verified"));

    let crashed = printing("pytest-exit", 3).plan("- [x] a (verify: `pytest -k a`)");
    crashed.stop().blocks_with("exit 3").says("test_shop.py::test_total");
}

#[test]
fn variables_are_added_to_the_persons_own_unless_tests_is_off() {
    let saw = |plan: &str, more: &str| {
        let project = Project::new()
            .plan(plan)
            .program("suite", "echo \"$PYTEST_ADDOPTS, $GOFLAGS, $TURBO_FORCE\" > ~/saw")
            .config(&format!("[[check]]\nrun = 'suite'\n{more}"))
            .file("../home/go-settings", "GOFLAGS=-tags=db\n")
            .env("GOENV", "../home/go-settings")
            .env("PYTEST_ADDOPTS", "-x");
        project.stop();
        project.read("../home/saw")
    };
    assert_eq!(saw("- [x] a\n- [ ] b", ""), "-x -rpfEX, -tags=db -v, \n");
    assert_eq!(saw("- [x] a", ""), "-x -rpfEX, -tags=db -v, true\n");
    assert_eq!(saw("- [x] a", "tests = false"), "-x, , \n");
}

#[test]
fn a_test_may_print_the_summary_of_a_runner_that_the_check_does_not_start() {
    let output = "echo '1 failed in 0.1s'; echo 'child: 2 failed in 0.1s'; echo '  1 passing (1ms)'";
    for (check, outcome) in [("mocha", "complete"), ("npm test", "complete"), ("mocha; suite", "continue")] {
        Project::new()
            .plan(&format!("verify: `{check}`\n- [x] a"))
            .file("package.json", r#"{"scripts": {"test": "mocha"}}"#)
            .program("mocha", output)
            .program("npm", "mocha")
            .program("suite", "true")
            .stop()
            .is(outcome);
    }
}
