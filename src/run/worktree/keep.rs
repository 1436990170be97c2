//! Saving the files of a worktree that no checkpoint holds.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::project::folders::is_cache;
use crate::project::walk;
use crate::project::workcopy::{self, history};
use crate::sys::files;

/// Adds `path`, or what is in it, to `found` where the `worktree` has it and the `checkout` does not have the same.
pub fn find_own(worktree: &Path, checkout: &Path, path: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let own = worktree.join(path);
    let is_borrowed = path.ends_with(".git") && history::original_of(&own.with_file_name("")).is_some();
    if own.symlink_metadata().is_err() || is_cache(&own) || is_borrowed {
        return Ok(());
    }
    if !walk::is_folder(&own) {
        if !workcopy::is_as_copied(checkout, worktree, path) {
            found.push(path.to_owned());
        }
        return Ok(());
    }
    if !walk::is_folder(&checkout.join(path)) {
        found.push(path.to_owned());
        return Ok(());
    }
    // The manifest on the branch says what has been installed since.
    if path.ends_with("node_modules") || own.join("pyvenv.cfg").exists() {
        return Ok(());
    }
    for entry in fs_err::read_dir(&own)? {
        find_own(worktree, checkout, &path.join(entry?.file_name()), found)?;
    }
    Ok(())
}

/// Moves `path`, or all that is in it, from one folder to another. What is in the way is replaced, a link too.
pub fn move_into(from: &Path, to: &Path, path: &Path) -> Result<()> {
    for folder in walk::folders_around(path) {
        workcopy::make_folder_like(&from.join(folder), &to.join(folder))?;
    }
    let old = from.join(path);
    let new = to.join(path);
    if walk::is_folder(&old) && walk::is_folder(&new) {
        for entry in fs_err::read_dir(&old)? {
            move_into(from, to, &path.join(entry?.file_name()))?;
        }
        return Ok(fs_err::remove_dir(old)?);
    }
    files::remove(&new)?;
    Ok(fs_err::rename(old, new)?)
}
