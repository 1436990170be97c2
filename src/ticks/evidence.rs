//! What each task rests on, for people and programs.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::edit::Edits;
use super::memory::TickMemory;
use super::reader::is_work_of;
use crate::pins::{EvidenceKind, TaskPin};
use crate::plan::Plan;

#[derive(Default)]
pub struct TaskEvidence {
    pub kind: EvidenceKind,
    pub files: BTreeSet<String>,
    pub tests: Vec<String>,
    pub commits: Vec<String>,
    /// The judge's, or else the agent's.
    pub reason: Option<String>,
}

/// For each task of `plan`. `folder` is where the loop is kept.
pub fn evidence_of_tasks(
    pins: &[TaskPin],
    plan: &Plan,
    memory: &TickMemory,
    folder: &Path,
) -> Vec<TaskEvidence> {
    let mut works = HashMap::new();
    let mut all = Vec::new();
    for (index, pin) in pins.iter().enumerate().take(plan.tasks.len()) {
        let reason = pin.tick.judges_reason.clone().or(pin.tick.answer.clone());
        let mut evidence = TaskEvidence { kind: pin.evidence(), reason, ..TaskEvidence::default() };
        let mut edits = Edits::default();
        for id in memory.work_of(pins, plan, index) {
            let work = works.entry(id).or_insert_with(|| memory.work(id, folder));
            edits.add(&work.edits);
            evidence.tests.extend(work.tests.iter().cloned());
            evidence.commits.extend(work.commits.iter().cloned());
        }
        evidence.files = edits.0.into_keys().filter(|path| is_work_of(pin, path)).collect();
        all.push(evidence);
    }
    all
}
