//! `status`: how things stand, with nothing run or saved.

use std::path::PathBuf;

use anyhow::Result;

use super::Gate;
use super::account::{Account, Outline};
use super::observe::{Files, WorkDigests};
use super::surroundings::Surroundings;
use super::update::Update;
use super::verdict::{NothingToJudge, WhyOff, Work};
use crate::agents::Agent;
use crate::judge::{self, DefaultJudge, Judge};
use crate::plan::PlanFile;
use crate::project::config::{Config, Flags};
use crate::state::{BegunBy, Branch, End, Loop, Phase};
use crate::text::{Clock, Digest};
use crate::ticks::{TaskChanges, TaskEvidence, evidence_of_tasks};

pub struct Snapshot {
    pub root: PathBuf,
    pub standing: Standing,
    /// Why a hook would not check the next turn.
    pub off: Option<WhyOff>,
    /// Whether a `run` is at work on the loop.
    pub is_driven: bool,
    pub has_heard_hook: bool,
    /// The loop that runs, the one that ended last, or else the one that would begin now.
    pub state: Loop,
    pub work: Work,
    pub warnings: Vec<String>,
    pub nothing_to_judge: Option<NothingToJudge>,
    pub clock: Clock,
    pub plan_file: PlanFile,
    pub plan_digest: Digest,
    pub digests: WorkDigests,
    pub judge: Option<Judge>,
}

impl Gate {
    pub fn status(&self) -> Result<Snapshot> {
        self.status_with(&self.flags)
    }

    /// The config with the person's changes and without the agent's. If it is broken, that comes up soon enough.
    pub fn config_that_counts(&self) -> Config {
        let pinned = self.update(|update| {
            let changed_by = Surroundings::of(&update).changed_by(&update.state);
            update.observer().config(&changed_by)
        });
        pinned.unwrap_or_default()
    }

    /// All that has changed since `commit`, for a model to read.
    pub fn changes_since(&self, commit: &str) -> Result<String> {
        self.update(|mut update| {
            let files = update.look(&Surroundings::of(&update).changed_by(&update.state))?;
            let Loop { pins, memory, .. } = &update.state;
            let tasks: String = pins.plan.tasks.iter().map(|pin| format!("{}\n", pin.text)).collect();
            let changes = TaskChanges::since(commit, &files.work_files(&self.root, &memory.checks));
            Ok(changes.patch(&[&(tasks + &pins.plan.goal)], |_| true, judge::MOST_BYTES))
        })
    }

    /// What each task of the `snapshot` rests on.
    pub fn evidence(&self, snapshot: &Snapshot) -> Vec<TaskEvidence> {
        let Loop { pins, memory, .. } = &snapshot.state;
        evidence_of_tasks(&pins.plan.tasks, &snapshot.plan_file.plan, &memory.ticks, self.store.folder())
    }

    /// The same as [`Self::status`], with other flags than the command line's.
    pub fn status_with(&self, flags: &Flags) -> Result<Snapshot> {
        self.look_at_latest_loop(flags, Snapshot::of)
    }

    pub fn status_with_outline(&self) -> Result<(Snapshot, Outline)> {
        self.look_at_latest_loop(&self.flags, |mut update, files, around| {
            let outline = update.outline(&files);
            (Snapshot::of(update, files, around).with_branch(outline.branch.clone()), outline)
        })
    }

    pub fn status_with_account(&self) -> Result<(Snapshot, Account)> {
        self.look_at_latest_loop(&self.flags, |mut update, files, around| {
            let account = update.account(&files, None);
            (Snapshot::of(update, files, around).with_branch(account.branch.clone()), account)
        })
    }

    /// It can be had even where the plan or the config can no longer be read.
    pub fn account_of_latest_loop(&self) -> Result<Account> {
        let error = match self.status_with_account() {
            Ok((_, account)) => return Ok(account),
            Err(error) => error,
        };
        let files = Files::of_plan(PlanFile::unreadable(&self.root, "the plan".into()));
        let mut account = self.update(|mut update| Ok(update.account(&files, None)))?;
        account.doubts.push(format!("the files cannot be read now: {error:#}"));
        Ok(account)
    }

    fn look_at_latest_loop<T>(
        &self,
        flags: &Flags,
        describe: impl Fn(Update, Files, &Surroundings) -> T,
    ) -> Result<T> {
        self.update(|mut update| {
            let around = Surroundings::of(&update);
            let state = &mut update.state;
            if let Some(previous) = &state.previous {
                // Other work may have been watched by another plan than the loop's that is shown.
                if previous.was.flags.plan.is_some() && previous.was.flags.plan != state.flags.plan {
                    state.pins = std::mem::take(&mut state.pins).released();
                }
                state.flags.clone_from(&previous.was.flags);
                state.goal.clone_from(&previous.was.goal);
            }
            if let Some(name) = state.memory.ticks.default_judge {
                update.default_judge = DefaultJudge::Client(Agent::small(name, None));
            } else if state.begun_by == BegunBy::Run || state.memory.ticks.is_under_way {
                update.default_judge = DefaultJudge::Nobody;
            }
            let files = observe_with(&mut update, flags, &around)?;
            Ok(describe(update, files, &around))
        })
    }
}

/// Puts `flags` on top of the loop's. A plan that is not the loop's is looked at without its pins.
pub(super) fn observe_with(update: &mut Update, flags: &Flags, around: &Surroundings) -> Result<Files> {
    let root = &update.gate.loop_root.path;
    let state = &mut update.state;
    let own = state.pins.plan.file.as_ref().or(state.flags.plan.as_ref());
    if let Some(named) = &flags.plan
        && state.is_watching()
        && own.is_none_or(|own| root.join(own) != root.join(named))
    {
        *state = Loop::default();
    }
    state.flags = flags.over(&state.flags);
    let changed_by = around.changed_by(state);
    update.look(&changed_by)
}

impl Snapshot {
    pub fn of(update: Update, files: Files, around: &Surroundings) -> Self {
        let judge = update.judge();
        let Update { gate, state, clock, .. } = update;
        let work = files.work(&state, &clock);
        Self {
            root: gate.workplace().unwrap_or_else(|| gate.loop_root.path.clone()),
            standing: standing(&state, around),
            off: why_off(&state, &files),
            is_driven: state.is_owned_by_run() && around.owners_process_runs,
            has_heard_hook: state.owner.is_some() && !state.is_owned_by_run(),
            work,
            state: shown(state),
            warnings: files
                .warnings
                .into_iter()
                .chain(files.broken_plan)
                .chain(files.broken_config)
                .collect(),
            nothing_to_judge: files.nothing_to_judge,
            clock,
            plan_file: files.plan_file,
            plan_digest: files.plan_digest,
            digests: files.digests,
            judge,
        }
    }

    /// The loop's own may be that of the one before it, which it keeps for a run that is still on that.
    fn with_branch(mut self, branch: Option<Branch>) -> Self {
        self.state.branch = branch;
        self
    }
}

/// A word for how a loop stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    #[strum(serialize = "not begun")]
    NotBegun,
    #[strum(serialize = "at work")]
    AtWork,
    /// A turn is open, but the person cut it short or its process is gone.
    Interrupted,
    #[strum(serialize = "between turns")]
    BetweenTurns,
    Paused,
    Resting,
    Complete,
    Cleared,
}

impl Standing {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Complete | Self::Cleared)
    }
}

fn standing(state: &Loop, around: &Surroundings) -> Standing {
    if state.phase == Phase::Paused {
        return Standing::Paused;
    }
    match state.end_of_previous() {
        Some(End::Complete) => return Standing::Complete,
        Some(End::Cleared) => return Standing::Cleared,
        None if !state.has_begun() => return Standing::NotBegun,
        None => {}
    }
    let knows_process = state.owner.as_ref().is_some_and(|owner| owner.pid.is_some());
    if state.phase == Phase::Resting {
        Standing::Resting
    } else if !state.is_in_plan_turn() {
        Standing::BetweenTurns
    } else if around.interruption.is_some() || (knows_process && !around.owners_process_runs) {
        Standing::Interrupted
    } else {
        Standing::AtWork
    }
}

/// Why a hook would not check the next turn, if it would not.
fn why_off(state: &Loop, files: &Files) -> Option<WhyOff> {
    if state.phase == Phase::Paused {
        Some(WhyOff::Paused)
    } else if let Some(why) = &files.nothing_to_judge {
        Some(WhyOff::NothingToJudge(why.clone()))
    } else if state.phase == Phase::Resting {
        Some(WhyOff::Resting(state.early_ending()))
    } else if state.awaits_start() {
        Some(WhyOff::NotStarted)
    } else {
        None
    }
}

/// The loop to show: one that has ended keeps its counts, beside the pins that would be taken now.
fn shown(state: Loop) -> Loop {
    match state.previous {
        Some(previous) => Loop {
            pins: state.pins,
            flags: state.flags,
            last: state.last,
            check_results: state.check_results,
            phase: state.phase,
            ..previous.was
        },
        None => state,
    }
}
