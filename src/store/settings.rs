//! A settings file as it was before `init`. Taking an entry out cannot undo every change to the layout around it.

use std::path::PathBuf;

use anyhow::Result;

use super::Store;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

impl Store {
    fn settings_path(&self, after_init: &[u8]) -> PathBuf {
        self.folder.join(format!("{}.settings", Digest::of(after_init)))
    }

    pub fn keep_settings(&self, before_init: &[u8], after_init: &[u8]) -> Result<()> {
        self.create()?;
        files::replace_own(&self.settings_path(after_init), before_init)
    }

    /// The earlier bytes, if the file is still as `init` left it.
    pub fn settings_before(&self, now: &[u8]) -> Option<Vec<u8>> {
        files::read(&self.settings_path(now), 16 * MIB, "settings file").ok()?
    }

    pub fn forget_settings(&self, after_init: &[u8]) {
        let _ = std::fs::remove_file(self.settings_path(after_init));
        if super::files_in(&self.folder).iter().all(|path| path.ends_with(".gitignore")) {
            let _ = std::fs::remove_dir_all(&self.folder);
        }
    }
}
