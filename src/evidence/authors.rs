//! When each file was written, so that the machine can say by whom.

use std::fs::Metadata;
use std::path::Path;

use jiff::Timestamp;

use crate::machine::{Changes, FileChange};
use crate::project::Root;
use crate::sys::files;
use crate::verdict::pins::Author;

#[derive(Clone, Copy)]
pub struct Authors<'a> {
    pub root: &'a Root,
    pub changes: &'a Changes,
}

impl Authors<'_> {
    /// `name` is the file's path from the root.
    pub fn change_of(&self, name: &str) -> FileChange<'_> {
        if let Changes::By(author) = self.changes {
            return FileChange::By(*author);
        }
        let path = self.root.file(name);
        self.changes.of_file(&path, written(&path))
    }

    /// For a file whose two authors' changes are not kept apart.
    pub fn of(&self, name: &str) -> Author {
        match self.change_of(name) {
            FileChange::By(author) => author,
            FileChange::ByBoth(_) => Author::Agent,
        }
    }

    /// Whether the person has had the files last.
    pub fn end_with_person(&self) -> bool {
        *self.changes != Changes::By(Author::Agent)
    }
}

fn written(path: &Path) -> Option<Timestamp> {
    if let Ok(meta) = path.metadata() {
        return time_of(&meta);
    }
    // Removing a file changes its folder, but so does replacing any other file there.
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let changed = time_of(&folder.metadata().ok()?)?;
    let is_explained = |meta: Metadata| {
        time_of(&meta).is_some_and(|time| time + jiff::SignedDuration::from_millis(50) >= changed)
    };
    let mut files_there = folder.read_dir().ok()?.flatten().filter_map(|entry| entry.metadata().ok());
    if files_there.any(is_explained) { None } else { Some(changed) }
}

/// A modification time can be set to anything, so it counts only up to the time of the last change.
fn time_of(meta: &Metadata) -> Option<Timestamp> {
    let (seconds, nanoseconds) = files::change_time(meta);
    let changed = Timestamp::new(seconds, nanoseconds.try_into().ok()?).ok()?;
    let modified = Timestamp::try_from(meta.modified().ok()?).ok()?;
    Some(changed.min(modified))
}
