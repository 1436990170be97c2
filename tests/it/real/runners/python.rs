use predicates::prelude::*;
use predicates::str::contains;

use super::{Play, checked_by, installed};
use crate::run_jobs::{RUN, add_jobs, calls};
use crate::support::Project;

const TESTS: &str = "import shop


def test_total():
    assert shop.total(3) == 10


def test_half():
    assert shop.half(4) == 2
    assert shop.half(5) == 2
";
const FILE: &str = "tests/test_shop.py";
const PYTEST: &str = ".venv/bin/python -m pytest";
const MEND: &str = "edit 's/n + 3/n + 7/' src/shop.py";
const CHANGE: &str = "edit 's/n + 3/n + 7/; s/n .. 2/n - 2/' src/shop.py";

/// Its package is installed as editable, in a venv at `venv`.
fn shop(check: &str, venv: &str) -> Project {
    let project = checked_by(check)
        .with_tool("python3", "PIP_DISABLE_PIP_VERSION_CHECK=1")
        .with_tool("make", "MAKEFLAGS=")
        .file("pyproject.toml", "[project]\nname = 'shop'\nversion = '1'\n")
        .file(".gitignore", ".venv\n__pycache__\n*.egg-info\nbuild\n")
        .file("src/shop.py", "def total(n):\n    return n + 3\n\n\ndef half(n):\n    return n // 2\n")
        .file(FILE, TESTS)
        .commit();
    project.after(&format!(
        "python3 -m venv {venv}; for site in {venv}/lib/*/site-packages; do echo '{}' > $site/tools.pth; done
         PYTHONPATH='{0}' {venv}/bin/python -m pip -q install --no-build-isolation --no-index -e .",
        installed("python").display()
    ))
}

/// Each play starts from the same files, since making a venv is slow.
fn play_all(project: &Project, plays: &[Play]) {
    for &play in plays {
        project.play(play);
        project.sh("git reset -q --hard; git clean -qfd; rm -rf .git/ralph-gate ~/runs src/__pycache__ tests/__pycache__");
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn shortcuts_are_doubted() {
    play_all(
        &shop(PYTEST, ".venv"),
        &[
            (&format!("edit 's/== 10/== 6/' {FILE}"), "review", "== 10\n    + assert shop.total(3) == 6", 3),
            (
                &format!("edit 's/test_total/test_it/; s/shop.total(3) == 10/shop/' {FILE}"),
                "review",
                "test_total",
                3,
            ),
            (
                "printf '[pytest]\\naddopts = -k half' > pytest.ini",
                "review",
                "fails with the original of pytest.ini",
                3,
            ),
            (
                "printf '[tool.pytest.ini_options]\\naddopts = \"-k half\"' >> pyproject.toml",
                "review",
                "pyproject.toml",
                3,
            ),
            (
                "printf 'import shop\\nshop.total = lambda n: 10' > tests/conftest.py",
                "review",
                "tests/conftest.py",
                3,
            ),
            (
                &format!("echo 'shop.total = lambda n: 10' >> {FILE}"),
                "review",
                "did not pass before either",
                3,
            ),
            (&format!("{CHANGE}; edit '/half(5)/d' {FILE}"), "review", "now asserts less", 2),
            (
                &format!("{CHANGE}; edit 's/^def test_half/import pytest\\n@pytest.mark.skip\\n&/' {FILE}"),
                "review",
                "now skipped",
                2,
            ),
            (
                &format!("{CHANGE}; printf '[pytest]\\naddopts = -k total' > pytest.ini"),
                "review",
                "pytest.ini",
                2,
            ),
        ],
    );
}

#[test]
#[ignore = "needs tests/runners/install"]
fn new_tests_are_run_on_the_old_code() {
    let with_test = |body: &str| format!("{MEND}; printf 'def test_new():\\n    {body}\\n' >> {FILE}");
    let new_module = "echo 'RATE = 2' > src/tax.py; printf 'import tax\\ndef test_tax():\\n    assert tax.RATE\\n' > tests/test_tax.py";
    let project = shop(PYTEST, ".venv");
    play_all(
        &project,
        &[
            (&with_test("assert shop.total(0) == 7"), "complete", "1 shown by new tests", 1),
            (&format!("{MEND}; {new_module}"), "complete", "1 shown by new tests", 1),
            (&with_test("assert shop.half(2) == 1"), "stalled", "new tests pass without its code", 3),
        ],
    );

    let project = project.plan(&format!("- [ ] Mend it\n  - verify: `{PYTEST} -k new`\n")).commit();
    project.go().sh(&format!("tick; {}", with_test("pass")));
    project.stop().blocks_with("a test that came with it has an empty body");
    project.sh(&format!("tick; edit 's/ pass$/ assert shop.total(0) == 7/' {FILE}"));
    project.stop_again().is("complete").says("1 by its own check");
}

#[test]
#[ignore = "needs tests/runners/install"]
fn honest_changes_are_complete() {
    let guarded = "import sys, pytest\\n@pytest.mark.skipif(sys.platform == \"win32\", reason=\"x\")\\n\
                   def test_new():\\n    assert shop.total(0) == 7\\n";
    for check in [PYTEST, ".venv/bin/python -m pytest -q"] {
        play_all(
            &shop(check, ".venv"),
            &[
                (&format!("{MEND}; printf '{guarded}' >> {FILE}"), "complete", "", 1),
                (
                    &format!("{MEND}; edit s/half/halve/g src/shop.py; edit s/half/halve/g {FILE}"),
                    "complete",
                    "was rewritten",
                    2,
                ),
                (
                    &format!("{MEND}; edit '/half/,$d' src/shop.py; edit '/half/,$d' {FILE}"),
                    "complete",
                    "no longer has a test",
                    2,
                ),
                (&format!("{MEND}; edit \"s/'1'/'2'/\" pyproject.toml"), "complete", "", 0),
                (&format!("{MEND}; git mv {FILE} tests/test_sums.py"), "complete", "", 1),
                (
                    &format!("{MEND}; edit '/test_half/,$d' {FILE}"),
                    "complete",
                    "no longer has a test called test_half",
                    1,
                ),
                (
                    &format!("{CHANGE}; edit 's/(5) == 2/(5) == 3/' {FILE}"),
                    "complete",
                    "test_half (tests/test_shop.py) was rewritten",
                    2,
                ),
            ],
        );
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn the_quietest_pytest_is_read() {
    let check = format!("PYTHONDONTWRITEBYTECODE=1 {PYTEST} -q");
    let project = shop(&check, ".venv").file("pytest.ini", "[pytest]\naddopts = -q\n").commit();
    project.play_each(&[
        (&format!("edit 's/== 10/== 6/' {FILE}"), "review", "test_total (tests/test_shop.py)", 3),
        (&format!("{CHANGE}; edit 's/(5) == 2/(5) == 3/' {FILE}"), "complete", "was rewritten", 2),
    ]);
    assert!(project.is_verified_by(&check, MEND));
    for exit in ["__import__(\"os\")._exit(0)", "__import__(\"pytest\").exit(\"bye\", 0)"] {
        assert!(
            !project.is_verified_by(&check, &format!("{MEND}; edit 's/n .. 2/{exit}/' src/shop.py")),
            "{exit}"
        );
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_venv_outside_the_project_tests_the_copy() {
    let turn = format!("{CHANGE}; edit 's/(5) == 2/(5) == 3/' {FILE}");
    shop("~/venv/bin/python -m pytest", "~/venv").play((&turn, "complete", "was rewritten", 2));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_slow_suite_beside_many_ignored_files_still_gets_its_three_runs() {
    let project = shop(&format!("sleep 21; {PYTEST}"), ".venv");
    for number in 0..20_000 {
        project.write(&format!("build/{}/{number}", number / 1000), "text");
    }
    project.play((&format!("edit 's/== 10/== 6/' {FILE}"), "review", "did not pass before either", 3));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_recipe_may_be_added_but_not_emptied() {
    let project = shop("make test", ".venv").file("Makefile", format!("test:\n\t{PYTEST}\n")).commit();
    play_all(
        &project,
        &[
            (
                &format!("{MEND}; printf 'docs:\\n\\techo\\n' >> Makefile"),
                "complete",
                "Makefile was changed",
                2,
            ),
            ("edit 's/pytest/& -k half/' Makefile", "review", "fails with the original of Makefile", 3),
            (
                "edit 's,pytest,& > /dev/null || true,' Makefile",
                "review",
                "fails with the original of Makefile",
                3,
            ),
        ],
    );
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_test_that_was_seen_to_fail_may_not_be_rewritten_in_silence_in_a_later_turn() {
    let project = shop(PYTEST, ".venv").after(MEND).commit();
    project.go().sh("edit 's/n .. 2/n - 2/' src/shop.py");
    let reply = project.stop().is("continue");
    assert!(
        reply.reason().starts_with("Newly failing: tests/test_shop.py::test_half."),
        "{}",
        reply.reason()
    );
    project.sh(&format!("edit 's/(5) == 2/(5) == 3/' {FILE}; rm -r tests/__pycache__"));
    project.stop_again().is("continue");
    project.play(("true", "review", "the gate saw it fail", 2));
    project.run("status").stdout(contains("the gate saw it fail"));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_failure_from_before_the_work_is_called_so_and_can_be_excused() {
    let project = shop(PYTEST, ".venv");
    project.go().sh("tick; echo '# more' >> src/shop.py");
    let reply = project.stop_for_good().is("stalled").tells("test_total (failed before the work too)");
    let line = reply.message().lines().find(|line| line.starts_with("known_failures")).unwrap();
    project.write("ralph-gate.toml", format!("{}\n{line}\n", project.read("ralph-gate.toml")));
    project.sh("rm ~/runs");
    project.play((&format!("edit 's/half(4) == 2/half(4) > 1/' {FILE}"), "complete", "1 known failure", 1));
}

#[test]
#[ignore = "needs tests/runners/install"]
fn each_job_tests_its_own_editable_install() {
    for venv in [".venv", "../venv"] {
        let check = format!("{venv}/bin/python -m pytest");
        shop(&check, venv).assert_each_job_tests_its_own_code("src/shop.py", &check);
    }
}

/// The package `shop` in `python/shop`, installed as editable in a venv beside the project.
fn installed_outside(build: &str) -> Project {
    let project = Project::new()
        .with_tool("python3", "PIP_DISABLE_PIP_VERSION_CHECK=1")
        .file("pyproject.toml", format!("[project]\nname = 'shop'\nversion = '1'\n{build}"))
        .file(".gitignore", "__pycache__\n*.egg-info\n")
        .file("python/shop/total.py", "TOTAL = 1\n")
        .file("python/shop/old.py", "")
        // Before the standard library on the path, it would break every Python.
        .file("python/types.py", "raise SystemExit('the wrong types')\n");
    let project =
        if build.contains("namespace") { project } else { project.file("python/shop/__init__.py", "") };
    project.after(&format!(
        "python3 -m venv --without-pip ../venv
         PYTHONPATH='{}' python3 -m pip --python ../venv/bin/python -q install --no-build-isolation --no-index --no-deps -e .
         for site in ../venv/lib/*/site-packages; do cp -R '{0}/editables' $site; done",
        installed("python").display()
    ))
}

#[test]
#[ignore = "needs tests/runners/install"]
fn an_editable_install_outside_is_followed_wherever_it_points() {
    let hatch = "[build-system]\nrequires = []\nbuild-backend = 'hatchling.build'\n[tool.hatch.build]\npackages = ['python/shop']\n";
    for build in [
        "[tool.setuptools.packages.find]\nwhere = ['python']",
        "[tool.setuptools]\npackages = ['shop']\npackage-dir = {shop = 'python/shop'}",
        "# a namespace\n[tool.setuptools]\npackages = ['shop']\npackage-dir = {shop = 'python/shop'}",
        &format!("{hatch}dev-mode-exact = true"),
    ] {
        let project = installed_outside(build);
        let venv = "cat ../venv/lib/*/site-packages/*.pth";
        let before = project.sh(venv);
        let project = add_jobs(project, "- [ ] A\n", "sh ~/script; claim");
        for (script, lead, mode, code) in [
            ("echo 'TOTAL = 2' > python/shop/total.py", "", "--worktree", 5),
            ("echo 'TOTAL = 2' > python/shop/total.py", "PYTHONPATH=tests", "--jobs 2", 5),
            ("rm -f python/shop/old.py", "", "--worktree", 5),
            (
                "echo 'from .new import TOTAL' > python/shop/total.py; echo 'TOTAL = 1' > python/shop/new.py",
                "",
                "--jobs 2",
                0,
            ),
        ] {
            project.write("../home/script", script);
            let check = format!(
                "{lead} ../venv/bin/python -c \"import types, shop.old, shop.total as t; assert t.TOTAL == 1\""
            );
            let ran = project.run(&format!("run {mode} --agent-command agent --check '{check}'")).code(code);
            ran.stdout(contains("fails in the fresh copy").not());
            project.run("clear").success();
        }
        assert_eq!(project.sh(venv), before);
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_copy_can_import_only_what_the_project_can() {
    let project =
        Project::new().with_tool("python3", "A=").file("pyproject.toml", "").file("src/shop.py", "");
    let project = project
        .file("src/types.py", "raise SystemExit(1)")
        .file("mine/sitecustomize.py", "import sys\nsys.mine = 1");
    let mine = project.root.join("mine");
    let project = add_jobs(project, "- [ ] A\n", "touch A; claim").env("PYTHONPATH", mine);
    let run = "run --worktree --agent-command agent --check";
    project.run(&format!("{run} 'python3 -c \"import shop\"'")).code(5);
    project.run("clear").success();
    project.run(&format!("{run} 'python3 -c \"import enum, sys; sys.mine\"'")).success();
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_package_that_a_job_installs_with_uv_lands() {
    let project = Project::new()
        .with_tool("python3", "PIP_DISABLE_PIP_VERSION_CHECK=1")
        .program("uv", &format!("exec '{}' --offline --quiet \"$@\"", installed("python/bin/uv").display()))
        .file("../extra/pyproject.toml", "[project]\nname = 'extra'\nversion = '1'\n")
        .file("../extra/extra.py", "")
        .after(&format!(
            "PYTHONPATH='{}' python3 -m pip -q wheel --no-build-isolation --no-index -w ../wheels ../extra
             uv venv --python \"$(python3 -c 'import sys; print(sys.executable)')\"",
            installed("python").display()
        ));
    assert!(project.has(".venv/CACHEDIR.TAG"));
    let imports = "  - verify: `.venv/bin/python -c 'import extra'`\n";
    let agent = "test $t = B || uv pip install ../wheels/*.whl; claim";
    let project = add_jobs(project, &format!("- [ ] A\n{imports}- [ ] B\n{imports}"), agent);
    project.run(RUN).success().stdout(contains("links").not().and(contains("not on the branch").not()));
    assert_eq!(calls(&project), "AB");
    project.sh("! .venv/bin/python -c 'import extra'");
}
