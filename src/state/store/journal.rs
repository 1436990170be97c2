//! The append-only history of loops, one JSON object to a line.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom, Write};

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use super::{Store, VERSION, Versioned, migrate};
use crate::state::journal::{Checkpoint, JournalEntry, JournalEvent};
use crate::sys::files::{self, MIB};

pub(super) const NEWER: &str = "journal.jsonl";
/// Dropped when the newer file fills up.
pub(super) const OLDER: &str = "journal.old.jsonl";
const FILE_BYTES: u64 = 8 * MIB;

impl Store {
    pub(super) fn has_journal(&self) -> bool {
        self.folder.join(NEWER).exists()
    }

    /// The caller holds the state's lock.
    pub fn record(&self, entry: &JournalEntry) -> Result<()> {
        let path = self.folder.join(NEWER);
        if path.metadata().is_ok_and(|meta| meta.len() >= FILE_BYTES) {
            fs_err::rename(&path, self.folder.join(OLDER))?;
        }
        let mut file = files::append_own(&path)?;
        // A kill may have cut the last line short; it must not take this one with it.
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last)?;
        }
        let lead = if last == [b'\n'] { "" } else { "\n" };
        let line = serde_json::to_string(&Versioned { version: VERSION, content: entry })?;
        Ok(file.write_all(format!("{lead}{line}\n").as_bytes())?)
    }

    /// When the latest entry was written.
    pub fn last_recorded(&self) -> Option<std::time::SystemTime> {
        self.folder.join(NEWER).metadata().ok()?.modified().ok()
    }

    /// The entries of the latest loop that did something, and of those before it that the ledger covers.
    /// A `run` that found all done hides no earlier one.
    pub fn history(&self) -> Result<Vec<JournalEntry>> {
        let since = self.load().ok().and_then(|(state, _)| state.ledger.since);
        let is_work =
            |entry: &JournalEntry| matches!(entry.what, JournalEvent::Verdict(_)) && entry.iteration > 0;
        let mut entries = self.entries()?;
        let covered =
            entries.iter().filter(|entry| is_work(entry) && since.is_some_and(|since| entry.began >= since));
        let mut loops: BTreeSet<_> = covered.map(|entry| entry.began).collect();
        loops.extend(latest_loop_with(&entries, is_work));
        entries.retain(|entry| loops.contains(&entry.began));
        Ok(entries)
    }

    fn entries(&self) -> Result<Vec<JournalEntry>> {
        let mut entries = Vec::new();
        for name in [OLDER, NEWER] {
            let bytes = files::read(&self.folder.join(name), 512 * MIB, "journal")?.unwrap_or_default();
            entries.extend(bytes.split(|&byte| byte == b'\n').filter_map(parse));
        }
        Ok(entries)
    }

    /// `None` unless that verdict was a run's. A run commits right after each.
    pub fn checkpoint_of_last_verdict(&self) -> Option<String> {
        let mut entries = self.entries().ok()?;
        let at = entries.iter().rposition(|entry| matches!(entry.what, JournalEvent::Verdict(_)))?;
        let began = entries[at].began;
        entries.drain(at..).filter(|entry| entry.began == began).find_map(|entry| match entry.what {
            JournalEvent::Checkpoint(checkpoint) => Some(checkpoint.commit),
            _ => None,
        })
    }

    /// Those of the latest loop that made any, each with its iteration.
    pub fn checkpoints(&self) -> Result<Vec<(u32, Checkpoint)>> {
        let mut checkpoints = Vec::new();
        let entries = self.entries()?;
        let latest = latest_loop_with(&entries, |entry| matches!(entry.what, JournalEvent::Checkpoint(_)));
        for entry in entries.into_iter().filter(|entry| Some(entry.began) == latest) {
            if let JournalEvent::Checkpoint(checkpoint) = entry.what {
                checkpoints.push((entry.iteration, checkpoint));
            }
        }
        Ok(checkpoints)
    }
}

/// When the latest loop began that has an entry that `fits`, or else the latest of all.
fn latest_loop_with(entries: &[JournalEntry], fits: impl Fn(&JournalEntry) -> bool) -> Option<Timestamp> {
    entries.iter().rfind(|entry| fits(entry)).or(entries.last()).map(|entry| entry.began)
}

fn parse(line: &[u8]) -> Option<JournalEntry> {
    let mut value: Value = serde_json::from_slice(line).ok()?;
    if value["version"] == 1 {
        migrate::entry(&mut value);
    }
    serde_json::from_value(value).ok()
}
