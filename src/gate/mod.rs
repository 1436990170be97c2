//! The one way to a loop: each event is a transaction of load, observe, step, assess, step, save.

mod beside;
mod place;
mod since;
mod snapshot;
mod surroundings;
mod transaction;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jiff::{Timestamp, tz::TimeZone};

pub use beside::Until;
pub use place::{Occasion, Whence};
pub use snapshot::Snapshot;
pub use transaction::Finished;

use crate::config::Flags;
use crate::evidence::{Halt, INSIDE_CHECK};
use crate::machine::{Event, Loop, Reply};
use crate::project::Root;
use crate::store::Store;
use crate::sys::{self, files};
use crate::verdict::{Clock, Notice, Reader, Verdict};
use crate::workcopy::WorkCopy;
use transaction::{Attempt, Transaction};

/// How often an event is tried again when someone else changed the loop first.
const ATTEMPTS: usize = 8;

pub fn clock() -> Clock {
    Clock { now: Timestamp::now(), find_zone: TimeZone::system }
}

/// The person who reads what this process prints.
pub fn reader() -> Reader {
    Reader { secrets: sys::secrets(), has_plugin: sys::variable("CLAUDE_PLUGIN_ROOT").is_some() }
}

pub struct Gate {
    pub root: Root,
    pub store: Store,
    /// Of the command line.
    pub flags: Flags,
    /// This is a hook with `--manual`.
    pub is_manual_hook: bool,
    /// The root that the loop is of; `root` may stand in for it.
    loop_root: Root,
    /// Where sessions' visits are kept.
    visits: Store,
    /// Stands in for the saved loop.
    pinned: Option<Loop>,
    /// Holds the files of `root`, where those are only on a branch.
    copy: Option<WorkCopy>,
}

/// A verdict, and what else the person should know.
#[derive(Debug)]
pub struct Told {
    pub verdict: Verdict,
    pub notices: Vec<Notice>,
}

impl From<Verdict> for Told {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, notices: Vec::new() }
    }
}

impl Gate {
    pub fn open(whence: Whence, flags: Flags) -> Result<Self> {
        let cwd = match whence.cwd.and_then(|cwd| files::real_path(cwd).ok()).filter(|cwd| cwd.is_dir()) {
            Some(cwd) => cwd,
            None => std::env::current_dir()
                .context("the current folder is gone\nhint: change to the project's folder")?,
        };
        let host_folder = whence.host_folder.and_then(|folder| files::real_path(folder).ok());
        let whence = Whence { host_folder: host_folder.as_deref(), ..whence };
        let place::Place { root, loop_root, visits } = place::locate(&cwd, whence, flags.plan.as_deref());
        Ok(Self {
            store: Store::of(&loop_root),
            root,
            loop_root,
            visits,
            flags,
            is_manual_hook: false,
            pinned: None,
            copy: None,
        })
    }

    /// The gate of the same loop, with the files and the variables of `root`.
    pub fn at(&self, root: Root) -> Self {
        Self {
            root,
            store: self.store.clone(),
            flags: self.flags.clone(),
            is_manual_hook: self.is_manual_hook,
            loop_root: self.loop_root.clone(),
            visits: self.visits.clone(),
            pinned: self.pinned.clone(),
            copy: None,
        }
    }

    /// Takes `event` to its answer. It begins again, on the new state, if a control or a prompt gets in first.
    pub fn handle(&self, mut event: Event) -> Result<Finished> {
        let started = Instant::now();
        let mut queue = None;
        let mut attempts = 1;
        loop {
            match Transaction::load(self, &event, started)?.run(&mut queue) {
                Ok(Attempt::Finished(finished)) => return Ok(*finished),
                Ok(Attempt::Queued) => {}
                Err(error) if is_cancelled(&error) && !sys::signals::interrupted() && attempts < ATTEMPTS => {
                    attempts += 1;
                    if let Event::Stop(stop) = &mut event {
                        stop.is_retry = true;
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// The verdict on a stop, or on the files for `verify`.
    pub fn judge(&self, event: Event) -> Result<Told> {
        let Finished { reply, notices, .. } = self.handle(event)?;
        let Reply::Verdict(verdict) = reply else { bail!("a bug in ralph-gate: there is no verdict") };
        Ok(Told { verdict, notices })
    }

    /// How things stand. It runs no check.
    pub fn status(&self) -> Result<Snapshot> {
        self.handle(Event::Status(self.flags.clone()))?.snapshot()
    }

    /// The verdict on the files as they are. Every check runs; no plan or loop changes.
    pub fn verify(&self) -> Result<Told> {
        if std::env::var_os(INSIDE_CHECK).is_some_and(|root| self.root.path == root) {
            bail!(
                "a check of this project runs `ralph-gate verify`, which runs that check again\nhint: take it out of the checks"
            );
        }
        self.judge(Event::Verify(self.flags.clone()))
    }

    /// The right to commit and reset in this worktree, which one `run` has at a time.
    pub fn lock_for_run(&self) -> Result<files::Lock> {
        let lock = Store::of_worktree(&self.root).lock(crate::store::LockKind::Run, Duration::ZERO)?;
        lock.context("another `ralph-gate run` is at work in this worktree\nhint: end that one first, or give this one a worktree of its own")
    }
}

fn is_cancelled(error: &anyhow::Error) -> bool {
    error.downcast_ref() == Some(&Halt::Cancelled)
}
