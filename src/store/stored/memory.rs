//! What one stop leaves for the next.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::checks::{History, Proof};
use super::journal::Control;
use super::{each, is_default};
use crate::machine;
use crate::text::Digest;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    last_block: Option<Block>,
    situations: Vec<Digest>,
    doubts_put: Vec<Digest>,
    reviews: u32,
    retries: u32,
    usage_waits: u32,
    is_goal_tried: bool,
    passes: BTreeMap<String, Digest>,
    check_outputs: BTreeMap<String, Digest>,
    background: Vec<String>,
    woken: bool,
    scheduled_prompts: Vec<Digest>,
    known_failures: Vec<KnownFailure>,
    #[serde(skip_serializing_if = "is_default")]
    check_history: BTreeMap<String, History>,
    #[serde(skip_serializing_if = "is_default")]
    proof: Option<Proof>,
    known_blocked: Vec<Digest>,
    last_checked: Option<Digest>,
    announced: Option<Digest>,
    agent_ran: Vec<Control>,
    delivery: Option<Delivery>,
    transcripts: BTreeMap<String, Cursor>,
}

impl From<&machine::Memory> for Memory {
    fn from(core: &machine::Memory) -> Self {
        Self {
            last_block: core.last_block.as_ref().map(Into::into),
            situations: core.situations.clone(),
            doubts_put: core.doubts_put.clone(),
            reviews: core.reviews,
            retries: core.retries,
            usage_waits: core.usage_waits,
            is_goal_tried: core.is_goal_tried,
            passes: core.passes.clone(),
            check_outputs: core.check_outputs.clone(),
            background: core.background.clone(),
            woken: core.was_woken,
            scheduled_prompts: core.scheduled_prompts.clone(),
            known_failures: each(&core.known_failures),
            check_history: core
                .check_history
                .iter()
                .map(|(command, history)| (command.clone(), history.into()))
                .collect(),
            proof: core.proof.as_ref().map(Proof::of),
            known_blocked: core.known_blocked.clone(),
            last_checked: core.last_checked,
            announced: core.announced,
            agent_ran: each(core.agent_ran.iter().copied()),
            delivery: core.delivery.as_ref().map(Into::into),
            transcripts: core
                .transcripts
                .iter()
                .map(|(path, cursor)| (path.clone(), cursor.into()))
                .collect(),
        }
    }
}

impl From<Memory> for machine::Memory {
    fn from(stored: Memory) -> Self {
        Self {
            last_block: stored.last_block.map(Into::into),
            situations: stored.situations,
            doubts_put: stored.doubts_put,
            reviews: stored.reviews,
            retries: stored.retries,
            usage_waits: stored.usage_waits,
            is_goal_tried: stored.is_goal_tried,
            passes: stored.passes,
            check_outputs: stored.check_outputs,
            background: stored.background,
            was_woken: stored.woken,
            scheduled_prompts: stored.scheduled_prompts,
            known_failures: each(stored.known_failures),
            check_history: stored
                .check_history
                .into_iter()
                .map(|(command, history)| (command, history.into()))
                .collect(),
            proof: stored.proof.and_then(Proof::into_core),
            known_blocked: stored.known_blocked,
            last_checked: stored.last_checked,
            announced: stored.announced,
            agent_ran: each(stored.agent_ran),
            delivery: stored.delivery.map(Into::into),
            transcripts: stored.transcripts.into_iter().map(|(path, cursor)| (path, cursor.into())).collect(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Block {
    tree: Digest,
    tasks: Digest,
    transcript_bytes: u64,
    idle_tries: u32,
    prompt: Option<Digest>,
    reason: Digest,
}

impl From<&machine::Block> for Block {
    fn from(core: &machine::Block) -> Self {
        Self {
            tree: core.tree,
            tasks: core.tasks,
            transcript_bytes: core.transcript_bytes,
            idle_tries: core.idle_tries,
            prompt: core.prompt,
            reason: core.reason,
        }
    }
}

impl From<Block> for machine::Block {
    fn from(stored: Block) -> Self {
        Self {
            tree: stored.tree,
            tasks: stored.tasks,
            transcript_bytes: stored.transcript_bytes,
            idle_tries: stored.idle_tries,
            prompt: stored.prompt,
            reason: stored.reason,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Delivery {
    stop: Digest,
    routes: Vec<Digest>,
    at: Timestamp,
}

impl From<&machine::Delivery> for Delivery {
    fn from(core: &machine::Delivery) -> Self {
        Self { stop: core.stop, routes: core.routes.clone(), at: core.at }
    }
}

impl From<Delivery> for machine::Delivery {
    fn from(stored: Delivery) -> Self {
        Self { stop: stored.stop, routes: stored.routes, at: stored.at }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Cursor {
    offset: u64,
    recent: Vec<(Digest, u64)>,
}

impl From<&machine::Cursor> for Cursor {
    fn from(core: &machine::Cursor) -> Self {
        Self { offset: core.offset, recent: core.recent.clone() }
    }
}

impl From<Cursor> for machine::Cursor {
    fn from(stored: Cursor) -> Self {
        Self { offset: stored.offset, recent: stored.recent }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct KnownFailure {
    check: Digest,
    output: Option<Digest>,
}

impl From<&machine::KnownFailure> for KnownFailure {
    fn from(core: &machine::KnownFailure) -> Self {
        Self { check: core.check, output: core.output }
    }
}

impl From<KnownFailure> for machine::KnownFailure {
    fn from(stored: KnownFailure) -> Self {
        Self { check: stored.check, output: stored.output }
    }
}
