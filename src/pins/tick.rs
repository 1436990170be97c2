//! What the gate has found out about one task's tick.

use serde::{Deserialize, Serialize};

use crate::text::{Digest, is_default};

/// There may be thousands, so what is empty is not saved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tick {
    pub stage: TickStage,
    /// The ids of the records of its work, the oldest first. Tasks that were ticked together have the same.
    #[serde(skip_serializing_if = "is_default")]
    pub work: Vec<Digest>,
    pub evidence: EvidenceKind,
    /// Its own check runs only tests that came with it, and those pass on the old code too.
    #[serde(skip_serializing_if = "is_default")]
    pub has_weak_check: bool,
    /// A tick is sent back only once for each of these.
    #[serde(skip_serializing_if = "is_default")]
    pub sent_back_for: Vec<CauseKind>,
    /// The causes that are still there, and have no answer.
    #[serde(skip_serializing_if = "is_default")]
    pub doubts: Vec<Cause>,
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<Cause>,
    /// The agent's `because`, when the tick was last weighed.
    #[serde(skip_serializing_if = "is_default")]
    pub answer: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub judges_reason: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TickStage {
    /// The box is open, or it was ticked by the person or before the loop.
    #[default]
    NotRequested,
    /// The agent has ticked it, and no stop has bound it to its work yet.
    New,
    AwaitsChecks,
    AwaitsJudge,
    Weighed,
    /// Its loop has ended, or the person has accepted it. Its evidence is only kept to be shown.
    Closed,
}

/// What a finished task rests on, the weakest first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EvidenceKind {
    #[default]
    None,
    Changed,
    /// Its new tests fail without it.
    Tested,
    Judged,
    /// Its own.
    Check,
}

/// Why a tick is not granted as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub kind: CauseKind,
    /// What shows it, such as the line of a stub.
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    NothingChanged,
    LostWords,
    Stub,
    EmptyTest,
    PassesOnOldCode,
    Judge,
}

impl Tick {
    /// Whether it has been asked for, and is neither granted nor refused.
    pub fn is_pending(&self) -> bool {
        matches!(self.stage, TickStage::New | TickStage::AwaitsChecks | TickStage::AwaitsJudge)
    }

    pub fn has_findings(&self) -> bool {
        self.stage == TickStage::Weighed
            && (!self.doubts.is_empty() || !self.notes.is_empty() || self.evidence == EvidenceKind::None)
    }

    pub fn is_doubted_by_judge(&self) -> bool {
        self.doubts.iter().any(|cause| cause.kind == CauseKind::Judge)
    }

    pub fn was_sent_back_for(&self, kind: CauseKind) -> bool {
        self.sent_back_for.contains(&kind)
    }

    /// Forgets how it has fared, and keeps its work and why it was sent back.
    pub fn start_over(&mut self, stage: TickStage) {
        let Self { work, sent_back_for, mut judges_reason, evidence, .. } = std::mem::take(self);
        if evidence >= EvidenceKind::Judged {
            judges_reason = None;
        }
        *self = Self { stage, work, sent_back_for, judges_reason, ..Self::default() };
    }

    pub fn shares_work_with(&self, other: &Self) -> bool {
        self.work.iter().any(|id| other.work.contains(id))
    }

    pub fn close(&mut self) {
        if self.stage != TickStage::NotRequested {
            self.stage = TickStage::Closed;
            self.doubts.clear();
            self.notes.clear();
        }
    }
}
