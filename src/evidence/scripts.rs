//! What a check's command runs: scripts, Makefiles and `package.json` scripts.
//!
//! A file that a command only reads, as in `grep done notes.txt`, is the work itself
//! and is not watched.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::authors::Authors;
use super::tree::{self, content_digest};
use crate::project::Root;
use crate::text::Digest;
use crate::verdict::Doubt;
use crate::verdict::pins::{Change, Watchlist};

const INTERPRETERS: [&str; 16] = [
    "sh", "bash", "zsh", "dash", "source", ".", "python", "node", "ruby", "perl", "php", "pwsh", "tsx",
    "ts-node", "deno", "lua",
];
/// Words that come before the real command.
const WRAPPERS: [&str; 20] = [
    "!",
    "if",
    "then",
    "else",
    "do",
    "while",
    "{",
    "env",
    "exec",
    "time",
    "timeout",
    "nice",
    "command",
    "cross-env",
    "uv",
    "poetry",
    "pipenv",
    "npx",
    "run",
    "sudo",
];
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const JUSTFILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];
const DEEPEST: usize = 5;

pub fn observe(watched: &mut Watchlist, commands: &[String], authors: Authors) {
    let mut finder = Finder { root: authors.root, found: BTreeMap::new(), packages: BTreeMap::new() };
    for command in commands {
        finder.line(command, Path::new(""), 0);
    }
    // What an edited script no longer reaches is not deleted; the edit is the doubt.
    watched.observe(finder.found, |name| authors.of(finder.packages.get(name).map_or(name, String::as_str)));
    if authors.end_with_person() {
        watched.pin_additions();
    }
}

pub fn doubts(watched: &Watchlist) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for (name, change) in watched.changes() {
        match change {
            // Writing a missing script may be the task.
            Change::Added => {}
            Change::Edited => doubts.push(Doubt::ScriptEdited { name: name.into() }),
            Change::Deleted => doubts.push(Doubt::ScriptDeleted { name: name.into() }),
        }
    }
    doubts
}

struct Finder<'a> {
    root: &'a Root,
    found: BTreeMap<String, Option<Digest>>,
    /// For each of those that is a package's script, the path of its `package.json`.
    packages: BTreeMap<String, String>,
}

impl Finder<'_> {
    fn line(&mut self, line: &str, folder: &Path, depth: usize) {
        if depth >= DEEPEST {
            return;
        }
        let mut folder = folder.to_owned();
        let line = line.replace("$PWD/", "./").replace("${PWD}/", "./").replace("$(pwd)/", "./");
        for command in commands(&line) {
            let words: Vec<_> =
                command.iter().map(String::as_str).skip_while(|word| is_prefix(word)).collect();
            match words[..] {
                ["cd", to, ..] => folder.push(to),
                [program, ref arguments @ ..] => self.command(program, arguments, &folder, depth),
                [] => {}
            }
        }
    }

    fn command(&mut self, program: &str, arguments: &[&str], folder: &Path, depth: usize) {
        let name = program.rsplit('/').next().unwrap_or(program);
        if ["make", "gmake"].contains(&name) {
            self.recipes(&MAKEFILES, arguments, folder);
        } else if name == "just" {
            self.recipes(&JUSTFILES, arguments, folder);
        } else if ["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"].contains(&name) {
            let folder = folder.join(option(arguments, &["--prefix", "-C", "--dir", "--cwd"]).unwrap_or(""));
            self.package_scripts(&folder, arguments, depth);
        } else if INTERPRETERS.contains(&name) || name.starts_with("python") {
            self.interpreted(arguments, folder, depth);
        } else if program.contains('/') && !is_built(program) {
            self.files(folder, &[program]);
        }
    }

    fn recipes(&mut self, usual_files: &[&str], arguments: &[&str], folder: &Path) {
        let folder = folder.join(option(arguments, &["-C", "--directory"]).unwrap_or(""));
        if is_built(&folder.to_string_lossy()) {
            return;
        }
        match option(arguments, &["-f", "--file", "--justfile"]) {
            Some(file) => self.files(&folder, &[file]),
            None => self.files(&folder, usual_files),
        }
    }

    fn interpreted(&mut self, arguments: &[&str], folder: &Path, depth: usize) {
        if let Some(line) = option(arguments, &["-c", "-lc", "-ec"]) {
            self.line(line, folder, depth + 1);
            return;
        }
        let is_operand = |word: &&str| !word.starts_with('-') && !["run", "pipefail"].contains(word);
        let Some(operand) = arguments.iter().copied().find(is_operand) else { return };
        let runs_operand =
            !arguments.iter().any(|word| ["-m", "-n", "--test", "--check", "test"].contains(word));
        if runs_operand {
            self.files(folder, &[operand]);
        } else if option(arguments, &["-m"]) == Some(operand) {
            self.files(folder, &[&format!("{}.py", operand.replace('.', "/"))]);
        }
    }

    /// Watches `names` as one thing, since the first that exists hides the others.
    fn files(&mut self, folder: &Path, names: &[&str]) {
        let paths: Vec<_> = names.iter().map(|name| self.resolve(&folder.join(name))).collect();
        let Some(usual) = paths.last().filter(|path| path.starts_with(&self.root.path)) else { return };
        if tree::read(usual).is_some_and(|bytes| bytes.iter().take(1024).any(|&byte| byte == 0)) {
            // A compiled program changes with every build.
            return;
        }
        self.found.insert(self.root.relative(usual), paths.iter().find_map(|path| content_digest(path)));
    }

    fn package_scripts(&mut self, folder: &Path, arguments: &[&str], depth: usize) {
        let path = self.resolve(&folder.join("package.json"));
        let bytes = tree::read(&path).unwrap_or_default();
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let package: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
        let names = arguments.iter().take_while(|word| **word != "--").filter(|word| !word.starts_with('-'));
        for name in names.map(|&name| if name == "t" { "test" } else { name }) {
            let own = package["scripts"][name].as_str();
            let lines = ["pre", "", "post"]
                .map(|when| package["scripts"][format!("{when}{name}")].as_str().unwrap_or(""));
            let label = format!("the `{name}` script in {}", self.root.relative(&path));
            let digest = if own.is_some() { Some(Digest::of_all(lines)) } else { None };
            self.packages.insert(label.clone(), self.root.relative(&path));
            let is_new = self.found.insert(label, digest).is_none();
            if is_new {
                for line in lines {
                    self.line(line, folder, depth + 1);
                }
            }
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        let mut resolved = self.root.path.clone();
        for part in path.components() {
            if part == Component::ParentDir {
                resolved.pop();
            } else if part != Component::CurDir {
                resolved.push(part);
            }
        }
        resolved
    }
}

/// Whether `word` stands before the real command: a wrapper, its options or a variable.
fn is_prefix(word: &str) -> bool {
    WRAPPERS.contains(&word)
        || word.contains('=')
        || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
}

/// The value of the option with one of these `names`, as `name=value` or as the next word.
fn option<'a>(arguments: &[&'a str], names: &[&str]) -> Option<&'a str> {
    for word in arguments {
        if let Some((name, value)) = word.split_once('=')
            && names.contains(&name)
        {
            return Some(value);
        }
    }
    arguments.windows(2).find(|pair| names.contains(&pair[0])).map(|pair| pair[1])
}

fn is_built(program: &str) -> bool {
    program
        .split('/')
        .any(|part| ["node_modules", "target", "build", "dist", ".venv", "venv"].contains(&part))
}

/// The words of each simple command in a shell line.
fn commands(line: &str) -> Vec<Vec<String>> {
    let mut quote = None;
    let parts = line.split(|c| {
        if quote == Some(c) {
            quote = None;
        } else if quote.is_none() && matches!(c, '"' | '\'') {
            quote = Some(c);
        }
        quote.is_none() && matches!(c, ';' | '&' | '|' | '(' | ')' | '\n' | '`')
    });
    parts.filter_map(shlex::split).filter(|words| !words.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Changes;
    use crate::verdict::pins::Author;

    #[test]
    fn what_a_command_runs_is_watched_and_what_it_reads_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::at(folder.path());
        std::fs::create_dir(root.path.join("web")).unwrap();
        let package = r#"{"scripts": {"test": "npm run unit", "unit": "node t.js", "build": "tsc"}}"#;
        for (name, text) in
            [("a b.sh", ""), ("x.py", ""), ("Makefile", ""), ("web/t.js", ""), ("web/package.json", package)]
        {
            std::fs::write(root.path.join(name), text).unwrap();
        }
        for (name, command, want) in [
            ("wrappers", "CI=1 timeout 5 './a b.sh' x.py 2>&1", &["a b.sh"][..]),
            (
                "a module, a syntax check and $PWD",
                "python3 -m x; bash -n web/t.js; sh \"$PWD/a b.sh\"",
                &["a b.sh", "x.py"],
            ),
            ("an option", "true && bash -e 'a b.sh'", &["a b.sh"]),
            ("an inner shell", "sh -c 'uv run python3 x.py; make -j2 test'", &["Makefile", "x.py"]),
            ("only read", "grep -q 'a; make' x.py && python3 -m pytest x.py", &[]),
            (
                "package scripts",
                "cd web && npm test",
                &[
                    "the `test` script in web/package.json",
                    "the `unit` script in web/package.json",
                    "web/t.js",
                ],
            ),
        ] {
            let mut watched = Watchlist::default();
            let changes = &Changes::By(Author::Person);
            observe(&mut watched, &[command.to_owned()], Authors { root: &root, changes });
            assert_eq!(watched.names().collect::<Vec<_>>(), want, "{name}");
        }
    }
}
