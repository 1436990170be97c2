//! What the machine asks to have run, and what comes of that.

use std::collections::{BTreeMap, HashMap};

use super::{Findings, Observation};
use crate::config::Check;
use crate::text::Digest;
use crate::verdict::pins::Refusal;
use crate::verdict::{CheckResult, Proof};

#[derive(Debug)]
pub enum WhatToRun {
    /// Nothing: this has been found out about the same files already.
    Known(Box<Evidence>),
    /// Each series ends at its first failure.
    Checks(Vec<Vec<Check>>),
    /// Has a check changed the files that the others ran on? If so, their results are dropped.
    FinalFiles,
    /// These checks, which have passed, with the original tests in a copy of the project.
    Originals(Vec<Check>),
    /// These checks, which have failed, on the files from before the work.
    OnOldCode(Vec<Check>),
    /// The cases end at the first that gets no answer, since more would only use up the time.
    Judge { cases: Vec<Case>, results: Vec<CheckResult> },
}

#[derive(Debug)]
pub struct Case {
    pub question: Question,
    /// It stands, with no judge asked, while its evidence is the same.
    pub earlier_refusal: Option<Refusal>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Task {
        text: String,
        done_when: Vec<String>,
        log: Option<String>,
    },
    Goal {
        tasks: Vec<String>,
    },
    /// Did one of the tasks want this change to a test?
    Rewrite {
        change: String,
        tasks: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Agreed,
    Refused(String),
    /// Why there is no ruling.
    NoAnswer(String),
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub ruling: Ruling,
    /// Of the tree and the log that it rests on.
    pub evidence: Digest,
}

/// All that one stop has run so far, so that nothing runs twice.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// By command.
    pub checks: HashMap<String, CheckResult>,
    pub judgements: HashMap<Question, Judgement>,
    /// `WhatToRun::FinalFiles` has been seen to, which happens once.
    pub has_final_files: bool,
    pub proof: Option<Proof>,
    /// By command.
    pub failing_on_old_code: HashMap<String, Vec<String>>,
    /// `stop_time` ran out, so nothing more can be had.
    pub out_of_time: bool,
}

impl Evidence {
    /// Whether anything has run that could have written files.
    pub fn has_run(&self) -> bool {
        !self.checks.is_empty() || !self.judgements.is_empty() || self.has_final_files
    }
}

/// The end of an assessment.
pub struct Checked<'a> {
    pub findings: Findings,
    pub evidence: &'a Evidence,
    pub before: &'a Observation,
    /// `None` if nothing has run and the plan was not written.
    pub after: Option<&'a Observation>,
    /// `None` if nothing has run.
    pub output: Option<CheckOutput>,
    /// Why the plan could not be written.
    pub write_fault: Option<String>,
}

/// What the checks have written.
pub struct CheckOutput {
    /// The files that are still as these checks or earlier ones wrote them.
    pub files: BTreeMap<String, Digest>,
    pub changed_tracked_files: bool,
}
