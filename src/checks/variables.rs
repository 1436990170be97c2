//! The variables that make runners name their passing tests, and run them anew. Each adds to the person's own.

use std::path::PathBuf;
use std::time::Duration;

use super::runners::TestRunner;
use super::scripts::Scripts;
use crate::project::Root;
use crate::sys::git::Git;
use crate::sys::{self, files};
use crate::text::shell::steps;

/// turbo and nx replay a pass whose declared inputs are unchanged, also if it no longer holds.
const NO_REPLAY: [&str; 2] = ["TURBO_FORCE", "NX_SKIP_NX_CACHE"];
/// As `tox.ini`, `tox.toml` and `pyproject.toml` call the settings of all environments.
const TOX_SECTIONS: [&str; 3] = ["testenv", "env_run_base", "tool.tox.env_run_base"];
const MOST_BYTES: u64 = 1 << 20;

/// What the person has set, and what decides how it can be added to.
#[derive(Default)]
pub(super) struct OwnSettings {
    pytest_options: Option<String>,
    tox_overrides: Option<String>,
    /// tox has two spellings for it, and some versions let an override of one hide the other.
    has_old_pass_env: bool,
    /// Those of `go env -w`, unless the variable is set, which hides them.
    go_flags: Option<String>,
}

impl OwnSettings {
    pub fn read(root: &Root) -> Self {
        Self {
            pytest_options: variable("PYTEST_ADDOPTS"),
            tox_overrides: variable("TOX_OVERRIDE"),
            has_old_pass_env: text_of(root.path.join("tox.ini")).contains("passenv"),
            go_flags: variable("GOFLAGS").or_else(saved_go_flags),
        }
    }
}

pub(super) fn against_replays() -> impl Iterator<Item = (&'static str, &'static str)> {
    NO_REPLAY.into_iter().filter(|name| variable(name).is_none()).map(|name| (name, "true"))
}

/// `scripts` are those that `line` reaches.
pub(super) fn for_names(line: &str, scripts: &Scripts, own: &OwnSettings) -> Vec<(&'static str, String)> {
    if scripts.consumes_test_output {
        return Vec::new();
    }
    let mut variables = vec![("GOFLAGS", added(own.go_flags.as_deref(), " ", go_flag(line)))];
    let own_options = own.pytest_options.as_deref();
    // Without its terminal, pytest refuses the option.
    if !line.contains("no:terminal") && !own_options.is_some_and(|own| own.contains("no:terminal")) {
        let option = format!("-r{}pfEX", report_letters(own_options.unwrap_or_default()));
        variables.push(("PYTEST_ADDOPTS", added(own_options, " ", &option)));
        // tox has kept the person's own options out, and they may change what runs.
        if own_options.is_none() {
            let key = if own.has_old_pass_env { "passenv" } else { "pass_env" };
            let passing = TOX_SECTIONS.map(|section| format!("{section}.{key}+=PYTEST_ADDOPTS")).join(";");
            variables.push(("TOX_OVERRIDE", added(own.tox_overrides.as_deref(), ";", &passing)));
        }
    }
    variables.retain(|(name, _)| !scripts.defaulted_variables.contains(*name));
    variables
}

/// Whether tests start the `runner` themselves. That one inherits the variables, and they may read what it prints.
pub(super) fn may_reach_tests(runner: TestRunner, root: &Root) -> bool {
    let (start, files) = match runner {
        TestRunner::Pytest => (r#"["']pytest["' ]|-m pytest["' ]|pytest\.main"#, "*test*.py"),
        TestRunner::Go => (r#"exec\.Command.*"(go|make)""#, "*.go"),
        _ => return false,
    };
    let git = Git::new(&root.path, Duration::from_secs(10));
    git.text(&["grep", "--untracked", "--quiet", "-E", start, "--", files]).is_ok()
}

/// `-v` also makes `go build` and `go run` talk, even where a test starts them. `-test.v` does not,
/// but it breaks a recipe such as `go build $(GOFLAGS)`, so it is for a line that runs no script.
fn go_flag(line: &str) -> &'static str {
    let steps = steps(line);
    let is_only_go = steps.iter().any(|step| step.program() == "go")
        && steps.iter().all(|step| step.program() == "go" || super::command::is_small_tool(step));
    if is_only_go && !line.contains("GOFLAGS") { "-test.v" } else { "-v" }
}

/// Those of the last `-r` in `options`, since a later one takes its place.
fn report_letters(options: &str) -> &str {
    let mut letters = "";
    let mut words = options.split_whitespace();
    while let Some(word) = words.next() {
        match word.strip_prefix("-r") {
            Some("") => letters = words.next().unwrap_or_default(),
            Some(attached) => letters = attached,
            None => {}
        }
    }
    letters.trim_matches(['\'', '"', '='])
}

fn added(own: Option<&str>, separator: &str, ours: &str) -> String {
    match own {
        Some(own) => format!("{own}{separator}{ours}"),
        None => ours.to_owned(),
    }
}

fn saved_go_flags() -> Option<String> {
    let file = match variable("GOENV") {
        Some(file) => PathBuf::from(file),
        None => settings_folder()?.join("go/env"),
    };
    text_of(file).lines().find_map(|line| line.strip_prefix("GOFLAGS=")).map(str::to_owned)
}

/// As Go finds it.
fn settings_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        variable("APPDATA").map(PathBuf::from)
    } else if cfg!(target_os = "macos") {
        Some(std::env::home_dir()?.join("Library/Application Support"))
    } else {
        variable("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".config")))
    }
}

fn variable(name: &str) -> Option<String> {
    sys::variable(name).filter(|value| !value.trim().is_empty())
}

fn text_of(path: PathBuf) -> String {
    String::from_utf8_lossy(&files::try_read(&path, MOST_BYTES).unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::scripts_reached_by;

    fn set_for(line: &str, own: &OwnSettings) -> String {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("Makefile"), "GOFLAGS ?= -race\ntest:\n\tgo test ./...").unwrap();
        std::fs::write(folder.path().join("ci.sh"), "go test ./... | diff - wanted").unwrap();
        let scripts = scripts_reached_by(&[line.to_owned()], &Root::at(folder.path()), &|_| false);
        let variables = for_names(line, &scripts, own);
        let all =
            variables.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ");
        all.split(";env_run_base").next().unwrap().to_owned()
    }

    #[test]
    fn nothing_is_set_that_could_change_an_exit_code() {
        let python = "PYTEST_ADDOPTS=-rpfEX, TOX_OVERRIDE=testenv.pass_env+=PYTEST_ADDOPTS";
        for (line, wanted) in [
            ("pytest 2>&1 | tee log", &*format!("GOFLAGS=-v, {python}")),
            ("go vet ./... && go test $(go list ./... | grep -v x)", &format!("GOFLAGS=-test.v, {python}")),
            ("make test", python),
            ("pytest -p no:terminal", "GOFLAGS=-v"),
            ("go test | diff - wanted", ""),
            ("pytest > out && cmp out wanted", ""),
            ("test -z \"$(go vet ./... 2>&1)\" && make", ""),
            ("sh ci.sh", ""),
        ] {
            assert_eq!(set_for(line, &OwnSettings::default()), wanted, "{line}");
        }
    }

    #[test]
    fn the_persons_own_are_kept() {
        let own = OwnSettings {
            pytest_options: Some("-r s -x".into()),
            go_flags: Some("-tags=db".into()),
            ..OwnSettings::default()
        };
        assert_eq!(set_for("tox", &own), "GOFLAGS=-tags=db -v, PYTEST_ADDOPTS=-r s -x -rspfEX");
        let own = OwnSettings {
            tox_overrides: Some("a.b=c".into()),
            has_old_pass_env: true,
            ..OwnSettings::default()
        };
        assert!(set_for("tox", &own).ends_with("TOX_OVERRIDE=a.b=c;testenv.passenv+=PYTEST_ADDOPTS"));
    }
}
