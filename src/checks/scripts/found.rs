//! The scripts that were found, each under the name that it is watched by.

use std::collections::BTreeMap;

use crate::text::Digest;

#[derive(Default)]
pub struct Scripts {
    /// By the names that they are watched under.
    pub(super) all: BTreeMap<String, Script>,
    pub(super) has_run_tests: bool,
    /// Something runs after the first tests, and may not if they fail.
    pub goes_on_after_tests: bool,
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
