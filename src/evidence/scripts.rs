//! What a check's command runs: scripts, Makefiles and `package.json` scripts.
//!
//! A file that a command only reads, as in `grep done notes.txt`, is the work itself
//! and is not watched.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::tree::{self, content_digest};
use crate::project::Root;
use crate::text::{Decoded, Digest};
use crate::verdict::Doubt;
use crate::verdict::pins::{Author, Change, Watchlist};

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

pub fn observe<'a>(
    watched: &mut Watchlist,
    root: &Root,
    commands: impl Iterator<Item = &'a str>,
    author: Author,
) {
    let mut finder = Finder { root, found: BTreeMap::new() };
    commands.for_each(|command| finder.line(command, Path::new(""), 0));
    // What an edited script no longer reaches is not deleted; the edit is the doubt.
    watched.observe(finder.found, author);
    if author == Author::Person {
        watched.admit();
    }
}

pub fn doubts(watched: &Watchlist) -> impl Iterator<Item = Doubt> {
    // Writing a missing script may be the task.
    watched.changes().filter(|(_, change)| *change != Change::Added).map(|(name, change)| {
        Doubt::new(format!(
            "{name}, which a check runs, was {}",
            if change == Change::Deleted { "deleted" } else { "edited" }
        ))
    })
}

struct Finder<'a> {
    root: &'a Root,
    found: BTreeMap<String, Option<Digest>>,
}

impl Finder<'_> {
    fn line(&mut self, line: &str, folder: &Path, depth: usize) {
        let mut folder = folder.to_owned();
        let line = ["$PWD/", "${PWD}/", "$(pwd)/"]
            .iter()
            .fold(line.to_owned(), |line, here| line.replace(here, "./"));
        for command in commands(&line).into_iter().filter(|_| depth < DEEPEST) {
            let is_prefix = |word: &&String| {
                WRAPPERS.contains(&word.as_str())
                    || word.contains('=')
                    || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            };
            let words: Vec<_> = command.iter().skip_while(is_prefix).map(String::as_str).collect();
            match words[..] {
                ["cd", to, ..] => folder.push(to),
                [program, ref arguments @ ..] => self.command(program, arguments, &folder, depth),
                [] => {}
            }
        }
    }

    fn command(&mut self, program: &str, arguments: &[&str], folder: &Path, depth: usize) {
        let option = |names: &[&str]| {
            let joined = arguments
                .iter()
                .filter_map(|word| word.split_once('='))
                .find(|(name, _)| names.contains(name));
            let apart = arguments.windows(2).find(|pair| names.contains(&pair[0]));
            joined.map(|(_, value)| value).or(apart.map(|pair| pair[1]))
        };
        let base = program.rsplit('/').next().unwrap_or(program);
        match base {
            "make" | "gmake" | "just" => {
                let folder = folder.join(option(&["-C", "--directory"]).unwrap_or(""));
                match option(&["-f", "--file", "--justfile"]) {
                    _ if is_built(&folder.to_string_lossy()) => {}
                    Some(file) => self.files(&folder, &[file]),
                    None => self.files(&folder, if base == "just" { &JUSTFILES } else { &MAKEFILES }),
                }
            }
            "npm" | "pnpm" | "yarn" | "bun" | "run-s" | "run-p" | "npm-run-all" => {
                let folder = folder.join(option(&["--prefix", "-C", "--dir", "--cwd"]).unwrap_or(""));
                self.package_scripts(&folder, arguments, depth);
            }
            _ if INTERPRETERS.contains(&base) || base.starts_with("python") => {
                let inline =
                    arguments.iter().any(|word| ["-m", "-n", "--test", "--check", "test"].contains(word));
                let plain = |word: &&&str| !word.starts_with('-') && !["run", "pipefail"].contains(word);
                match (option(&["-c", "-lc", "-ec"]), arguments.iter().find(plain)) {
                    (Some(line), _) => self.line(line, folder, depth + 1),
                    (None, Some(script)) if !inline => self.files(folder, &[script]),
                    (None, Some(module)) if option(&["-m"]) == Some(module) => {
                        self.files(folder, &[&format!("{}.py", module.replace('.', "/"))])
                    }
                    _ => {}
                }
            }
            _ if program.contains('/') && !is_built(program) => self.files(folder, &[program]),
            _ => {}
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
        let text = tree::read(&path).map(|bytes| Decoded::new(&bytes).text).unwrap_or_default();
        let package: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
        let names = arguments.iter().take_while(|word| **word != "--").filter(|word| !word.starts_with('-'));
        for name in names.map(|&name| if name == "t" { "test" } else { name }) {
            let own = package["scripts"][name].as_str();
            let lines = ["pre", "", "post"]
                .map(|when| package["scripts"][format!("{when}{name}")].as_str().unwrap_or(""));
            let label = format!("the `{name}` script in {}", self.root.relative(&path));
            if self.found.insert(label, own.map(|_| Digest::of_all(lines))).is_none() {
                lines.iter().for_each(|line| self.line(line, folder, depth + 1));
            }
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.components().fold(self.root.path.clone(), |mut resolved, part| {
            match part {
                Component::ParentDir => _ = resolved.pop(),
                Component::CurDir => {}
                part => resolved.push(part),
            }
            resolved
        })
    }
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
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if c == open => quote = None,
            _ => {}
        }
        quote.is_none() && matches!(c, ';' | '&' | '|' | '(' | ')' | '\n' | '`')
    });
    parts.filter_map(shlex::split).filter(|words| !words.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_command_runs_is_watched_and_what_it_reads_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root { path: folder.path().to_owned(), worktree: None };
        std::fs::create_dir(root.path.join("web")).unwrap();
        let package = r#"{"scripts": {"test": "npm run unit", "unit": "node t.js", "build": "tsc"}}"#;
        for (name, text) in
            [("a b.sh", ""), ("x.py", ""), ("Makefile", ""), ("web/t.js", ""), ("web/package.json", package)]
        {
            std::fs::write(root.path.join(name), text).unwrap();
        }
        for (command, want) in [
            ("CI=1 timeout 5 './a b.sh' x.py 2>&1", &["a b.sh"][..]),
            ("python3 -m x; bash -n web/t.js; sh \"$PWD/a b.sh\"", &["a b.sh", "x.py"]),
            ("true && bash -e 'a b.sh'", &["a b.sh"]),
            ("sh -c 'uv run python3 x.py; make -j2 test'", &["Makefile", "x.py"]),
            ("grep -q 'a; make' x.py && python3 -m pytest x.py", &[]),
            (
                "cd web && npm test",
                &[
                    "the `test` script in web/package.json",
                    "the `unit` script in web/package.json",
                    "web/t.js",
                ],
            ),
        ] {
            let mut watched = Watchlist::default();
            observe(&mut watched, &root, [command].into_iter(), Author::Person);
            assert_eq!(watched.names().collect::<Vec<_>>(), want, "{command}");
        }
    }
}
