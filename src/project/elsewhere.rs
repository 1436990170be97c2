//! Work that the root's own tree does not show: in the rest of the repository, and in ignored repositories.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::folders::{Property, folder_has};
use super::root::Root;
use super::tree::Tree;
use super::walk;
use crate::sys::Worktree;
use crate::sys::files::path_from;
use crate::sys::git::{self, Git};

/// How far below an ignored folder a repository is looked for.
const DEPTH: usize = 3;
const MOST_FOLDERS: usize = 2000;
const MOST_REPOSITORIES: usize = 50;

/// Those files, with paths from the top of the worktree.
pub fn scan(root: &Root, time_limit: Duration) -> Tree {
    let mut tree = Tree::default();
    let Some(top) = root.top() else { return tree };
    if let Ok(below) = root.path.strip_prefix(top)
        && root.path != top
    {
        tree = Tree::scan(&Root::at(top), time_limit);
        tree.files.retain(|file| !Path::new(&file.path).starts_with(below));
    }
    let arguments = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let listing = Git::new(top, time_limit).bytes(&arguments, None, usize::MAX).unwrap_or_default();
    let ignored: Vec<_> =
        git::items(&listing).filter_map(|item| item.strip_suffix(b"/")).map(path_from).collect();
    for repository in ignored_repositories(top, &ignored) {
        for mut file in Tree::scan(&Root::at(&top.join(&repository)), time_limit).files {
            file.path = format!("{}/{}", repository.display(), file.path);
            tree.files.push(file);
        }
    }
    tree
}

/// The repositories at or a little below the `ignored` paths, in order.
pub fn ignored_repositories(top: &Path, ignored: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut level = ignored.to_vec();
    for _ in 0..=DEPTH {
        level.retain(|folder| !folder_has(folder, Property::NoOwnRepositories));
        level.retain(|folder| walk::is_folder(&top.join(folder)));
        level.sort();
        level.truncate(MOST_FOLDERS);
        let mut next = Vec::new();
        for folder in level {
            if Worktree::at(&top.join(&folder)).is_some() {
                found.push(folder);
            } else {
                next.extend(folders_in(top, &folder));
            }
        }
        level = next;
    }
    found.sort();
    found.dedup();
    found.truncate(MOST_REPOSITORIES);
    found
}

fn folders_in(top: &Path, folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = top.join(folder).read_dir() else { return Vec::new() };
    let folders = entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.map(|entry| folder.join(entry.file_name())).collect()
}
