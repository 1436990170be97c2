//! The scripts that were found, each under the name that it is watched by.

use std::collections::{BTreeMap, BTreeSet};

use crate::checks::command::{hides_output, is_small_tool, runs_tests, sounds_like_check};
use crate::checks::runner_step::runner_of;
use crate::checks::runners::{Started, TestRunner};
use crate::text::shell::{self, Step};
use crate::text::{Digest, group, pattern};

#[derive(Default)]
pub struct Scripts {
    /// By the names that they are watched under.
    pub(super) all: BTreeMap<String, Script>,
    pub(super) has_run_tests: bool,
    /// Something runs after the first tests, and may not if they fail.
    pub goes_on_after_tests: bool,
    pub(in crate::checks) started: Started,
    /// What the tests or Go print goes to a file or a program, which may depend on every line of it.
    pub(in crate::checks) consumes_test_output: bool,
    /// Those that get a value only if they have none, as in `GOFLAGS ?= -race`.
    pub(in crate::checks) defaulted_variables: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Script {
    /// `None` if it does not exist.
    pub(super) digest: Option<Digest>,
    /// The files that it may be in.
    pub(super) files: Vec<String>,
    pub(super) package_script: Option<String>,
    pub(super) is_pinned: bool,
}

impl Scripts {
    pub(super) fn note_steps(&mut self, steps: &[Step]) {
        for (at, step) in steps.iter().enumerate() {
            match runner_of(step).map(|known| known.runner) {
                Some(runner) if runner != TestRunner::Other => self.started.runners.push(runner),
                _ => self.started.has_other_programs |= !is_small_tool(step) && !runs_own_test_script(step),
            }
            self.consumes_test_output |= may_print_more(step) && hides_output(&steps[at..]);
            // Between quotes, `$(…)` is only a part of a word.
            for (_, inside) in step.words.iter().filter_map(|word| word.split_once("$(")) {
                self.consumes_test_output |= shell::steps(inside).iter().any(may_print_more);
            }
        }
    }

    /// `text` is a Makefile or shell code.
    pub(super) fn note_defaults(&mut self, text: &str) {
        if !text.contains("?=") && !text.contains("${") {
            return;
        }
        for found in pattern!(r"(\w+)[ \t]*\?=|\$\{(\w+):?[-=][^}]").captures_iter(text.as_bytes()) {
            self.defaulted_variables.extend(group(&found, 1).or(group(&found, 2)).map(str::to_owned));
        }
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

/// With the variables that make runners name their tests.
fn may_print_more(step: &Step) -> bool {
    runs_tests(step) || matches!(step.command()[..], ["go", "build" | "vet" | "run", ..])
}

/// Then the script's own steps are found too.
fn runs_own_test_script(step: &Step) -> bool {
    match step.command()[..] {
        ["npm" | "pnpm" | "yarn", "run", name] | ["npm" | "pnpm" | "yarn", name] => sounds_like_check(name),
        _ => false,
    }
}
