//! Reading files without hanging, and writing them so that nobody sees half of one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::platform;

pub use super::platform::{
    change_time, copy_folder_access, is_executable, is_public, make_executable, make_link, path_from,
};

pub const MIB: u64 = 1 << 20;

/// The absolute path, with every symlink resolved.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    // On Windows, std would give a `\\?\` path, which `cmd` cannot work in.
    dunce::canonicalize(path)
}

/// When the file or link at `path` was last written, if there is one.
pub fn modified(path: &Path) -> Option<jiff::Timestamp> {
    path.symlink_metadata().and_then(|metadata| metadata.modified()).ok()?.try_into().ok()
}

/// Only its owner can enter it.
pub fn make_empty_private_folder(path: &Path) -> io::Result<()> {
    remove(path)?;
    fs_err::create_dir_all(path.with_file_name(""))?;
    platform::make_private_folder(path)
}

/// Unlike the time of the last write, the time that this goes by cannot be set back, as `tar` and `cp -p` do.
pub fn was_written(metadata: &fs::Metadata, since: jiff::Timestamp) -> bool {
    change_time(metadata) > (since.as_second(), since.subsec_nanosecond().into())
}

/// `relative` as it is spelled in `folder`, on a disk that finds a file whatever the case of its letters.
pub fn as_spelled(folder: &Path, relative: &str) -> String {
    let exists = |name: String| folder.join(name).symlink_metadata().is_ok();
    if Path::new(relative).is_absolute()
        || !exists(relative.to_lowercase())
        || !exists(relative.to_uppercase())
    {
        return relative.to_owned();
    }
    let mut parts: Vec<String> = Vec::new();
    for part in relative.split('/') {
        let entries = folder.join(parts.join("/")).read_dir().into_iter().flatten().flatten();
        parts.push(listed_name(entries.filter_map(|entry| entry.file_name().into_string().ok()), part));
    }
    parts.join("/")
}

fn listed_name(names: impl Iterator<Item = String>, wanted: &str) -> String {
    let alike = names.filter(|name| name.to_lowercase() == wanted.to_lowercase());
    alike.min_by_key(|name| name != wanted).unwrap_or_else(|| wanted.to_owned())
}

/// Opens a regular file and gives its size. A FIFO or a device is an error, since reading one may never end.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let file = platform::open_without_waiting(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((file, metadata.len()))
}

/// The bytes of the file at `path`, or `None` if there is no such file.
/// `what` names the kind of file in an error, as in "plan" or "config".
pub fn read(path: &Path, max_bytes: u64, what: &str) -> Result<Option<Vec<u8>>> {
    let cannot_read = || format!("cannot read the {what} {}", path.display());
    let (file, size) = match open(path) {
        Ok(opened) => opened,
        Err(error) if is_missing(&error) => return Ok(None),
        Err(error) => return Err(error).with_context(cannot_read),
    };
    if size > max_bytes {
        bail!(
            "{} is over the {what} limit of {} MiB\nhint: make it smaller",
            path.display(),
            max_bytes / MIB
        );
    }
    // The spare byte lets `read_to_end` find the end without growing the buffer.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(max_bytes).read_to_end(&mut bytes).with_context(cannot_read)?;
    Ok(Some(bytes))
}

/// As [`read`], where it does not matter why a file cannot be had: it is missing, unreadable or too large.
pub fn try_read(path: &Path, max_bytes: u64) -> Option<Vec<u8>> {
    read(path, max_bytes, "file").ok().flatten()
}

/// What is directly in `folder`; nothing if that cannot be read.
pub fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Removes the file, link or folder at `path`, if there is one. What a link leads to stays.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs_err::remove_dir_all(path),
        // On Windows a link to a folder is removed as a folder is.
        Ok(_) => fs_err::remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error)),
        Err(_) => Ok(()),
    }
}

/// The last `max_bytes` bytes of a file.
pub fn read_tail(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let (mut file, size) = open(path)?;
    file.seek(SeekFrom::Start(size.saturating_sub(max_bytes)))?;
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Replaces one of the user's files in one step. Its mode, its owner and any symlink to it stay.
/// A second hard link keeps the old content.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = follow_symlinks(path);
    let old_metadata = fs::metadata(&target).ok();
    // The old file may be private, so nobody else may read the new one until it has the old mode.
    let access = if old_metadata.is_some() { Access::OwnerOnly } else { Access::Default };
    let written = write_and_rename(&target, access, |mut file| {
        file.write_all(bytes)?;
        if let Some(old_metadata) = &old_metadata {
            platform::copy_owner(old_metadata, file);
            file.set_permissions(old_metadata.permissions())?;
        }
        file.sync_all()
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The file that a write to `path` would reach, whether or not it exists yet.
fn follow_symlinks(path: &Path) -> PathBuf {
    if let Ok(real) = real_path(path) {
        return real;
    }
    if let Ok(missing_target) = fs::read_link(path) {
        let folder = path.with_file_name("");
        return folder.join(missing_target);
    }
    path.to_owned()
}

/// Replaces one of our own files in one step. It does not wait for the disk.
pub fn replace_own(path: &Path, bytes: &[u8]) -> Result<()> {
    write_and_rename(path, Access::OwnerOnly, |mut file| file.write_all(bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes one of our own short JSON files in place, with one call. Spaces cover the rest of what was there.
/// Some file systems flush a file that is renamed over another, which costs a tenth of a stop.
pub fn overwrite_own(path: &Path, mut json: Vec<u8>) -> Result<()> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true);
    platform::restrict_to_owner(&mut options);
    let written = options.open(path).and_then(|mut file| {
        let old_length = file.metadata()?.len() as usize;
        json.resize(json.len().max(old_length), b' ');
        file.write_all(&json)
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Who may read a new file.
#[derive(PartialEq, Eq)]
enum Access {
    OwnerOnly,
    /// Whoever the umask allows.
    Default,
}

/// Lets `write` fill a temporary file beside `path`, then renames that file to `path`.
fn write_and_rename(
    path: &Path,
    access: Access,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    // The name is always the same, so if we are killed, the next write removes the leftover.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let temporary = path.with_file_name(format!(".{name}.ralph-gate-new"));
    let _ = fs::remove_file(&temporary);

    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    if access == Access::OwnerOnly {
        platform::restrict_to_owner(&mut options);
    }
    let file = options.open(&temporary)?;

    let result = write(&file).and_then(|()| fs::rename(&temporary, path));
    if result.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    result
}

/// Opens one of our own files for appending and reading, and creates it if it is missing.
pub fn append_own(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).append(true).create(true);
    platform::restrict_to_owner(&mut options);
    options.open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_spelled_as_it_is_listed() {
        for (names, wanted) in
            [("a prompt.md", "prompt.md"), ("prompt.md PROMPT.md", "PROMPT.md"), ("a", "PROMPT.md")]
        {
            assert_eq!(listed_name(names.split(' ').map(String::from), "PROMPT.md"), wanted);
        }
    }
}
