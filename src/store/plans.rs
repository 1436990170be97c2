//! Copies of the plan, for a rollback in a project whose git does not hold it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Store;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

const COPIES: &str = "plans";
const KEPT: &str = "kept";

impl Store {
    pub fn copy_plan(&self, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of(bytes);
        let folder = self.folder.join(COPIES);
        let path = folder.join(digest.to_string());
        if !path.exists() {
            fs_err::create_dir_all(&folder)?;
            files::replace_own(&path, bytes)?;
        }
        Ok(digest)
    }

    pub fn plan_copy(&self, digest: Digest) -> Option<Vec<u8>> {
        let bytes =
            files::read(&self.folder.join(COPIES).join(digest.to_string()), 16 * MIB, "plan").ok()??;
        if Digest::of(&bytes) == digest { Some(bytes) } else { None }
    }

    /// A rollback reaches only the latest run.
    pub fn remove_plan_copies(&self) {
        let _ = std::fs::remove_dir_all(self.folder.join(COPIES));
    }

    /// Keeps a version of the plan `name` for good, and says where.
    pub fn keep_plan(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let folder = self.folder.join(KEPT);
        fs_err::create_dir_all(&folder)?;
        let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
        let path = folder.join(format!("{}-{name}", Digest::of(bytes)));
        files::replace(&path, bytes)?;
        Ok(path)
    }
}
