//! Finding a program that a command line needs and that is not there, without running the line.
//!
//! The line is read only as far as it is certain what the shell would look for, and where.

use std::path::{Path, PathBuf};

use super::python;
use crate::project::root::Root;
use crate::sys;
use crate::text::shell::{Then, steps};

/// The shell's own commands, and those that come with it, which Git for Windows keeps off PATH.
const ALWAYS_THERE: &str = ": [ test true false echo printf set unset shopt exit return read wait trap umask ulimit kill \
    pwd sh bash cat cmp diff grep sed awk find ls head tail tee wc sort cut tr rm mkdir touch sleep";
/// After one of these, PATH may be another, or what follows may not run.
const ENDS_CERTAINTY: &str = ". source eval export alias declare typeset local readonly let function builtin command type \
    hash which pushd popd if for while until case select [[ { coproc nvm conda module";
/// These run the command that follows.
const PREFIXES: [&str; 6] = ["!", "env", "exec", "time", "nice", "timeout"];
/// An argument that shows a command to bring in programs.
const INSTALLING: [&str; 4] = ["install", "sync", "add", "ci"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingProgram {
    /// As the line has it.
    pub program: String,
    pub lack: Lack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    NotOnPath,
    NoSuchFile,
    NotExecutable,
    /// It is a Python, and the line has it run pytest.
    NoPytest,
}

pub fn missing_program(root: &Root, line: &str) -> Option<MissingProgram> {
    let mut folder = root.path.clone();
    let mut may_have_been_built = false;
    for step in steps(plain_start(line)) {
        let mut words = &step.words[..];
        while let [first, rest @ ..] = words
            && is_prefix(first)
        {
            if first.starts_with("PATH=") {
                return None;
            }
            words = rest;
        }
        let [program, arguments @ ..] = words else { continue };
        let has_fallback = step.then == Then::Or;
        if has_fallback || !is_literal(program) || is_among(ENDS_CERTAINTY, program) {
            return None;
        }
        if program == "cd" {
            folder = entered(&folder, arguments)?;
            continue;
        }
        if is_among(ALWAYS_THERE, program) {
            may_have_been_built |=
                matches!(&**program, "sh" | "bash") || arguments.iter().any(|word| word.contains('>'));
            continue;
        }
        let may_be_new = may_have_been_built && program.contains('/');
        if !may_be_new && let Some(lack) = lack(root, &folder, program, arguments) {
            return Some(MissingProgram { program: program.clone(), lack });
        }
        if arguments.iter().any(|argument| INSTALLING.contains(&argument.as_str())) {
            return None;
        }
        may_have_been_built = true;
    }
    None
}

/// `line` up to the first syntax in which words may be no commands.
fn plain_start(line: &str) -> &str {
    if line.contains("()") {
        return "";
    }
    let starts =
        ["$(", "`", "((", "<(", ">(", "=(", "<<", "|&"].iter().filter_map(|syntax| line.find(syntax));
    &line[..starts.min().unwrap_or(line.len())]
}

/// A variable, a command that runs the next one, or the seconds of `timeout`.
fn is_prefix(word: &str) -> bool {
    let is_seconds = word.trim_end_matches(['s', 'm', 'h']).parse::<f32>().is_ok();
    PREFIXES.contains(&word) || is_seconds || (word.contains('=') && !word.starts_with('-'))
}

fn is_literal(word: &str) -> bool {
    !word.starts_with(['-', '~']) && !word.contains(['$', '*', '?', '{', '<', '>', '%'])
}

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

/// `None` if that is not known, or is yet to be made.
fn entered(folder: &Path, arguments: &[String]) -> Option<PathBuf> {
    let [name] = arguments else { return None };
    let inner = folder.join(name);
    if is_literal(name) && inner.is_dir() { Some(inner) } else { None }
}

fn lack(root: &Root, folder: &Path, program: &str, arguments: &[String]) -> Option<Lack> {
    let found = if program.contains('/') {
        let path = folder.join(program);
        match sys::which(&path.to_string_lossy()) {
            Some(found) => found,
            // Windows has no mode for that, and its bash runs any script.
            None if path.exists() && cfg!(windows) => path,
            None if path.exists() => return Some(Lack::NotExecutable),
            None => return Some(Lack::NoSuchFile),
        }
    } else {
        let Some(found) = sys::which(program) else { return Some(Lack::NotOnPath) };
        found
    };
    let is_python = found.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"));
    let runs_pytest = matches!(arguments, [flag, module, ..] if flag == "-m" && module == "pytest");
    if is_python && runs_pytest && python::lacks_pytest(root, &found) { Some(Lack::NoPytest) } else { None }
}

impl MissingProgram {
    pub fn problem(&self) -> String {
        let lack = match self.lack {
            Lack::NotOnPath => "is not on PATH",
            Lack::NoSuchFile => "does not exist",
            Lack::NotExecutable => "is not executable",
            Lack::NoPytest => "has no pytest",
        };
        format!("`{}` {lack}", self.program)
    }

    /// What can be written in its place.
    pub fn replacement(&self, root: &Root) -> Option<String> {
        match self.lack {
            Lack::NotOnPath | Lack::NoSuchFile => super::replacement_for(root, &self.program),
            Lack::NoPytest => super::replacement_for(root, "pytest"),
            Lack::NotExecutable => None,
        }
    }

    pub fn fix(&self, root: &Root) -> String {
        let program = &self.program;
        match (self.lack, self.replacement(root)) {
            (Lack::NoPytest, Some(other)) => format!("write `{other}` in place of `{program} -m pytest`"),
            (_, Some(other)) => format!("write `{other}` in place of `{program}`"),
            (Lack::NoPytest, None) => "install pytest for that Python".into(),
            (Lack::NotExecutable, None) => format!("run `chmod +x {program}`"),
            (Lack::NotOnPath, None) => "install it, or give its path in the check".into(),
            (Lack::NoSuchFile, None) if self.is_installed_tool() => {
                "install the project's dependencies".into()
            }
            (Lack::NoSuchFile, None) => {
                "correct the path, or name the file in the task that is to write it".into()
            }
        }
    }

    /// Whether its path is one that a package manager fills.
    pub fn is_installed_tool(&self) -> bool {
        ["env/bin/", "env/Scripts/", "node_modules/", "vendor/bin/"]
            .iter()
            .any(|folder| self.program.contains(folder))
    }
}
