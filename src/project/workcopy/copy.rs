//! Copying the files. A link to the original's dependencies would have the checks test, and change, the original.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, Metadata};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::cmake;
use super::relocation::Relocation;
use crate::project::folders::holds_dependencies;
use crate::project::walk::{self, WalkEntry};
use crate::suite::is_source;
use crate::sys::files::{self, MIB};

/// A larger build cache is left out, and built anew.
const MOST_CACHE_BYTES: u64 = 2_000_000_000;
const MOST_BYTES: u64 = 5_000_000_000;

const LEFT_OUT: [&str; 5] = [".git", ".ralph-gate", "__pycache__", ".claude/worktrees", "debug/incremental"];

/// What is to be copied, each folder before what it holds. So nothing is ever written through a link.
pub(super) struct Listing(Vec<WalkEntry>);

impl Listing {
    /// `paths` and all that is in them. Where one lies behind a link, it is that link.
    pub fn of(top: &Path, paths: &[PathBuf]) -> Self {
        let enters = |top: &Path, folder: &Path| !is_left_out(folder) && !is_built_anew(top, folder);
        let mut entries = BTreeMap::new();
        for path in paths {
            let path = walk::first_gap(top, path).unwrap_or(path);
            let is_wanted = |entry: &WalkEntry| !is_left_out(&entry.path) && !cmake::is_compiled(top, entry);
            for entry in walk::walk(top, path, enters).filter(is_wanted) {
                entries.insert(entry.path, entry.metadata);
            }
            if !entries.contains_key(path) {
                continue;
            }
            for folder in walk::folders_around(path) {
                if let Ok(metadata) = top.join(folder).symlink_metadata() {
                    entries.insert(folder.to_owned(), metadata);
                }
            }
        }
        entries.remove(Path::new(""));
        Self(entries.into_iter().map(|(path, metadata)| WalkEntry { path, metadata }).collect())
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|entry| entry.metadata.is_dir()).map(|entry| entry.path.as_path())
    }

    pub fn ensure_small_enough(&self) -> Result<()> {
        let total: u64 = self.0.iter().map(|entry| entry.metadata.len()).sum();
        if total <= MOST_BYTES {
            return Ok(());
        }
        let mut sizes: BTreeMap<&Path, u64> = BTreeMap::new();
        for entry in &self.0 {
            for part in entry.path.ancestors().filter(|part| part.file_name().is_some()) {
                *sizes.entry(part).or_default() += entry.metadata.len();
            }
        }
        // A folder is at least as large as what it holds, so this lies at the top.
        let (largest, bytes) =
            sizes.into_iter().max_by_key(|(_, bytes)| *bytes).unwrap_or((Path::new("."), total));
        let gigabytes = |bytes: u64| format!("{:.1} GB", bytes as f64 / 1e9);
        bail!(
            "a copy may have {}, and the project has {}, of which {} in {}\n\
             hint: name the ignored files that the checks need in .worktreeinclude, and only those are copied",
            gigabytes(MOST_BYTES),
            gigabytes(total),
            gigabytes(bytes),
            largest.display()
        )
    }

    /// Removes from an earlier `copy` what is not listed, and drops from the list the files that it has
    /// already. The `sources` stay on the list, since they need new times.
    pub fn compare_with_copy(&mut self, copy: &Path, sources: &HashSet<&Path>) -> Result<()> {
        let in_copy = Self::of(copy, &[PathBuf::new()]).0;
        let mut in_copy: BTreeMap<_, _> =
            in_copy.into_iter().map(|entry| (entry.path, entry.metadata)).collect();
        self.0.retain(|WalkEntry { path, metadata }| {
            let Some(copied) = in_copy.remove(path) else { return true };
            let is_same_file = metadata.is_file()
                && copied.is_file()
                && metadata.len() == copied.len()
                && metadata.modified().ok() == copied.modified().ok();
            !is_same_file || sources.contains(path.as_path())
        });
        for path in in_copy.keys() {
            files::remove(&copy.join(path))?;
        }
        Ok(())
    }

    /// The `sources` stay as they are and get the time of now, so that a build tool looks at them again.
    /// All else keeps its time, and leads to the copy where it led to the project.
    pub fn copy(
        &self,
        relocation: &Relocation,
        sources: &HashSet<&Path>,
        flow: &dyn Fn() -> ControlFlow<()>,
    ) -> Result<()> {
        for WalkEntry { path, metadata } in &self.0 {
            if flow().is_break() {
                bail!("the copying was cut short");
            }
            let to = relocation.to.join(path);
            if metadata.is_dir() {
                copy_folder(metadata, &to)?;
            } else if metadata.is_symlink() {
                let Ok(target) = fs::read_link(relocation.from.join(path)) else { continue };
                files::remove(&to)?;
                files::make_link(&relocation.of_link(path, target), &to)?;
            } else if metadata.is_file() {
                copy_file(relocation, path, metadata, sources.contains(path.as_path()))?;
            }
        }
        Ok(())
    }
}

/// Makes `to` a real folder that is as private as the one with this `metadata`.
pub(super) fn copy_folder(metadata: &Metadata, to: &Path) -> Result<()> {
    if !walk::is_folder(to) {
        files::remove(to)?;
        fs_err::create_dir_all(to)?;
    }
    Ok(files::copy_folder_access(metadata, to)?)
}

fn copy_file(relocation: &Relocation, path: &Path, metadata: &Metadata, is_source: bool) -> Result<()> {
    let from = relocation.from.join(path);
    let to = relocation.to.join(path);
    files::remove(&to)?;
    // The standard library clones a file where the disk can.
    match fs::copy(&from, &to) {
        Ok(_) => {}
        // What we cannot read, the checks cannot either.
        Err(_) if File::open(&from).is_err() => return Ok(()),
        Err(error) => bail!("cannot copy {}: {error}", path.display()),
    }
    if !is_source && let Some(moved) = relocated_text(relocation, path, metadata) {
        files::replace(&to, &moved)?;
    }
    let time = if is_source { std::time::SystemTime::now() } else { metadata.modified()? };
    // Windows cannot do this without opening the file for writing, and only speed depends on it.
    let _ = File::open(&to).and_then(|file| file.set_modified(time));
    Ok(())
}

/// What the copy of a text file must hold, if it has the project's path.
pub(super) fn relocated_text(relocation: &Relocation, path: &Path, metadata: &Metadata) -> Option<Vec<u8>> {
    if metadata.len() >= MIB && !cmake::is_generated(&relocation.from, path) {
        return None;
    }
    let bytes = fs::read(relocation.from.join(path)).ok()?;
    let moved = relocation.of_bytes(&bytes)?;
    let is_binary = bytes.contains(&0);
    if is_binary {
        return None;
    }
    // For a project at `/app`, that word in a library's code is a route and no path.
    let is_ambiguous = relocation.from.parent().is_some_and(|parent| parent.parent().is_none());
    let name = path.to_string_lossy();
    let is_library = || {
        let mut folders = walk::folders_around(path).into_iter();
        is_source(&name)
            && !name.contains("editable")
            && folders.any(|folder| holds_dependencies(&relocation.from.join(folder)))
    };
    if is_ambiguous && is_library() { None } else { Some(moved) }
}

fn is_left_out(path: &Path) -> bool {
    LEFT_OUT.iter().any(|name| path.ends_with(name))
}

/// CMake's folder would build the original unless its paths can be replaced. Cargo's may be quicker to build than to copy.
fn is_built_anew(top: &Path, folder: &Path) -> bool {
    let size = || -> u64 {
        walk::files(top, folder, |_, inner| !inner.ends_with("incremental"))
            .map(|file| file.metadata.len())
            .sum()
    };
    let has = |name: &str| top.join(folder).join(name).exists();
    // A project may be built in its own folder.
    folder.file_name().is_some()
        && ((cmake::is_build_folder(&top.join(folder)) && !cmake::can_move(top, folder))
            || (has(".rustc_info.json") && size() > MOST_CACHE_BYTES))
}

/// Copies `paths` from one folder to another, where they lead to that one. What is in their way is replaced.
/// A Ctrl-C does not cut it short.
pub fn copy_paths(from: &Path, to: &Path, paths: &[PathBuf]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    fs_err::create_dir_all(to)?;
    Listing::of(from, paths).copy(&Relocation::new(from, to), &HashSet::new(), &|| ControlFlow::Continue(()))
}

/// As [`copy_paths`], for files that must keep every byte.
pub fn copy_unchanged(from: &Path, to: &Path, paths: &[PathBuf]) -> Result<()> {
    let all = paths.iter().map(PathBuf::as_path).collect();
    Listing::of(from, paths).copy(&Relocation::new(from, to), &all, &|| ControlFlow::Continue(()))
}
