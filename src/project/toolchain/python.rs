//! How a Python project is tested, and in which environment.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::{has, names_in, nearest, text_of};
use crate::project::root::Root;
use crate::sys::files;
use crate::sys::process::{Ending, Subprocess};

const SETTINGS: [&str; 6] =
    ["pytest.ini", "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "conftest.py"];
const REQUIREMENTS: [&str; 3] = ["Pipfile", "requirements.txt", "requirements-dev.txt"];
const TEST_FOLDERS: [&str; 3] = ["tests", "test", ""];
const VENVS: [&str; 4] = [".venv", "venv", "env", ".env"];
/// Each with the file that shows it, and with its table in `pyproject.toml`.
const MANAGERS: [(&str, &str, &str); 4] = [
    ("uv", "uv.lock", "[tool.uv"),
    ("poetry", "poetry.lock", "[tool.poetry"),
    ("pdm", "pdm.lock", "[tool.pdm"),
    ("pipenv", "Pipfile", "[tool.pipenv"),
];
const MOST_TESTS_READ: usize = 20;

pub fn with_settings(root: &Root) -> Vec<String> {
    if SETTINGS.iter().any(|name| has(root, name)) { commands(root) } else { Vec::new() }
}

pub fn with_only_tests(root: &Root) -> Vec<String> {
    let has_tests = TEST_FOLDERS.iter().any(|folder| !test_files(root, folder).is_empty());
    let has_pytest = asks_for_pytest(root) || !in_venvs(root, "pytest").is_empty();
    if has_tests || has_pytest || has(root, "manage.py") { commands(root) } else { Vec::new() }
}

/// The project's own environment comes before whatever is on PATH, which lacks its packages.
fn commands(root: &Root) -> Vec<String> {
    let Some(arguments) = without_pytest(root) else { return ways_to_start(root, "pytest") };
    let mut commands = in_venvs(root, "pytest");
    commands.extend(in_own_environment(root, "python").iter().map(|python| format!("{python} {arguments}")));
    if !has(root, "manage.py") {
        commands.push("pytest".into());
    }
    commands.extend(["python3", "python"].map(|python| format!("{python} {arguments}")));
    commands
}

/// The ways to start a program that Python's tools install, the best first. Not all need work.
pub fn ways_to_start(root: &Root, program: &str) -> Vec<String> {
    if program != "pytest" && !program.starts_with("python") {
        return in_venvs(root, program);
    }
    let mut ways = in_own_environment(root, program);
    if program == "pytest" {
        ways.extend(in_venvs(root, "python").iter().map(|python| format!("{python} -m pytest")));
        if has(root, "hatch.toml") || text_of(root, "pyproject.toml").contains("[tool.hatch.envs") {
            ways.push("hatch test".into());
        }
        ways.extend(["pytest", "python3 -m pytest", "python -m pytest"].map(String::from));
    }
    ways
}

fn in_own_environment(root: &Root, program: &str) -> Vec<String> {
    let pyproject = text_of(root, "pyproject.toml");
    let locked = MANAGERS.iter().find(|(_, file, _)| nearest(root, file).is_some());
    let mut ways = in_venvs(root, program);
    if let Some((manager, ..)) = locked {
        ways.insert(0, run_by(manager, program, &pyproject));
    } else if let Some((manager, ..)) = MANAGERS.iter().find(|(.., table)| pyproject.contains(table)) {
        ways.push(run_by(manager, program, &pyproject));
    }
    ways
}

fn run_by(manager: &str, program: &str, pyproject: &str) -> String {
    match uv_option_for(program, pyproject) {
        Some(option) if manager == "uv" => format!("uv run {option} {program}"),
        _ => format!("{manager} run {program}"),
    }
}

/// Unasked, uv installs no extra and only the group `dev`.
fn uv_option_for(package: &str, pyproject: &str) -> Option<String> {
    let settings: toml::Table = pyproject.parse().ok()?;
    let is_package =
        |requirement: &str| requirement.split(|c: char| !c.is_alphanumeric()).next() == Some(package);
    let list_with_it = |lists: Option<&toml::Value>| {
        let has_it = |list: &toml::Value| {
            list.as_array().into_iter().flatten().filter_map(toml::Value::as_str).any(is_package)
        };
        let having = lists?.as_table()?.iter().filter(|(_, list)| has_it(list));
        having.map(|(name, _)| crate::text::quoted(name).to_string()).min_by_key(|name| name != "dev")
    };
    match list_with_it(settings.get("dependency-groups")) {
        Some(group) if group == "dev" => None,
        Some(group) => Some(format!("--group={group}")),
        None => {
            Some(format!("--extra={}", list_with_it(settings.get("project")?.get("optional-dependencies"))?))
        }
    }
}

/// The paths at which a venv of the project has `program`.
fn in_venvs(root: &Root, program: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for venv in VENVS {
        paths.extend(nearest(root, &format!("{venv}/bin/{program}")));
        paths.extend(nearest(root, &format!("{venv}/Scripts/{program}.exe")));
    }
    paths
}

fn asks_for_pytest(root: &Root) -> bool {
    has(root, "pytest.ini")
        || has(root, "conftest.py")
        || has(root, "tests/conftest.py")
        || SETTINGS.iter().chain(&REQUIREMENTS).any(|name| text_of(root, name).contains("pytest"))
}

/// Python's arguments for running the tests, if they need no pytest. unittest would not even find those that do.
fn without_pytest(root: &Root) -> Option<String> {
    if asks_for_pytest(root) {
        return None;
    }
    if has(root, "manage.py") {
        return Some("manage.py test".into());
    }
    let folder = TEST_FOLDERS.into_iter().find(|folder| !test_files(root, folder).is_empty())?;
    for file in test_files(root, folder).iter().take(MOST_TESTS_READ) {
        let text = text_of(root, &format!("./{folder}/{file}"));
        if !text.contains("TestCase") || text.contains("pytest") || text.contains("\ndef test") {
            return None;
        }
    }
    if folder.is_empty() || has(root, &format!("{folder}/__init__.py")) {
        return Some("-m unittest".into());
    }
    Some(format!("-m unittest discover -s {folder}"))
}

fn test_files(root: &Root, folder: &str) -> Vec<String> {
    let mut names = names_in(root, folder);
    names.retain(|name| name.starts_with("test") && name.ends_with(".py"));
    names
}

/// Whether the interpreter at `python` is known to have no pytest.
pub fn lacks_pytest(root: &Root, python: &Path) -> bool {
    if let Some(venv) = python.parent().and_then(Path::parent)
        && let Some(settings) = files::try_read(&venv.join("pyvenv.cfg"), files::MIB)
    {
        let mut libraries = files::paths_in(&venv.join("lib"));
        libraries.push(venv.join("Lib"));
        return !String::from_utf8_lossy(&settings).contains("include-system-site-packages = true")
            && !libraries.iter().any(|library| library.join("site-packages/pytest").exists());
    }
    // Nothing of the project's may run here, neither as the interpreter nor as a module.
    if python.starts_with(root.top().unwrap_or(&root.path)) {
        return false;
    }
    let question = "import sys; sys.path = [p for p in sys.path if p]; \
                    import importlib.util; sys.exit(0 if importlib.util.find_spec('pytest') else 3)";
    let mut command = Command::new(python);
    command.args(["-c", question]).current_dir(&root.path);
    let answer = Subprocess::foreign(command, Duration::from_secs(5), Duration::ZERO).output(1024);
    answer.is_ok_and(|output| output.ending == Ending::Exited(3))
}
