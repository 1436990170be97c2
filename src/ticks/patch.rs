//! A bounded view of changes for a model to read, with the most relevant first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::changes::{EditedFile, FileContent, TaskChanges};
use super::diff::{diff_lines, is_generated};
use crate::plan::key_words;
use crate::suite::FileRole;
use crate::text::Secrets;

/// A long change is ranked in parts of about this size, so that the right function of a large file is shown.
const PART_BYTES: usize = 1500;
const MOST_NAMES: usize = 60;
const LEFT_OUT: &str = "(a part is left out)\n";

struct DiffPart {
    /// Its file's place among those that are shown.
    file: usize,
    text: String,
    words: HashSet<String>,
}

impl TaskChanges {
    /// As much of the diff as fits in `most_bytes`. Each of the `subjects` gets its share of what is about it.
    pub fn patch(&self, subjects: &[&str], is_shown: impl Fn(&str) -> bool, most_bytes: usize) -> String {
        let files: Vec<_> = self.files.iter().filter(|file| is_shown(&file.path)).collect();
        let mut parts = Vec::new();
        for (place, file) in files.iter().enumerate() {
            let texts = diff_in_parts(file);
            parts.extend(texts.into_iter().map(|text| DiffPart {
                file: place,
                words: key_words(&text),
                text,
            }));
        }

        let rankings: Vec<_> =
            subjects.iter().map(|subject| ranked(&parts, &files, &key_words(subject))).collect();
        let in_turn = (0..parts.len()).flat_map(|nth| rankings.iter().map(move |ranking| ranking[nth]));
        let mut chosen = BTreeSet::new();
        let mut file_order = Vec::new();
        let mut room = most_bytes - most_bytes / 10;
        for index in in_turn {
            let part = &parts[index];
            let is_new_file = !file_order.contains(&part.file);
            let size = part.text.len()
                + LEFT_OUT.len()
                + if is_new_file { files[part.file].path.len() + 20 } else { 0 };
            if size <= room && chosen.insert(index) {
                room -= size;
                if is_new_file {
                    file_order.push(part.file);
                }
            }
        }

        let mut patch = String::new();
        for &place in &file_order {
            patch += &heading(files[place]);
            for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.file == place) {
                if chosen.contains(&index) {
                    patch += &part.text;
                } else if !patch.ends_with(LEFT_OUT) {
                    patch += LEFT_OUT;
                }
            }
        }
        let others: Vec<_> =
            (0..files.len()).filter(|place| !file_order.contains(place)).map(|place| files[place]).collect();
        patch + &names_of(&others)
    }
}

/// The indexes of the `parts`, those first that have most to do with the `subject`.
fn ranked(parts: &[DiffPart], files: &[&EditedFile], subject: &HashSet<String>) -> Vec<usize> {
    let fits: Vec<_> = parts.iter().map(|part| part.words.intersection(subject).count()).collect();
    let mut best_fits = vec![0; files.len()];
    for (part, &fit) in parts.iter().zip(&fits) {
        best_fits[part.file] = best_fits[part.file].max(fit);
    }
    let file_score = |(file, best_fit): (&&EditedFile, usize)| {
        let of_role = match file.role {
            FileRole::Code(_) => 3,
            FileRole::Tests(_) => 2,
            _ => 1,
        };
        if is_generated(&file.path) {
            0
        } else {
            of_role + best_fit + 3 * key_words(&file.path).intersection(subject).count()
        }
    };
    let file_scores: Vec<_> = files.iter().zip(best_fits).map(file_score).collect();

    // Among equals every file's start comes before any file's end, so that no large one crowds out the rest.
    let start_of = |file: usize| parts.partition_point(|part| part.file < file);
    let mut ranking: Vec<_> = (0..parts.len()).collect();
    ranking.sort_by_cached_key(|&index| {
        let file = parts[index].file;
        let score = if file_scores[file] == 0 { 0 } else { file_scores[file] + 2 * fits[index] };
        (Reverse(score), index - start_of(file))
    });
    ranking
}

/// Nothing, for a file that is no text or was not read.
fn diff_in_parts(file: &EditedFile) -> Vec<String> {
    let Some(after) = file.after.text().filter(|text| !text.contains('\0')) else { return Vec::new() };
    let before = file.before.text().unwrap_or_default();
    if file.after == FileContent::NoFile {
        return Vec::new();
    }
    let mut parts: Vec<String> = Vec::new();
    for line in diff_lines(&file.path, &before, &after, Secrets::default()) {
        let shown = format!("{line}\n");
        match parts.last_mut() {
            Some(part) if part.len() < PART_BYTES && !line.starts_with("@@") => *part += &shown,
            _ => parts.push(shown),
        }
    }
    parts
}

fn heading(file: &EditedFile) -> String {
    format!("=== {} ({})\n", file.path, file.kind_of_change())
}

fn names_of(files: &[&EditedFile]) -> String {
    if files.is_empty() {
        return String::new();
    }
    let names: String = files.iter().take(MOST_NAMES).map(|file| heading(file)).collect();
    let more = if files.len() > MOST_NAMES {
        format!("and {} more\n", files.len() - MOST_NAMES)
    } else {
        String::new()
    };
    format!("\nOf these files only the names are shown:\n{names}{more}")
}
