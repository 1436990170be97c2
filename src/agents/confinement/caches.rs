//! The folders outside the project in which package managers and compilers keep what they fetch and build.

use std::path::PathBuf;

use crate::sys;

/// Each program, with a folder of its own in the home folder.
const IN_HOME: [(&str, &str); 9] = [
    ("npm", ".npm"),
    ("pnpm", ".local/share/pnpm/store"),
    ("yarn", ".yarn/berry"),
    ("bun", ".bun/install/cache"),
    ("bundle", ".bundle/cache"),
    ("dotnet", ".nuget/packages"),
    ("mvn", ".m2/repository"),
    ("mvn", ".m2/wrapper"),
    ("gradle", ".gradle"),
];
/// Each of these names a cache.
const VARIABLES: [&str; 11] = [
    "XDG_CACHE_HOME",
    "npm_config_cache",
    "NPM_CONFIG_CACHE",
    "npm_config_store_dir",
    "YARN_CACHE_FOLDER",
    "PIP_CACHE_DIR",
    "UV_CACHE_DIR",
    "GOCACHE",
    "GOMODCACHE",
    "CARGO_TARGET_DIR",
    "NUGET_PACKAGES",
];

/// Makes those that an installed program will want, since it could not make them from inside a sandbox.
pub(super) fn folders() -> Vec<PathBuf> {
    let Some(home) = std::env::home_dir() else { return Vec::new() };
    let mut wanted: Vec<_> = VARIABLES.into_iter().filter_map(folder_in).collect();
    wanted.push(home.join(".cache"));
    if cfg!(target_os = "macos") {
        wanted.extend([home.join("Library/Caches"), home.join("Library/pnpm/store")]);
    }

    let cargo = folder_in("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"));
    let go = folder_in("GOPATH").unwrap_or_else(|| home.join("go"));
    let mut of_programs: Vec<_> = IN_HOME.iter().map(|(program, path)| (*program, home.join(path))).collect();
    of_programs.extend([
        ("cargo", cargo.join("registry")),
        ("cargo", cargo.join("git")),
        ("go", go.join("pkg")),
    ]);
    for (program, folder) in of_programs {
        if folder.is_dir() || sys::which(program).is_some() {
            wanted.push(folder);
        }
    }
    wanted.retain(|folder| std::fs::create_dir_all(folder).is_ok());
    wanted
}

/// The first, where the variable has a list.
fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os(variable)?).next().filter(|folder| folder.is_absolute())
}
