//! Looking for task lists where people and their tools keep them.

use std::ffi::OsStr;
use std::path::Path;

use super::has_tasks;
use super::search::{has_usual_name, may_be_task_file, sounds_like_a_list};
use crate::project::Root;
use crate::project::walk::Walker;

const FOLDERS: [&str; 20] = [
    ".ralph",
    ".ralphy",
    "ralph",
    "scripts/ralph",
    ".agent",
    ".agents",
    ".taskmaster/tasks",
    ".beads",
    ".cursor/plans",
    ".claude/plans",
    ".planning",
    "tasks",
    "plans",
    "specs",
    ".kiro/specs",
    "openspec/changes",
    "docs/plans",
    "docs/tasks",
    "docs/specs",
    "docs/superpowers/plans",
];
const DEEPEST: usize = 3;
/// A hook in a project without a plan looks too, so this has to stay quick.
const MOST_ENTRIES_IN_FOLDER: usize = 300;

/// Files with tasks in their usual places.
pub fn task_files_near(root: &Root) -> Vec<String> {
    let in_root = names_in(&root.path);
    let is_likely = |name: &&String| has_usual_name(name) || (is_plan_file(name) && sounds_like_a_list(name));
    let mut found: Vec<_> = in_root.iter().filter(is_likely).cloned().collect();
    found.extend(in_root.iter().find(|name| name.eq_ignore_ascii_case("AGENTS.md")).cloned());
    if in_root.iter().any(|name| name == "docs") {
        found.extend(
            names_in(&root.path.join("docs")).iter().filter(is_likely).map(|name| format!("docs/{name}")),
        );
    }
    found.retain(|name| has_tasks(root, name));

    for folder in FOLDERS {
        if in_root.iter().any(|name| Path::new(folder).starts_with(name)) {
            found.extend(task_files_in(root, folder));
        }
    }
    found.sort();
    found
}

/// Beside a `tasks.md` or a `prd.json`, other files with boxes are only checklists.
fn task_files_in(root: &Root, folder: &str) -> Vec<String> {
    let walker =
        Walker::new(&root.path.join(folder)).skip_names(is_old_or_sample).max_depth(DEEPEST).sorted();
    let entries = walker.entries().take(MOST_ENTRIES_IN_FOLDER);
    let files = entries.map(|entry| root.relative(entry.path())).filter(|path| is_plan_file(path));

    let (mut usual, mut others): (Vec<_>, Vec<_>) = files.partition(|path| has_usual_name(path));
    usual.retain(|path| has_tasks(root, path));
    // spec-kit's `plan.md` is the design, and its `tasks.md` the list.
    let lists = usual.clone();
    usual.retain(|path| {
        path.strip_suffix("plan.md").is_none_or(|at| !lists.contains(&format!("{at}tasks.md")))
    });
    if !usual.is_empty() {
        return usual;
    }
    others.retain(|path| has_tasks(root, path));
    others
}

fn is_plan_file(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default().to_ascii_lowercase();
    ["md", "json", "jsonl", "yaml", "yml"].iter().any(|known| extension == *known) && may_be_task_file(path)
}

fn is_old_or_sample(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    ["archive", "template", "example"]
        .iter()
        .any(|word| name.starts_with(word) || name.contains(&format!(".{word}")))
}

/// A folder that cannot be read counts as empty.
fn names_in(folder: &Path) -> Vec<String> {
    let Ok(entries) = folder.read_dir() else { return Vec::new() };
    entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
}
