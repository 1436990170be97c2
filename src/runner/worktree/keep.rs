//! Saving the files of a worktree that no checkpoint holds.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::project::folders::is_cache;

/// Adds `path`, or what is in it, to `found` where the `worktree` has it and the `checkout` does not have the same.
pub fn find_own(worktree: &Path, checkout: &Path, path: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let own = worktree.join(path);
    let Ok(metadata) = own.symlink_metadata() else { return Ok(()) };
    if is_cache(&own) {
        return Ok(());
    }
    let Ok(original) = checkout.join(path).symlink_metadata() else {
        found.push(path.to_owned());
        return Ok(());
    };
    if !metadata.is_dir() {
        // A copy keeps its time, and a link into the project has been pointed at the worktree.
        let is_untouched = (metadata.is_symlink() && original.is_symlink())
            || (metadata.len() == original.len() && metadata.modified()? == original.modified()?)
            || (metadata.len() == original.len() && has_same_bytes(&own, &checkout.join(path)));
        if !is_untouched {
            found.push(path.to_owned());
        }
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

fn has_same_bytes(one: &Path, other: &Path) -> bool {
    let read = |path| crate::sys::files::read(path, 16 * crate::sys::files::MIB, "file").ok().flatten();
    read(one).is_some_and(|bytes| Some(bytes) == read(other))
}

/// Moves a file, or all that is in a folder. What is in the way of a file is replaced.
pub fn move_into(from: &Path, to: &Path) -> Result<()> {
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    if is_folder(from) && is_folder(to) {
        for entry in fs_err::read_dir(from)? {
            let name = entry?.file_name();
            move_into(&from.join(&name), &to.join(&name))?;
        }
        return Ok(fs_err::remove_dir(from)?);
    }
    fs_err::create_dir_all(to.with_file_name(""))?;
    Ok(fs_err::rename(from, to)?)
}
