//! Who has changed each file: the person or the agent.

use std::fs::Metadata;
use std::path::Path;

use jiff::Timestamp;

use super::Author;
use crate::agents::interruption::Interruption;
use crate::project::Root;
use crate::sys::files;
use crate::text::pattern;

#[derive(Clone, Copy)]
pub struct Authors<'a> {
    pub root: &'a Root,
    pub changed_by: &'a ChangedBy,
}

impl Authors<'_> {
    /// `name` is the file's path from the root.
    pub fn change_of(&self, name: &str) -> FileChange<'_> {
        match self.changed_by {
            ChangedBy::Person => FileChange::By(Author::Person),
            ChangedBy::Agent => FileChange::By(Author::Agent),
            ChangedBy::Both(interruption) => {
                let path = self.root.file(name);
                change_around(interruption, &path, written(&path))
            }
        }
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
        *self.changed_by != ChangedBy::Agent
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

/// Whose the changes since the last observation are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangedBy {
    Person,
    /// All that changes while a turn goes on is the agent's, the checks' doing included.
    Agent,
    /// The agent until the interruption, and the person after it.
    Both(Interruption),
}

/// Who has changed one file, if it has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChange<'a> {
    By(Author),
    /// The agent left it with this content, and the person went on from there.
    ByBoth(&'a str),
}

/// `written` is when the file was last written or removed, if that can be told.
fn change_around<'a>(
    interruption: &'a Interruption,
    path: &Path,
    written: Option<Timestamp>,
) -> FileChange<'a> {
    let Some(written) = written else { return FileChange::By(Author::Agent) };
    // What cannot be told apart stays in doubt.
    if written <= interruption.at || interruption.commands.iter().any(|command| may_write(command, path)) {
        return FileChange::By(Author::Agent);
    }
    match interruption.edited.get(path) {
        Some(Some(content)) => FileChange::ByBoth(content),
        Some(None) => FileChange::By(Author::Agent),
        None => FileChange::By(Author::Person),
    }
}

fn may_write(command: &str, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let writes = pattern!(
        r"(?:^|[^2])>[^&]| -[a-zA-Z]*i\b|\b(?:tee|mv|cp|rm|ed|patch|checkout|restore|python3?|node)\b"
    );
    command.contains(&*name) && writes.is_match(command.as_bytes())
}
