//! The command that `init` chooses, and the programs that `doctor` misses.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::Project;

const SCRIPT: &str = r#"package.json={"scripts": {"test": "vitest run"}}"#;
const UNITTEST: &str = "tests/test_a.py=class A(unittest.TestCase): pass";

/// Each of `files` is `NAME` or `NAME=CONTENT`, and is executable.
fn project(files: &[&str], on_path: &str) -> Project {
    let mut project = Project::new();
    for file in files {
        let (name, content) = file.split_once('=').unwrap_or((file, ""));
        project = project.file(name, content).after(&format!("chmod +x '{name}'"));
    }
    on_path.split_whitespace().fold(project, |project, name| project.program(name, ""))
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn init_chooses_a_command_that_can_start() {
    let extra = "pyproject.toml=[project.optional-dependencies]\ntest = ['pytest>=8']";
    let group = "pyproject.toml=[dependency-groups]\nci = ['pytest']\ndev = ['pytest']";
    let named = r#"package.json={"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}"#;
    let table: &[(&[&str], &str, &str)] = &[
        (&["pyproject.toml", ".venv/bin/pytest"], "pytest", ".venv/bin/pytest"),
        (&["requirements.txt", "venv/bin/pytest"], "", "venv/bin/pytest"),
        (&["setup.py", ".venv/Scripts/pytest.exe"], "", ".venv/Scripts/pytest.exe"),
        (&["pyproject.toml", "uv.lock", ".venv/bin/pytest"], "uv", "uv run pytest"),
        (&["pyproject.toml", "uv.lock", ".venv/bin/pytest"], "", ".venv/bin/pytest"),
        (&[extra, "uv.lock"], "uv", "uv run --extra=test pytest"),
        (&[group, "uv.lock"], "uv", "uv run pytest"),
        (&["pyproject.toml", "poetry.lock"], "poetry pytest", "poetry run pytest"),
        (&["pyproject.toml", "pdm.lock"], "pdm", "pdm run pytest"),
        (&["Pipfile=pytest = '*'"], "pipenv", "pipenv run pytest"),
        (&["pyproject.toml=[tool.hatch.envs.default]"], "hatch", "hatch test"),
        (&["pyproject.toml"], "python3", "python3 -m pytest"),
        (&[UNITTEST], "python3", "python3 -m unittest discover -s tests"),
        (&[UNITTEST, "tests/__init__.py", ".venv/bin/python"], "pytest", ".venv/bin/python -m unittest"),
        (&["manage.py"], "python3 pytest", "python3 manage.py test"),
        (&[SCRIPT, "pnpm-lock.yaml"], "npm pnpm", "pnpm test"),
        (&[SCRIPT, "pnpm-lock.yaml"], "npm", "npm test"),
        (&[SCRIPT, "bun.lock"], "npm bun", "bun run test"),
        (&["package.json={}", "bun.lockb"], "bun", "bun test"),
        (&[named], "npm yarn", "yarn test"),
        (&["package.json={}", "pnpm-workspace.yaml=packages: [a]"], "pnpm", "pnpm -r test"),
        (&["package.json={}", "go.mod"], "npm go", "go test ./..."),
        (&["pom.xml", "mvnw"], "mvn", "./mvnw -q test"),
        (&["Gemfile", "spec/a_spec.rb"], "bundle", "bundle exec rspec"),
        (&["Rakefile", "test/a_test.rb"], "rake", "rake test"),
        (&["phpunit.xml", "vendor/bin/phpunit"], "phpunit", "vendor/bin/phpunit"),
        (&["phpunit.xml.dist"], "phpunit", "phpunit"),
        (&["App.csproj", "Shop.sln"], "dotnet", "dotnet test Shop.sln"),
        (
            &["CMakeLists.txt=enable_testing()"],
            "cmake ctest",
            "cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure",
        ),
        (
            &["test/a_test.rb"],
            "ruby",
            r#"ruby -Ilib -Itest -e 'Dir["./test/**/{*_test,test_*}.rb"].each { |file| require file }'"#,
        ),
    ];
    for (files, on_path, want) in table {
        let project = project(files, on_path).plan("- [ ] a");
        project.run("init").success().stdout(contains("cannot start").not());
        assert_eq!(project.status()["checks"].as_array().unwrap().len(), 1);
        assert!(project.read("ralph-gate.toml").contains(&format!("run = {want:?}\n")), "{want}");
        project.run("doctor").success();
    }
}

#[test]
fn init_says_so_if_no_command_can_start() {
    let project = Project::new().file("pyproject.toml", "").program("python3", "exit 3");
    project
        .run("init")
        .success()
        .stdout(contains("the check cannot start: `pytest` is not on PATH; install it"));
}

fn doctor(project: Project, check: &str, tasks: &str) -> assert_cmd::assert::Assert {
    let project = project.config(&format!("[[check]]\nrun = {check:?}")).plan(tasks).after("ralph-gate init");
    project.run("doctor")
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn doctor_names_a_missing_program_and_the_next_step() {
    let files = [
        ".venv/bin/ruff",
        ".venv/bin/pytest",
        "node_modules/.bin/jest",
        "venv/pyvenv.cfg",
        "venv/bin/python",
    ];
    for (check, problem, fix) in [
        ("pytest -q", "`pytest` is not on PATH", "write `.venv/bin/pytest` in place of `pytest`"),
        ("CI=1 timeout 60 jest", "`jest` is not on PATH", "`node_modules/.bin/jest`"),
        ("make && ruff check $(ls)", "`ruff` is not on PATH", "`.venv/bin/ruff`"),
        ("cargo test", "`cargo` is not on PATH", "install it"),
        ("venv/bin/python -m pytest", "`venv/bin/python` has no pytest", "`.venv/bin/pytest`"),
        ("vendor/bin/phpunit", "`vendor/bin/phpunit` does not exist", "dependencies"),
        ("cd venv && ./check.sh", "`./check.sh` does not exist", "correct the path"),
        ("./PROMPT.md", "`./PROMPT.md` is not executable", "chmod +x"),
    ] {
        doctor(project(&files, "make"), check, "- [ ] a")
            .code(1)
            .stdout(contains(problem).and(contains(fix)));
    }
    let tasks = "- [ ] a (verify: `pytest -k a`)\n- [ ] b (verify: `pytest -k b`)";
    doctor(project(&files, ""), "ls", tasks)
        .code(1)
        .stdout(contains("`pytest -k a` and 1 more cannot start"));
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn doctor_misses_no_program_that_may_be_there_when_the_check_runs() {
    let tasks = "- [ ] Write `scripts/smoke.sh`.\n- [ ] Add export\n  - verify: `./export --help`";
    for check in [
        "test -f a && [ -d b ] && ulimit -n 64",
        "cd sub && ./x",
        "(cd sub && ./x)",
        "cd later && ./x",
        "source .venv/bin/activate && pytest",
        ". .venv/bin/activate && pytest",
        "PATH=.venv/bin:$PATH pytest",
        "export PATH=.venv/bin:$PATH && pytest",
        "$PYTHON -m pytest",
        "~/bin/check",
        "env -u CI make",
        "make && ./app --version",
        "make install && app --version",
        "./target/debug/app --version",
        "scripts/smoke.sh",
        "gmake test || make test",
        "command -v ruff && ruff check",
        "[[ -f a && b = b ]]",
        "test $(ls) = a",
        "check() { make; } && check",
        "for f in a b; do lint $f || exit 1; done",
    ] {
        let said = doctor(project(&["sub/x"], "make"), check, tasks).success();
        assert!(!String::from_utf8_lossy(&said.get_output().stdout).contains("cannot start"), "{check}");
    }
}
