//! Telling that git ignored a file, although the rules or its path have changed since.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::store::LeftOut;
use crate::sys::files::{self, MIB};

pub(super) struct Ignored<'a> {
    list: &'a BTreeSet<String>,
    /// The names of what is on the list and no longer in its place.
    gone: HashSet<&'a OsStr>,
    /// The names among those whose folder has gone too.
    gone_with_folder: HashSet<&'a OsStr>,
    /// The rules of the loop's start with their folders, innermost first. Empty while they still hold.
    rules: Vec<(&'a Path, Gitignore)>,
}

impl<'a> Ignored<'a> {
    pub fn new(top: &Path, left_out: &'a LeftOut) -> Self {
        let mut gone = HashSet::new();
        let mut gone_with_folder = HashSet::new();
        for path in left_out.ignored.iter().map(Path::new) {
            if top.join(path).symlink_metadata().is_err() {
                gone.extend(path.file_name());
                if !top.join(path).with_file_name("").exists() {
                    gone_with_folder.extend(path.file_name());
                }
            }
        }
        let have_changed = left_out.rules.iter().any(|(file, text)| read_rules(&top.join(file)) != *text);
        let rules = if have_changed { compile(&left_out.rules) } else { Vec::new() };
        Self { list: &left_out.ignored, gone, gone_with_folder, rules }
    }

    /// `path`, or the outermost folder around it, if that was ignored.
    pub fn around<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let has_moved = |part: &Path| {
            let names = if part == path { &self.gone } else { &self.gone_with_folder };
            part.file_name().is_some_and(|name| names.contains(name))
        };
        listed_around(path, self.list).or_else(|| {
            path.ancestors().filter(|part| has_moved(part) || self.rules_ignore(part, *part != path)).last()
        })
    }

    fn rules_ignore(&self, path: &Path, is_folder: bool) -> bool {
        for (folder, rules) in &self.rules {
            let Ok(below) = path.strip_prefix(folder) else { continue };
            let found = rules.matched(below, is_folder);
            if !below.as_os_str().is_empty() && !found.is_none() {
                return found.is_ignore();
            }
        }
        false
    }
}

/// The outermost of `path` and its folders that is in `list`.
pub(super) fn listed_around<'p>(path: &'p Path, list: &BTreeSet<String>) -> Option<&'p Path> {
    path.ancestors().filter(|part| list.contains(&*part.to_string_lossy())).last()
}

pub(super) fn read_rules(file: &Path) -> String {
    let bytes = files::read(file, MIB, "file").ok().flatten().unwrap_or_default();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

fn compile(files: &BTreeMap<String, String>) -> Vec<(&Path, Gitignore)> {
    let mut all = Vec::new();
    for (file, text) in files {
        let mut builder = GitignoreBuilder::new("");
        for line in text.lines() {
            // Git passes over a line that is no pattern, too.
            let _ = builder.add_line(None, line);
        }
        if let (Some(folder), Ok(rules)) = (Path::new(file).parent(), builder.build()) {
            all.push((folder, rules));
        }
    }
    all.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.components().count()));
    all
}
