//! The append-only history of loops, one JSON object to a line.

use std::io::{Read, Seek, SeekFrom, Write};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Store, VERSION};
use crate::sys::files::{self, MIB};
use crate::text::one_line;
use crate::verdict::{CheckResult, CheckStatus, Counts, Doubt, Outcome};

/// The older file is dropped when the newer one fills up.
const FILES: [&str; 2] = ["journal.old.jsonl", "journal.jsonl"];
const FILE_BYTES: u64 = 8 * MIB;
const MOST_CHECKS: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    /// When its loop began.
    #[serde(rename = "loop")]
    pub began: Timestamp,
    pub at: Timestamp,
    pub iteration: u32,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Verdict(Record),
    Checkpoint { commit: String, subject: String },
    Control { command: String, by_agent: bool },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub outcome: Outcome,
    pub reason: String,
    pub counts: Counts,
    pub checks: Vec<CheckRecord>,
    pub doubts: Vec<Doubt>,
    /// Since the count began.
    pub tokens: u64,
    pub cost: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckRecord {
    pub name: String,
    pub status: CheckStatus,
    pub millis: u64,
    /// The lines that show a failure.
    pub output: String,
}

impl CheckRecord {
    /// Each check's latest result, without output: a pass stands until its check runs again.
    pub fn latest(earlier: Vec<Self>, results: &[CheckResult]) -> Vec<Self> {
        let mut now: Vec<_> =
            Self::of(results).into_iter().map(|record| Self { output: String::new(), ..record }).collect();
        for old in earlier.into_iter().filter(|old| old.status.passed()) {
            match now.iter_mut().find(|record| record.name == old.name) {
                Some(record) if record.status == CheckStatus::Reused => *record = old,
                Some(_) => {}
                None => now.push(old),
            }
        }
        now.truncate(MOST_CHECKS);
        now
    }

    /// The failures first, if there are too many to keep.
    pub fn of(results: &[CheckResult]) -> Vec<Self> {
        let mut results: Vec<_> = results.iter().collect();
        if results.len() > MOST_CHECKS {
            results.sort_by_key(|result| result.status.passed());
        }
        let record = |result: &CheckResult| Self {
            name: one_line(&result.name, 200),
            status: result.status,
            millis: result.took.as_millis() as u64,
            output: result.excerpt.within(2000),
        };
        results.into_iter().take(MOST_CHECKS).map(record).collect()
    }
}

impl Store {
    pub(super) fn has_journal(&self) -> bool {
        self.folder.join(FILES[1]).exists()
    }

    /// The caller holds the state's lock.
    pub fn record(&self, current: &super::Loop, event: Event) -> Result<()> {
        let entry = Entry {
            version: VERSION,
            began: current.began,
            at: Timestamp::now(),
            iteration: current.number,
            event,
        };
        let [old, new] = FILES.map(|name| self.folder.join(name));
        if new.metadata().is_ok_and(|meta| meta.len() >= FILE_BYTES) {
            fs_err::rename(&new, old)?;
        }
        let mut file = files::append_own(&new)?;
        // A kill may have cut the last line short; it must not take this one with it.
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last)?;
        }
        let lead = if last == [b'\n'] { "" } else { "\n" };
        Ok(file.write_all(format!("{lead}{}\n", serde_json::to_string(&entry)?).as_bytes())?)
    }

    /// The entries of the latest loop that did something. A `run` that found all done hides no earlier one.
    pub fn history(&self) -> Result<Vec<Entry>> {
        self.latest_with(|entry| matches!(entry.event, Event::Verdict(_)) && entry.iteration > 0)
    }

    /// The entries of the latest loop that has one that `fits`, or else of the latest loop.
    pub fn latest_with(&self, fits: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
        let mut entries: Vec<Entry> = Vec::new();
        for name in FILES {
            let bytes = files::read(&self.folder.join(name), 512 * MIB, "journal")?.unwrap_or_default();
            entries.extend(
                bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()),
            );
        }
        let latest = entries.iter().rfind(|entry| fits(entry)).or(entries.last()).map(|entry| entry.began);
        entries.retain(|entry| Some(entry.began) == latest);
        Ok(entries)
    }
}
