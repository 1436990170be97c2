//! A settings file as it was before `init`. Taking an entry out cannot undo every change to the layout around it.

use std::path::PathBuf;

use anyhow::Result;

use crate::state::Store;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

fn path(store: &Store, after_init: &[u8]) -> PathBuf {
    store.folder().join(format!("{}.settings", Digest::of(after_init)))
}

pub fn keep(store: &Store, before_init: &[u8], after_init: &[u8]) -> Result<()> {
    store.create()?;
    files::replace_own(&path(store, after_init), before_init)
}

/// The earlier bytes, if the file is still as `init` left it.
pub fn read(store: &Store, now: &[u8]) -> Option<Vec<u8>> {
    files::try_read(&path(store, now), 16 * MIB)
}

pub fn forget(store: &Store, after_init: &[u8]) {
    let _ = std::fs::remove_file(path(store, after_init));
    if files::paths_in(store.folder()).iter().all(|path| path.ends_with(".gitignore")) {
        let _ = std::fs::remove_dir_all(store.folder());
    }
}
