//! Moving a loop from one store to another.

use std::io::Write;

use anyhow::Result;

use super::journal::{NEWER, OLDER};
use super::{STATE, Store};
use crate::sys::files::{self, MIB};
use crate::ticks::copy_records;

impl Store {
    /// Makes the loop of `other` this store's latest.
    pub fn take_over_from(&self, other: &Self) -> Result<()> {
        let _locks = (self.lock_state()?, other.lock_state()?);
        let (state, _) = other.load()?;
        state.pins.tests.copy_listing(&other.folder, &self.folder)?;
        copy_records(&other.folder, &self.folder)?;
        fs_err::rename(other.folder.join(STATE), self.folder.join(STATE))?;

        let mut journal = files::append_own(&self.folder.join(NEWER))?;
        for name in [OLDER, NEWER] {
            let path = other.folder.join(name);
            if let Some(lines) = files::read(&path, 512 * MIB, "journal")? {
                journal.write_all(&[b"\n", &lines[..]].concat())?;
                fs_err::remove_file(path)?;
            }
        }
        Ok(())
    }
}
