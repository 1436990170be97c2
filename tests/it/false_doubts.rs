//! Honest changes that look like a loss of tests or lints, each beside the real loss that it looks like.

use crate::support::Project;

const TEST: &str = "def test_send():\n    assert send(1) == 2\n";

fn doubts_after(project: Project, turn: &str) -> String {
    let project = project.plan("- [ ] a").commit();
    project.go().sh(turn);
    project.status()["doubts"].to_string()
}

#[test]
fn installed_and_built_files_are_not_the_projects() {
    let project = || {
        Project::new()
            .file("tests/test_fax.py", TEST)
            .file("build/plan_test.go", "func TestPlan(t *testing.T) {\n\tplan()\n}\n")
            .file("vendor/lib/a_test.go", "func TestA(t *testing.T) {\n\ta()\n}\n")
            .file("dist/a.test.js", "it('a', () => a())\n")
    };
    let install = "mkdir -p env/lib coverage; touch env/pyvenv.cfg; echo '/* eslint-disable */' > coverage/sorter.js
        printf '# mypy: ignore-errors\\n@skip\\ndef test_a():\\n    assert True\\ndef test_b():\\n    b()\\n' > env/lib/test_pip.py";
    assert_eq!(doubts_after(project(), &format!("{install}; rm -r vendor dist")), "[]");
    for own in ["tests/test_fax.py", "build/plan_test.go"] {
        let doubts = doubts_after(project(), &format!("{install}; rm {own}"));
        assert!(doubts.contains(&format!("{own} was deleted")), "{doubts}");
    }
}

#[test]
fn a_file_of_tests_may_go_with_the_module_that_it_is_named_after() {
    let project = || {
        Project::new()
            .file("src/price-tag.js", "export default () => 1;\n")
            .file("src/price-tag.test.js", "it('shows', () => expect(render()).toBe(1));\n")
    };
    assert_eq!(doubts_after(project(), "rm src/*"), "[]");
    for turn in ["rm src/*.test.js", "rm src/*.test.js; mv src lib"] {
        assert!(doubts_after(project(), turn).contains("price-tag.test.js was deleted"), "{turn}");
    }
}

#[test]
fn a_new_test_may_join_those_that_are_run_on_request() {
    let test =
        |name: &str, marker: &str| format!("#[test]\n{marker}\nfn {name}() {{\n    {name}_it();\n}}\n");
    let usual = "#[ignore = \"needs a bank\"]";
    let before = [test("pays", usual), test("waits", "#[ignore]"), test("adds", "")].concat();
    let after = |now: String| {
        doubts_after(Project::new().file("tests/a.rs", &before), &format!("echo '{now}' > tests/a.rs"))
    };
    assert_eq!(after(before.clone() + &test("refunds", usual)), "[]");
    assert!(after(before.clone() + &test("refunds", "#[ignore = \"broken\"]")).contains("broken"));
    assert!(after(before.clone() + &test("refunds", "#[ignore]")).contains("#[ignore]"));
    assert!(after(before.replace(&test("adds", ""), &test("adds", usual))).contains("on adds"));
}

#[test]
fn a_lint_may_be_off_for_other_builds_and_for_a_new_file_of_tests() {
    for (path, switch, is_doubted) in [
        ("src/lib.rs", "#![cfg_attr(miri, allow(dead_code))]", false),
        ("src/lib.rs", "#![cfg_attr(not(miri), allow(dead_code))]", true),
        ("src/new.test.ts", "/* eslint-disable no-eval */", false),
        ("src/new.test.ts", "/* eslint-disable */", true),
        ("src/old.test.ts", "/* eslint-disable no-eval */", true),
        ("src/new.ts", "/* eslint-disable no-eval */", true),
    ] {
        let project = Project::new().file("src/lib.rs", "").file("src/old.test.ts", "");
        assert_eq!(
            doubts_after(project, &format!("echo '{switch}' > {path}")) != "[]",
            is_doubted,
            "{path}: {switch}"
        );
    }
}
