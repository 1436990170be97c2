//! Telling the folders that tools fill from those that people and agents write in.

use std::ffi::OsStr;
use std::path::Path;

use Property::{
    BuildOutput, HoldsDependencies, HoldsPrograms, MadeAnew, NoOwnRepositories, OnlyForTools, Unwatched,
};

use super::walk::{self, WalkEntry};

/// What a folder's name says about it. A name such as `build` or `vendor` may also hold source,
/// so each has only the properties that are safe for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    /// It holds installed packages, which stay out of checkpoints.
    HoldsDependencies,
    /// A program in it was installed or built, and is none of the project's scripts.
    HoldsPrograms,
    /// Nobody writes in it by hand.
    OnlyForTools,
    /// A tool fills it if it lies beside a manifest. Deep in the sources it is a package like any other.
    BuildOutput,
    /// Without git there may be no `.gitignore` to name it, so a walk of the tree passes it over.
    /// No change in it is seen there.
    Unwatched,
    /// A repository in it was fetched or is another session's, so it is not this agent's work.
    NoOwnRepositories,
    /// A tool makes its files anew, so it is no news if two tasks both write them.
    MadeAnew,
}

const GENERATED_FOLDERS: &[(&str, &[Property])] = &[
    // Dependencies
    ("node_modules", &[HoldsDependencies, Unwatched, NoOwnRepositories, MadeAnew, HoldsPrograms]),
    ("bower_components", &[HoldsDependencies]),
    (".pnpm-store", &[HoldsDependencies]),
    (".venv", &[HoldsDependencies, Unwatched, NoOwnRepositories, HoldsPrograms]),
    ("venv", &[NoOwnRepositories, HoldsPrograms]),
    ("site-packages", &[HoldsDependencies, MadeAnew]),
    ("vendor", &[BuildOutput]),
    ("deps", &[BuildOutput]),
    ("_deps", &[NoOwnRepositories]),
    (".yarn", &[OnlyForTools]),
    (".terraform", &[OnlyForTools]),
    // What builds and tests write
    ("target", &[BuildOutput, Unwatched, NoOwnRepositories, MadeAnew, HoldsPrograms]),
    ("build", &[BuildOutput, MadeAnew]),
    ("dist", &[BuildOutput, MadeAnew]),
    ("out", &[BuildOutput, MadeAnew]),
    ("obj", &[BuildOutput, MadeAnew]),
    ("coverage", &[BuildOutput, MadeAnew]),
    ("htmlcov", &[BuildOutput]),
    ("_build", &[BuildOutput]),
    ("_site", &[BuildOutput]),
    (".next", &[OnlyForTools, MadeAnew]),
    (".nuxt", &[OnlyForTools]),
    (".output", &[OnlyForTools]),
    (".svelte-kit", &[OnlyForTools]),
    (".angular", &[OnlyForTools]),
    (".build", &[OnlyForTools]),
    (".dart_tool", &[OnlyForTools]),
    // Caches
    (".cache", &[OnlyForTools, Unwatched, NoOwnRepositories, MadeAnew]),
    (".gradle", &[OnlyForTools, Unwatched, MadeAnew]),
    (".turbo", &[OnlyForTools]),
    ("__pycache__", &[Unwatched]),
    (".pytest_cache", &[Unwatched]),
    (".mypy_cache", &[Unwatched]),
    // Git's, ours, and other sessions' copies
    (".git", &[OnlyForTools, Unwatched]),
    (".ralph-gate", &[Unwatched]),
    ("worktrees", &[NoOwnRepositories]),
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

/// Whether a folder called `name` has the property.
pub fn name_has(name: &OsStr, property: Property) -> bool {
    GENERATED_FOLDERS.iter().any(|(known, properties)| name == *known && properties.contains(&property))
}

/// Goes by the last part of the path alone.
pub fn folder_has(folder: &Path, property: Property) -> bool {
    folder.file_name().is_some_and(|name| name_has(name, property))
}

pub fn holds_dependencies(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    folder_has(folder, HoldsDependencies)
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
    folder_has(&folder, OnlyForTools)
        || folder.ends_with(".claude/worktrees")
        || folder.extension().is_some_and(|extension| extension == "egg-info")
        || ["CMakeCache.txt", "project.assets.json"].iter().any(|name| folder.join(name).exists())
        || holds_dependencies(&folder)
        || is_cache(&folder)
}

fn is_named_for_builds(top: &Path, folder: &Path) -> bool {
    folder_has(folder, BuildOutput)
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
pub fn own_files(top: &Path, path: &Path) -> Box<dyn Iterator<Item = WalkEntry>> {
    if walk::folders_around(path).last().is_some_and(|folder| !may_be_written_in(top, folder)) {
        return Box::new(std::iter::empty());
    }
    Box::new(walk::files(top, path, may_be_written_in))
}
