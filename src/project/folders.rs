//! Telling the folders that tools fill from those that people and agents write in.

use std::path::Path;

const DEPENDENCY_FOLDERS: [&str; 5] =
    ["node_modules", "bower_components", ".pnpm-store", ".venv", "site-packages"];

pub fn holds_dependencies(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    DEPENDENCY_FOLDERS.iter().any(|name| folder.ends_with(name))
        || has("pyvenv.cfg")
        || has("conda-meta")
        || (folder.ends_with("venv") && (has("bin") || has("lib")))
}

/// uv marks a venv as one, which it is only to a backup program.
pub fn is_cache(folder: &Path) -> bool {
    folder.ends_with("__pycache__") || (folder.join("CACHEDIR.TAG").exists() && !holds_dependencies(folder))
}
