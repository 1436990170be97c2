//! One evaluation: load the loop, gather evidence, decide, save.

mod assess;
mod control;
mod drive;
mod evaluate;
mod gather;
mod inspect;
mod lifecycle;
mod look;
mod other_work;
mod owner;
mod prompt;
mod stop;
mod terms;

use std::path::Path;

use anyhow::{Context, Result};

pub use control::Control;
pub use drive::{Drive, Occasion};
pub use inspect::{Existence, Snapshot};
pub use look::clock;
pub use owner::Caller;
pub use prompt::Prompt;
pub use stop::{Flag, StopEvent};
pub use terms::NOTES;

use crate::config::Flags;
use crate::evidence::Halt;
use crate::project::Root;
use crate::store::journal::Event;
use crate::store::{Loop, Revision, Store};
use crate::sys::files;
use crate::verdict::{Outcome, Verdict, Work};

/// How often a change is tried again when someone else changed the loop first.
const ATTEMPTS: usize = 8;

pub struct Gate {
    pub root: Root,
    pub store: Store,
    /// Where the session lives, which a plan written in its turn does not move.
    home: Root,
    flags: Flags,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub verdict: Verdict,
    /// Further things for the person to know.
    pub notes: Vec<String>,
    pub work: Work,
    /// Whether a file or a task changed since the last block.
    pub progressed: bool,
}

impl Answer {
    pub fn plain(outcome: Outcome, reason: impl AsRef<str>) -> Self {
        Verdict::plain(outcome, reason).into()
    }

    fn inactive(reason: impl AsRef<str>) -> Self {
        Self::plain(Outcome::Inactive, reason)
    }

    /// What the person is told: every ending but `inactive`, and the notes.
    pub fn message(&self) -> Option<String> {
        let Verdict { outcome, reason, next } = &self.verdict;
        let mut lines = Vec::new();
        if !matches!(outcome, Outcome::Continue | Outcome::Inactive) {
            lines.push(format!("ralph-gate: {outcome}: {reason}"));
            lines.extend(next.map(str::to_owned));
        }
        lines.extend(self.notes.iter().map(|note| format!("ralph-gate: {}", crate::text::plain(note))));
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, notes: Vec::new(), work: Work::default(), progressed: false }
    }
}

impl Gate {
    /// The gate for work in `cwd`. The current folder stands in for one that does not exist.
    pub fn open(cwd: Option<&Path>, host_folder: Option<&Path>, flags: Flags) -> Result<Self> {
        let cwd = match cwd.and_then(|cwd| files::real_path(cwd).ok()).filter(|cwd| cwd.is_dir()) {
            Some(cwd) => cwd,
            None => std::env::current_dir()
                .context("the current folder is gone\nhint: change to the project's folder")?,
        };
        let has_loop = |root: &Root| Store::of(root).load().is_ok_and(|(saved, _)| saved.live().is_some());
        let (root, home) = Root::find(&cwd, host_folder, flags.plan.as_deref(), has_loop);
        Ok(Self { store: Store::of(&root), root, home, flags })
    }

    /// Saves `current` and journals `event`, unless the state is no longer at `revision`.
    fn commit(&self, current: &mut Loop, revision: &mut Revision, event: Option<Event>) -> Result<()> {
        let _lock = self.store.lock_state()?;
        if self.store.revision() != *revision {
            return Err(Halt::Cancelled.into());
        }
        *revision = self.store.save(current)?;
        // The history is a convenience; the loop goes on without it.
        event.into_iter().for_each(|event| _ = self.store.record(current, event));
        Ok(())
    }
}

fn is_cancelled(error: &anyhow::Error) -> bool {
    error.downcast_ref() == Some(&Halt::Cancelled)
}

/// Runs `attempt` again, on the new state, if a control or a prompt got in first.
fn retrying<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(error) if is_cancelled(&error) && !crate::sys::signals::interrupted() => {}
            result => return result,
        }
    }
    attempt()
}
