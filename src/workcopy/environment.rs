//! The variables that keep a command in the copy from building or importing in the original.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::text::pattern;

const MOST_PYTHON_PROJECTS: usize = 50;

#[derive(Clone, Default)]
pub struct Environment {
    from: PathBuf,
    to: PathBuf,
    pub variables: Vec<(OsString, OsString)>,
}

impl Environment {
    /// `from` and `to` are the tops of the two trees, `root` is the copy's, and `sources` are paths from the top.
    /// Commands in the original get our variables, and then its `own`.
    pub(super) fn new(
        from: &Path,
        own: &[(OsString, OsString)],
        to: &Path,
        root: &Path,
        sources: &[PathBuf],
    ) -> Self {
        let mut variables = own.to_vec();
        let in_original: BTreeMap<_, _> = std::env::vars_os().chain(own.iter().cloned()).collect();
        for (name, value) in &in_original {
            let moved = value.to_str().map(|value| with_new_path(value, from, to));
            variables
                .extend(moved.filter(|moved| *value != **moved).map(|moved| (name.clone(), moved.into())));
        }
        let mut set = |name: &str, value: OsString| variables.push((name.into(), value));

        let folders_with = |names: &[&str]| -> Vec<PathBuf> {
            let files = sources.iter().filter(|file| names.iter().any(|name| file.ends_with(name)));
            files.map(|file| to.join(file).with_file_name("")).collect()
        };
        // A shared target folder would mix the two builds.
        let workspace =
            folders_with(&["Cargo.toml"]).into_iter().min_by_key(|folder| folder.components().count());
        let target = workspace.unwrap_or(root.to_owned()).join("target");
        set("CARGO_TARGET_DIR", target.clone().into());
        set("CARGO_BUILD_BUILD_DIR", target.into());
        if std::env::var_os("UV_PROJECT_ENVIRONMENT").is_some() {
            set("UV_PROJECT_ENVIRONMENT", root.join(".venv").into());
        }
        // Python tells versions of a file by its size and its time in seconds.
        set("PYTHONDONTWRITEBYTECODE", "1".into());

        // An editable install in a venv outside the project points at the original.
        let mut paths: Vec<_> =
            folders_with(&["pyproject.toml", "setup.py"]).into_iter().take(MOST_PYTHON_PROJECTS).collect();
        for folder in paths.iter_mut().filter(|folder| folder.join("src").is_dir()) {
            folder.push("src");
        }
        if !paths.is_empty() {
            let own = in_original.get(OsStr::new("PYTHONPATH")).filter(|own| !own.is_empty());
            let own = own.map(|own| with_new_path(&own.to_string_lossy(), from, to));
            let all = own.iter().flat_map(std::env::split_paths).chain(paths);
            if let Ok(joined) = std::env::join_paths(all) {
                set("PYTHONPATH", joined);
            }
        }
        Self { from: from.to_owned(), to: to.to_owned(), variables }
    }

    /// `line` as it has to be in the copy.
    pub fn command(&self, line: &str) -> Result<String> {
        let line = with_new_path(line, &self.from, &self.to);
        let own_target = pattern!(r#"(?:CARGO_TARGET_DIR=|--target-dir[ =])["']?(?:[/~$]|\.\.)"#);
        ensure!(
            !own_target.is_match(line.as_bytes()) || line.contains(&*self.to.to_string_lossy()),
            "the check builds in a folder outside the project"
        );
        Ok(line)
    }
}

/// `text` with `to` wherever it has the folder `from`. `/a/app` is no part of `/a/app-2`.
pub(super) fn with_new_path(text: &str, from: &Path, to: &Path) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let from = from.to_string_lossy();
    let mut moved = String::new();
    let mut copied_to = 0;
    for (at, _) in text.match_indices(&*from) {
        if !text[..at].ends_with(is_in_name) && !text[at + from.len()..].starts_with(is_in_name) {
            moved += &text[copied_to..at];
            moved += &to.to_string_lossy();
            copied_to = at + from.len();
        }
    }
    moved + &text[copied_to..]
}
