//! Where a loop is kept: a state file, a journal and logs.

pub mod journal;
mod state;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

pub use state::*;

use crate::project::Root;
use crate::sys::files::{self, Lock, MIB};
use crate::text::Digest;

/// The format of the state and of the journal.
const VERSION: u32 = 1;
const STATE: &str = "state.json";
const OUTSIDE_GIT: &str = ".ralph-gate";
const MOST_LOGS: usize = 200;
const LEFT_ALONE: &str = "left-alone";

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct StateFile<L> {
    version: u32,
    #[serde(rename = "loop")]
    current: L,
}

pub enum Saved {
    Nothing,
    /// There was a loop, but its state is gone or does not parse.
    Lost,
    Loop(Box<Loop>),
}

impl Saved {
    pub fn live(&self) -> Option<&Loop> {
        match self {
            Self::Loop(saved) if saved.is_live() => Some(saved),
            _ => None,
        }
    }
}

/// Differs whenever the state file does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(Option<Digest>);

/// Each lock is a file of its own, since the state file is replaced and not rewritten.
#[derive(Clone, Copy)]
pub enum LockKind {
    /// Held briefly, around each change of the state.
    State,
    /// Held through a whole stop.
    Evaluation,
    /// Held by the outer loop.
    Run,
}

impl Store {
    pub fn of(root: &Root) -> Self {
        let outside = root.path.join(OUTSIDE_GIT);
        let folder = match &root.worktree {
            Some(_) if outside.join(STATE).exists() => outside,
            Some(worktree) => match root.path.strip_prefix(&worktree.top).map(Path::as_os_str) {
                Ok(below) if !below.is_empty() => worktree
                    .git_dir
                    .join("ralph-gate/roots")
                    .join(Digest::of(below.as_encoded_bytes()).to_string()),
                _ => worktree.git_dir.join("ralph-gate"),
            },
            None => outside,
        };
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn create(&self) -> Result<()> {
        if !self.folder.is_dir() {
            fs_err::create_dir_all(&self.folder)?;
        }
        let ignore = self.folder.join(".gitignore");
        if self.folder.ends_with(OUTSIDE_GIT) && !ignore.exists() {
            files::replace_own(&ignore, b"*\n")?;
        }
        Ok(())
    }

    /// `None` if someone else holds the lock for all of `patience`.
    pub fn lock(&self, kind: LockKind, patience: Duration) -> Result<Option<Lock>> {
        self.create()?;
        let path = self.folder.join(match kind {
            LockKind::State => "state.lock",
            LockKind::Evaluation => "evaluation.lock",
            LockKind::Run => "run.lock",
        });
        Lock::take(&path, patience).with_context(|| format!("cannot lock {}", path.display()))
    }

    pub fn lock_state(&self) -> Result<Lock> {
        let lock = self.lock(LockKind::State, Duration::from_secs(10))?;
        lock.context(
            "another ralph-gate process holds the loop's state\nhint: try again, or end that process",
        )
    }

    fn read_state(&self) -> Result<Option<Vec<u8>>> {
        files::read(&self.folder.join(STATE), 512 * MIB, "state")
    }

    pub fn revision(&self) -> Revision {
        Revision(self.read_state().ok().flatten().map(Digest::of))
    }

    pub fn load(&self) -> Result<(Saved, Revision)> {
        let bytes = match self.read_state() {
            Ok(Some(bytes)) => bytes,
            Ok(None) if !self.has_journal() => return Ok((Saved::Nothing, Revision(None))),
            Ok(None) | Err(_) => return Ok((Saved::Lost, Revision(None))),
        };
        let parsed = serde_json::from_slice::<StateFile<Box<Loop>>>(&bytes).ok();
        let version = parsed.as_ref().map(|file| file.version).or_else(|| {
            serde_json::from_slice::<serde_json::Value>(&bytes).ok()?["version"].as_u64()?.try_into().ok()
        });
        if let Some(version) = version.filter(|&version| version > VERSION) {
            bail!(
                "{} has format version {version}, from a newer ralph-gate; this one reads {VERSION} and leaves it alone\nhint: upgrade ralph-gate",
                self.folder.join(STATE).display()
            );
        }
        Ok((parsed.map_or(Saved::Lost, |file| Saved::Loop(file.current)), Revision(Some(Digest::of(bytes)))))
    }

    /// The caller holds the state's lock.
    pub fn save(&self, current: &mut Loop) -> Result<Revision> {
        let baseline = self.baseline_path(&current.pins.baseline);
        let fresh = current.pins.baseline.unsaved.as_ref();
        // The listing goes first, so that no state ever names one that is not there.
        if let Some(listing) = fresh {
            files::replace_own(&baseline, listing)?;
        }
        if current.pins.incidents.contains(&crate::verdict::Doubt::lost_state()) {
            self.keep_unreadable_state();
        }
        let bytes = serde_json::to_vec(&StateFile { version: VERSION, current: &current })?;
        files::replace_own(&self.folder.join(STATE), &bytes)?;
        if current.pins.baseline.unsaved.take().is_some() {
            let is_stale =
                |path: &PathBuf| path.extension().is_some_and(|end| end == "tests") && *path != baseline;
            entries(&self.folder)
                .into_iter()
                .filter(is_stale)
                .for_each(|path| _ = std::fs::remove_file(path));
        }
        Ok(Revision(Some(Digest::of(bytes))))
    }

    fn keep_unreadable_state(&self) {
        if let Ok((Saved::Lost, _)) = self.load() {
            let _ = std::fs::rename(self.folder.join(STATE), self.folder.join("state.unreadable"));
        }
    }

    fn baseline_path(&self, baseline: &Baseline) -> PathBuf {
        self.folder.join(format!("{}.tests", baseline.listing))
    }

    /// The listing that `baseline` names, if it is whole.
    pub fn read_baseline(&self, baseline: &Baseline) -> Option<Vec<u8>> {
        let stored = || files::read(&self.baseline_path(baseline), 512 * MIB, "state").ok().flatten();
        baseline.unsaved.clone().or_else(|| stored().filter(|bytes| Digest::of(bytes) == baseline.listing))
    }

    /// Where to write the log called `name`, if logs can be written. The oldest make room.
    pub fn log_path(&self, name: &str) -> Option<PathBuf> {
        let folder = self.folder.join("logs");
        self.create().and_then(|()| Ok(std::fs::create_dir_all(&folder)?)).ok()?;
        let mut logs = entries(&folder);
        if logs.len() >= MOST_LOGS {
            logs.sort_by_cached_key(|path| path.metadata().and_then(|meta| meta.modified()).ok());
            logs.iter().take(MOST_LOGS / 4).for_each(|path| _ = std::fs::remove_file(path));
        }
        Some(folder.join(format!("{name}.log")))
    }

    /// Whether this session's turn began where there was nothing to judge.
    pub fn is_left_alone(&self, session: &str) -> bool {
        self.left_alone().contains(&Digest::of(session).to_string())
    }

    pub fn set_left_alone(&self, session: &str, left_alone: bool) -> Result<()> {
        if self.is_left_alone(session) == left_alone {
            return Ok(());
        }
        let _lock = self.lock_state()?;
        let (own, mut sessions) = (Digest::of(session).to_string(), self.left_alone());
        sessions.retain(|other| *other != own);
        sessions.truncate(32);
        sessions.splice(0..0, left_alone.then_some(own));
        files::replace_own(&self.folder.join(LEFT_ALONE), sessions.join("\n").as_bytes())
    }

    fn left_alone(&self) -> Vec<String> {
        let bytes =
            files::read(&self.folder.join(LEFT_ALONE), MIB, "state").ok().flatten().unwrap_or_default();
        String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
