//! Telling that git ignored a file, although the rules have changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::built::is_any_source;
use super::omission::name_of;
use super::record::LeftOut;
use crate::project::folders::is_in_tools_folder;
use crate::sys::files::{self, MIB};

pub(super) struct Ignored<'a> {
    top: &'a Path,
    left_out: &'a LeftOut,
    /// The rules of the loop's start with their folders, innermost first. Empty while they still hold.
    rules: Vec<(&'a Path, Gitignore)>,
}

impl<'a> Ignored<'a> {
    pub fn new(top: &'a Path, left_out: &'a LeftOut) -> Self {
        let have_changed = left_out.rules.iter().any(|(file, text)| read_rules(&top.join(file)) != *text);
        Self { top, left_out, rules: if have_changed { compile(&left_out.rules) } else { Vec::new() } }
    }

    /// `path`, or the outermost folder around it, if that was ignored and stays so.
    pub fn around<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let ignored = listed_around(path, &self.left_out.ignored)
            .or_else(|| path.ancestors().filter(|part| self.rules_ignore(part, *part != path)).last())?;
        if self.is_let_in(path, ignored) { None } else { Some(ignored) }
    }

    /// An agent may let in the source that it has written. A rule that it has narrowed, and not
    /// just dropped, also lets in its other files and the source that was there.
    fn is_let_in(&self, path: &Path, ignored: &Path) -> bool {
        let name = name_of(path);
        let is_wanted = match (self.left_out.made.contains_key(&name), is_any_source(self.top, path)) {
            (true, true) if !is_in_tools_folder(self.top, path) => true,
            (true, _) => self.has_new_rule_for(path, ignored),
            (false, true) => !is_in_tools_folder(self.top, path) && self.has_new_rule_for(path, ignored),
            (false, false) => false,
        };
        is_wanted && !self.left_out.secret_files.contains(&name)
    }

    /// Whether a `.gitignore` above `path` has gained a line that names `ignored`, or its ending.
    fn has_new_rule_for(&self, path: &Path, ignored: &Path) -> bool {
        let name = ignored.file_name().unwrap_or_default().to_string_lossy();
        let is_about_it =
            |part: &str| part == name || part.strip_prefix("*.").is_some_and(|end| name.ends_with(end));
        path.ancestors().skip(1).any(|folder| {
            let file = folder.join(".gitignore");
            let before = self.left_out.rules.get(&name_of(&file)).map_or("", String::as_str);
            let now = read_rules(&self.top.join(file));
            let mut new = now.lines().filter(|line| before.lines().all(|old| old != *line));
            new.any(|line| line.trim().trim_start_matches('!').split('/').any(is_about_it))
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
    let bytes = files::try_read(file, MIB).unwrap_or_default();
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
