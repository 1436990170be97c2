//! Giving a copy single files and folders, and telling how they stand there.

use std::collections::HashSet;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::copy::{self, Listing};
use super::history;
use super::relocation::{Relocation, without_dots};
use crate::project::root::Root;
use crate::project::walk;
use crate::sys::{self, Worktree, files};

/// Copies the files, and makes each repository among them a repository in the copy too.
pub(super) fn fill(
    listing: &Listing,
    relocation: &Relocation,
    sources: &HashSet<&Path>,
    flow: &dyn Fn() -> ControlFlow<()>,
) -> Result<()> {
    listing.copy(relocation, sources, flow)?;
    for folder in listing.folders() {
        let from = relocation.from.join(folder);
        let to = relocation.to.join(folder);
        // One that git cannot read, such as a test's fixture, is only files.
        if Worktree::at(&from).is_some() && history::borrow_for_files(&from, &to).is_err() {
            files::remove(&to.join(".git"))?;
        }
    }
    Ok(())
}

/// Makes the folder `to`, which nobody can enter who cannot enter `from`.
pub fn make_folder_like(from: &Path, to: &Path) -> Result<()> {
    copy::copy_folder(&fs_err::metadata(from)?, to)
}

/// Gives the new copy at `to` the `paths` that git does not hold. Their size is measured first.
pub fn bring_along(from: &Path, to: &Path, paths: &[PathBuf]) -> Result<()> {
    let listing = Listing::of(from, paths);
    listing.ensure_small_enough()?;
    let flow =
        || if sys::signals::interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let copied = fill(&listing, &Relocation::new(from, to), &HashSet::new(), &flow);
    ensure!(!sys::signals::interrupted(), "interrupted");
    copied
}

/// Writes the plan or the like in the copy that has `root`, unless a link or `..` leads out of that.
pub fn write_inside(root: &Root, name: &str, bytes: &[u8]) -> Result<()> {
    let path = root.path.join(name);
    // A link that leads nowhere has no real path, and neither has what goes up from a missing folder.
    let nearest = path.ancestors().find(|part| part.symlink_metadata().is_ok() || part.ends_with(".."));
    let real = nearest.and_then(|part| files::real_path(part).ok());
    ensure!(
        real.zip(root.top()).is_some_and(|(real, top)| real.starts_with(top)),
        "{name} lies outside the repository, so a worktree cannot have its own\nhint: move it inside, or leave out --worktree"
    );
    if fs::read(&path).is_ok_and(|own| own == bytes) {
        return Ok(());
    }
    fs_err::create_dir_all(path.with_file_name(""))?;
    files::replace(&path, bytes)
}

/// Whether the file at `path` in `copy` is still as it was copied from `original`.
pub fn is_as_copied(original: &Path, copy: &Path, path: &Path) -> bool {
    let theirs = original.join(path);
    let own = copy.join(path);
    let (Ok(before), Ok(now)) = (theirs.symlink_metadata(), own.symlink_metadata()) else { return false };
    if before.len() == now.len() && before.modified().ok() == now.modified().ok() {
        return true;
    }
    let relocation = Relocation::new(original, copy);
    if let (Ok(before), Ok(now)) = (theirs.read_link(), own.read_link()) {
        return relocation.of_link(path, before) == now;
    }
    let read = |file: &Path| files::try_read(file, 16 * files::MIB);
    let has_same_text = || {
        copy::relocated_text(&relocation, path, &before)
            .or_else(|| read(&theirs))
            .is_some_and(|text| Some(text) == read(&own))
    };
    before.is_file() && now.is_file() && has_same_text()
}

/// Each link through which a command in the copy at `top` could write outside it, with its target.
pub fn links_leading_out(top: &Path) -> Vec<(PathBuf, PathBuf)> {
    let mut links = Vec::new();
    for file in walk::files(top, Path::new(""), |_, folder| !folder.ends_with(".git")) {
        let link = top.join(&file.path);
        if !file.metadata.is_symlink() {
            continue;
        }
        let Ok(target) = link.read_link() else { continue };
        let reached =
            files::real_path(&link).unwrap_or_else(|_| without_dots(&link.with_file_name("").join(target)));
        // Every venv has one to its Python.
        let is_program =
            reached.metadata().is_ok_and(|metadata| metadata.is_file() && files::is_executable(&metadata));
        if !reached.starts_with(top) && !is_program {
            links.push((file.path, reached));
        }
    }
    links.sort();
    links
}
