//! What one stop leaves for the next. Each part belongs to one feature, and all are saved side by side.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::control::Control;
use crate::agents::transcript::Cursors;
use crate::checks::CheckMemory;
use crate::finding::Finding;
use crate::originals::Proof;
use crate::text::Digest;
use crate::ticks::TickMemory;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    #[serde(flatten)]
    pub stops: StopMemory,
    #[serde(flatten)]
    pub notices: NoticeMemory,
    #[serde(flatten)]
    pub checks: CheckMemory,
    #[serde(flatten)]
    pub run: RunMemory,
    /// What the original tests last showed.
    pub proof: Option<Proof>,
    pub ticks: TickMemory,
    pub transcripts: Cursors,
}

impl Memory {
    /// What is still of use when the loop has ended, and the session goes on.
    pub fn for_next_loop(&self) -> Self {
        let StopMemory { delivery, background, .. } = self.stops.clone();
        Self {
            stops: StopMemory { delivery, background, ..StopMemory::default() },
            notices: NoticeMemory { known_blocked: Vec::new(), ..self.notices.clone() },
            ticks: self.ticks.for_next_loop(),
            transcripts: self.transcripts.clone(),
            ..Self::default()
        }
    }
}

/// What tells a stop from those before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StopMemory {
    pub last_block: Option<Block>,
    pub situations: Vec<Digest>,
    /// The task that the last block has sent the agent to.
    pub given: Option<GivenTask>,
    /// The keys of the doubts that the agent has been told of.
    pub doubts_put: Vec<Digest>,
    /// The ids of the background work that the last stop saw.
    pub background: Vec<String>,
    /// The host woke the agent since the last stop, with no person involved.
    #[serde(rename = "woken")]
    pub was_woken: bool,
    /// Of the prompts that the agent has scheduled for itself.
    pub scheduled_prompts: Vec<Digest>,
    pub delivery: Option<Delivery>,
}

impl StopMemory {
    /// The agent has been told of these, and any that it heard of earlier are gone.
    pub fn note_as_put(&mut self, doubts: &[Finding]) {
        self.doubts_put = doubts.iter().map(|doubt| doubt.key.digest()).collect();
    }

    pub fn forget_last_stop(&mut self) {
        self.last_block = None;
        self.given = None;
        self.was_woken = false;
        self.background.clear();
    }

    pub fn forget_stall(&mut self) {
        self.situations.clear();
        if let Some(block) = &mut self.last_block {
            block.idle_tries = 0;
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    pub tree: Digest,
    pub tasks: Digest,
    pub transcript_bytes: u64,
    pub idle_tries: u32,
    /// Of the host's `prompt` field, where the stop has one.
    pub prompt: Option<Digest>,
    /// Some hosts send the reason back as if it were a prompt.
    pub reason: Digest,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GivenTask {
    pub id: Digest,
    /// How many of the tasks that its agent can tick were done by then.
    pub done: usize,
}

/// The last stop, and the registrations that it has come through.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    pub stop: Digest,
    pub routes: Vec<Digest>,
    pub at: Timestamp,
}

/// What the person has heard, and has yet to hear.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NoticeMemory {
    /// Of the blocked tasks that they know of.
    pub known_blocked: Vec<Digest>,
    /// Of the commands that they have been told of.
    pub announced: Option<Digest>,
    /// Controls that the agent ran, of which they have yet to be told.
    pub agent_ran: Vec<Control>,
}

/// What `run` has to know from one process to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunMemory {
    /// An agent has ended well, or the checks or the tasks have shown work left.
    pub is_goal_tried: bool,
    /// Reviews that were carried through.
    pub reviews: u32,
    /// Transient failures of the agent in a row.
    pub retries: u32,
    /// Waits for its usage limit in a row.
    pub usage_waits: u32,
}
