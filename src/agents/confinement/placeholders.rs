//! The empty files that a sandbox puts in the project, to mount over names that a command must not create.
//! Git cannot add them while a command runs, and a client that is killed leaves them behind.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::{FOLDER, pushes};
use crate::project::Root;
use crate::sys::files::{self, MIB};
use crate::sys::git::Git;

const EXTENSION: &str = "placeholders";
/// Made along with them, inner ones first.
const FOLDERS: [&str; 2] = [".claude/.cc-writes", ".claude"];

/// Removes them when it is dropped.
pub(super) struct Placeholders {
    /// Lists where there was nothing before, so that no file of the person's is taken for one.
    record: PathBuf,
}

impl Placeholders {
    /// The record is called `id`, and kept in `folder`.
    pub fn expect(names: &[&str], root: &Root, folder: &Path, id: &str) -> Result<Self> {
        let mut paths = places_of(&[names, &FOLDERS].concat(), root);
        // While this one stays, git can change no setting.
        paths.extend(root.worktree.as_ref().map(|worktree| worktree.common_dir().join("config.lock")));
        paths.retain(|path| path.symlink_metadata().is_err());

        let paths: Vec<_> = paths.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect();
        let record = folder.join(id).with_extension(EXTENSION);
        files::replace_own(&record, &paths.join(&0))?;
        Ok(Self { record })
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        remove_listed(&self.record);
    }
}

/// In the root, and in each folder of the repository above it.
fn places_of(names: &[&str], root: &Root) -> Vec<PathBuf> {
    let top = root.top().unwrap_or(&root.path);
    let folders = root.path.ancestors().take_while(|folder| folder.starts_with(top));
    folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
}

/// After a run that was killed. No agent of the loop at `state` may be at work.
pub fn remove_left_placeholders(state: &Path) {
    for path in files::paths_in(&state.join(FOLDER)) {
        if path.extension().is_some_and(|extension| extension == EXTENSION) {
            remove_listed(&path);
        }
    }
}

fn remove_listed(record: &Path) {
    let listing = files::try_read(record, MIB).unwrap_or_default();
    for path in listing.split(|&byte| byte == 0).map(files::path_from) {
        let Ok(metadata) = path.symlink_metadata() else { continue };
        if metadata.is_dir() {
            // This fails if it holds anything.
            let _ = std::fs::remove_dir(path);
        } else if metadata.is_file() && metadata.len() == 0 && metadata.permissions().readonly() {
            let _ = std::fs::remove_file(path);
        }
    }
    let _ = std::fs::remove_file(record);
}

/// The setting that has the agent's git ignore them. Its file, in `folder`, takes the place of the
/// person's own list and so begins with that.
pub(super) fn hide_from_git(names: &[&str], root: &Root, folder: &Path) -> Result<String> {
    let mut patterns = own_ignore_file(root).and_then(|file| files::try_read(&file, MIB)).unwrap_or_default();
    let top = root.top().unwrap_or(&root.path);
    for path in places_of(names, root).iter().filter_map(|path| path.strip_prefix(top).ok()) {
        patterns.extend(format!("\n/{}", pushes::as_pattern(path)).bytes());
    }
    let file = folder.join("ignore");
    fs_err::write(&file, patterns)?;
    Ok(format!("[core]\nexcludesFile = {}\n", pushes::quoted(&file.to_string_lossy())))
}

fn own_ignore_file(root: &Root) -> Option<PathBuf> {
    let top = root.top()?;
    if let Ok(path) = Git::new(top, Duration::from_secs(20)).text(&["config", "--path", "core.excludesFile"])
    {
        return Some(top.join(path));
    }
    let settings = crate::sys::variable("XDG_CONFIG_HOME").map(PathBuf::from);
    Some(settings.or_else(|| Some(std::env::home_dir()?.join(".config")))?.join("git/ignore"))
}
