//! The files that a scan has found.

use std::collections::BTreeMap;

use super::content::BlobId;
use crate::text::Digest;

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub id: BlobId,
    pub executable: bool,
    pub source: FileSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileSource {
    /// Clean, so the repository has this content.
    Index,
    Dirty,
    Untracked,
    /// In a submodule or another repository below the root.
    Nested,
}

impl File {
    pub(super) fn new(path: String, id: BlobId, executable: bool, source: FileSource) -> Self {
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
