//! What one run of the agent has spent.

use crate::agents::transcript::{self, Cursors};
use crate::agents::{Agent, AgentReport, transcript_of};
use crate::state::Uncounted;

/// Claude Code's events have its true figures only in its result, and leave out some subagents.
/// Its transcripts have the tokens as they are spent.
#[derive(Default)]
pub(super) struct Meter {
    transcript: Option<String>,
    cursors: Cursors,
    in_transcript: u64,
}

impl Meter {
    /// The tokens so far.
    pub fn read(&mut self, report: &AgentReport) -> u64 {
        if self.transcript.is_none() {
            self.transcript = report.session.as_deref().and_then(transcript_of);
        }
        if let Some(path) = &self.transcript {
            let tokens = transcript::count_tokens(path, &mut self.cursors, None);
            self.in_transcript = self.in_transcript.saturating_add(tokens);
        }
        self.in_transcript.max(report.tokens)
    }

    /// What the last reading leaves out. No transcript has a cost.
    pub fn uncounted(&self, agent: &Agent, report: &AgentReport) -> Uncounted {
        Uncounted {
            tokens: report.is_partial && self.in_transcript == 0,
            cost: agent.reports_cost() && (report.is_partial || self.in_transcript > report.tokens),
        }
    }
}
