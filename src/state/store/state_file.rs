//! Reading and writing `state.json`.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{STATE, Store, VERSION, migrate};
use crate::state::the_loop::Loop;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

#[derive(Serialize, Deserialize)]
pub(super) struct StateFile<L> {
    version: u32,
    #[serde(rename = "loop")]
    state: L,
}

/// Differs whenever the state file does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(Option<Digest>);

/// The state file as it was read.
#[derive(Clone, Copy, Debug)]
pub struct LoadedFile {
    pub revision: Revision,
    pub condition: StateCondition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateCondition {
    Whole,
    /// There has never been one.
    Absent,
    /// There was a loop, but its state is gone or does not parse.
    Lost,
}

impl Store {
    fn read_state(&self) -> Result<Option<Vec<u8>>> {
        files::read(&self.folder.join(STATE), 512 * MIB, "state")
    }

    pub fn revision(&self) -> Revision {
        Revision(self.read_state().ok().flatten().map(Digest::of))
    }

    pub fn load(&self) -> Result<(Loop, LoadedFile)> {
        let mut source = LoadedFile { revision: Revision(None), condition: StateCondition::Lost };
        let bytes = match self.read_state() {
            Ok(Some(bytes)) => bytes,
            Ok(None) if !self.has_journal() => {
                return Ok((Loop::default(), LoadedFile { condition: StateCondition::Absent, ..source }));
            }
            Ok(None) | Err(_) => return Ok((Loop::lost(), source)),
        };
        source.revision = Revision(Some(Digest::of(&bytes)));
        let Some(state) = self.parse(&bytes)? else { return Ok((Loop::lost(), source)) };
        Ok((state, LoadedFile { condition: StateCondition::Whole, ..source }))
    }

    /// `None` if `bytes` are no state.
    fn parse(&self, bytes: &[u8]) -> Result<Option<Loop>> {
        // Nearly always this is all that it takes.
        if let Ok(StateFile { version: VERSION, state }) = serde_json::from_slice(bytes) {
            return Ok(Some(state));
        }
        let Ok(mut value) = serde_json::from_slice::<Value>(bytes) else { return Ok(None) };
        let version = value["version"].as_u64().unwrap_or_default();
        if version > VERSION.into() {
            bail!(
                "{} has format version {version}, from a newer ralph-gate; this one reads {VERSION} and leaves it alone\nhint: upgrade ralph-gate",
                self.folder.join(STATE).display()
            );
        }
        let end = if version == 1 { value.get_mut("loop").and_then(migrate::state) } else { None };
        let Ok(StateFile { mut state, .. }) = serde_json::from_slice(&serde_json::to_vec(&value)?) else {
            return Ok(None);
        };
        if let Some(how) = end {
            migrate::end(&mut state, how);
        }
        Ok(Some(state))
    }

    /// Replaces the file that `source` was read from. The caller holds the state's lock.
    pub fn save(&self, state: &Loop, source: LoadedFile) -> Result<LoadedFile> {
        let path = self.folder.join(STATE);
        let bytes = serde_json::to_vec(&StateFile { version: VERSION, state })?;
        let save_state = || {
            if source.condition == StateCondition::Lost {
                let _ = std::fs::rename(&path, self.folder.join("state.unreadable"));
            }
            files::replace_own(&path, &bytes)
        };
        // Besides the records of this loop, those are kept that a task or the ledger still points at.
        let of_tasks = state.pins.plan.tasks.iter().flat_map(|pin| &pin.tick.work);
        let still_needed = of_tasks.chain(&state.ledger.earlier_works);
        state.pins.tests.save_listing_with(&self.folder, || {
            state.memory.ticks.save_with(&self.folder, still_needed, save_state)
        })?;
        Ok(LoadedFile { revision: Revision(Some(Digest::of(bytes))), condition: StateCondition::Whole })
    }
}
