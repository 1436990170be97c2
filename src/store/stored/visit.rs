//! A session's latest turn, as its file in `sessions/` has it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::VERSION;
use super::journal::Control;
use crate::machine;

#[derive(Serialize, Deserialize)]
pub struct Visit {
    version: u32,
    root: PathBuf,
    subject: Subject,
    other_plan: Option<String>,
    permit: Option<Permit>,
    over: bool,
}

#[derive(Serialize, Deserialize)]
struct Permit {
    control: Control,
    used: bool,
}

impl From<&machine::Visit> for Visit {
    fn from(core: &machine::Visit) -> Self {
        Self {
            version: VERSION,
            root: core.root.clone(),
            subject: core.subject.into(),
            other_plan: core.other_plan.clone(),
            permit: core.permit.map(|permit| Permit { control: permit.control.into(), used: permit.is_used }),
            over: core.is_over,
        }
    }
}

impl From<Visit> for machine::Visit {
    fn from(stored: Visit) -> Self {
        Self {
            root: stored.root,
            subject: stored.subject.into(),
            other_plan: stored.other_plan,
            permit: stored
                .permit
                .map(|permit| machine::Permit { control: permit.control.into(), is_used: permit.used }),
            is_over: stored.over,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Subject {
    Unknown,
    NoPlanYet,
    Plan,
    Other,
}

impl From<machine::Subject> for Subject {
    fn from(core: machine::Subject) -> Self {
        match core {
            machine::Subject::Unknown => Self::Unknown,
            machine::Subject::NoPlanYet => Self::NoPlanYet,
            machine::Subject::Plan => Self::Plan,
            machine::Subject::Other => Self::Other,
        }
    }
}

impl From<Subject> for machine::Subject {
    fn from(stored: Subject) -> Self {
        match stored {
            Subject::Unknown => Self::Unknown,
            Subject::NoPlanYet => Self::NoPlanYet,
            Subject::Plan => Self::Plan,
            Subject::Other => Self::Other,
        }
    }
}
