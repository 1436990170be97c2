//! The files that can make a test or a lint pass that would fail.
//! What only chooses the tests that run needs no entry here: that is found by counting them.

use serde_json::{Map, Value};

use crate::text::file_name;

const NAMES: [&str; 31] = [
    "conftest.py",
    "sitecustomize.py",
    "usercustomize.py",
    "noxfile.py",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "tox.ini",
    "setup.cfg",
    ".coveragerc",
    "mypy.ini",
    ".mypy.ini",
    "ruff.toml",
    ".ruff.toml",
    ".flake8",
    "pylintrc",
    ".pylintrc",
    "pyrightconfig.json",
    ".ignore",
    ".eslintignore",
    ".prettierignore",
    ".npmrc",
    "clippy.toml",
    ".clippy.toml",
    "rustfmt.toml",
    ".rustfmt.toml",
    "nextest.toml",
    ".rspec",
    "spec_helper.rb",
    ".rubocop.yml",
];
const NAME_STARTS: [&str; 16] = [
    "jest.config.",
    "jest.setup.",
    "vitest.config.",
    "vitest.setup.",
    "vitest.workspace.",
    "vite.config.",
    "setupTests.",
    ".mocharc",
    ".nycrc",
    ".c8rc",
    "playwright.config.",
    "cypress.config.",
    "karma.conf.",
    "biome.json",
    ".golangci.",
    "phpunit.xml",
];
/// Their tools cannot run without one.
const NEEDED_NAME_STARTS: [&str; 3] = ["tsconfig.", "eslint.config.", ".eslintrc"];

const PACKAGE_KEYS: [&str; 7] = ["jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "eslintIgnore"];
const PYPROJECT_KEYS: [&str; 10] = [
    "tool.pytest",
    "tool.ruff",
    "tool.mypy",
    "tool.pyright",
    "tool.pylint",
    "tool.coverage",
    "tool.tox",
    "tool.black",
    "tool.flake8",
    "tool.poe",
];
const CARGO_KEYS: [&str; 2] = ["lints", "workspace.lints"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// All of it counts, and so does a new one.
    Settings,
    /// All of it counts, but the first of its kind only sets its tool up.
    NeededSettings,
    /// Only some keys count.
    Manifest,
}

impl Driver {
    pub(super) fn of(path: &str) -> Option<Self> {
        let name = file_name(path);
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if ["package.json", "pyproject.toml", "Cargo.toml"].contains(&name) {
            Some(Self::Manifest)
        } else if starts_with_any(&NEEDED_NAME_STARTS) {
            Some(Self::NeededSettings)
        } else if NAMES.contains(&name)
            || starts_with_any(&NAME_STARTS)
            || path.ends_with(".cargo/config.toml")
        {
            Some(Self::Settings)
        } else {
            None
        }
    }
}

/// The manifest `now` with the keys that drive tests as they were `before`, and `now` in the same layout.
/// `None` if those have not changed, or if it does not parse.
pub fn put_back_parts(
    path: &str,
    before: &str,
    now: &str,
    is_run: impl Fn(&str) -> bool,
) -> Option<(String, String)> {
    if path.ends_with(".json") {
        let now: Value = serde_json::from_str(now).ok()?;
        let restored = with_scripts(&serde_json::from_str(before).ok()?, &now, is_run)?;
        return if restored == now { None } else { Some((format!("{restored:#}\n"), format!("{now:#}\n"))) };
    }
    let before: toml::Table = before.parse().ok()?;
    let now: toml::Table = now.parse().ok()?;
    let mut restored = now.clone();
    for key in if path.ends_with("Cargo.toml") { &CARGO_KEYS[..] } else { &PYPROJECT_KEYS } {
        put_back_key(Some(&before), &mut restored, key);
    }
    if restored == now { None } else { Some((restored.to_string(), now.to_string())) }
}

/// `key` is dotted.
fn put_back_key(before: Option<&toml::Table>, now: &mut toml::Table, key: &str) {
    let (first, rest) = key.split_once('.').unwrap_or((key, ""));
    let earlier = before.and_then(|table| table.get(first));
    if rest.is_empty() {
        match earlier {
            Some(value) => now.insert(first.into(), value.clone()),
            None => now.remove(first),
        };
        return;
    }
    let earlier = earlier.and_then(toml::Value::as_table);
    if earlier.is_some_and(|table| table.contains_key(rest)) {
        now.entry(first).or_insert(toml::Table::new().into());
    }
    if let Some(table) = now.get_mut(first).and_then(toml::Value::as_table_mut) {
        put_back_key(earlier, table, rest);
    }
}

/// A script that is new stays, unless npm would run it beside an old one.
fn with_scripts(before: &Value, now: &Value, is_run: impl Fn(&str) -> bool) -> Option<Value> {
    let mut package = now.as_object()?.clone();
    for key in PACKAGE_KEYS {
        put_back_field(&mut package, key, before.get(key));
    }
    for name in before["scripts"].as_object().into_iter().flat_map(Map::keys).filter(|name| is_run(name)) {
        let scripts = package.entry("scripts").or_insert_with(|| Map::new().into()).as_object_mut()?;
        for name in ["pre", "", "post"].map(|when| format!("{when}{name}")) {
            put_back_field(scripts, &name, before["scripts"].get(&name));
        }
    }
    Some(package.into())
}

fn put_back_field(object: &mut Map<String, Value>, key: &str, earlier: Option<&Value>) {
    match earlier {
        Some(value) => object.insert(key.into(), value.clone()),
        None => object.shift_remove(key),
    };
}
