//! Looking for the file that holds the tasks, where PROMPT.md has none.

use std::path::Path;

use anyhow::{Result, bail};

use super::{has_tasks, read};
use crate::plan::document::Document;
use crate::plan::file_names::mentioned_files;
use crate::plan::format::Format;
use crate::plan::task::Mark;
use crate::project::Root;

/// Names that people and their tools give to task lists.
const TASK_FILES: [&str; 12] = [
    "fix_plan.md",
    "@fix_plan.md",
    "IMPLEMENTATION_PLAN.md",
    "TODO.md",
    "TODOS.md",
    "tasks.md",
    "task_plan.md",
    "PLAN.md",
    "RALPH_TASK.md",
    "prd.json",
    "feature_list.json",
    "tasks.json",
];
/// Boxes in a README or in a guide for agents are seldom this loop's work.
const GUIDES: [&str; 5] = ["README.md", "CONTRIBUTING.md", "CLAUDE.md", "AGENTS.md", "AGENT.md"];
/// A list in another data format is known by its name, since a PROMPT.md may name any config file.
const LIST_NAMES: [&str; 8] = ["feature", "task", "todo", "plan", "prd", "issue", "backlog", "stories"];

/// The task file that a PROMPT.md without tasks names. It is an error if there are several.
pub fn task_file_named_in(root: &Root, prompt_name: &str, prompt: &Document) -> Result<Option<String>> {
    let mut named = existing_files_named_in(root, prompt.text());
    named.retain(|path| path != prompt_name);
    let mut found = likeliest_task_files(root, named);
    if found.len() > 1 {
        let first = &found[0];
        bail!(
            "{prompt_name} has no tasks and names several task files: {}\n\
             hint: choose one with `--plan {}`, or `plan = {first:?}` in the config",
            found.join(", "),
            crate::text::quoted(first)
        );
    }
    Ok(found.pop())
}

fn existing_files_named_in(root: &Root, text: &str) -> Vec<String> {
    // Undo Markdown's escaped underscores, then make Windows paths and absolute paths look like the rest.
    let root_prefix = format!("{}/", root.path.display());
    let text = text.replace("\\_", "_").replace('\\', "/").replace(&root_prefix, "");
    let mut files = Vec::new();
    for mention in mentioned_files(&text) {
        if let Some(file) = existing_file(root, mention)
            && !files.contains(&file)
        {
            files.push(file);
        }
    }
    files
}

fn existing_file(root: &Root, mention: &str) -> Option<String> {
    // `@file` is how a prompt attaches a file, but some file names do begin with `@`.
    for spelling in [mention, mention.trim_start_matches(['@', '_'])] {
        let path = spelling.trim_start_matches("./");
        let may_leave_root = path.starts_with('/') || path.contains("..");
        if may_leave_root {
            continue;
        }
        if let Some(file) = root.file_named(path) {
            return Some(file);
        }
    }
    None
}

/// Files with a usual name come first, even if they have no tasks yet.
fn likeliest_task_files(root: &Root, paths: Vec<String>) -> Vec<String> {
    let (usual, mut others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| has_usual_name(path));
    if usual.is_empty() {
        // One that does not parse is kept, so that its error is shown.
        let is_broken_list = |path: &str| sounds_like_a_list(path) && read(root, path, None).is_err();
        others.retain(|path| may_be_task_file(path) && (has_tasks(root, path) || is_broken_list(path)));
        return others;
    }
    let with_tasks: Vec<_> = usual.iter().filter(|path| has_tasks(root, path)).cloned().collect();
    if with_tasks.is_empty() { usual } else { with_tasks }
}

pub(super) fn has_usual_name(path: &str) -> bool {
    let stem = stem(path);
    let is_list =
        matches!(&*stem, "tasks" | "todo" | "todos" | "prd" | "backlog") && Format::of(path).is_data();
    is_list || file_name_is_one_of(path, &TASK_FILES)
}

pub(super) fn may_be_task_file(path: &str) -> bool {
    match Format::of(path) {
        Format::Markdown => !file_name_is_one_of(path, &GUIDES),
        Format::Json => true,
        Format::JsonLines | Format::Yaml | Format::OtherData => sounds_like_a_list(path),
    }
}

pub(super) fn sounds_like_a_list(path: &str) -> bool {
    let stem = stem(path);
    LIST_NAMES.iter().any(|name| stem.contains(name))
}

fn stem(path: &str) -> String {
    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn file_name_is_one_of(path: &str, names: &[&str]) -> bool {
    let file_name = Path::new(path).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    names.iter().any(|name| name.eq_ignore_ascii_case(&file_name))
}

/// The files with open tasks that a person's prompt names. The loop's own `plan` counts without being read.
pub fn task_files_named_in(root: &Root, prompt: &str, plan: Option<&str>) -> Vec<String> {
    let has_open_task = |path: &str| match read(root, path, None) {
        Ok(Some(document)) => document.plan.tasks.iter().any(|task| task.mark == Mark::Open),
        _ => false,
    };
    let mut files = existing_files_named_in(root, prompt);
    files.retain(|path| {
        !file_name_is_one_of(path, &GUIDES)
            && (plan == Some(path) || (may_be_task_file(path) && has_open_task(path)))
    });
    files
}
