//! A pinned task. There may be thousands, so what is empty is left out.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::text::{Digest, Moment};
use crate::verdict::pins::{self, PinnedUntil, TaskDigests};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    text: String,
    lead: String,
    line: usize,
    #[serde(skip_serializing_if = "is_default")]
    parent: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    heading: Arc<str>,
    #[serde(skip_serializing_if = "is_default")]
    owed: Option<Owed>,
    #[serde(skip_serializing_if = "is_default")]
    checks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    done_when: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    log: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    until: Option<(Moment, Timestamp)>,
    #[serde(skip_serializing_if = "is_default")]
    claim: Claim,
    #[serde(skip_serializing_if = "is_default")]
    refusal: Option<Refusal>,
    seen: Option<[Digest; 3]>,
}

impl From<&pins::TaskPin> for Task {
    fn from(core: &pins::TaskPin) -> Self {
        Self {
            text: core.text.clone(),
            lead: core.lead.clone(),
            line: core.line,
            parent: core.parent,
            heading: core.heading.clone(),
            owed: core.owed.as_ref().map(Into::into),
            checks: core.checks.clone(),
            done_when: core.done_when.clone(),
            log: core.log.clone(),
            until: core.until.map(|until| (until.written, until.time)),
            claim: core.claim.into(),
            refusal: core.refusal.as_ref().map(Into::into),
            seen: core.seen.map(|seen| [seen.words, seen.checks, seen.conditions]),
        }
    }
}

impl From<Task> for pins::TaskPin {
    fn from(stored: Task) -> Self {
        Self {
            text: stored.text,
            lead: stored.lead,
            line: stored.line,
            parent: stored.parent,
            heading: stored.heading,
            owed: stored.owed.map(Into::into),
            checks: stored.checks,
            done_when: stored.done_when,
            log: stored.log,
            until: stored.until.map(|(written, time)| PinnedUntil { written, time }),
            claim: stored.claim.into(),
            refusal: stored.refusal.map(Into::into),
            seen: stored.seen.map(|[words, checks, conditions]| TaskDigests { words, checks, conditions }),
        }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Owed {
    #[serde(skip_serializing_if = "is_default")]
    optional: bool,
    #[serde(skip_serializing_if = "is_default")]
    deferrals: usize,
    #[serde(skip_serializing_if = "is_default")]
    was_blocked: bool,
}

impl From<&pins::Owed> for Owed {
    fn from(core: &pins::Owed) -> Self {
        Self { optional: core.optional, deferrals: core.deferrals, was_blocked: core.was_blocked }
    }
}

impl From<Owed> for pins::Owed {
    fn from(stored: Owed) -> Self {
        Self { optional: stored.optional, deferrals: stored.deferrals, was_blocked: stored.was_blocked }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Claim {
    #[default]
    Untested,
    Taken,
    Verified,
    Refuted,
}

impl From<pins::Claim> for Claim {
    fn from(core: pins::Claim) -> Self {
        match core {
            pins::Claim::Untested => Self::Untested,
            pins::Claim::Taken => Self::Taken,
            pins::Claim::Verified => Self::Verified,
            pins::Claim::Refuted => Self::Refuted,
        }
    }
}

impl From<Claim> for pins::Claim {
    fn from(stored: Claim) -> Self {
        match stored {
            Claim::Untested => Self::Untested,
            Claim::Taken => Self::Taken,
            Claim::Verified => Self::Verified,
            Claim::Refuted => Self::Refuted,
        }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Refusal {
    evidence: Digest,
    reason: String,
}

impl From<&pins::Refusal> for Refusal {
    fn from(core: &pins::Refusal) -> Self {
        Self { evidence: core.evidence, reason: core.reason.clone() }
    }
}

impl From<Refusal> for pins::Refusal {
    fn from(stored: Refusal) -> Self {
        Self { evidence: stored.evidence, reason: stored.reason }
    }
}
