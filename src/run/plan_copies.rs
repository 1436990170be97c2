//! Copies of the plan, for where git does not hold it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::state::Store;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

const KEPT: &str = "kept";

/// Versions of the plan, each by its digest.
pub struct PlanCopies {
    folder: PathBuf,
}

impl PlanCopies {
    /// For a rollback, which reaches only the latest run.
    pub fn at_checkpoints(store: &Store) -> Self {
        Self { folder: store.folder().join("plans") }
    }

    /// As the checkout has had them, to tell what the person has changed since.
    pub fn brought(store: &Store) -> Self {
        Self { folder: store.folder().join("brought") }
    }

    pub fn save(&self, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of(bytes);
        let path = self.folder.join(digest.to_string());
        if !path.exists() {
            fs_err::create_dir_all(&self.folder)?;
            files::replace_own(&path, bytes)?;
        }
        Ok(digest)
    }

    pub fn read(&self, digest: Digest) -> Option<Vec<u8>> {
        let bytes = files::try_read(&self.folder.join(digest.to_string()), 16 * MIB)?;
        if Digest::of(&bytes) == digest { Some(bytes) } else { None }
    }

    pub fn remove_all(&self) {
        let _ = std::fs::remove_dir_all(&self.folder);
    }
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
