//! A copy's own repository. It reads the project's commits and settings in place. Unlike a git worktree
//! it has a stash, branches and submodules of its own, so nothing that is done there changes the project's.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::copy::copy_paths;
use super::git_in;
use crate::sys::Worktree;
use crate::sys::files::{self, MIB};

/// In a copy's git folder. It has the path of the project.
const ORIGINAL: &str = "ralph-gate-original";

/// Makes the folder `to` a repository with the HEAD and the branches of `from`. Its index is empty.
pub fn borrow(from: &Path, to: &Path) -> Result<()> {
    let theirs = git_in(from);
    let answers = theirs.bytes(
        &["rev-parse", "--show-object-format", "--git-dir", "--git-common-dir"],
        None,
        1 << 16,
    )?;
    let mut answers = answers.split(|&byte| byte == b'\n');
    let mut next = || answers.next().context("git did not say where its files are");
    let format = format!("--object-format={}", String::from_utf8_lossy(next()?));
    let their_folder = files::real_path(&from.join(files::path_from(next()?)))?;
    let shared = files::real_path(&from.join(files::path_from(next()?)))?;

    let own = git_in(to);
    own.text(&["init", "--quiet", "--template=", &format])?;
    let folder = to.join(".git");
    fs_err::write(
        folder.join("objects/info/alternates"),
        shared.join("objects").as_os_str().as_encoded_bytes(),
    )?;
    fs_err::write(folder.join(ORIGINAL), from.as_os_str().as_encoded_bytes())?;
    copy_paths(
        &shared,
        &folder,
        &["hooks", "info/exclude", "info/attributes", "shallow"].map(PathBuf::from),
    )?;
    copy_paths(&their_folder, &folder, &["info/sparse-checkout".into()])?;
    let settings = format!(
        "[lfs]\nstorage = {}\n[include]\npath = {}\npath = {}\n[core]\nbare = false\n",
        as_setting(&shared.join("lfs")),
        as_setting(&shared.join("config")),
        as_setting(&their_folder.join("config.worktree")),
    );
    files::append_own(&folder.join("config"))?.write_all(settings.as_bytes())?;

    let listing = [
        "for-each-ref",
        "--format=create %(refname) %(objectname)",
        "refs/heads",
        "refs/tags",
        "refs/remotes",
    ];
    own.bytes(&["update-ref", "--stdin"], Some(theirs.bytes(&listing, None, usize::MAX)?), 0)?;
    match theirs.text(&["symbolic-ref", "--quiet", "HEAD"]) {
        Ok(branch) => own.text(&["symbolic-ref", "HEAD", &branch])?,
        Err(_) => own.text(&["update-ref", "--no-deref", "HEAD", &theirs.text(&["rev-parse", "HEAD"])?])?,
    };
    Ok(())
}

/// As [`borrow`], for a folder that has been given the files of `from`.
pub fn borrow_for_files(from: &Path, to: &Path) -> Result<()> {
    files::remove(&to.join(".git"))?;
    borrow(from, to)?;
    // Before the first commit there is nothing to read.
    let _ = git_in(to).text(&["read-tree", "HEAD"]);
    Ok(())
}

/// The top of the repository whose commits the one at `top` has borrowed.
pub fn original_of(top: &Path) -> Option<PathBuf> {
    let path = files::try_read(&Worktree::at(top)?.git_dir.join(ORIGINAL), MIB)?;
    Some(files::path_from(&path))
}

fn as_setting(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}
