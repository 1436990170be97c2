//! The content of every file under the root that git does not ignore.
//!
//! A file is known by its git blob id, taken from the index while the file is clean.
//! So a scan reads only dirty files, and a commit by itself changes nothing.

mod content;
mod ids;
mod listing;
mod scan;

use std::collections::BTreeMap;
use std::time::Duration;

use super::config::Globs;
use super::root::Root;
use crate::text::Digest;
use scan::{Scan, Wanted};

pub use content::{BlobId, content_digest, read};

/// How long [`Tree::matching`] may search the disk.
const MATCHING_TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub id: BlobId,
    executable: bool,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Clean, so the repository has this content.
    Index,
    Dirty,
    Untracked,
    /// In a submodule or another repository below the root.
    Nested,
}

impl File {
    fn new(path: String, id: BlobId, executable: bool, source: Source) -> Self {
        Self { path, id, executable, source }
    }

    /// A digest of its content and of whether it is executable.
    pub fn digest(&self) -> Digest {
        let executable = [u8::from(self.executable)];
        Digest::of([self.id.as_slice(), &executable].concat())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Sorted by path.
    pub files: Vec<File>,
    /// The files that a merge has left with a conflict.
    pub unmerged: Vec<String>,
    /// Why the scan may have missed a change.
    pub gap: Option<String>,
    /// Why git was not used, although there is a repository.
    pub fallback: Option<String>,
}

impl Tree {
    pub fn scan(root: &Root, time_limit: Duration) -> Self {
        let mut scan = Scan::new(&root.path, time_limit);
        if root.worktree.is_some()
            && let Err(error) = scan.add_repository("")
        {
            scan.tree.files.clear();
            scan.tree.fallback = Some(format!("{error:#}").replace('\n', "; "));
        }
        // Either there is no repository, or git failed, or the repository ignores the whole root.
        if scan.tree.files.is_empty() {
            scan.walk("", Wanted::NotIgnored);
        }
        scan.finish()
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        let index = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(&self.files[index])
    }

    /// One digest of the paths, modes and contents of the files that `include` accepts.
    pub fn digest(&self, include: impl Fn(&File) -> bool) -> Digest {
        const USUAL_BYTES_PER_FILE: usize = 64;
        let mut bytes = Vec::with_capacity(USUAL_BYTES_PER_FILE * self.files.len());
        for file in &self.files {
            if include(file) {
                bytes.extend_from_slice(file.path.as_bytes());
                bytes.push(u8::from(file.executable));
                bytes.extend_from_slice(&file.id);
            }
        }
        Digest::of(bytes)
    }

    /// The files that `globs` match.
    ///
    /// A pattern that matches nothing in this tree may be meant for files that git ignores,
    /// so the disk is searched for it. With `ignored_too`, the disk is searched for every pattern.
    pub fn matching(&self, root: &Root, globs: &Globs, ignored_too: bool) -> Self {
        let mut scan = Scan::new(&root.path, MATCHING_TIME_LIMIT);
        for (folder, matcher) in globs.matchers() {
            let mut has_match = false;
            for file in &self.files {
                if file.path.starts_with(&folder) && matcher.is_match(&file.path) {
                    scan.tree.files.push(file.clone());
                    has_match = true;
                }
            }
            if ignored_too || !has_match {
                scan.walk(&folder, Wanted::Matching(&matcher));
            }
        }
        scan.finish()
    }

    /// The files of `after` that are new or changed since `self`.
    pub fn written_in<'a>(&self, after: &'a Self) -> impl Iterator<Item = &'a File> {
        let mut written = Vec::new();
        // Both lists are sorted, so one pass over each is enough.
        let mut index = 0;
        for file in &after.files {
            while index < self.files.len() && self.files[index].path < file.path {
                index += 1;
            }
            let is_unchanged =
                self.files.get(index).is_some_and(|old| old.path == file.path && old.id == file.id);
            if !is_unchanged {
                written.push(file);
            }
        }
        written.into_iter()
    }

    /// Whether `file` is still as a check wrote it.
    pub fn is_check_output(file: &File, check_outputs: &BTreeMap<String, Digest>) -> bool {
        check_outputs.get(&file.path).is_some_and(|written| *written == file.digest())
    }
}
