//! The turn that is open.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::Digest;
use crate::{machine, verdict};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    began: Timestamp,
    start: Start,
    topic: Topic,
    stopped: bool,
    transcript_bytes: u64,
}

impl From<&machine::Turn> for Turn {
    fn from(core: &machine::Turn) -> Self {
        Self {
            began: core.began,
            start: core.start.into(),
            topic: core.topic.into(),
            stopped: core.has_stopped,
            transcript_bytes: core.transcript_bytes,
        }
    }
}

impl From<Turn> for machine::Turn {
    fn from(stored: Turn) -> Self {
        Self {
            began: stored.began,
            start: stored.start.into(),
            topic: stored.topic.into(),
            has_stopped: stored.stopped,
            transcript_bytes: stored.transcript_bytes,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Start {
    #[default]
    FirstStop,
    Prompt,
    WakeUp,
    LaterStop,
}

impl From<machine::TurnStart> for Start {
    fn from(core: machine::TurnStart) -> Self {
        match core {
            machine::TurnStart::FirstStop => Self::FirstStop,
            machine::TurnStart::Prompt => Self::Prompt,
            machine::TurnStart::WakeUp => Self::WakeUp,
            machine::TurnStart::LaterStop => Self::LaterStop,
        }
    }
}

impl From<Start> for machine::TurnStart {
    fn from(stored: Start) -> Self {
        match stored {
            Start::FirstStop => Self::FirstStop,
            Start::Prompt => Self::Prompt,
            Start::WakeUp => Self::WakeUp,
            Start::LaterStop => Self::LaterStop,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Topic {
    Plan,
    #[default]
    TakenUp,
    Unseen,
    OtherWork(OtherWork),
    LeftAlone(LeftAlone),
}

impl From<machine::Topic> for Topic {
    fn from(core: machine::Topic) -> Self {
        match core {
            machine::Topic::Plan => Self::Plan,
            machine::Topic::TakenUp => Self::TakenUp,
            machine::Topic::Unseen => Self::Unseen,
            machine::Topic::OtherWork(work) => Self::OtherWork(work.into()),
            machine::Topic::LeftAlone(why) => Self::LeftAlone(why.into()),
        }
    }
}

impl From<Topic> for machine::Topic {
    fn from(stored: Topic) -> Self {
        match stored {
            Topic::Plan => Self::Plan,
            Topic::TakenUp => Self::TakenUp,
            Topic::Unseen => Self::Unseen,
            Topic::OtherWork(work) => Self::OtherWork(work.into()),
            Topic::LeftAlone(why) => Self::LeftAlone(why.into()),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct OtherWork {
    plan: Digest,
    tree: Digest,
    asks_for_plan: bool,
    reminded: Option<Reminder>,
}

impl From<machine::OtherWork> for OtherWork {
    fn from(core: machine::OtherWork) -> Self {
        Self {
            plan: core.plan,
            tree: core.tree,
            asks_for_plan: core.asks_for_plan,
            reminded: core.reminded.map(Into::into),
        }
    }
}

impl From<OtherWork> for machine::OtherWork {
    fn from(stored: OtherWork) -> Self {
        Self {
            plan: stored.plan,
            tree: stored.tree,
            asks_for_plan: stored.asks_for_plan,
            reminded: stored.reminded.map(Into::into),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reminder {
    Failure,
    Doubts,
    OpenTasks,
}

impl From<verdict::Reminder> for Reminder {
    fn from(core: verdict::Reminder) -> Self {
        match core {
            verdict::Reminder::Failure => Self::Failure,
            verdict::Reminder::Doubts => Self::Doubts,
            verdict::Reminder::OpenTasks => Self::OpenTasks,
        }
    }
}

impl From<Reminder> for verdict::Reminder {
    fn from(stored: Reminder) -> Self {
        match stored {
            Reminder::Failure => Self::Failure,
            Reminder::Doubts => Self::Doubts,
            Reminder::OpenTasks => Self::OpenTasks,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LeftAlone {
    PlanMode,
    Command,
    Cleared,
    Dismissed,
}

impl From<machine::LeftAlone> for LeftAlone {
    fn from(core: machine::LeftAlone) -> Self {
        match core {
            machine::LeftAlone::PlanMode => Self::PlanMode,
            machine::LeftAlone::Command => Self::Command,
            machine::LeftAlone::Cleared => Self::Cleared,
            machine::LeftAlone::Dismissed => Self::Dismissed,
        }
    }
}

impl From<LeftAlone> for machine::LeftAlone {
    fn from(stored: LeftAlone) -> Self {
        match stored {
            LeftAlone::PlanMode => Self::PlanMode,
            LeftAlone::Command => Self::Command,
            LeftAlone::Cleared => Self::Cleared,
            LeftAlone::Dismissed => Self::Dismissed,
        }
    }
}
