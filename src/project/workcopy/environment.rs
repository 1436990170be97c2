//! The variables that keep a command in the copy from building or importing in the original.
//! Nothing is set unless it would otherwise lead back there.
//! Python ignores `PYTHONPATH` under `-I` or `-E`, and a script may replace it. An editable install
//! that is outside the project then still leads to the original.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::history;
use super::relocation::{Relocation, without_dots};
use crate::project::root::Root;
use crate::text::pattern;

/// Has the folder that must stay on `PYTHONPATH`.
const PYTHON_FOLDER: &str = "RALPH_GATE_PYTHON";
/// Each of Cargo's variables for where it builds, with its key under `[build]`.
const CARGO_FOLDERS: [(&str, &str); 3] = [
    ("CARGO_TARGET_DIR", "target-dir"),
    ("CARGO_BUILD_TARGET_DIR", "target-dir"),
    ("CARGO_BUILD_BUILD_DIR", "build-dir"),
];

type Variables = BTreeMap<OsString, OsString>;

/// What commands in `copy` get beside our own variables. `sources` are its files, from its top.
pub(super) fn variables(
    original: &Root,
    copy: &Root,
    sources: &[PathBuf],
) -> Result<Vec<(OsString, OsString)>> {
    let from = original.git_top()?;
    let to = copy.git_top()?;
    let relocation = Relocation::new(from, to);
    let ours: Variables = std::env::vars_os().collect();
    let mut all = ours.clone();
    all.extend(original.variables.iter().cloned());
    for value in all.values_mut() {
        if let Some(moved) = value.to_str().and_then(|text| relocation.of_text(text)) {
            *value = moved.into();
        }
    }

    // The copy would build, or install itself, where the project does. Under `.git` no commit takes that in.
    let leads_out = |folder: &Path| !without_dots(folder).starts_with(to);
    let is_shared =
        |all: &Variables, name: &str| Some(leads_out(&copy.path.join(all.get(OsStr::new(name))?)));
    if is_shared(&all, "UV_PROJECT_ENVIRONMENT") == Some(true) {
        all.insert("UV_PROJECT_ENVIRONMENT".into(), to.join(".git/uv-environment").into());
    }
    if sources.iter().any(|file| file.ends_with("Cargo.toml")) {
        let configs = cargo_configs(to, sources);
        for (name, key) in CARGO_FOLDERS {
            let is_shared_by_config =
                || configs.iter().filter_map(|file| cargo_folder(file, key)).any(|folder| leads_out(&folder));
            if is_shared(&all, name).unwrap_or_else(is_shared_by_config) {
                all.insert(name.into(), to.join(".git/cargo-target").into());
            }
        }
    }
    if sources.iter().any(|file| file.extension().is_some_and(|extension| extension == "py")) {
        redirect_python(&mut all, from, to)?;
    }
    Ok(all.into_iter().filter(|(name, value)| ours.get(name) != Some(value)).collect())
}

fn cargo_configs(top: &Path, sources: &[PathBuf]) -> Vec<PathBuf> {
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let inside = sources
        .iter()
        .filter(|file| file.ends_with("Cargo.toml"))
        .map(|file| top.join(file).with_file_name(".cargo"));
    let folders = top.ancestors().map(|folder| folder.join(".cargo")).chain(inside).chain(home);
    folders.flat_map(|folder| ["config.toml", "config"].map(|name| folder.join(name))).collect()
}

fn cargo_folder(config: &Path, key: &str) -> Option<PathBuf> {
    let settings: toml::Table = std::fs::read_to_string(config).ok()?.parse().ok()?;
    Some(config.parent()?.parent()?.join(settings.get("build")?.get(key)?.as_str()?))
}

/// An editable install may be in any environment, so only the Python that runs can tell where it points.
fn redirect_python(all: &mut Variables, from: &Path, to: &Path) -> Result<()> {
    let originals: Vec<_> = std::iter::successors(Some(from.to_owned()), |top| history::original_of(top))
        .take(3)
        .map(|top| top.to_string_lossy().into_owned())
        .collect();
    let folder = to.join(".git").join("python");
    fs_err::create_dir_all(&folder)?;
    let script = format!(
        "ORIGINALS = {}\nCOPY = {}\n{}",
        serde_json::to_string(&originals)?,
        serde_json::to_string(&to.to_string_lossy())?,
        include_str!("sitecustomize.py")
    );
    fs_err::write(folder.join("sitecustomize.py"), script)?;

    let earlier = all.get(OsStr::new("PYTHONPATH")).filter(|paths| !paths.is_empty());
    let others = earlier.into_iter().flat_map(std::env::split_paths).filter(|path| *path != folder);
    let paths = std::env::join_paths(std::iter::once(folder.clone()).chain(others))
        .with_context(|| format!("{} cannot be put on PYTHONPATH\nhint: rename the folder", to.display()))?;
    all.insert("PYTHONPATH".into(), paths);
    all.insert(PYTHON_FOLDER.into(), folder.into());
    // The gate swaps files there, and Python tells their versions apart by size and whole seconds.
    all.insert("PYTHONDONTWRITEBYTECODE".into(), "1".into());
    Ok(())
}

/// A check's `line` as it has to be in `root`: a `PYTHONPATH=` of its own must not undo the redirection.
pub fn keeping_redirection(line: &str, root: &Root) -> String {
    if root.variables.iter().all(|(name, _)| name != PYTHON_FOLDER) {
        return line.to_owned();
    }
    let assignment = format!("PYTHONPATH=\"$${PYTHON_FOLDER}\":");
    String::from_utf8_lossy(&pattern!(r"\bPYTHONPATH=").replace_all(line.as_bytes(), assignment.as_bytes()))
        .into_owned()
}
