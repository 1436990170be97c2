//! How this program was installed, which decides what a hook may point at.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installation {
    Plain,
    /// The `ralph-gate` on PATH is a script that starts Node, and Node starts this program.
    Npm,
    /// Fetched for one call. It has the command that installs it for good.
    InCache(&'static str),
}

impl Installation {
    /// `program` is the full path of this program.
    pub fn of(program: &Path) -> Self {
        let folders: Vec<_> = program.iter().filter_map(|part| part.to_str()).collect();
        let has = |name: &str| folders.contains(&name);
        let has_start = |start: &str| folders.iter().any(|folder| folder.starts_with(start));
        if has("node_modules") {
            // npx, pnpm, Yarn and Bun.
            if has("_npx") || has("dlx") || has_start("dlx-") || has_start("bunx-") {
                return Self::InCache("npm install --global ralph-gate");
            }
            return Self::Npm;
        }
        if has_start("archive-v") || has_start("environments-v") {
            Self::InCache("uv tool install ralph-gate")
        } else if has("pipx") && (has(".cache") || has("Caches") || has("Cache")) {
            Self::InCache("pipx install ralph-gate")
        } else {
            Self::Plain
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_is_told_by_its_path() {
        for (folder, wanted) in [
            ("/h/.cargo/bin", "Plain"),
            ("/h/dlx/target/release", "Plain"),
            ("/h/.local/share/uv/tools/ralph-gate/bin", "Plain"),
            ("/h/.local/share/pipx/venvs/ralph-gate/bin", "Plain"),
            ("/usr/lib/node_modules/ralph-gate/node_modules/ralph-gate-linux-x64", "Npm"),
            ("/h/.npm/_npx/1f/node_modules/ralph-gate-linux-x64", "npm install"),
            ("/h/.cache/pnpm/dlx/1f/node_modules/ralph-gate-linux-x64", "npm install"),
            ("/tmp/bunx-0-ralph-gate@latest/node_modules/ralph-gate-linux-x64", "npm install"),
            ("/h/.cache/uv/archive-v0/1f/bin", "uv tool"),
            ("/h/.cache/pipx/1f/bin", "pipx install"),
        ] {
            let found = format!("{:?}", Installation::of(&Path::new(folder).join("ralph-gate")));
            assert!(found.contains(wanted), "{folder}: {found}");
        }
    }
}
