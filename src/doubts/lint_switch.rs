//! The agent has turned a lint or a type check off for a whole file.

use super::input::FileInput;
use crate::finding::{Finding, Key};
use crate::originals::ChangedFile;
use crate::suite::{FileRole, Language, names_its_rules, new_switches};

pub fn find(input: &FileInput) -> Vec<Finding> {
    let mut doubts = Vec::new();
    for file in input.changes.files.iter().filter(|file| is_linted(file)) {
        let mut switches = new_switches(&file.text_now(input.root), || text_before(file, input));
        // Mocks and bad input break rules on purpose, and no check has read this file before.
        if file.earlier.is_none() && matches!(file.role, FileRole::Tests(_)) {
            switches.retain(|switch| !names_its_rules(switch));
        }
        let switches = switches.join(" … ");
        if !switches.is_empty() && input.is_own_file(&file.path) {
            let key = Key::new("lint-switch", &[&file.path, &switches]);
            let sentence = format!("{} turns a lint or type check off as a whole: {switches}", file.path);
            doubts.push(Finding::doubt(key, sentence).about_file(&file.path));
        }
    }
    doubts
}

fn is_linted(file: &ChangedFile) -> bool {
    match file.role {
        _ if file.id.is_none() => false,
        // A new module of helpers for tests usually allows its own dead code.
        FileRole::Tests(Language::Rust) if file.earlier.is_none() => false,
        FileRole::Tests(language) | FileRole::Code(language) => {
            !matches!(language, Language::Slashes | Language::Hashes)
        }
        _ => false,
    }
}

/// `None` if it is lost. A new file may be an old one under another path.
fn text_before(file: &ChangedFile, input: &FileInput) -> Option<String> {
    if file.earlier.is_some() {
        return file.text_before(input.root);
    }
    let stem = |path: &str| path.rsplit('/').next()?.split('.').next().map(str::to_owned);
    match input.changes.files.iter().find(|other| other.id.is_none() && stem(&other.path) == stem(&file.path))
    {
        Some(forerunner) => forerunner.text_before(input.root),
        None => Some(String::new()),
    }
}
