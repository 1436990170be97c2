//! One pinned task, and the gate's own record of it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::details::Details;
use super::feedback::Feedback;
use super::task_view::{TaskState, TaskView, Until};
use super::tick::{EvidenceKind, Tick, TickStage};
use super::tries::Tries;
use crate::plan::matching::EarlierTask;
use crate::plan::order::Readiness;
use crate::plan::{Followed, Mark, Task, is_struck, mostly_remains, sounds_deferred};
use crate::text::{Clock, Digest, Moment, is_default, one_line};

/// There may be thousands, so what is empty is not saved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskPin {
    /// The wording at first sight, so that small rewordings do not add up unseen.
    pub text: String,
    /// What stood before the text, such as `- [ ]`.
    pub lead: String,
    pub line: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub heading: Arc<str>,
    /// How it was written when first seen unfinished; `None` if it never was.
    #[serde(rename = "owed", skip_serializing_if = "is_default")]
    pub when_open: Option<WhenOpen>,
    #[serde(skip_serializing_if = "is_default")]
    pub details: Details,
    #[serde(skip_serializing_if = "is_default")]
    pub checks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub done_when: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub log: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub until: Option<PinnedUntil>,
    #[serde(skip_serializing_if = "is_default")]
    pub claim: Claim,
    #[serde(skip_serializing_if = "is_default")]
    pub refusal: Option<Refusal>,
    #[serde(skip_serializing_if = "is_default")]
    pub tick: Tick,
    /// Set from the agent's first tick on.
    #[serde(skip_serializing_if = "is_default")]
    pub feedback: Option<Feedback>,
    /// Its place among the ledger's tasks, once it has been worked on.
    #[serde(skip_serializing_if = "is_default")]
    pub ledger_entry: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub tries: Tries,
    /// The branch that its work waits on, if `run` has taken that off its own.
    #[serde(skip_serializing_if = "is_default")]
    pub work_branch: Option<String>,
    /// `None` if the task was gone when the plan was last seen.
    pub seen: Option<TaskDigests>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct WhenOpen {
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    /// How often its own words already spoke of putting things off.
    #[serde(skip_serializing_if = "is_default")]
    pub deferrals: usize,
    /// Whether it has been seen to say why it is blocked. Once it is done, that note may stay.
    #[serde(skip_serializing_if = "is_default")]
    pub was_blocked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "(Moment, Timestamp)")]
pub struct PinnedUntil {
    pub written: Moment,
    pub time: Timestamp,
}

impl From<PinnedUntil> for (Moment, Timestamp) {
    fn from(until: PinnedUntil) -> Self {
        (until.written, until.time)
    }
}

/// What the gate made of a ticked box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    #[default]
    Untested,
    /// It stands, though neither a check of its own nor the judge has granted it.
    Taken,
    Verified,
    Refuted,
}

/// Why a tick or a goal was refused, and a digest of the work that this stands on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub evidence: Digest,
    pub reason: String,
}

/// The parts of a task, each of which the person can change without the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "[Digest; 3]")]
pub struct TaskDigests {
    pub words: Digest,
    pub checks: Digest,
    pub conditions: Digest,
}

impl From<TaskDigests> for [Digest; 3] {
    fn from(digests: TaskDigests) -> Self {
        [digests.words, digests.checks, digests.conditions]
    }
}

impl TaskDigests {
    pub(super) fn of(task: &Task) -> Self {
        let words =
            [&task.lead, &task.text, &*task.heading].into_iter().chain(task.notes.iter().map(String::as_str));
        let times = task.until.iter().chain(&task.created).map(Moment::to_string);
        let conditions: Vec<_> = task.done_when.iter().chain(&task.log).cloned().chain(times).collect();
        Self {
            words: Digest::of_all(words),
            checks: digest_unless_empty(&task.checks),
            conditions: digest_unless_empty(&conditions),
        }
    }
}

fn digest_unless_empty(parts: &[String]) -> Digest {
    if parts.is_empty() { Digest::default() } else { Digest::of_all(parts) }
}

impl TaskPin {
    pub(super) fn as_earlier(&self) -> EarlierTask<'_> {
        EarlierTask {
            text: &self.text,
            parent: self.parent,
            heading: &self.heading,
            is_finished: self.is_finished(),
            was_gone: !self.is_present(),
        }
    }

    pub fn as_followed(&self) -> Followed<'_> {
        Followed { text: &self.text, was_sent_back: self.refusal.is_some() }
    }

    pub(super) fn mark_as_gone(&mut self) {
        self.seen = None;
        self.parent = None;
    }

    pub(super) fn released(mut self) -> Self {
        if self.tick.stage == TickStage::Weighed {
            self.tick.close();
        }
        Self { seen: Some(TaskDigests::default()), refusal: None, ..self }
    }

    pub fn is_present(&self) -> bool {
        self.seen.is_some()
    }

    /// Whether it may leave the plan without a doubt.
    pub fn is_finished(&self) -> bool {
        match self.claim {
            Claim::Taken | Claim::Verified => true,
            Claim::Untested => self.when_open.is_none(),
            Claim::Refuted => false,
        }
    }

    pub fn is_verified(&self) -> bool {
        self.claim == Claim::Verified
    }

    /// The person's reason, if they have given one.
    pub fn why_rejected(&self) -> Option<String> {
        self.feedback.as_ref()?.why_rejected()
    }

    /// Whether it asks for something in words, which its own check cannot show.
    pub fn has_condition_in_words(&self) -> bool {
        !self.done_when.is_empty() || self.why_rejected().is_some()
    }

    pub fn weigh_again(&mut self, stage: TickStage) {
        self.tick.start_over(stage);
        self.claim = Claim::Untested;
    }

    /// How its tick stands, given whether it has a check of its own that has just passed and run a test.
    pub fn claim_with(&self, own_check_passes: bool) -> Claim {
        // A release saved only the claim of a task that its judge had granted.
        let was_judged =
            self.tick.evidence == EvidenceKind::Judged || (self.is_verified() && self.checks.is_empty());
        let is_settled_by_check =
            own_check_passes && !self.tick.has_weak_check && !self.tick.is_doubted_by_judge();
        if was_judged || is_settled_by_check { Claim::Verified } else { Claim::Taken }
    }

    /// What its tick rests on.
    pub fn evidence(&self) -> EvidenceKind {
        match self.tick.evidence {
            EvidenceKind::Judged | EvidenceKind::Check if !self.is_verified() => EvidenceKind::Changed,
            weaker if !self.is_verified() => weaker,
            EvidenceKind::Judged => EvidenceKind::Judged,
            _ if self.checks.is_empty() => EvidenceKind::Judged,
            _ => EvidenceKind::Check,
        }
    }

    pub fn waits(&self, clock: &Clock) -> bool {
        self.until.is_some_and(|until| clock.now < until.time)
    }

    /// Records how the tick of `task` fared.
    pub fn settle(&mut self, task: &Task, claim: Claim) {
        if claim == Claim::Refuted {
            self.tick.start_over(TickStage::NotRequested);
        } else if !self.tick.is_pending() {
            self.refusal = None;
        }
        self.claim = if claim != Claim::Refuted && self.is_deferred(task) { Claim::Untested } else { claim };
    }

    /// Whether `task` is ticked, but has come to say that it was put off.
    pub fn is_deferred(&self, task: &Task) -> bool {
        let Some(when_open) = self.when_open else { return false };
        let is_newly_blocked = task.blocked.is_some() && !when_open.was_blocked;
        task.mark == Mark::Claimed && (is_newly_blocked || deferrals(task) > when_open.deferrals)
    }

    pub(super) fn view(&self, task: &Task, clock: &Clock) -> TaskView {
        let state = self.state(task, clock);
        let why = match state {
            TaskState::Blocked => task.why_blocked().map(str::to_owned),
            TaskState::Claimed | TaskState::Verified => None,
            TaskState::Open | TaskState::Optional => {
                self.refusal.as_ref().map(|refusal| refusal.reason.clone())
            }
        };
        let until = self.until.filter(|until| clock.now < until.time);
        TaskView {
            line: task.line,
            text: task.text.clone(),
            state,
            ticked: task.mark == Mark::Claimed,
            checks: self.checks.clone(),
            done_when: self.done_when.clone(),
            log: self.log.clone(),
            until: until.map(|until| Until { time: until.time, local_time: clock.local(until.time) }),
            why,
            why_rejected: self.why_rejected(),
            evidence: self.evidence(),
            is_history: self.tick.stage == TickStage::NotRequested,
            after: task.after.names.clone(),
            turn: Readiness::NotOpen,
            tries: Tries::default(),
            work_branch: self.work_branch.clone(),
        }
    }

    pub fn state(&self, task: &Task, clock: &Clock) -> TaskState {
        match task.mark {
            Mark::Open => TaskState::Open,
            Mark::Blocked => TaskState::Blocked,
            Mark::Optional => TaskState::Optional,
            Mark::Claimed if self.waits(clock) || self.claim == Claim::Refuted => TaskState::Open,
            Mark::Claimed if self.is_verified() => TaskState::Verified,
            Mark::Claimed => TaskState::Claimed,
        }
    }

    pub fn first_wording(&self) -> String {
        format!("{} {}", self.lead, one_line(&self.text, 200))
    }
}

/// How often the task says that it was put off or left out.
pub(super) fn deferrals(task: &Task) -> usize {
    let in_notes: usize = task.notes.iter().map(|note| sounds_deferred(note)).sum();
    sounds_deferred(&task.text)
        + sounds_deferred(&task.heading)
        + in_notes
        + usize::from(is_struck(&task.text))
}

/// Whether `task` has this condition, in any wording.
pub fn has_condition(task: &Task, condition: &str) -> bool {
    task.done_when.iter().any(|own| own == condition) || mostly_remains(condition, &task.done_when.join("\n"))
}
