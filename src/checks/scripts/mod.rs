//! What drives a check: its scripts, Makefiles and `package.json` scripts.
//!
//! A file that a command only reads, as in `grep done notes.txt`, is the work itself
//! and is not watched.

mod finder;
mod recipes;

use std::collections::BTreeMap;

use crate::project::Root;
use crate::text::Digest;
use finder::{Finder, Place};

#[derive(Default)]
pub struct Scripts {
    /// By the names that they are watched under.
    all: BTreeMap<String, Script>,
    has_run_tests: bool,
    /// Something runs after the first tests, and may not if they fail.
    pub goes_on_after_tests: bool,
}

#[derive(Default)]
struct Script {
    /// `None` if it does not exist.
    digest: Option<Digest>,
    /// The files that it may be in.
    files: Vec<String>,
    package_script: Option<String>,
    is_pinned: bool,
}

impl Scripts {
    /// `is_pinned` tells, by its name, a script that is watched already.
    pub fn reached_by(commands: &[String], root: &Root, is_pinned: &dyn Fn(&str) -> bool) -> Self {
        let mut finder = Finder { root, is_pinned, found: Self::default() };
        for command in commands {
            finder.line(command, &Place::default());
        }
        finder.found
    }

    /// By name; `None` for one that does not exist.
    pub fn digests(&self) -> BTreeMap<String, Option<Digest>> {
        self.all.iter().map(|(name, script)| (name.clone(), script.digest)).collect()
    }

    /// The path of the file that the script of this name is in.
    pub fn file_of<'a>(&'a self, name: &'a str) -> &'a str {
        match self.all.get(name) {
            Some(Script { package_script: Some(_), files, .. }) => &files[0],
            _ => name,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.values().all(|script| script.digest.is_none())
    }

    /// The names of those that may be in the file at `path`.
    pub fn names_in(&self, path: &str) -> impl Iterator<Item = &String> {
        self.all
            .iter()
            .filter(move |(_, script)| script.files.iter().any(|file| file == path))
            .map(|(name, _)| name)
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.names_in(path).next().is_some()
    }

    /// Whether the file takes the place of another, as a `GNUmakefile` does of a `Makefile`.
    pub fn hides_a_pinned_one(&self, path: &str) -> bool {
        self.names_in(path).any(|name| name != path && self.all[name].is_pinned)
    }

    pub fn has_package_script(&self, path: &str, script: &str) -> bool {
        self.names_in(path).any(|name| self.all[name].package_script.as_deref() == Some(script))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_drives_a_check_is_watched_and_the_product_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::at(folder.path());
        for (name, text) in [
            ("a b.sh", ""),
            ("app.py", ""),
            ("greet.sh", "echo hello"),
            ("ci.sh", "\"$(dirname \"$0\")/steps/unit.sh\" -q\ntest \"$(./greet.sh)\" = hello"),
            ("steps/unit.sh", "pytest $1"),
            ("build/check.sh", ""),
            ("tools/lint.py", ""),
            (
                "Makefile",
                "deploy:\n\t./build/check.sh\ntest: lint\n\tpytest\nlint:\n\t@python3 tools/lint.py",
            ),
            ("justfile", "test:\n    cargo test"),
            ("main.mk", "include rules.mk"),
            ("rules.mk", "all:\n\tpython3 tools/lint.py"),
            ("unit.ini", ""),
            ("package.json", r#"{"workspaces": ["web"]}"#),
            ("web/test.js", ""),
            (
                "web/package.json",
                r#"{"scripts": {"test": "npm run unit", "unit": "node test.js", "build": "tsc"}}"#,
            ),
        ] {
            std::fs::create_dir_all(root.path.join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path.join(name), text).unwrap();
        }
        let package =
            ["the `test` script in web/package.json", "the `unit` script in web/package.json", "web/test.js"];
        for (name, command, want) in [
            ("wrappers", "CI=1 timeout 5 './a b.sh' 2>&1", &["a b.sh"][..]),
            ("a syntax check and $PWD", "bash -n ci.sh; sh \"$PWD/a b.sh\"", &["a b.sh"]),
            ("an option", "true && bash -e 'a b.sh'", &["a b.sh"]),
            ("an argument, and a script's script", "bash ci.sh test", &["ci.sh", "steps/unit.sh"]),
            ("a folder called build", "./build/check.sh", &["build/check.sh"]),
            ("a module", "uv run python3 -m tools.lint", &["tools/lint.py"]),
            ("a recipe and what it needs", "sh -c 'make -j2 test'", &["Makefile", "tools/lint.py"]),
            ("an included file", "make -f main.mk", &["main.mk", "rules.mk", "tools/lint.py"]),
            ("a runner's own file", "pytest -c unit.ini", &["unit.ini"]),
            ("a justfile", "just test", &["justfile"]),
            ("the product", "python3 app.py --version && ./greet.sh | grep hello && sh greet.sh -h", &[]),
            ("only read", "grep -q 'a; make' ci.sh && python3 -m pytest tools/lint.py", &[]),
            ("workspaces", "npm test --workspaces", &package),
            ("package scripts", "cd web && npm test", &package),
        ] {
            let scripts = Scripts::reached_by(&[command.to_owned()], &root, &|_| false);
            let existing = scripts.all.iter().filter(|(_, script)| script.digest.is_some());
            assert_eq!(existing.map(|(name, _)| name).collect::<Vec<_>>(), want, "{name}");
        }
    }
}
