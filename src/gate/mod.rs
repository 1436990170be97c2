//! The one way to a loop. Each of its commands loads the loop, reads the files, applies the rules and saves.

mod account;
mod conclude;
mod control;
mod elsewhere;
mod evaluate;
mod event;
mod learn;
mod ledger;
mod mention;
mod notices;
mod observe;
mod other_work;
mod owner;
mod place;
mod prompt;
mod queue;
mod run_worktree;
mod session;
mod status;
mod stop;
mod surroundings;
mod turn;
mod update;
mod verdict;
mod verify;
mod work_left;
mod write_back;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::checks::{Bounds, CheckResult, Halt, execute};
use crate::judge::DefaultJudge;
use crate::originals::KeptCopy;
use crate::project::Root;
use crate::project::config::{Check, Flags};
use crate::project::workcopy::WorkCopy;
use crate::state::{Loop, Store};
use crate::sys::{self, AwakeInstant, Lock, files};
use crate::text::Clock;

pub use account::{Account, JudgedFiles, Outline, Row};
pub use conclude::{Circumstances, conclude, record_of};
pub use control::{ControlCall, ControlResult};
pub use evaluate::Purpose;
pub use event::{BlockFlag, PlanMode, Prompt, PromptKind, Stop};
pub use notices::{know_blocked_tasks, take_untold, weak_checks};
pub use observe::{Files, NOTES, is_left_in_conflict};
pub use place::{EventOrigin, Occasion};
pub use queue::JobTry;
pub use run_worktree::AboutRunUntil;
pub use status::{Snapshot, Standing};
pub use surroundings::Surroundings;
pub use update::{Evidence, Update};
pub use verdict::{
    Audience, Background, BackgroundKind, ClosingWords, Decision, Facts, HONEST_WORK, History, Jobs,
    JudgePause, NothingToJudge, Notice, Reader, SpentLimit, StopFacts, Unchecked, Verdict, WhyOff, Work,
    check_line, done, end_of_round, failures, joined, list, quote_agent, rests_on, spent, tidy, your_task,
};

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
    pub default_judge: DefaultJudge,
    /// The root that the loop is of; `root` may stand in for it.
    loop_root: Root,
    /// Where sessions' records are kept.
    sessions: Store,
    /// Stands in for the saved loop.
    pinned: Option<Loop>,
    /// The commit after which `verify --since` takes the ticks from the history.
    since: Option<String>,
    /// Holds the files of `root`, where those are only on a branch.
    copy: Option<WorkCopy>,
    /// Where the tests run on other files than the project has.
    kept_copy: KeptCopy,
}

/// A verdict, and what else the person should know.
#[derive(Debug)]
pub struct Response {
    pub verdict: Verdict,
    pub notices: Vec<Notice>,
}

impl From<Verdict> for Response {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, notices: Vec::new() }
    }
}

impl Gate {
    pub fn open(origin: EventOrigin, flags: Flags) -> Result<Self> {
        let cwd = match origin.cwd.and_then(|cwd| files::real_path(cwd).ok()).filter(|cwd| cwd.is_dir()) {
            Some(cwd) => cwd,
            None => std::env::current_dir()
                .context("the current folder is gone\nhint: change to the project's folder")?,
        };
        let host_folder = origin.host_folder.and_then(|folder| files::real_path(folder).ok());
        let origin = EventOrigin { host_folder: host_folder.as_deref(), ..origin };
        let place::LoopLocation { root, loop_root, sessions } =
            place::locate(&cwd, origin, flags.plan.as_deref());
        Ok(Self {
            store: Store::of(&loop_root),
            root,
            loop_root,
            sessions,
            flags,
            is_manual_hook: false,
            default_judge: DefaultJudge::Nobody,
            pinned: None,
            since: None,
            kept_copy: KeptCopy::default(),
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
            sessions: self.sessions.clone(),
            default_judge: self.default_judge.clone(),
            pinned: self.pinned.clone(),
            since: self.since.clone(),
            kept_copy: self.kept_copy.clone(),
            copy: None,
        }
    }

    /// The worktree whose files are looked at in the place of the loop's root, if any.
    fn workplace(&self) -> Option<PathBuf> {
        if self.root.origin.is_some() { Some(self.root.path.clone()) } else { None }
    }

    /// Runs `check` outside any stop, so that only its own timeout holds. `label` keeps its log apart.
    pub fn run_alone(&self, check: &Check, label: &str) -> Result<CheckResult, Halt> {
        let bounds = Bounds {
            root: &self.root,
            log_path: &|name| self.store.log_path(name),
            started: AwakeInstant::now(),
            stop_time: Duration::MAX,
            is_hook: false,
            is_final: false,
            is_cancelled: &|| false,
        };
        execute::run(check, label, &bounds)
    }

    /// The right to commit and reset in this worktree, which one `run` has at a time.
    pub fn lock_for_run(&self) -> Result<Lock> {
        let lock = Store::of_worktree(&self.root).lock(crate::state::LockKind::Run, Duration::ZERO)?;
        lock.context("another `ralph-gate run` is at work in this worktree\nhint: end that one first, or give this one a worktree of its own")
    }
}
