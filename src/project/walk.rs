//! Walking the files below a folder, without the help of git.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::iter;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

/// Gives its start and all that is below it, each folder before what it holds. It follows a link
/// only if that is the start, and passes over what cannot be read.
pub struct Walker(WalkBuilder);

impl Walker {
    pub fn new(start: &Path) -> Self {
        let mut builder = WalkBuilder::new(start);
        builder.standard_filters(false);
        Self(builder)
    }

    /// Leaves out the files and folders with such a name, but never the start.
    pub fn skip_names(mut self, is_skipped: fn(&OsStr) -> bool) -> Self {
        self.0.filter_entry(move |entry| !is_skipped(entry.file_name()));
        self
    }

    /// Leaves out what a `.gitignore` on the way excludes, even where there is no repository.
    pub fn skip_ignored(mut self) -> Self {
        self.0.git_ignore(true).require_git(false);
        self
    }

    pub fn max_depth(mut self, depth: usize) -> Self {
        self.0.max_depth(Some(depth));
        self
    }

    pub fn sorted(mut self) -> Self {
        self.0.sort_by_file_name(Ord::cmp);
        self
    }

    pub fn entries(self) -> impl Iterator<Item = DirEntry> {
        self.0.build().flatten()
    }
}

pub struct WalkEntry {
    /// From the `top` of the walk.
    pub path: PathBuf,
    pub metadata: Metadata,
}

/// Says whether to walk a folder, given `top` and the folder's path from there.
type Enters = fn(&Path, &Path) -> bool;

/// `path` in `top` and all that is below it, less each folder that `enters` turns down.
/// No link is followed, even if `path` is one.
pub fn walk(top: &Path, path: &Path, enters: Enters) -> Box<dyn Iterator<Item = WalkEntry>> {
    let start = top.join(path);
    let Ok(metadata) = start.symlink_metadata() else { return Box::new(iter::empty()) };
    if !metadata.is_dir() {
        let entry = start.strip_prefix(top).ok().map(|path| WalkEntry { path: path.to_owned(), metadata });
        return Box::new(entry.into_iter());
    }
    if !enters(top, path) {
        return Box::new(iter::empty());
    }

    let mut walker = Walker::new(&start);
    let filter_top = top.to_owned();
    walker.0.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !is_folder || entry.path().strip_prefix(&filter_top).is_ok_and(|folder| enters(&filter_top, folder))
    });
    let top = top.to_owned();
    Box::new(walker.entries().filter_map(move |entry| {
        let path = entry.path().strip_prefix(&top).ok()?.to_owned();
        Some(WalkEntry { path, metadata: entry.metadata().ok()? })
    }))
}

/// As [`walk`], less the folders themselves.
pub fn files(top: &Path, path: &Path, enters: Enters) -> impl Iterator<Item = WalkEntry> + use<> {
    walk(top, path, enters).filter(|entry| !entry.metadata.is_dir())
}

/// Every file at or below `path` in `top`.
pub fn all_files(top: &Path, path: &Path) -> impl Iterator<Item = WalkEntry> + use<> {
    files(top, path, |_, _| true)
}

/// The folders that `path` lies in, outermost first, less `top` itself.
pub fn folders_around(path: &Path) -> Vec<&Path> {
    let mut folders: Vec<_> =
        path.ancestors().skip(1).filter(|folder| folder.file_name().is_some()).collect();
    folders.reverse();
    folders
}

/// The outermost of the folders around `path` that is missing, or is a link or a file.
pub fn first_gap<'p>(top: &Path, path: &'p Path) -> Option<&'p Path> {
    folders_around(path).into_iter().find(|folder| !is_folder(&top.join(folder)))
}

/// A link to a folder is none.
pub fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}
