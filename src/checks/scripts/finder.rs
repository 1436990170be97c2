//! Following a command line into the scripts, recipes and package scripts that it runs.

use std::path::{Component, Path, PathBuf};

use super::found::{Script, Scripts};
use super::recipes::{commands_of, includes_of};
use crate::checks::command::{is_linter, runs_tests, sounds_like_check};
use crate::project::Root;
use crate::project::folders::{Property, name_has};
use crate::project::tree::{self, content_digest};
use crate::suite::{FileRole, Suite, role_of};
use crate::text::shell::{Step, Then, steps};
use crate::text::{Digest, pattern};

const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "source", "."];
const INTERPRETERS: [&str; 9] = ["node", "ruby", "perl", "php", "pwsh", "tsx", "ts-node", "deno", "lua"];
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const JUSTFILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];
const DEEPEST: usize = 6;

/// `is_pinned` tells, by its name, a script that is watched already.
pub fn scripts_reached_by(commands: &[String], root: &Root, is_pinned: &dyn Fn(&str) -> bool) -> Scripts {
    let mut finder = Finder { root, is_pinned, found: Scripts::default() };
    for command in commands {
        finder.line(command, &CommandPlace::default());
    }
    finder.found
}

pub struct Finder<'a> {
    pub root: &'a Root,
    pub is_pinned: &'a dyn Fn(&str) -> bool,
    pub found: Scripts,
}

/// Where a command runs.
#[derive(Clone, Default)]
pub struct CommandPlace {
    folder: PathBuf,
    depth: usize,
}

/// How a file is run.
#[derive(Clone, Copy)]
struct Invocation<'a> {
    is_by_shell: bool,
    arguments: &'a [&'a str],
    /// Nothing but its exit code is looked at.
    is_alone: bool,
}

impl Finder<'_> {
    fn line(&mut self, line: &str, place: &CommandPlace) {
        if place.depth >= DEEPEST {
            return;
        }
        let mut place = CommandPlace { depth: place.depth + 1, ..place.clone() };
        let line = line.replace("$PWD/", "./").replace("${PWD}/", "./").replace("$(pwd)/", "./");
        let steps = steps(&line);
        self.found.note_steps(&steps);
        self.found.note_defaults(&line);
        for step in steps {
            match step.command()[..] {
                ["cd", to, ..] if !to.contains('$') => place.folder.push(to),
                [program, ref arguments @ ..] => {
                    let known = self.found.all.len();
                    self.command(&step, program, arguments, &place);
                    if self.found.all.len() == known {
                        self.tool(&step, arguments, &place);
                    }
                }
                [] => {}
            }
        }
    }

    fn command(&mut self, step: &Step, program: &str, arguments: &[&str], place: &CommandPlace) {
        let name = step.program();
        let is_alone = step.then != Then::Pipe && !step.is_substituted && !["source", "."].contains(&name);
        let call = Invocation { is_by_shell: SHELLS.contains(&name), arguments, is_alone };
        if ["make", "gmake"].contains(&name) {
            self.recipes(&MAKEFILES, arguments, place);
        } else if name == "just" {
            self.recipes(&JUSTFILES, arguments, place);
        } else if ["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"].contains(&name) {
            let inside =
                option(arguments, &["--prefix", "-C", "--dir", "--cwd", "-w", "--workspace"]).unwrap_or("");
            let mut folders = vec![place.folder.join(inside)];
            if arguments.iter().any(|word| ["--workspaces", "-ws"].contains(word)) {
                folders = self.workspaces(&place.folder);
            }
            for folder in folders {
                self.package_scripts(arguments, &CommandPlace { folder, ..place.clone() });
            }
        } else if call.is_by_shell || INTERPRETERS.contains(&name) || name.starts_with("python") {
            self.interpreted(call, place);
        } else if program.contains('/') && !is_installed(program) {
            self.program(program, call, place);
        }
    }

    /// A command that has led to no script.
    fn tool(&mut self, step: &Step, arguments: &[&str], place: &CommandPlace) {
        if !runs_tests(step) && !is_linter(step) {
            return;
        }
        self.found.goes_on_after_tests |= self.found.has_run_tests && place.depth > 1;
        self.found.has_run_tests |= runs_tests(step);
        let settings = option(arguments, &["-c", "--config", "--config-file", "--rcfile", "--project"]);
        if let Some(path) = settings.and_then(|file| self.resolve(&place.folder.join(file)))
            && !SHELLS.contains(&step.program())
        {
            self.whole_file(path);
        }
    }

    fn whole_file(&mut self, path: String) {
        let digest = content_digest(&self.root.path.join(&path));
        self.add(path.clone(), Script { digest, files: vec![path], ..Script::default() });
    }

    fn recipes(&mut self, usual_files: &[&str], arguments: &[&str], place: &CommandPlace) {
        let folder = place.folder.join(option(arguments, &["-C", "--directory"]).unwrap_or(""));
        if folder.iter().any(|part| part == "build" || part == "target") {
            return;
        }
        let names = option(arguments, &["-f", "--file", "--justfile"])
            .map_or(usual_files.to_vec(), |file| vec![file]);
        let paths: Vec<_> = names.iter().filter_map(|name| self.resolve(&folder.join(name))).collect();
        // The first that exists hides the others, so they are watched as one.
        let existing = paths.iter().find(|path| self.root.path.join(path).exists());
        let Some(name) = paths.iter().find(|path| (self.is_pinned)(path)).or(existing).cloned() else {
            return;
        };
        let mut text = existing.map(|path| self.text_of(path)).unwrap_or_default();
        let digest = existing.and_then(|path| content_digest(&self.root.path.join(path)));
        self.add(name, Script { digest, files: paths, ..Script::default() });
        for included in includes_of(&text) {
            if let Some(path) = self.resolve(&folder.join(included)) {
                text += &format!("\n{}", self.text_of(&path));
                self.whole_file(path);
            }
        }
        self.found.note_defaults(&text);
        for line in commands_of(&text, arguments) {
            self.line(&line, &CommandPlace { folder: folder.clone(), ..place.clone() });
        }
    }

    fn interpreted(&mut self, call: Invocation, place: &CommandPlace) {
        if let Some(line) = option(call.arguments, &["-c", "-lc", "-ec"]) {
            if call.is_by_shell {
                self.line(line, place);
            }
            return;
        }
        let is_operand = |word: &&str| !word.starts_with('-') && !["run", "pipefail"].contains(word);
        let Some(at) = call.arguments.iter().position(is_operand) else { return };
        let options = &call.arguments[..at];
        let operand = call.arguments[at];
        let call = Invocation { arguments: &call.arguments[at + 1..], ..call };
        if options.last() == Some(&"-m") {
            self.program(&format!("{}.py", operand.replace('.', "/")), call, place);
        } else if operand != "test" && !options.iter().any(|word| ["-n", "--test", "--check"].contains(word))
        {
            self.program(operand, call, place);
        }
    }

    /// Watches a file that drives the tests. One that a check merely runs is the product.
    fn program(&mut self, written: &str, call: Invocation, place: &CommandPlace) {
        let Some(path) = self.resolve(&place.folder.join(written)) else { return };
        let text = self.text_of(&path);
        // A compiled program changes with every build, and a test file is watched as one.
        let has_tests = matches!(role_of(&path), FileRole::Tests(language) if !Suite::read(&text, language).tests.is_empty());
        if text.contains('\0') || has_tests || self.found.all.contains_key(&path) {
            return;
        }
        let is_shell = call.is_by_shell
            || path.ends_with(".sh")
            || pattern!(r"^\#!.*\b(?:ba|z|da)?sh\b").is_match(text.as_bytes());
        let is_the_check =
            call.is_alone && call.arguments.iter().all(|word| sounds_like_check(word) || *word == "2>&1");
        let runs_a_tool = || steps(&text).iter().any(|step| runs_tests(step) || is_linter(step));
        let drives_tests = is_shell && (is_the_check || (self.is_pinned)(&path) || runs_a_tool());
        if !drives_tests && !sounds_like_check(&path) {
            return;
        }
        let own_folder = self.root.path.join(&path).with_file_name("");
        self.whole_file(path);
        if is_shell {
            let to_own_folder = pattern!(r#"\$\(dirname "?\$(?:0|\{BASH_SOURCE(?:\[0\])?\})"?\)"#);
            let inside = format!("./{}", self.root.relative(&own_folder));
            let text = to_own_folder.replace_all(text.as_bytes(), regex::bytes::NoExpand(inside.as_bytes()));
            self.line(&String::from_utf8_lossy(&text), place);
        }
    }

    fn workspaces(&self, folder: &Path) -> Vec<PathBuf> {
        let text = self.text_of(&folder.join("package.json").to_string_lossy());
        let package: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
        let mut folders = Vec::new();
        for pattern in
            package["workspaces"].as_array().into_iter().flatten().filter_map(|pattern| pattern.as_str())
        {
            let Some(parent) = pattern.strip_suffix("/*") else {
                folders.push(folder.join(pattern));
                continue;
            };
            let entries = self.root.path.join(folder).join(parent).read_dir().into_iter().flatten().flatten();
            folders.extend(entries.map(|entry| folder.join(parent).join(entry.file_name())));
        }
        folders.sort();
        folders
    }

    fn package_scripts(&mut self, arguments: &[&str], place: &CommandPlace) {
        let Some(path) = self.resolve(&place.folder.join("package.json")) else { return };
        let package: serde_json::Value = serde_json::from_str(&self.text_of(&path)).unwrap_or_default();
        let names = arguments.iter().take_while(|word| **word != "--").filter(|word| !word.starts_with('-'));
        for name in names.map(|&name| if name == "t" { "test" } else { name }) {
            let lines = ["pre", "", "post"]
                .map(|when| package["scripts"][format!("{when}{name}")].as_str().unwrap_or(""));
            let label = format!("the `{name}` script in {path}");
            if self.found.all.contains_key(&label) {
                continue;
            }
            let digest =
                if package["scripts"][name].is_string() { Some(Digest::of_all(lines)) } else { None };
            self.add(
                label,
                Script {
                    digest,
                    files: vec![path.clone()],
                    package_script: Some(name.into()),
                    is_pinned: false,
                },
            );
            for line in lines {
                self.line(line, place);
            }
        }
    }

    fn add(&mut self, name: String, script: Script) {
        let is_pinned = (self.is_pinned)(&name);
        self.found.all.insert(name, Script { is_pinned, ..script });
    }

    fn text_of(&self, path: &str) -> String {
        let bytes = tree::read(&self.root.path.join(path)).unwrap_or_default();
        encoding_rs::UTF_8.decode(&bytes).0.into_owned()
    }

    /// The path from the root, unless it leaves it.
    fn resolve(&self, path: &Path) -> Option<String> {
        let mut resolved = self.root.path.clone();
        for part in path.components() {
            if part == Component::ParentDir {
                resolved.pop();
            } else if part != Component::CurDir {
                resolved.push(part);
            }
        }
        if resolved.starts_with(&self.root.path) { Some(self.root.relative(&resolved)) } else { None }
    }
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

fn is_installed(program: &str) -> bool {
    program.split('/').any(|part| name_has(part.as_ref(), Property::HoldsPrograms))
}
