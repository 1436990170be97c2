//! After an evaluation: marking the ticks in the plan, and taking note of what the checks have shown and written.

use anyhow::Result;

use super::clock;
use super::evaluate::Evaluation;
use super::learn::learn_from_checks;
use super::observe::{Files, WorkDigests};
use super::update::{Evidence, Update};
use super::verdict::Work;
use crate::checks::{CheckRecord, CheckResult};
use crate::doubts;
use crate::project::tree::FileSource;
use crate::state::Loop;

/// The end of an evaluation.
pub struct WrittenBack {
    pub work: Work,
    /// Of the files as the agent left them.
    pub before: WorkDigests,
    /// Why the plan could not be written.
    pub write_fault: Option<String>,
}

impl Update<'_> {
    /// Afterwards `files` is as the checks and the edits have left it.
    pub fn write_back(&mut self, files: &mut Files, evaluation: Evaluation) -> Result<WrittenBack> {
        let Evaluation { mut work, edits } = evaluation;
        let root = &self.gate.root;
        let mut wrote = Ok(false);
        // An edit that has come in since the plan was read must not be written over.
        if !edits.is_empty() && files.plan_file.is_current(root) {
            wrote = files.plan_file.write_back(root, &edits);
        }

        let mut after = None;
        if self.evidence.has_run() {
            after = Some(self.observe_after_checks(files, &mut work)?);
        } else if matches!(wrote, Ok(true)) {
            let (written, pins) = self.observer().observe_plan_again(files)?;
            self.state.pins = pins;
            after = Some(written);
        }
        self.clock = clock();
        self.remember_results(&mut work, files, after.as_ref().unwrap_or(files));

        let before = files.digests;
        if let Some(after) = after {
            *files = after;
        }
        Ok(WrittenBack { work, before, write_fault: wrote.err().map(|error| format!("{error:#}")) })
    }

    /// A check runs the agent's code, which could change what is pinned.
    fn observe_after_checks(&mut self, before: &Files, work: &mut Work) -> Result<Files> {
        let (after, pins) = self.observer().observe_after_checks(before)?;
        if self.state.pins.protect_failure().is_none() {
            work.checks.extend(pins.protect_failure());
        }
        self.state.pins = pins;
        let is_new = |failure: &CheckResult| before.failures().iter().all(|old| old.name != failure.name);
        work.checks.extend(after.failures().into_iter().filter(is_new));

        // What a check writes anew is its output.
        work.doubts.retain(|doubt| !doubts::is_off_branch(doubt) || after.doubts.contains(doubt));
        let known: Vec<_> = before.doubts.iter().map(|doubt| &doubt.key).collect();
        work.doubts.extend(after.doubts.iter().filter(|doubt| !known.contains(&&doubt.key)).cloned());

        let written: Vec<_> =
            before.tree.written_in(&after.tree).filter(|file| after.is_work(file)).collect();
        let changed_tracked_files = written.iter().any(|file| file.source != FileSource::Untracked);
        remember_passes(&mut self.state, &self.evidence, before, &after, changed_tracked_files);
        let memory = &mut self.state.memory;
        memory.checks.remember_outputs(&written, &after.tree);
        // What the checks have written is no work of the next tick's.
        if memory.ticks.is_at_baseline(before.digests.tree) && after.digests.tree != before.digests.tree {
            memory.ticks.take_baseline(&after.work_files(&self.gate.root, &memory.checks));
        }
        Ok(after)
    }

    fn remember_results(&mut self, work: &mut Work, before: &Files, after: &Files) {
        let state = &mut self.state;
        if let Some(proof) =
            state.memory.proof.as_mut().filter(|proof| proof.files == before.changes.proof_key)
        {
            proof.files = after.changes.proof_key;
        }
        learn_from_checks(state, work, &self.evidence, before, after);
        state.memory.checks.forget_mended_failures(&work.checks);
        state.check_results = CheckRecord::latest(std::mem::take(&mut state.check_results), &work.checks);
        state.memory.checks.last_checked = Some(after.digests.tree_and_tasks());
    }
}

/// A pass may be reused while the check's inputs stay as they are now.
fn remember_passes(
    state: &mut Loop,
    evidence: &Evidence,
    before: &Files,
    after: &Files,
    changed_tracked_files: bool,
) {
    let mut earlier = std::mem::take(&mut state.memory.checks.passes);
    for check in state.checks() {
        let inputs = match evidence.checks.get(&check.run) {
            None => earlier.remove(&check.run),
            Some(result) if result.status.passed() => {
                let now = after.check_inputs.get(&check.run);
                // A check's own output is no reason to run it again; an edit to tracked files is.
                let wrote_only_output = check.inputs.is_empty() && !changed_tracked_files;
                if wrote_only_output || now == before.check_inputs.get(&check.run) {
                    now.copied()
                } else {
                    None
                }
            }
            Some(_) => None,
        };
        if let Some(inputs) = inputs {
            state.memory.checks.passes.insert(check.run, inputs);
        }
    }
}
