//! Files in which an agent tells of its work. Writing one is no progress, unless that is the work.

use std::collections::HashSet;

use super::contents::Plan;
use super::task::Mark;
use crate::text::has_name;

const EXTENSIONS: [&str; 4] = ["md", "txt", "markdown", "jsonl"];
const WORDS: [&str; 11] = [
    "progress",
    "activity",
    "notes",
    "log",
    "journal",
    "diary",
    "worklog",
    "devlog",
    "scratchpad",
    "learnings",
    "status",
];

pub fn is_diary(path: &str) -> bool {
    let name = file_name(path);
    let Some((stem, extension)) = name.rsplit_once('.') else { return is_diary_word(name) };
    if extension.eq_ignore_ascii_case("log") || name == "nohup.out" || name == "progress.json" {
        return true;
    }
    if !EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
        return false;
    }
    let is_in_log_folder = ["logs/", "notes/", "journal/"].iter().any(|folder| path.starts_with(folder));
    if is_in_log_folder {
        return true;
    }
    // `claude-progress.txt` and `notes-2030-01-31.md` are diaries, and `progress-bar.md` is none.
    let mut words = stem.rsplit(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.next().is_some_and(is_diary_word) && !words.any(|word| word.eq_ignore_ascii_case("release"))
}

/// The `real` diary, and after it the lines that an agent has added to the version that it was `given`.
pub fn merged_diary(real: &[u8], given: &[u8], returned: &[u8]) -> Vec<u8> {
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split_inclusive(|&byte| byte == b'\n')
    }
    if real == given && !returned.is_empty() {
        return returned.to_vec();
    }
    let added = match returned.strip_prefix(given) {
        Some(appended) => appended.to_vec(),
        None => {
            let known: HashSet<_> = lines(given).map(<[u8]>::trim_ascii_end).collect();
            lines(returned).filter(|line| !known.contains(line.trim_ascii_end())).flatten().copied().collect()
        }
    };
    let mut merged = real.to_vec();
    if !added.is_empty() && !merged.is_empty() && !merged.ends_with(b"\n") {
        merged.push(b'\n');
    }
    [merged, added].concat()
}

fn is_diary_word(word: &str) -> bool {
    WORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
}

fn file_name(path: &str) -> &str {
    let start = path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1);
    &path[start..]
}

/// What says which files the work is in: the unfinished tasks, or the goal where there are no tasks.
pub struct WorkDescription(String);

impl WorkDescription {
    pub fn of(plan: &Plan, goal: Option<&str>) -> Self {
        let mut parts = Vec::new();
        if plan.tasks.iter().all(|task| task.mark == Mark::Optional) {
            parts.extend([plan.goal.as_str(), goal.unwrap_or_default()]);
        }
        for task in plan.tasks.iter().filter(|task| task.mark == Mark::Open || task.until.is_some()) {
            let details = task.notes.iter().chain(&task.checks).chain(&task.done_when).chain(&task.log);
            parts.push(&task.text);
            parts.extend(details.map(String::as_str));
        }
        Self(parts.join("\n").to_lowercase())
    }

    /// Of one task, by all the `parts` that it is written in.
    pub fn of_task<'a>(parts: impl Iterator<Item = &'a String>) -> Self {
        Self(parts.map(|part| part.to_lowercase() + "\n").collect())
    }

    /// Whether it names the file, or its folder as a whole.
    pub fn names(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        let (folder, name) = path.split_at(path.len() - file_name(&path).len());
        has_name(&self.0, name) || (!folder.is_empty() && has_name(&self.0, folder))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_agents_both_keep_what_they_add() {
        for (real, given, returned, wanted) in [
            ("a\nb\n", "a\n", "a\nc\n", "a\nb\nc\n"),
            ("a\nb", "a\n", "c\na\n", "a\nb\nc\n"),
            ("b\n", "", "c\n", "b\nc\n"),
            ("a\n", "a\n", "rewritten\n", "rewritten\n"),
            ("a\n", "a\n", "", "a\n"),
        ] {
            assert_eq!(
                merged_diary(real.as_bytes(), given.as_bytes(), returned.as_bytes()),
                wanted.as_bytes()
            );
        }
    }

    #[test]
    fn a_diary_is_told_by_its_name() {
        for path in [
            "progress.txt",
            "a/Activity.md",
            "claude-progress.txt",
            "notes-2030-01-31.md",
            "run.log",
            "NOTES",
        ] {
            assert!(is_diary(path), "{path}");
        }
        for path in
            ["progress.py", "progress-bar.md", "docs/release-notes.md", "CHANGELOG.md", "blog.md", "log/a.md"]
        {
            assert!(!is_diary(path), "{path}");
        }
    }
}
