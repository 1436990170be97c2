//! Every rule about turns, owners, limits and who did what. No I/O.
//!
//! [`step`] takes an event through its stages. Where it needs to know something, it says
//! so in [`Next`]; the gate finds that out and calls it again with the next [`Stage`].

mod author;
mod conclude;
mod control;
mod event;
mod evidence;
mod history;
mod inspect;
mod journal;
mod lifecycle;
mod observation;
mod other_work;
mod owner;
mod prompt;
mod remarks;
mod run;
mod state;
mod stop;
mod tally;
mod topic;
mod turn;
mod visit;
mod weigh;

pub use author::{Changes, FileChange};
pub use event::{Caller, ControlCall, Event, Flag, PlanMode, Prompt, PromptKind, Stop};
pub use evidence::{Case, CheckOutput, Checked, Evidence, Judgement, Question, Ruling, WhatToRun};
pub use history::CheckHistory;
pub use inspect::Standing;
pub use journal::{CheckRecord, Checkpoint, Entry, Happening, PlanCopy, Record, TaskRun};
pub use observation::{
    AddedTest, Interruption, Observation, OwnerSigns, PlanText, Surroundings, TranscriptRead,
};
pub use run::{AgentRun, Job, Order, Queue, Rest, RunEvent, StayUp, Steering, Tip, Try};
pub use state::*;
pub use weigh::Findings;

use crate::verdict::pins::{Author, Succession};
use crate::verdict::{Done, Notice, Refused, TaskEnd, Verdict};

/// How far the gate has come with an event.
pub enum Stage<'a> {
    Arrived,
    /// After [`Next::Observe`].
    Observed(&'a Observation),
    /// After [`Next::Observe`], with the text of the error.
    Unreadable(String),
    /// After [`Next::Assess`]. The plan may have been read again meanwhile.
    Assessed(&'a Observation, &'a Evidence),
    /// After [`Next::WriteBack`].
    WrittenBack(Box<Checked<'a>>),
    /// The answer asked for the state to be saved, and that failed.
    NotSaved {
        answer: Box<Answer>,
        why: String,
    },
}

/// What the gate is to do.
pub enum Next {
    /// Read the project, and take what has changed in it like this.
    Observe(Changes),
    Assess(WhatToRun),
    /// Write the findings into the plan, and see what the checks have written.
    WriteBack(Box<Findings>),
    Answer(Box<Answer>),
}

#[derive(Debug)]
pub struct Answer {
    pub reply: Reply,
    pub notices: Vec<Notice>,
    /// Whether the loop is to be saved. If not, all that the steps did to it is dropped.
    pub saves: bool,
    /// What the journal gains.
    pub entry: Option<Entry>,
}

#[derive(Debug)]
pub enum Reply {
    Nothing,
    Verdict(Verdict),
    Done(Done),
    /// For `run`. There is no verdict if a control has taken the loop out of its hands.
    Order(Option<Verdict>, Order),
    /// To [`RunEvent::Lands`].
    Tried(TaskEnd),
    Refused(Refused),
}

pub fn step(state: &mut State, event: &Event, stage: Stage, around: &Surroundings) -> Next {
    if let Stage::Observed(files) | Stage::Assessed(files, _) = stage {
        state.current.pins.clone_from(&files.pins);
        if files.succession == Succession::Replaced {
            state.current.begin_anew(&around.clock);
            return Next::Observe(Changes::By(Author::Person));
        }
    }
    match event {
        Event::Prompt(prompt) => prompt::step(state, prompt, stage, around),
        Event::Stop(stop) => stop::step(state, stop, stage, around),
        Event::Control(call) => control::step(state, call, stage, around),
        Event::Status(flags) => inspect::status(&mut state.current, flags, stage, around),
        Event::Verify(flags) => inspect::verify(&mut state.current, flags, stage, around),
        Event::Run(event) => run::step(&mut state.current, event, stage, around),
    }
}

impl Next {
    /// An answer that leaves the saved loop as it is.
    fn reply(reply: Reply) -> Self {
        Self::Answer(Box::new(Answer { reply, notices: Vec::new(), saves: false, entry: None }))
    }

    fn save(reply: Reply) -> Self {
        Self::record(reply, Vec::new(), None)
    }

    fn record(reply: Reply, notices: Vec<Notice>, entry: Option<Entry>) -> Self {
        Self::Answer(Box::new(Answer { reply, notices, saves: true, entry }))
    }

    fn refuse(why: Refused) -> Self {
        Self::reply(Reply::Refused(why))
    }
}

impl Stage<'_> {
    /// The answer to a stage that the event has no rule of its own for.
    fn unhandled(self) -> Next {
        match self {
            Self::Unreadable(why) | Self::NotSaved { why, .. } => Next::refuse(Refused::Fault(why)),
            _ => unreachable!("a stage comes only when the event has asked for it"),
        }
    }
}
