//! Which of the files that git ignores a copy gets.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::paths_of;

const INCLUDE_FILE: &str = ".worktreeinclude";

/// Those of the `ignored` files and folders that a `.worktreeinclude` names, or `None` if there is no such file.
pub fn included(top: &Path, ignored: &[PathBuf]) -> Result<Option<Vec<PathBuf>>> {
    if !top.join(INCLUDE_FILE).is_file() {
        return Ok(None);
    }
    let ignored: HashSet<&Path> = ignored.iter().map(PathBuf::as_path).collect();
    let arguments = ["ls-files", "-z", "--others", "--ignored", "--exclude-from", INCLUDE_FILE];
    let is_wanted = |path: &PathBuf| {
        path.ancestors().any(|part| ignored.contains(part)) && path.iter().all(|part| part != "__pycache__")
    };
    Ok(Some(paths_of(top, &arguments)?.into_iter().filter(is_wanted).collect()))
}

/// A folder stands for all that is in it.
pub(super) fn all(top: &Path) -> Result<Vec<PathBuf>> {
    paths_of(top, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])
}
