//! What drives a check: its scripts, Makefiles and `package.json` scripts.
//!
//! A file that a command only reads, as in `grep done notes.txt`, is the work itself
//! and is not watched.

mod finder;
mod found;
mod recipes;

pub use finder::scripts_reached_by;
pub use found::Scripts;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Root;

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
            let scripts = scripts_reached_by(&[command.to_owned()], &root, &|_| false);
            let existing = scripts.all.iter().filter(|(_, script)| script.digest.is_some());
            assert_eq!(existing.map(|(name, _)| name).collect::<Vec<_>>(), want, "{name}");
        }
    }
}
