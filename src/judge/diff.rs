//! A bounded view of what has changed, for a model to read.

use std::cmp::Reverse;
use std::time::Duration;

use crate::project::Root;
use crate::project::tree::{self, File, FileSource, Tree};
use crate::sys::files;
use crate::sys::git::Git;
use crate::text::{head, plain};

const MAX_BYTES: usize = 40_000;
/// So that one lock file cannot crowd out the rest.
const MAX_BYTES_PER_FILE: usize = 8_000;
const MAX_PATCH_BYTES: usize = 4 << 20;
const GIT_TIME_LIMIT: Duration = Duration::from_secs(30);

/// The changes since `commit`, except in the files in `leave_out`. Without a commit, the newest files.
pub fn since(commit: Option<&str>, root: &Root, tree: &Tree, leave_out: &[&str]) -> String {
    let patch = commit.and_then(|commit| patch_since(commit, root, tree, leave_out));

    let mut whole_files = Vec::new();
    for file in &tree.files {
        let is_covered_by_patch = patch.is_some() && file.source != FileSource::Untracked;
        if !is_covered_by_patch && !leave_out.contains(&file.path.as_str()) && !may_hold_secrets(&file.path) {
            whole_files.push(file);
        }
    }
    sort_newest_first(&mut whole_files, root);

    let patch = patch.unwrap_or_default();
    let patch_sections = patch.split("\ndiff --git ").map(str::to_owned);
    // A file is read only when its turn comes, since most of them may not fit.
    let file_sections = whole_files.into_iter().map(|file| whole_file_section(file, root));
    join_within_limit(patch_sections.chain(file_sections))
}

/// What `git diff` says, or `None` if it fails.
fn patch_since(commit: &str, root: &Root, tree: &Tree, leave_out: &[&str]) -> Option<String> {
    let mut exclusions = Vec::new();
    for path in leave_out {
        if tree.get(path).is_some() {
            exclusions.push(format!(":(exclude,literal){path}"));
        }
    }
    let mut arguments = vec!["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--relative"];
    arguments.extend(["--stat", "-p", commit, "--", "."]);
    arguments.extend(exclusions.iter().map(String::as_str));

    let patch = Git::new(&root.path, GIT_TIME_LIMIT).bytes(&arguments, None, MAX_PATCH_BYTES).ok()?;
    Some(String::from_utf8_lossy(&patch).into_owned())
}

/// Outside git, there may be no `.gitignore` to keep `.env` files out of the tree.
fn may_hold_secrets(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with(".env")
}

fn sort_newest_first(list: &mut [&File], root: &Root) {
    list.sort_by_cached_key(|file| {
        let metadata = root.path.join(&file.path).symlink_metadata().ok();
        Reverse(metadata.as_ref().map(files::change_time))
    });
}

fn whole_file_section(file: &File, root: &Root) -> String {
    let content = text_to_show(file, root).unwrap_or_default();
    format!("whole file {}\n{content}", file.path)
}

fn text_to_show(file: &File, root: &Root) -> Option<String> {
    let path = root.path.join(&file.path);
    // A link may lead out of the project, to something that no model should be sent.
    if path.is_symlink() {
        return None;
    }
    let bytes = tree::read(&path)?;
    let is_binary = bytes.contains(&0);
    if is_binary {
        return None;
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Joins as many sections as fit, and says wherever something is left out.
fn join_within_limit(sections: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for section in sections {
        if section.is_empty() {
            continue;
        }
        if text.len() >= MAX_BYTES {
            text += "(more changes are left out)\n";
            break;
        }
        let room = MAX_BYTES_PER_FILE.min(MAX_BYTES - text.len());
        let shown = head(&section, room);
        text += &plain(shown);
        text += "\n";
        if shown.len() < section.len() {
            text += "(the rest is left out)\n";
        }
    }
    text
}
