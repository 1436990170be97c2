//! Looking below a folder without following a link. Each `path` is from that folder, `top`.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub struct Entry {
    pub path: PathBuf,
    pub metadata: Metadata,
}

/// `path` and all that is below it, each folder before what it holds. What cannot be read is passed over,
/// and so is each folder that `enters` turns down.
pub fn walk<'a, F: FnMut(&Path) -> bool + 'a>(
    top: &'a Path,
    path: &Path,
    mut enters: F,
) -> impl Iterator<Item = Entry> + use<'a, F> {
    let from_top = move |entry: &walkdir::DirEntry| entry.path().strip_prefix(top).ok().map(Path::to_owned);
    WalkDir::new(top.join(path))
        .follow_root_links(false)
        .into_iter()
        .filter_entry(move |entry| {
            !entry.file_type().is_dir() || from_top(entry).is_some_and(|path| enters(&path))
        })
        .flatten()
        .filter_map(move |entry| Some(Entry { path: from_top(&entry)?, metadata: entry.metadata().ok()? }))
}

/// As [`walk`], less the folders themselves.
pub fn files<'a, F: FnMut(&Path) -> bool + 'a>(
    top: &'a Path,
    path: &Path,
    enters: F,
) -> impl Iterator<Item = Entry> + use<'a, F> {
    walk(top, path, enters).filter(|entry| !entry.metadata.is_dir())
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
