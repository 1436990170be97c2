//! The gate as the outer loop uses it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::evaluate::Question;
use super::look::clock;
use super::{Answer, Caller, Existence, Gate, Snapshot, retrying};
use crate::store::journal::Event;
use crate::store::{Kind, LockKind, Loop, Phase, Saved, Turn};
use crate::sys::files::Lock;
use crate::verdict::Stop;
use crate::verdict::pins::Author;

/// When the gate is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    BeforeAgent,
    AfterAgent,
}

/// The right to drive a root's loop, which one process has at a time.
pub struct Drive<'g> {
    gate: &'g Gate,
    _lock: Lock,
}

impl Gate {
    pub fn drive(&self) -> Result<Drive<'_>> {
        let lock = self.store.lock(LockKind::Run, Duration::ZERO)?;
        let lock = lock.context("another `ralph-gate run` is at work in this folder\nhint: see `ralph-gate status`; end that one first")?;
        Ok(Drive { gate: self, _lock: lock })
    }

    /// The loop that `run` would drive, with nothing saved.
    pub fn preview_run(&self) -> Result<Snapshot> {
        self.taken_up(self.store.load()?.0, false)
    }

    /// The file that an agent is given, as it is now.
    pub fn prompt_text(&self, current: &Loop) -> Result<Option<String>> {
        let pins = &current.pins;
        let named = current.flags.plan.as_deref().or(pins.config.pinned.plan.as_deref());
        crate::project::prompt_text(&self.root, named, pins.plan.file.as_deref())
    }

    fn taken_up(&self, saved: Saved, renews: bool) -> Result<Snapshot> {
        let (clock, began) = (clock(), saved.live().map(|current| current.began));
        let mut current = Loop::from_saved(saved, &clock);
        if current.phase == Phase::Paused {
            bail!("the loop is paused\nhint: `ralph-gate resume` lets it go on");
        }
        if current.kind == Kind::Started
            && current.turn.is_some()
            && current.other_owner(&Caller::default()).is_some_and(|owner| owner.pid.is_some())
        {
            bail!(
                "a session is at work on the loop that was started here\nhint: let it finish, or end the loop with `ralph-gate clear`"
            );
        }
        let mut flags = self.flags.over(&current.flags);
        if !self.flags.checks.is_empty() {
            flags.checks.clone_from(&self.flags.checks);
        }
        if current.kind == Kind::Auto {
            current.count_afresh(&clock);
            (current.number, current.memory.last_block) = (0, None);
            current.memory.situations.clear();
            current.began = clock.now;
        }
        (current.kind, current.flags, current.tally.ticked) = (Kind::Run, flags, None);
        let author = current.author();
        let look = self.look(&mut current, author)?;
        if let Some(vacancy) = &look.vacancy {
            bail!("{}", vacancy.reason);
        }
        match (renews, current.phase) {
            (true, Phase::Resting) => current.renew(&clock),
            (true, _) => current.renew_time(&clock),
            (false, _) => {}
        }
        if renews || current.phase != Phase::Resting {
            current.enter(Phase::Active, &clock);
        }
        let existence = if began == Some(current.began) { Existence::Live } else { Existence::None };
        Ok(self.snapshot(current, look, existence))
    }
}

impl Drive<'_> {
    /// Makes the loop ours. With `renews`, limits that ran out begin again.
    pub fn begin(&self, renews: bool) -> Result<Snapshot> {
        retrying(|| {
            let (saved, mut revision) = self.gate.store.load()?;
            let mut snapshot = self.gate.taken_up(saved, renews)?;
            let current = &mut snapshot.current;
            let block = current.memory.last_block;
            current.hand_to(&Caller {
                session: "ralph-gate run".into(),
                pid: Some(std::process::id()),
                transcript: None,
            });
            current.memory.last_block = block;
            self.gate.commit(current, &mut revision, None)?;
            Ok(snapshot)
        })
    }

    /// The loop as it is saved now.
    pub fn current(&self) -> Result<Loop> {
        match self.gate.store.load()?.0 {
            Saved::Loop(current) => Ok(*current),
            Saved::Lost | Saved::Nothing => bail!("the loop's state is gone"),
        }
    }

    /// If the agent has destroyed the state, puts `copy` back with a doubt.
    pub fn restore(&self, copy: &Loop) -> Result<()> {
        let (saved, mut revision) = self.gate.store.load()?;
        if matches!(saved, Saved::Loop(_)) {
            return Ok(());
        }
        let mut current = copy.clone();
        let doubt =
            Some(crate::verdict::Doubt::lost_state()).filter(|doubt| !copy.pins.incidents.contains(doubt));
        current.pins.incidents.extend(doubt);
        self.gate.commit(&mut current, &mut revision, None)
    }

    pub fn update(&self, event: Option<Event>, change: impl Fn(&mut Loop)) -> Result<Loop> {
        let _lock = self.gate.store.lock_state()?;
        let mut current = self.current()?;
        change(&mut current);
        self.gate.store.save(&mut current)?;
        event.into_iter().for_each(|event| _ = self.gate.store.record(&current, event));
        Ok(current)
    }

    pub fn record(&self, current: &Loop, event: Event) {
        let _ = self.gate.store.lock_state().and_then(|_lock| self.gate.store.record(current, event));
    }

    /// Ends the turn, and keeps the loop's time running although it has no work.
    pub fn keep_awake(&self) -> Result<Loop> {
        self.end_turn()?;
        self.update(None, |current| {
            if current.phase == Phase::Resting {
                current.enter(Phase::Active, &clock());
            }
        })
    }

    /// The verdict, or `None` if a control has taken the loop out of our hands.
    pub fn ask(&self, occasion: Occasion) -> Result<Option<(Answer, Loop)>> {
        retrying(|| {
            let (started, (saved, mut revision)) = (Instant::now(), self.gate.store.load()?);
            let Saved::Loop(mut current) = saved else { bail!("the loop's state is gone") };
            if !matches!(current.phase, Phase::Active | Phase::Resting) {
                return Ok(None);
            }
            let author = current.author();
            let look = self.gate.look(&mut current, author)?;
            if let Some(vacancy) = &look.vacancy {
                bail!("{}", vacancy.reason);
            }
            current.turn.get_or_insert_default();
            let after_agent = occasion == Occasion::AfterAgent;
            // A loop that rests and was not renewed must earn its next iteration.
            let flagged =
                after_agent || (current.phase == Phase::Resting && current.memory.last_block.is_some());
            let stop = Stop { flagged, fresh_context: true, ..Stop::default() };
            let question = Question {
                stop,
                transcript_bytes: None,
                prompt: None,
                after_agent,
                needs_state: true,

                started,
            };
            let answer = self.gate.evaluate(&mut current, &mut revision, look, question)?;
            Ok(Some((answer, *current)))
        })
    }

    /// From here on, changes are the agent's.
    pub fn begin_turn(&self, counts: bool) -> Result<Loop> {
        self.update(None, |current| {
            current.turn = Some(Turn { prompted: true, ..Turn::default() });
            current.number += 1;
            current.tally.iterations += u32::from(counts);
        })
    }

    /// From here on, changes are the person's.
    pub fn end_turn(&self) -> Result<()> {
        retrying(|| {
            let (saved, mut revision) = self.gate.store.load()?;
            let Saved::Loop(mut current) = saved else { return Ok(()) };
            if current.turn.is_none()
                || (current.is_live() && self.gate.look(&mut current, Author::Agent).is_err())
            {
                return Ok(());
            }
            current.turn = None;
            self.gate.commit(&mut current, &mut revision, None)
        })
    }

    /// Lets go of the loop, and with `complete` ends it. Returns what the person has yet to hear.
    pub fn end(&self, complete: bool) -> Result<Vec<String>> {
        self.end_turn()?;
        let notices = self.current()?.memory.notices;
        self.update(None, |current| {
            current.enter(if complete { Phase::Complete } else { current.phase }, &clock());
            (current.owner, current.tally.ticked) = (None, None);
            current.memory.notices.clear();
        })?;
        Ok(notices)
    }

    /// A digest of the plan and the tree, to tell cheaply if anything is new.
    pub fn glance(&self) -> Result<crate::text::Digest> {
        let look = self.gate.look(&mut self.current()?, Author::Person)?;
        Ok(look.digest.and(look.plan_digest()))
    }

    /// The changes since `commit`, for a reviewer.
    pub fn diff(&self, commit: Option<&str>) -> String {
        let tree = crate::evidence::tree::Tree::scan(&self.gate.root, Duration::from_secs(20));
        crate::evidence::diff::since(commit, &self.gate.root, &tree, &[super::NOTES])
    }
}
