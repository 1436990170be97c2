//! Reading without hanging and writing without tearing.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::platform;
pub use super::platform::{change_time, is_executable, is_public, path_from, real_path};

pub const MIB: u64 = 1 << 20;

/// Opens a regular file. A FIFO or a device is an error, since reading one may never end.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let file = platform::open_at_once(path)?;
    let meta = file.metadata()?;
    if !meta.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((file, meta.len()))
}

/// The bytes of the `what` at `path`, or `None` if there is no such file.
pub fn read(path: &Path, most: u64, what: &str) -> Result<Option<Vec<u8>>> {
    let context = || format!("cannot read the {what} {}", path.display());
    let (file, size) = match open(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened.with_context(context)?,
    };
    if size > most {
        bail!("{} is over the {what} limit of {} MiB\nhint: make it smaller", path.display(), most / MIB);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(most).read_to_end(&mut bytes).with_context(context)?;
    Ok(Some(bytes))
}

/// The last `most` bytes of a file.
pub fn read_tail(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let (mut file, size) = open(path)?;
    file.seek(SeekFrom::Start(size.saturating_sub(most)))?;
    let mut bytes = Vec::new();
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Replaces a file of the person's in one step. Its mode, owner and any symlink to it stay.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let target =
        real_path(path).or_else(|_| fs::read_link(path).map(|link| path.with_file_name("").join(link)));
    let target = target.unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(&target).ok();
    let written = swap_in(&target, old.is_some(), |mut file| {
        file.write_all(bytes)?;
        if let Some(old) = &old {
            platform::copy_owner(old, file);
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces a file of ours in one step. It does not wait for the disk.
pub fn replace_own(path: &Path, bytes: &[u8]) -> Result<()> {
    swap_in(path, true, |mut file| file.write_all(bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn swap_in(path: &Path, private: bool, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    // One fixed name, so that what a kill leaves behind goes with the next write.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let temporary = path.with_file_name(format!(".{name}.ralph-gate-new"));
    let _ = fs::remove_file(&temporary);
    let mut options = OpenOptions::new();
    if private {
        platform::private(&mut options);
    }
    let file = options.write(true).create_new(true).open(&temporary)?;
    fill(&file).and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| _ = fs::remove_file(&temporary))
}

/// Opens a file of ours for appending and reading, and makes it if need be.
pub fn append_own(path: &Path) -> io::Result<File> {
    platform::private(&mut OpenOptions::new()).read(true).append(true).create(true).open(path)
}

/// An exclusive lock that ends when it is dropped, or with the process.
pub struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl Lock {
    /// `None` if someone else holds it for all of `patience`.
    pub fn take(path: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let (file, started) = (append_own(path)?, Instant::now());
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(fs::TryLockError::Error(error)) => return Err(error),
                Err(_) if started.elapsed() >= patience => return Ok(None),
                Err(_) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}
