//! Copies of the plan, for a rollback in a project whose git does not hold it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::state::Store;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

const COPIES: &str = "plans";
const KEPT: &str = "kept";

pub fn save(store: &Store, bytes: &[u8]) -> Result<Digest> {
    let digest = Digest::of(bytes);
    let folder = store.folder().join(COPIES);
    let path = folder.join(digest.to_string());
    if !path.exists() {
        fs_err::create_dir_all(&folder)?;
        files::replace_own(&path, bytes)?;
    }
    Ok(digest)
}

pub fn read(store: &Store, digest: Digest) -> Option<Vec<u8>> {
    let bytes = files::try_read(&store.folder().join(COPIES).join(digest.to_string()), 16 * MIB)?;
    if Digest::of(&bytes) == digest { Some(bytes) } else { None }
}

/// A rollback reaches only the latest run.
pub fn remove_all(store: &Store) {
    let _ = std::fs::remove_dir_all(store.folder().join(COPIES));
}

/// Keeps a version of the plan `name` for good, and says where.
pub fn keep(store: &Store, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    let folder = store.folder().join(KEPT);
    fs_err::create_dir_all(&folder)?;
    let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
    let path = folder.join(format!("{}-{name}", Digest::of(bytes)));
    files::replace(&path, bytes)?;
    Ok(path)
}
