//! `status` and `verify`: the gate's view of things, with nothing saved.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};

use super::assess::Assessor;
use super::look::{Look, clock};
use super::{Answer, Gate};
use crate::evidence::Bounds;
use crate::evidence::check::INSIDE_CHECK;
use crate::store::{Loop, Saved};
use crate::verdict::pins::Clock;
use crate::verdict::{Decision, Facts, History, Stop, Used, Verdict, Wait, Work, decide};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existence {
    /// The loop is the one that would begin now.
    None,
    Live,
    /// The loop has the counts of the one that ended, and the pins that would be taken now.
    Ended,
}

pub struct Snapshot {
    pub root: PathBuf,
    pub existence: Existence,
    pub current: Loop,
    pub work: Work,
    pub has_plan: bool,
    pub warnings: Vec<String>,
    /// The answer, if there is nothing to judge.
    pub vacancy: Option<Verdict>,
    pub clock: Clock,
}

impl Snapshot {
    /// What the agent would be told, as far as that is known without running a check.
    pub fn reason(&self) -> String {
        Verdict::new(Decision::Continue, &first_look(self.work.clone(), &self.current)).reason
    }
}

/// The facts with no past and nothing spent.
fn first_look(work: Work, current: &Loop) -> Facts {
    let (limits, used, stop) = (current.limits(), Used::default(), Stop::default());
    Facts { work, limits, used, stop, history: History::Missing, repeats: 0, doubts_put: true }
}

impl Gate {
    /// A copy of the saved loop or a new one, with the flags given here on top.
    fn working_copy(&self, saved: Saved) -> Loop {
        let other_plan = |current: &Loop| {
            let named = |plan: &String| self.root.path.join(plan);
            self.flags.plan.as_ref().is_some_and(|plan| {
                Some(named(plan))
                    != current.pins.plan.file.as_ref().or(current.flags.plan.as_ref()).map(named)
            })
        };
        let mut current = Loop::from_saved(
            if saved.live().is_some_and(other_plan) { Saved::Nothing } else { saved },
            &clock(),
        );
        current.flags = self.flags.over(&current.flags);
        current
    }

    /// How things stand. It runs no check.
    pub fn status(&self) -> Result<Snapshot> {
        let (saved, _) = self.store.load()?;
        let ended = match &saved {
            Saved::Loop(ended) if !ended.is_live() => Some(ended.clone()),
            _ => None,
        };
        let began = saved.live().map(|current| current.began);
        let mut current = self.working_copy(saved);
        if let Some(ended) = &ended {
            (current.flags, current.goal) = (self.flags.over(&ended.flags), ended.goal.clone());
        }
        let author = current.author();
        let look = self.look(&mut current, author)?;
        Ok(match ended {
            Some(ended) => self.snapshot(
                Loop { pins: current.pins, flags: current.flags, ..*ended },
                look,
                Existence::Ended,
            ),
            None if began == Some(current.began) => self.snapshot(current, look, Existence::Live),
            None => self.snapshot(current, look, Existence::None),
        })
    }

    pub(super) fn snapshot(&self, current: Loop, look: Look, existence: Existence) -> Snapshot {
        Snapshot {
            root: self.root.path.clone(),
            existence,
            work: look.work(&current),
            has_plan: look.file.exists(),
            warnings: look.file.warnings(),
            current,
            vacancy: look.vacancy,
            clock: look.clock,
        }
    }

    /// The verdict on the files as they are. Every check runs; no plan or loop changes.
    pub fn verify(&self) -> Result<Answer> {
        if std::env::var_os(INSIDE_CHECK).is_some_and(|root| self.root.path == root) {
            bail!(
                "a check of this project runs `ralph-gate verify`, which runs that check again\nhint: take it out of the checks"
            );
        }
        let started = Instant::now();
        let mut current = self.working_copy(self.store.load()?.0);
        let author = current.author();
        let mut look = self.look(&mut current, author)?;
        if let Some(vacancy) = look.vacancy {
            return Ok(vacancy.into());
        }
        let limits = current.limits();
        let bounds = Bounds {
            root: &self.root,
            store: &self.store,
            started,
            stop_time: limits.stop_time.0,
            is_cancelled: &|| false,
        };
        let mut assessor = Assessor::new(&bounds, true);
        let (mut work, _) = assessor.assess(&mut current, &look)?;
        if !look.file.is_current(&self.root) {
            look = self.look(&mut current, crate::verdict::pins::Author::Agent)?;
            (work, _) = assessor.assess(&mut current, &look)?;
        }
        let waits = work.failed().next().is_none() && work.only_needs_the_clock();
        let facts = first_look(work, &current);
        let decision = match decide(&facts) {
            Decision::Continue if waits => Decision::Waiting(Wait::Until),
            decision => decision,
        };
        Ok(Answer {
            verdict: Verdict::new(decision, &facts),
            notes: look.file.warnings(),
            work: facts.work,
            progressed: false,
        })
    }
}
