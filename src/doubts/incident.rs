//! Something has happened that no file of the project shows.

use super::input::{FileInput, PlanInput};
use crate::finding::{Finding, Key};
use crate::originals::Basis;
use crate::pins::Incident;

pub fn find(input: &PlanInput) -> Vec<Finding> {
    input.pins.incidents.iter().copied().map(doubt).collect()
}

pub fn find_lost_listing(input: &FileInput) -> Vec<Finding> {
    let is_told_already = input.pins.incidents.contains(&Incident::StateLost);
    if input.changes.basis != Basis::ListingIsLost || is_told_already {
        return Vec::new();
    }
    vec![doubt(Incident::StateLost)]
}

fn doubt(incident: Incident) -> Finding {
    let (kind, sentence) = match incident {
        Incident::StateLost => (
            "lost-state",
            "the gate's record of this loop was unreadable, so earlier tasks and checks may be missing",
        ),
        Incident::AgentRanAccept => {
            ("agent-ran-accept", "the agent tried to approve its own changes to the loop")
        }
        Incident::AgentRanClear => ("agent-ran-clear", "the agent tried to discard the loop"),
    };
    Finding::doubt(Key::new(kind, &[]), sentence)
}
