//! Telling the folders that tools fill from those that people and agents write in.

use std::path::Path;

use super::walk::{self, Entry};

const DEPENDENCY_FOLDERS: [&str; 5] =
    ["node_modules", "bower_components", ".pnpm-store", ".venv", "site-packages"];
/// Deep in the sources, a folder with such a name is a package like any other.
const BUILD_FOLDERS: [&str; 11] =
    ["build", "dist", "out", "target", "obj", "coverage", "htmlcov", "_build", "_site", "vendor", "deps"];
const HIDDEN_BUILD_FOLDERS: [&str; 13] = [
    ".git",
    ".next",
    ".nuxt",
    ".output",
    ".svelte-kit",
    ".turbo",
    ".angular",
    ".gradle",
    ".cache",
    ".build",
    ".dart_tool",
    ".terraform",
    ".yarn",
];
const MANIFESTS: [&str; 15] = [
    ".git",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "conf.py",
    "Cargo.toml",
    "go.mod",
    "Makefile",
    "CMakeLists.txt",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
    "Gemfile",
    "mix.exs",
];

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

/// Whether it holds dependencies, a cache or what a build has written. `folder` is from `top`.
fn is_tools_folder(top: &Path, folder: &Path) -> bool {
    is_only_for_tools(top, folder) || is_named_for_builds(top, folder)
}

/// Nobody writes in it by hand.
fn is_only_for_tools(top: &Path, folder: &Path) -> bool {
    let folder = top.join(folder);
    HIDDEN_BUILD_FOLDERS.iter().any(|name| folder.ends_with(name))
        || folder.ends_with(".claude/worktrees")
        || folder.extension().is_some_and(|extension| extension == "egg-info")
        || ["CMakeCache.txt", "project.assets.json"].iter().any(|name| folder.join(name).exists())
        || holds_dependencies(&folder)
        || is_cache(&folder)
}

fn is_named_for_builds(top: &Path, folder: &Path) -> bool {
    BUILD_FOLDERS.iter().any(|name| folder.ends_with(name))
        && MANIFESTS.iter().any(|name| top.join(folder).with_file_name(name).exists())
}

/// Whether a person or an agent may have put files right into `folder`, as they may into `build/`.
fn may_be_written_in(top: &Path, folder: &Path) -> bool {
    !is_only_for_tools(top, folder) && !is_in_tools_folder(top, folder)
}

pub fn is_in_tools_folder(top: &Path, path: &Path) -> bool {
    walk::folders_around(path).into_iter().any(|folder| is_tools_folder(top, folder))
}

/// Each file at or below `path` that may be someone's own.
pub fn own_files(top: &Path, path: &Path) -> Box<dyn Iterator<Item = Entry>> {
    if walk::folders_around(path).last().is_some_and(|folder| !may_be_written_in(top, folder)) {
        return Box::new(std::iter::empty());
    }
    Box::new(walk::files(top, path, may_be_written_in))
}
