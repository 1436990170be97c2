//! A loop, as `state.json` has it.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::config::Flags;
use super::journal::{Check, Outcome, Uncounted};
use super::memory::Memory;
use super::pins::Pins;
use super::turn::Turn;
use super::{each, is_default};
use crate::machine;

#[derive(Serialize, Deserialize)]
pub struct Loop {
    began: Timestamp,
    kind: Kind,
    phase: Phase,
    goal: Option<String>,
    flags: Flags,
    owner: Option<Owner>,
    turn: Option<Turn>,
    number: u32,
    tally: Tally,
    pins: Pins,
    memory: Memory,
    last: Option<Last>,
    #[serde(default)]
    checks: Vec<Check>,
    #[serde(default)]
    plan_work: PlanWork,
    branch: Option<Branch>,
    workplace: Option<PathBuf>,
    previous: Option<Box<Ended>>,
}

impl From<&machine::Loop> for Loop {
    fn from(core: &machine::Loop) -> Self {
        Self {
            began: core.began,
            kind: core.begun_by.into(),
            phase: core.phase.into(),
            goal: core.goal.clone(),
            flags: (&core.flags).into(),
            owner: core.owner.as_ref().map(Into::into),
            turn: core.turn.as_ref().map(Into::into),
            number: core.number,
            tally: (&core.tally).into(),
            pins: (&core.pins).into(),
            memory: (&core.memory).into(),
            last: core.last.as_ref().map(Into::into),
            checks: each(&core.check_results),
            plan_work: core.plan_work.into(),
            workplace: core.workplace.clone(),
            branch: core.branch.as_ref().map(Into::into),
            previous: core.previous.as_deref().map(|ended| Box::new(ended.into())),
        }
    }
}

impl From<Loop> for machine::Loop {
    fn from(stored: Loop) -> Self {
        Self {
            began: stored.began,
            begun_by: stored.kind.into(),
            phase: stored.phase.into(),
            goal: stored.goal,
            flags: stored.flags.into(),
            owner: stored.owner.map(Into::into),
            turn: stored.turn.map(Into::into),
            number: stored.number,
            tally: stored.tally.into(),
            pins: stored.pins.into(),
            memory: stored.memory.into(),
            last: stored.last.map(Into::into),
            check_results: each(stored.checks),
            plan_work: stored.plan_work.into(),
            workplace: stored.workplace,
            branch: stored.branch.map(Into::into),
            previous: stored.previous.map(|ended| Box::new((*ended).into())),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    NotBegun,
    Auto,
    Started,
    Run,
}

impl From<machine::BegunBy> for Kind {
    fn from(core: machine::BegunBy) -> Self {
        match core {
            machine::BegunBy::Nobody => Self::NotBegun,
            machine::BegunBy::Hook => Self::Auto,
            machine::BegunBy::Start => Self::Started,
            machine::BegunBy::Run => Self::Run,
        }
    }
}

impl From<Kind> for machine::BegunBy {
    fn from(stored: Kind) -> Self {
        match stored {
            Kind::NotBegun => Self::Nobody,
            Kind::Auto => Self::Hook,
            Kind::Started => Self::Start,
            Kind::Run => Self::Run,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Active,
    Paused,
    Resting,
}

impl From<machine::Phase> for Phase {
    fn from(core: machine::Phase) -> Self {
        match core {
            machine::Phase::Active => Self::Active,
            machine::Phase::Paused => Self::Paused,
            machine::Phase::Resting => Self::Resting,
        }
    }
}

impl From<Phase> for machine::Phase {
    fn from(stored: Phase) -> Self {
        match stored {
            Phase::Active => Self::Active,
            Phase::Paused => Self::Paused,
            Phase::Resting => Self::Resting,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Ended {
    how: End,
    was: Loop,
}

impl From<&machine::Ended> for Ended {
    fn from(core: &machine::Ended) -> Self {
        Self { how: core.how.into(), was: (&core.was).into() }
    }
}

impl From<Ended> for machine::Ended {
    fn from(stored: Ended) -> Self {
        Self { how: stored.how.into(), was: stored.was.into() }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum End {
    Complete,
    Cleared,
}

impl From<machine::End> for End {
    fn from(core: machine::End) -> Self {
        match core {
            machine::End::Complete => Self::Complete,
            machine::End::Cleared => Self::Cleared,
        }
    }
}

impl From<End> for machine::End {
    fn from(stored: End) -> Self {
        match stored {
            End::Complete => Self::Complete,
            End::Cleared => Self::Cleared,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Owner {
    session: String,
    pid: Option<u32>,
    transcript: Option<String>,
    bound: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    freed: bool,
}

impl From<&machine::Owner> for Owner {
    fn from(core: &machine::Owner) -> Self {
        Self {
            session: core.session.clone(),
            pid: core.pid,
            transcript: core.transcript.clone(),
            bound: core.bound,
            freed: core.is_freed,
        }
    }
}

impl From<Owner> for machine::Owner {
    fn from(stored: Owner) -> Self {
        Self {
            session: stored.session,
            pid: stored.pid,
            transcript: stored.transcript,
            bound: stored.bound,
            is_freed: stored.freed,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PlanWork {
    #[default]
    Idle,
    Unfinished,
    CutShort,
    Blocked,
}

impl From<machine::PlanWork> for PlanWork {
    fn from(core: machine::PlanWork) -> Self {
        match core {
            machine::PlanWork::Idle => Self::Idle,
            machine::PlanWork::Unfinished => Self::Unfinished,
            machine::PlanWork::CutShort => Self::CutShort,
            machine::PlanWork::Blocked => Self::Blocked,
        }
    }
}

impl From<PlanWork> for machine::PlanWork {
    fn from(stored: PlanWork) -> Self {
        match stored {
            PlanWork::Idle => Self::Idle,
            PlanWork::Unfinished => Self::Unfinished,
            PlanWork::CutShort => Self::CutShort,
            PlanWork::Blocked => Self::Blocked,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Tally {
    since: Timestamp,
    iterations: u32,
    time: Duration,
    ticked: Option<Timestamp>,
    tokens: u64,
    cost: f64,
    #[serde(skip_serializing_if = "is_default")]
    uncounted: Uncounted,
    #[serde(skip_serializing_if = "is_default")]
    blind_iterations: u32,
    #[serde(skip_serializing_if = "is_default")]
    awaited: Uncounted,
}

impl From<&machine::Tally> for Tally {
    fn from(core: &machine::Tally) -> Self {
        Self {
            since: core.since,
            iterations: core.iterations,
            time: core.time,
            ticked: core.ticked,
            tokens: core.tokens,
            cost: core.cost,
            uncounted: core.uncounted.into(),
            blind_iterations: core.blind_iterations,
            awaited: core.awaited.into(),
        }
    }
}

impl From<Tally> for machine::Tally {
    fn from(stored: Tally) -> Self {
        Self {
            since: stored.since,
            iterations: stored.iterations,
            time: stored.time,
            ticked: stored.ticked,
            tokens: stored.tokens,
            cost: stored.cost,
            uncounted: stored.uncounted.into(),
            blind_iterations: stored.blind_iterations,
            awaited: stored.awaited.into(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Last {
    at: Timestamp,
    outcome: Outcome,
    headline: String,
    #[serde(default, skip_serializing_if = "is_default")]
    notes: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    closing_words: Option<String>,
}

impl From<&machine::Last> for Last {
    fn from(core: &machine::Last) -> Self {
        Self {
            at: core.at,
            outcome: core.outcome.into(),
            headline: core.headline.clone(),
            notes: core.notes.clone(),
            closing_words: core.closing_words.clone(),
        }
    }
}

impl From<Last> for machine::Last {
    fn from(stored: Last) -> Self {
        Self {
            at: stored.at,
            outcome: stored.outcome.into(),
            headline: stored.headline,
            notes: stored.notes,
            closing_words: stored.closing_words,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Branch {
    name: String,
    origin: Option<String>,
    base: Option<String>,
}

impl From<&machine::Branch> for Branch {
    fn from(core: &machine::Branch) -> Self {
        Self { name: core.name.clone(), origin: core.origin.clone(), base: core.base.clone() }
    }
}

impl From<Branch> for machine::Branch {
    fn from(stored: Branch) -> Self {
        Self { name: stored.name, origin: stored.origin, base: stored.base }
    }
}
