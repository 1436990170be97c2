//! The files as they were when the last tick was bound, and how they differ now.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::edit::{Edits, FileEdit, FileVersion, StoredContent, is_same};
use crate::project::Root;
use crate::project::credential_files::{is_credential, is_in_env_folder};
use crate::project::folders::{Property, name_has};
use crate::project::tree::{File, FileSource, Tree, hex};
use crate::suite::is_source;
use crate::sys::files::{self, MIB};
use crate::sys::git::{self, Git};
use crate::text::Digest;

/// Of the files that git does not have, in one record.
const MOST_KEPT_BYTES: usize = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Baseline {
    files: BTreeMap<String, FileVersion>,
    /// Then it knows nothing of the files of other repositories.
    #[serde(skip)]
    is_of_commit: bool,
}

impl Baseline {
    /// It has no files if git has no such commit.
    pub fn of_commit(root: &Root, commit: &str) -> Self {
        let mut baseline = Self { is_of_commit: root.worktree.is_some(), ..Self::default() };
        if !baseline.is_of_commit {
            return baseline;
        }
        let git = Git::new(&root.path, Duration::from_secs(30));
        let listing = git.bytes(&["ls-tree", "-r", "-z", commit], None, usize::MAX).unwrap_or_default();
        for item in git::items(&listing).map(String::from_utf8_lossy) {
            if let Some((entry, path)) = item.split_once('\t')
                && let [mode, "blob", id] = entry.split(' ').collect::<Vec<_>>()[..]
                && let Some(version) = FileVersion::in_git(mode, id)
            {
                baseline.files.insert(path.to_owned(), version);
            }
        }
        baseline
    }
}

/// The files that may be a task's work, as they are now.
pub struct WorkFiles<'a> {
    pub root: &'a Root,
    pub tree: &'a Tree,
    /// The files outside the root, by their paths from the top of the worktree.
    pub elsewhere: &'a Tree,
    /// Those that hold the plan and the notes.
    pub not_work: Vec<&'a str>,
    /// Files as checks wrote them.
    pub check_outputs: &'a BTreeMap<String, Digest>,
    /// Of all the others.
    pub digest: Digest,
}

impl WorkFiles<'_> {
    pub fn baseline(&self) -> Baseline {
        let mut room = MOST_KEPT_BYTES;
        let mut baseline = Baseline::default();
        for (path, file, is_foreign) in self.all() {
            // Another repository may be as large as the project, and seldom changes.
            let content =
                if is_foreign { StoredContent::NotKept } else { self.store(&path, file, &mut room) };
            baseline.files.insert(path, version_of(file, content));
        }
        baseline
    }

    /// Whether a file that may be work differs from HEAD.
    pub fn has_uncommitted(&self) -> bool {
        !self.edits_since(Baseline::of_commit(self.root, "HEAD")).is_empty()
    }

    pub(super) fn edits_since(&self, mut baseline: Baseline) -> Edits {
        let mut room = MOST_KEPT_BYTES;
        let mut edits = Edits::default();
        for (path, file, is_foreign) in self.all() {
            let before = baseline.files.remove(&path);
            // A formatter that a check runs does not make the agent's code its own.
            let is_output = Tree::is_check_output(file, self.check_outputs) && !is_source(&path);
            if is_output || (is_foreign && baseline.is_of_commit) || is_as(file, before.as_ref()) {
                continue;
            }
            let content =
                if is_foreign { self.keep(&path, &mut room) } else { self.store(&path, file, &mut room) };
            edits.0.insert(path, FileEdit { before, after: Some(version_of(file, content)) });
        }
        for (path, version) in baseline.files {
            // One that has only become ignored is still there.
            if !self.root.path.join(&path).is_file() && !self.not_work.contains(&path.as_str()) {
                edits.0.insert(path, FileEdit { before: Some(version), after: None });
            }
        }
        edits
    }

    /// Whether the file at `path` has the content again that it had before `edit`.
    pub(super) fn has_undone(&self, path: &str, edit: &FileEdit) -> bool {
        self.tree.get(path).is_some_and(|file| is_as(file, edit.before.as_ref()))
    }

    /// Whether the root's own repository has the file at `path` in this `version`.
    pub(super) fn has_in_git(&self, path: &str, version: Option<&FileVersion>) -> bool {
        self.tree.get(path).is_some_and(|file| file.source == FileSource::Index && is_as(file, version))
    }

    pub(super) fn lacks(&self, path: &str) -> bool {
        self.tree.get(path).is_none() && self.root.path.join(path).symlink_metadata().is_err()
    }

    /// Each with its path from the root, and whether it lies outside the root's own repository or folder.
    fn all(&self) -> impl Iterator<Item = (String, &File, bool)> {
        let own =
            self.tree.files.iter().map(|file| (file.path.clone(), file, file.source == FileSource::Nested));
        let others =
            self.elsewhere.files.iter().map(|file| (path_from_root(self.root, &file.path), file, true));
        own.chain(others)
            .filter(|(path, file, _)| !self.not_work.contains(&path.as_str()) && !is_litter(file))
    }

    fn store(&self, path: &str, file: &File, room: &mut usize) -> StoredContent {
        let is_in_git = file.source == FileSource::Index;
        if is_in_git { StoredContent::InGit } else { self.keep(path, room) }
    }

    fn keep(&self, path: &str, room: &mut usize) -> StoredContent {
        if *room == 0 || !may_be_read(self.root, path) {
            return StoredContent::NotKept;
        }
        let Some(bytes) = files::try_read(&self.root.path.join(path), MIB) else {
            return StoredContent::NotKept;
        };
        *room = room.saturating_sub(bytes.len().max(4096));
        StoredContent::kept(&bytes)
    }
}

/// Neither a credential, nor a link, which may lead to one outside the project.
pub(super) fn may_be_read(root: &Root, path: &str) -> bool {
    let file = root.path.join(path);
    !file.is_symlink() && !is_in_env_folder(Path::new(path)) && !is_credential(&file)
}

/// For a path from the top of the worktree.
pub(super) fn path_from_root(root: &Root, from_top: &str) -> String {
    let below_top = root.below_top();
    match Path::new(from_top).strip_prefix(below_top) {
        Ok(inside) => inside.to_string_lossy().into_owned(),
        Err(_) => "../".repeat(below_top.components().count()) + from_top,
    }
}

/// What a tool leaves behind where no `.gitignore` names it.
fn is_litter(file: &File) -> bool {
    file.source == FileSource::Untracked && is_in_cache_folder(&file.path)
}

pub(super) fn is_in_cache_folder(path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| name_has(folder.as_ref(), Property::Unwatched))
}

fn version_of(file: &File, content: StoredContent) -> FileVersion {
    FileVersion { id: hex(&file.id), is_executable: file.executable, content }
}

fn is_as(file: &File, version: Option<&FileVersion>) -> bool {
    is_same(Some(&version_of(file, StoredContent::NotKept)), version)
}
