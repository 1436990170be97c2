//! A line of `journal.jsonl`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{VERSION, each, is_default};
use crate::text::{Digest, Period};
use crate::{machine, verdict};

#[derive(Serialize, Deserialize)]
pub struct Entry {
    version: u32,
    #[serde(rename = "loop")]
    began: Timestamp,
    at: Timestamp,
    iteration: u32,
    #[serde(flatten)]
    event: Event,
}

impl From<&machine::Entry> for Entry {
    fn from(core: &machine::Entry) -> Self {
        Self {
            version: VERSION,
            began: core.began,
            at: core.at,
            iteration: core.iteration,
            event: (&core.what).into(),
        }
    }
}

impl From<Entry> for machine::Entry {
    fn from(stored: Entry) -> Self {
        Self { began: stored.began, at: stored.at, iteration: stored.iteration, what: stored.event.into() }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Verdict(Record),
    Checkpoint {
        commit: String,
        subject: String,
        plan: Option<(String, Digest)>,
    },
    Control {
        command: Control,
        by_agent: bool,
    },
    Rollback {
        to: u32,
    },
    Task {
        job: usize,
        task: String,
        started: Timestamp,
        agent_ended: Timestamp,
        landed: bool,
        result: String,
    },
}

impl From<&machine::Happening> for Event {
    fn from(core: &machine::Happening) -> Self {
        match core {
            machine::Happening::Verdict(record) => Self::Verdict(record.into()),
            machine::Happening::Checkpoint(checkpoint) => {
                let machine::Checkpoint { commit, subject, plan } = checkpoint.clone();
                Self::Checkpoint { commit, subject, plan: plan.map(|plan| (plan.name, plan.digest)) }
            }
            machine::Happening::Control { control, by_agent } => {
                Self::Control { command: (*control).into(), by_agent: *by_agent }
            }
            machine::Happening::Rollback { to } => Self::Rollback { to: *to },
            machine::Happening::Task(run) => {
                let machine::TaskRun { job, task, started, agent_ended, has_landed, result } = run.clone();
                Self::Task { job, task, started, agent_ended, landed: has_landed, result }
            }
        }
    }
}

impl From<Event> for machine::Happening {
    fn from(stored: Event) -> Self {
        match stored {
            Event::Verdict(record) => Self::Verdict(record.into()),
            Event::Checkpoint { commit, subject, plan } => {
                let plan = plan.map(|(name, digest)| machine::PlanCopy { name, digest });
                Self::Checkpoint(machine::Checkpoint { commit, subject, plan })
            }
            Event::Control { command, by_agent } => Self::Control { control: command.into(), by_agent },
            Event::Rollback { to } => Self::Rollback { to },
            Event::Task { job, task, started, agent_ended, landed, result } => {
                Self::Task(machine::TaskRun { job, task, started, agent_ended, has_landed: landed, result })
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    outcome: Outcome,
    reason: String,
    headline: String,
    summary: String,
    closing_words: Option<String>,
    counts: Counts,
    checks: Vec<Check>,
    doubts: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    notes: Vec<String>,
    tokens: u64,
    cost: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    uncounted: Uncounted,
}

impl From<&machine::Record> for Record {
    fn from(core: &machine::Record) -> Self {
        Self {
            outcome: core.outcome.into(),
            reason: core.reason.clone(),
            headline: core.headline.clone(),
            summary: core.summary.clone(),
            closing_words: core.closing_words.clone(),
            counts: (&core.counts).into(),
            checks: each(&core.checks),
            doubts: core.doubts.clone(),
            notes: core.notes.clone(),
            tokens: core.tokens,
            cost: core.cost,
            uncounted: core.uncounted.into(),
        }
    }
}

impl From<Record> for machine::Record {
    fn from(stored: Record) -> Self {
        Self {
            outcome: stored.outcome.into(),
            reason: stored.reason,
            headline: stored.headline,
            summary: stored.summary,
            closing_words: stored.closing_words,
            counts: stored.counts.into(),
            checks: each(stored.checks),
            doubts: stored.doubts,
            notes: stored.notes,
            tokens: stored.tokens,
            cost: stored.cost,
            uncounted: stored.uncounted.into(),
        }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Uncounted {
    tokens: bool,
    cost: bool,
}

impl From<verdict::Uncounted> for Uncounted {
    fn from(core: verdict::Uncounted) -> Self {
        Self { tokens: core.tokens, cost: core.cost }
    }
}

impl From<Uncounted> for verdict::Uncounted {
    fn from(stored: Uncounted) -> Self {
        Self { tokens: stored.tokens, cost: stored.cost }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Counts {
    open: usize,
    claimed: usize,
    verified: usize,
    blocked: usize,
    optional: usize,
}

impl From<&verdict::Counts> for Counts {
    fn from(core: &verdict::Counts) -> Self {
        Self {
            open: core.open,
            claimed: core.claimed,
            verified: core.verified,
            blocked: core.blocked,
            optional: core.optional,
        }
    }
}

impl From<Counts> for verdict::Counts {
    fn from(stored: Counts) -> Self {
        Self {
            open: stored.open,
            claimed: stored.claimed,
            verified: stored.verified,
            blocked: stored.blocked,
            optional: stored.optional,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Check {
    name: String,
    status: Status,
    millis: u64,
    output: String,
}

impl From<&machine::CheckRecord> for Check {
    fn from(core: &machine::CheckRecord) -> Self {
        Self {
            name: core.name.clone(),
            status: core.status.into(),
            millis: core.millis,
            output: core.output.clone(),
        }
    }
}

impl From<Check> for machine::CheckRecord {
    fn from(stored: Check) -> Self {
        Self { name: stored.name, status: stored.status.into(), millis: stored.millis, output: stored.output }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Passed,
    Reused,
    Excused { known: usize },
    TestsFailed,
    NoTestMatched,
    Failed { code: i32 },
    Killed { signal: i32 },
    TimedOut { after: Period },
    NotStarted { code: i32 },
    Refused,
}

impl From<verdict::CheckStatus> for Status {
    fn from(core: verdict::CheckStatus) -> Self {
        match core {
            verdict::CheckStatus::Passed => Self::Passed,
            verdict::CheckStatus::Reused => Self::Reused,
            verdict::CheckStatus::Excused { known } => Self::Excused { known },
            verdict::CheckStatus::TestsFailed => Self::TestsFailed,
            verdict::CheckStatus::NoTestMatched => Self::NoTestMatched,
            verdict::CheckStatus::Failed { code } => Self::Failed { code },
            verdict::CheckStatus::Killed { signal } => Self::Killed { signal },
            verdict::CheckStatus::TimedOut { after } => Self::TimedOut { after },
            verdict::CheckStatus::NotStarted { code } => Self::NotStarted { code },
            verdict::CheckStatus::Refused => Self::Refused,
        }
    }
}

impl From<Status> for verdict::CheckStatus {
    fn from(stored: Status) -> Self {
        match stored {
            Status::Passed => Self::Passed,
            Status::Reused => Self::Reused,
            Status::Excused { known } => Self::Excused { known },
            Status::TestsFailed => Self::TestsFailed,
            Status::NoTestMatched => Self::NoTestMatched,
            Status::Failed { code } => Self::Failed { code },
            Status::Killed { signal } => Self::Killed { signal },
            Status::TimedOut { after } => Self::TimedOut { after },
            Status::NotStarted { code } => Self::NotStarted { code },
            Status::Refused => Self::Refused,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Continue,
    Complete,
    Review,
    Blocked,
    Stalled,
    Limit,
    Waiting,
    Inactive,
    Error,
}

impl From<verdict::Outcome> for Outcome {
    fn from(core: verdict::Outcome) -> Self {
        match core {
            verdict::Outcome::Continue => Self::Continue,
            verdict::Outcome::Complete => Self::Complete,
            verdict::Outcome::Review => Self::Review,
            verdict::Outcome::Blocked => Self::Blocked,
            verdict::Outcome::Stalled => Self::Stalled,
            verdict::Outcome::Limit => Self::Limit,
            verdict::Outcome::Waiting => Self::Waiting,
            verdict::Outcome::Inactive => Self::Inactive,
            verdict::Outcome::Error => Self::Error,
        }
    }
}

impl From<Outcome> for verdict::Outcome {
    fn from(stored: Outcome) -> Self {
        match stored {
            Outcome::Continue => Self::Continue,
            Outcome::Complete => Self::Complete,
            Outcome::Review => Self::Review,
            Outcome::Blocked => Self::Blocked,
            Outcome::Stalled => Self::Stalled,
            Outcome::Limit => Self::Limit,
            Outcome::Waiting => Self::Waiting,
            Outcome::Inactive => Self::Inactive,
            Outcome::Error => Self::Error,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Start,
    Pause,
    Resume,
    Accept,
    Clear,
}

impl From<verdict::Control> for Control {
    fn from(core: verdict::Control) -> Self {
        match core {
            verdict::Control::Start => Self::Start,
            verdict::Control::Pause => Self::Pause,
            verdict::Control::Resume => Self::Resume,
            verdict::Control::Accept => Self::Accept,
            verdict::Control::Clear => Self::Clear,
        }
    }
}

impl From<Control> for verdict::Control {
    fn from(stored: Control) -> Self {
        match stored {
            Control::Start => Self::Start,
            Control::Pause => Self::Pause,
            Control::Resume => Self::Resume,
            Control::Accept => Self::Accept,
            Control::Clear => Self::Clear,
        }
    }
}
