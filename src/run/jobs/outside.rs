//! The files that a task writes outside git. They land with its work, or wait with it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::record::{JobRecord, files_of_branch};
use crate::gate::Gate;
use crate::project::folders::{Property, is_cache, name_has};
use crate::project::walk;
use crate::project::workcopy::copy_paths;
use crate::sys::files;

/// Such a file is made anew by a tool, so it is no news if two tasks both write it.
const MADE_ENDINGS: &str = ".o .d .class .log .tsbuildinfo .coverage .eslintcache";

/// Each file at or below `path` in `top` that has been written `since`, or whose folder `other` lacks.
pub fn find_own(top: &Path, other: &Path, path: &Path, since: Timestamp) -> Vec<PathBuf> {
    let enters = |top: &Path, folder: &Path| !is_cache(&top.join(folder)) && !folder.ends_with(".git");
    // The files of a folder that was moved show no change.
    let is_in_new_folder = |path: &Path| {
        let Some(folder) = walk::first_gap(other, path) else { return false };
        // Otherwise it is another task that has put a link in its place.
        let has_changed = top.join(folder).metadata().is_ok_and(|folder| files::was_written(&folder, since));
        has_changed || other.join(folder).symlink_metadata().is_err()
    };
    walk::files(top, path, enters)
        .filter(|file| files::was_written(&file.metadata, since) || is_in_new_folder(&file.path))
        .map(|file| file.path)
        .collect()
}

fn own_files(record: &mut JobRecord) -> Vec<PathBuf> {
    std::mem::take(&mut record.own_files).into_iter().collect()
}

/// Whether the task has its own file at `path`, in the place of a folder around it, or inside it.
pub fn overlaps(record: &JobRecord, path: &Path) -> bool {
    let own = &record.own_files;
    path.ancestors().any(|part| own.contains(part))
        || own.range(path.to_owned()..).next().is_some_and(|next| next.starts_with(path))
}

/// Of the files that have `landed` since the task began, those of which it has its own version.
pub fn clashes(record: &JobRecord, landed: &[PathBuf]) -> Vec<PathBuf> {
    let is_made = |path: &Path| {
        path.iter().any(|part| name_has(part, Property::MadeAnew))
            || MADE_ENDINGS.split(' ').any(|ending| path.to_string_lossy().ends_with(ending))
    };
    landed.iter().filter(|path| overlaps(record, path) && !is_made(path)).cloned().collect()
}

/// Gives the run's worktree the files of a task that has landed, and returns them.
pub fn pass_on(record: &mut JobRecord, run: &Gate) -> Result<Vec<PathBuf>> {
    let paths = own_files(record);
    copy_paths(&record.top, run.root.git_top()?, &paths)?;
    let _ = std::fs::remove_dir_all(files_of_branch(&run.store, &record.branch));
    Ok(paths)
}

/// Keeps the files of a task that has not landed for its next try, and gives the copy the run's versions again.
pub fn put_away(record: &mut JobRecord, run: &Gate) -> Result<()> {
    let paths = own_files(record);
    copy_paths(&record.top, &files_of_branch(&run.store, &record.branch), &paths)?;
    record.save(&run.store)?;
    for path in paths.iter().filter(|path| walk::first_gap(&record.top, path).is_none()) {
        let _ = std::fs::remove_file(record.top.join(path));
    }
    copy_paths(run.root.git_top()?, &record.top, &paths)
}

/// Gives the copy what [`put_away`] has kept for its task.
pub fn take_out(record: &mut JobRecord, run: &Gate) -> Result<()> {
    let folder = files_of_branch(&run.store, &record.branch);
    record.own_files.extend(walk::all_files(&folder, Path::new("")).map(|file| file.path));
    copy_paths(&folder, &record.top, &record.own_files.iter().cloned().collect::<Vec<_>>())
}
