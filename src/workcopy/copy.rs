//! Copying the files. A link to the original's dependencies would have the checks test, and change, the original.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::environment::with_new_path;
use crate::sys::files::{self, MIB};

/// A larger build cache is left out, and built anew.
const MOST_CACHE_BYTES: u64 = 2_000_000_000;
const MOST_BYTES: u64 = 5_000_000_000;

const LEFT_OUT: [&str; 5] = [".git", ".ralph-gate", "__pycache__", ".claude/worktrees", "debug/incremental"];

pub(super) struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    flow: &'a dyn Fn() -> ControlFlow<()>,
    bytes: u64,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Path, to: &'a Path, flow: &'a dyn Fn() -> ControlFlow<()>) -> Self {
        Self { from, to, flow, bytes: 0 }
    }

    /// The `sources` get the time of now, so that a build tool looks at them again. All else keeps its time.
    pub fn copy_all(mut self, sources: &[PathBuf]) -> Result<()> {
        self.copy_folder(Path::new(""), &sources.iter().map(PathBuf::as_path).collect())
    }

    fn copy_folder(&mut self, folder: &Path, sources: &HashSet<&Path>) -> Result<()> {
        // What we cannot read, the checks cannot either.
        let Ok(entries) = self.from.join(folder).read_dir() else { return Ok(()) };
        fs_err::create_dir_all(self.to.join(folder))?;
        for entry in entries.flatten() {
            self.copy_entry(&folder.join(entry.file_name()), sources)?;
        }
        Ok(())
    }

    /// Copies these files and folders, each with its time.
    pub fn copy_paths(mut self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            if self.from.join(path).symlink_metadata().is_ok() {
                fs_err::create_dir_all(self.to.join(path).with_file_name(""))?;
                self.copy_entry(path, &HashSet::new())?;
            }
        }
        Ok(())
    }

    fn copy_entry(&mut self, path: &Path, sources: &HashSet<&Path>) -> Result<()> {
        if (self.flow)().is_break() {
            bail!("time ran out while the project was being copied");
        }
        let from = self.from.join(path);
        let Ok(metadata) = from.symlink_metadata() else { return Ok(()) };
        if LEFT_OUT.iter().any(|name| path.ends_with(name)) {
            Ok(())
        } else if metadata.is_symlink() {
            self.copy_link(path)
        } else if metadata.is_file() {
            self.copy_file(path, &metadata, sources.contains(path))
        } else if metadata.is_dir() && !is_built_anew(&from) {
            self.copy_folder(path, sources)
        } else {
            Ok(())
        }
    }

    fn copy_link(&self, path: &Path) -> Result<()> {
        let target = fs_err::read_link(self.from.join(path))?;
        let target = target.strip_prefix(self.from).map_or(target.clone(), |inside| self.to.join(inside));
        let _ = fs::remove_file(self.to.join(path));
        Ok(files::make_link(&target, &self.to.join(path))?)
    }

    fn copy_file(&mut self, path: &Path, metadata: &Metadata, is_source: bool) -> Result<()> {
        self.bytes += metadata.len();
        if self.bytes > MOST_BYTES {
            bail!("the project has over 5 GB to copy");
        }
        let from = self.from.join(path);
        let to = self.to.join(path);
        // What is there may be read-only, or a link that leads out of the copy.
        let _ = fs::remove_file(&to);
        // The standard library clones a file where the disk can.
        match fs::copy(&from, &to) {
            Ok(_) => {}
            Err(_) if File::open(&from).is_err() => return Ok(()),
            Err(error) => bail!("cannot copy {}: {error}", path.display()),
        }
        if !is_source
            && names_the_project(path)
            && metadata.len() < MIB
            && let Ok(text) = fs::read_to_string(&to)
        {
            let moved = with_new_path(&text, self.from, self.to);
            if moved != text {
                files::replace(&to, moved.as_bytes())?;
            }
        }
        let time = if is_source { std::time::SystemTime::now() } else { metadata.modified()? };
        // Windows cannot do this without opening the file for writing, and only speed depends on it.
        let _ = File::open(&to).and_then(|file| file.set_modified(time));
        Ok(())
    }
}

/// Whether an installer writes the project's own path into this file.
fn names_the_project(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().unwrap_or(path);
    ["bin", ".bin", "Scripts"].iter().any(|scripts| folder.ends_with(scripts))
        || ["direct_url.json", "pyvenv.cfg", ".modules.yaml"].contains(&&*name)
        || [".pth", ".egg-link"].iter().any(|end| name.ends_with(end))
        || ["__editable__", "_editable_impl", ".pnpm-workspace-state"]
            .iter()
            .any(|start| name.starts_with(start))
}

/// CMake's folder names the original in every file. Cargo's may be quicker to build than to copy.
fn is_built_anew(folder: &Path) -> bool {
    folder.join("CMakeCache.txt").exists()
        || (folder.join(".rustc_info.json").exists() && size_of(folder) > MOST_CACHE_BYTES)
}

fn size_of(folder: &Path) -> u64 {
    let mut bytes = 0;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        match entry.metadata() {
            Ok(metadata) if metadata.is_dir() && entry.file_name() != "incremental" => {
                bytes += size_of(&entry.path())
            }
            Ok(metadata) => bytes += metadata.len(),
            Err(_) => {}
        }
    }
    bytes
}
